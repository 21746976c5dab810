// Package linuxbackend runs scripts in a machine: a sandbox of Linux's namespaces whose root is the
// workspace, with the host's programs, or an image's, mounted read-only over it.
//
// A workspace has one machine. Its calls share processes, ports and the kernel's caches, and each
// write is still credited to the command that made it. The mount exists only in the machine, and
// this process serves it. So there is nothing to clean up, even after kill -9.
//
// internal/guest is the machine's process 1, internal/machine is the host's side of it, and
// internal/link is what they say to each other.
package linuxbackend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/linuxbackend/internal/machine"
)

const defaultIdle = 5 * time.Minute

type (
	// Config says what a machine has.
	Config = machine.Config
	// Call is a script to run.
	Call = machine.Call
	// Outcome is how a call's bash ended.
	Outcome = machine.Outcome
	// Leftovers are the processes that a call has left running. The caller must wait for them.
	Leftovers = machine.Leftovers
)

// Machine starts at its first use, and stops when it has had no process for a while. It is safe for
// concurrent use.
type Machine struct {
	config Config
	// turn is held to use the fields below, and so through a start or a stop.
	turn    chan struct{}
	running *machine.Machine
	closed  bool
	// latest is running, for those who will not wait for the turn.
	latest atomic.Pointer[machine.Machine]

	mutex sync.Mutex // guards the fields below
	// users counts the calls that have a process, or are about to.
	users int
	idle  *time.Timer
}

// New returns a machine that has not started.
func New(config Config) *Machine { return &Machine{config: config, turn: make(chan struct{}, 1)} }

// Check starts the machine and runs bash in it. If this host cannot, the error has the remedy.
func (m *Machine) Check(ctx context.Context) error {
	outcome, err := m.Run(ctx, Call{Script: ":", FS: m.config.FS.Batched()})
	if err == nil && outcome.Status != 0 {
		return fmt.Errorf("the machine's /bin/bash does not run: it exits with status %d", outcome.Status)
	}
	return err
}

// Run returns when the call's bash has ended. If ctx ends first, every process of the call is killed,
// and the error is the context's cause.
func (m *Machine) Run(ctx context.Context, call Call) (Outcome, error) {
	m.countUser(1)
	running, err := m.start(ctx)
	if err != nil {
		m.countUser(-1)
		return Outcome{}, err
	}
	return running.Run(ctx, call, func() { m.countUser(-1) })
}

// Dial connects to a port on the machine's loopback. It starts no machine, since a new one has no server.
func (m *Machine) Dial(ctx context.Context, port int) (net.Conn, error) {
	if port < 1 || port > math.MaxUint16 {
		return nil, fmt.Errorf("%d is not a valid port: %w", port, syscall.EINVAL)
	}
	if err := m.takeTurn(ctx); err != nil {
		return nil, err
	}
	running := m.running
	<-m.turn
	if running == nil || running.Stopped() {
		return nil, syscall.ECONNREFUSED
	}
	return running.Dial(ctx, uint16(port))
}

// IsUp reports whether the machine has started, and not stopped since.
func (m *Machine) IsUp() bool {
	latest := m.latest.Load()
	return latest != nil && !latest.Stopped()
}

// Close kills every process, and returns when all that they wrote is saved.
func (m *Machine) Close() error {
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
	m.closed = true
	m.mutex.Lock()
	if m.idle != nil {
		m.idle.Stop()
	}
	m.mutex.Unlock()
	return m.stop()
}

func (m *Machine) takeTurn(ctx context.Context) error {
	select {
	case m.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// start also replaces a machine that has died.
func (m *Machine) start(ctx context.Context) (running *machine.Machine, err error) {
	if err := m.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer func() { <-m.turn }()
	if m.closed {
		return nil, errors.New("the workspace is closed")
	}
	if m.running == nil || m.running.Stopped() {
		m.running, err = machine.Start(ctx, m.config)
		m.latest.Store(m.running)
	}
	return m.running, err
}

// stop needs the turn.
func (m *Machine) stop() error {
	running := m.running
	m.running = nil
	m.latest.Store(nil)
	if running == nil {
		return nil
	}
	return running.Stop()
}

func (m *Machine) countUser(change int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.users += change
	if m.idle != nil {
		m.idle.Stop()
	}
	if m.users == 0 {
		m.idle = time.AfterFunc(cmp.Or(m.config.Idle, defaultIdle), m.stopIfIdle)
	}
}

func (m *Machine) stopIfIdle() {
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
	m.mutex.Lock()
	idle := m.users == 0
	m.mutex.Unlock()
	if idle {
		_ = m.stop() // each command has saved its own work
	}
}
