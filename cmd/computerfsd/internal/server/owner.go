package server

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
)

const (
	// leasePolls is how often in a lease's time a waiting request looks again, at the least.
	leasePolls = 10
	// firstPause is short, since a workspace that is being handed back is soon free.
	firstPause = 20 * time.Millisecond
	// leaseSlack covers the whole seconds in which a bucket tells a lease's age.
	leaseSlack = 5 * time.Second
)

// errForwarded says that the workspace's owner has answered the request.
var errForwarded = errors.New("the request was forwarded")

// here does work that needs the workspace's lease, or has its owner answer. While neither can be done
// it waits, for long enough that a successor may die too.
func (c *call) here(work func() error) error {
	if c.server.config.Replicas == nil {
		return work()
	}
	lease := c.server.config.Replicas.Lease()
	deadline := time.Now().Add(2 * (lease + leaseSlack))
	for pause := firstPause; ; pause = min(2*pause, lease/leasePolls) {
		err := work()
		owner, owned := errors.AsType[*replica.OwnedError](err)
		_, refused := errors.AsType[*problem](err)
		switch {
		case err == nil || refused || c.context().Err() != nil:
			return err
		case owned && c.seed != nil && owner.Exists:
			return workspaceExists(c.name())
		case owned && c.seed != nil: // its owner is creating it, and may fail
		case owned && c.isForwarded():
			return refusal(http.StatusMisdirectedRequest, "%v", err)
		case owned && owner.Here:
			err = fmt.Errorf("%w, which is this one's address too: give each server its own --advertise", err)
		case owned:
			var again bool
			if again, err = c.forward(owner); !again {
				return err
			}
		case c.seed != nil && c.seed.placed: // the lease may name it, with only the answer lost
			return unavailable(ranUnknown, err)
		case !errors.Is(err, replica.ErrLost):
			return unavailable(ranNo, err)
		}
		if time.Now().After(deadline) {
			return unavailable(ranNo, err)
		}
		select {
		case <-time.After(pause):
		case <-c.context().Done():
			return c.context().Err()
		}
	}
}

// awaitReplica makes the answer wait for the replica.
func (c *call) awaitReplica() {
	holding := c.held.holding
	c.body.stopRecording()
	// A script is stopped when its work can no longer be kept.
	c.stopWith(holding.Context())
	commit := holding.Commit
	if c.route.access == operators {
		commit = holding.CommitNow
	}
	c.commit = func() error {
		switch err := commit(c.context()); {
		case err == nil:
			return nil
		case c.route.effect != reads:
			return c.explain(unavailable(ranYes, err))
		default:
			return c.explain(unavailable(ranNo, err))
		}
	}
}
