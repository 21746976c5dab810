package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
)

// slot is a workspace from when it starts to open until it has closed. [registry] has its states.
type slot struct {
	name    string
	isGuard bool
	// opened is closed when the next group is set, and gone when the slot has been removed.
	opened, gone chan struct{}

	workspace *computerfs.Workspace
	holding   *replica.Holding // with replicas
	// grants are what its scripts get. Neither list is nil.
	grants  grants
	running *admission
	err     error

	// wanted ends when closing is set.
	wanted context.Context
	giveUp context.CancelFunc
	// interrupted ends when its requests are to stop, with the answer to them as its cause.
	interrupted context.Context
	interrupt   context.CancelCauseFunc
	hasSessions atomic.Bool

	// settings is held to read and then change a setting of the workspace. It also guards the next two.
	settings sync.Mutex
	// unrevoked ends when the workspace's tokens are revoked, and is then replaced.
	unrevoked context.Context
	revoke    context.CancelCauseFunc

	// These are guarded by the registry's mutex.
	users int
	// heldByJobs says that one of the users is holdForJobs.
	heldByJobs bool
	idleUntil  time.Time
	idle       *time.Timer
	closing    bool
}

func newSlot(name string) *slot {
	s := &slot{name: name, opened: make(chan struct{}), gone: make(chan struct{})}
	s.wanted, s.giveUp = context.WithCancel(context.Background())
	s.interrupted, s.interrupt = context.WithCancelCause(context.Background())
	s.unrevoked, s.revoke = context.WithCancelCause(context.Background())
	return s
}

// behind reports whether closing would drop commits that the bucket may yet take.
func (s *slot) behind() bool { return s.holding != nil && s.holding.Behind() }

// isOpen reports whether the slot has a workspace, without waiting for one.
func (s *slot) isOpen() bool {
	select {
	case <-s.opened:
		return s.err == nil && s.workspace != nil
	default:
		return false
	}
}

func (s *slot) isGone() bool {
	select {
	case <-s.gone:
		return true
	default:
		return false
	}
}
