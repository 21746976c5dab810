// Package machine is the host's side of one running machine. It serves the workspace's mount, sends
// the guest each call, and credits what each process writes to the command that it came from.
package machine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/computerfs/computerfs/linuxbackend/internal/gateway"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
	"github.com/computerfs/computerfs/sqlfs"
)

// errStopped is what a call gets whose machine went away under it.
var errStopped = errors.New("the machine has stopped")

// Machine is one run of the guest, from its start until it has stopped.
type Machine struct {
	config Config
	bounds link.Bounds
	guest  *link.Link
	// pid is the guest's process id on the host.
	pid int
	// kill ends the guest, and with it every process. wait returns when they have gone and all is saved.
	kill func()
	wait func() error
	// watched is the mount's own view.
	watched *sqlfs.FS
	credits credits
	// gateway is nil with the host's network. network leads programs to it.
	gateway *gateway.Gateway
	network gateway.Settings
	// unrouted counts the connections that found no route, as of the last command's end.
	unrouted atomic.Uint64
	// isolated is set once the guest can no longer see the host.
	isolated atomic.Bool
	// done is closed when the machine has stopped, and err says then what could not be saved.
	done chan struct{}
	err  error

	// starting is held from the choice of a command's id until it is sent, since tags must fall in order.
	// It also guards gitConfig, the text that the guest has, and spare, which may be nil.
	starting  sync.Mutex
	gitConfig string
	spare     *spare

	mutex  sync.Mutex // guards the fields below
	lastID uint64
	// inboxes has a place for the answers to each request that is under way.
	inboxes map[uint64]chan answer
	// notices has those of the commands that have a process, by id.
	notices map[uint64]*notices
}

type answer struct {
	link.Message
	descriptors []int
}

// Start returns when the machine is ready for calls.
func Start(ctx context.Context, config Config) (*Machine, error) {
	layout, err := planLayout(config)
	if err != nil {
		return nil, err
	}
	m := &Machine{
		config: config, done: make(chan struct{}), inboxes: map[uint64]chan answer{}, notices: map[uint64]*notices{},
	}
	m.bounds.Limits, err = config.limits()
	if err != nil {
		return nil, err
	}
	if err := m.planGateway(layout); err != nil {
		return nil, err
	}
	if err := m.launch(); err != nil {
		return nil, err
	}
	layout.Bounds = m.bounds
	stopWatching := context.AfterFunc(ctx, m.kill)
	err = m.build(layout)
	if !stopWatching() {
		err = context.Cause(ctx)
	}
	if err != nil {
		m.cleanUp()
		return nil, err
	}
	go m.receive()
	if err := m.startGateway(); err != nil {
		return nil, errors.Join(err, m.Stop())
	}
	return m, nil
}

func (m *Machine) build(layout *layout) error {
	if err := m.guest.Send(link.Message{Build: &layout.Layout}); err != nil {
		return fmt.Errorf("the machine ended as it started: %w", err)
	}
	device, err := m.awaitDescriptor()
	if err != nil {
		return err
	}
	if err := m.serve(device, layout.fixed); err != nil {
		return err
	}
	proc, err := m.awaitDescriptor()
	if err != nil {
		return err
	}
	m.credits.open(proc)
	m.isolated.Store(true)
	return nil
}

// awaitDescriptor returns what the guest sends at the end of each step of its start.
func (m *Machine) awaitDescriptor() (int, error) {
	message, descriptors, err := m.guest.Receive()
	switch {
	case err != nil:
		return 0, fmt.Errorf("the machine ended as it started: %w", err)
	case message.Failed != nil: // its code is no file's, so it is not wrapped
		return 0, errors.New("the Linux backend cannot start: " + message.Failed.Reason)
	case len(descriptors) != 1:
		return 0, errors.New("the machine could not pass on a descriptor: raise the limit on open files")
	}
	return descriptors[0], nil
}

// receive hands each of the guest's messages to whoever waits for it.
func (m *Machine) receive() {
	defer m.cleanUp()
	for {
		message, descriptors, err := m.guest.Receive()
		if err != nil {
			return
		}
		m.mutex.Lock()
		select {
		case m.inboxes[message.ID] <- answer{message, descriptors}:
		default:
			closeAll(descriptors)
		}
		m.mutex.Unlock()
	}
}

func (m *Machine) cleanUp() {
	m.kill()
	m.closeGateway()
	m.err = m.wait()
	_ = m.guest.Close() // nothing is buffered
	m.credits.close()
	m.starting.Lock() // with the link closed, there can be no other spare
	m.dropSpare()
	m.starting.Unlock()
	close(m.done)
}

// newInbox gives a request its id.
func (m *Machine) newInbox() (id uint64, inbox <-chan answer) {
	const mostAnswers = 2 // a command's Exited and Ended
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.lastID++
	m.inboxes[m.lastID] = make(chan answer, mostAnswers)
	return m.lastID, m.inboxes[m.lastID]
}

func (m *Machine) dropInbox(id uint64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for inbox := m.inboxes[id]; len(inbox) > 0; {
		closeAll((<-inbox).descriptors)
	}
	delete(m.inboxes, id)
}

func closeAll(descriptors []int) {
	for _, descriptor := range descriptors {
		_ = syscall.Close(descriptor) // nothing was written to it here
	}
}

// tellOfChange has the guest raise inotify's events, if any process could be watching.
func (m *Machine) tellOfChange(paths func() []string) {
	if !m.credits.any() {
		return
	}
	var message link.Message
	for _, path := range paths() {
		message.Changed = append(message.Changed, []byte(path))
	}
	go func() { _ = m.guest.Send(message) }() // it fails only if the machine has stopped
}

// Stopped reports whether the machine has ended, as it does if its process 1 is killed.
func (m *Machine) Stopped() bool {
	select {
	case <-m.done:
		return true
	default:
		return false
	}
}

// Stop kills every process, and returns when they have gone and all that they wrote is saved.
func (m *Machine) Stop() error {
	m.kill()
	<-m.done
	return m.err
}
