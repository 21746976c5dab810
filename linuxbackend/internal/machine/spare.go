package machine

import (
	"time"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// spareDelay lets a call's answer go out before the next one's bash is started.
const spareDelay = 2 * time.Millisecond

// spare is what the next command has been given in advance. The guest keeps a bash waiting on it.
type spare struct {
	id      uint64
	inbox   <-chan answer
	streams *streams
}

// prepareSpare gets ready for a call like one that has just ended, unless the machine has a command.
func (m *Machine) prepareSpare(expected *link.Start, outputs int) {
	m.starting.Lock()
	defer m.starting.Unlock()
	if m.spare != nil || m.credits.any() || m.Stopped() {
		return
	}
	pipes, err := openStreams(outputs)
	if err != nil {
		return // the call will report it
	}
	id, inbox := m.newInbox()
	if m.guest.Send(link.Message{ID: id, Prepare: expected}, pipes.theirs()...) != nil {
		m.dropInbox(id)
		pipes.close()
		return
	}
	pipes.closeHanded()
	m.spare = &spare{id, inbox, pipes}
}

// equip gives a command its id and its streams, and returns the descriptors that the guest lacks. The
// caller holds [Machine.starting].
func (m *Machine) equip(running *command, outputs int) (descriptors []int, err error) {
	if ready := m.spare; ready != nil && len(ready.streams.outputs) == outputs {
		m.spare = nil
		running.id, running.inbox, running.streams = ready.id, ready.inbox, ready.streams
		return nil, nil
	}
	running.streams, err = openStreams(outputs)
	if err != nil {
		return nil, err
	}
	m.dropSpare()
	running.id, running.inbox = m.newInbox()
	return running.streams.theirs(), nil
}

// dropSpare needs [Machine.starting].
func (m *Machine) dropSpare() {
	if m.spare != nil {
		m.dropInbox(m.spare.id)
		m.spare.streams.close()
		m.spare = nil
	}
}
