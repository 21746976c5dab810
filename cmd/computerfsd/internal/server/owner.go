package server

import (
	"context"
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

// locate takes the workspace, or has its owner answer. While neither can be done it waits, for
// long enough that a successor may die too.
func (c *call) locate() error {
	lease := c.server.config.Replicas.Lease()
	deadline := time.Now().Add(2 * (lease + leaseSlack))
	for pause := firstPause; ; pause = min(2*pause, lease/leasePolls) {
		err := c.hold()
		owner, owned := errors.AsType[*replica.OwnedError](err)
		_, refused := errors.AsType[*problem](err)
		switch {
		case err == nil || refused || c.context().Err() != nil:
			return err
		case owned && c.isForwarded():
			return refusal(http.StatusMisdirectedRequest, "%v", err)
		case owned && owner.Here:
			err = fmt.Errorf("%w, which is this one's address too: give each server its own --advertise", err)
		case owned:
			var again bool
			if again, err = c.forward(owner); !again {
				return err
			}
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

// hold opens the workspace as its owner, and makes the answer wait for the replica.
func (c *call) hold() error {
	held, err := c.server.workspaces.acquire(c.context(), c.name(), c.route.effect == creates)
	if err != nil {
		return err
	}
	if err := held.holding.Ready(c.context()); err != nil {
		c.server.workspaces.release(held)
		return err
	}
	c.held = held
	c.body.stopRecording()
	// A script is stopped when its work can no longer be kept.
	forget := context.AfterFunc(held.holding.Context(), c.stop)
	context.AfterFunc(c.context(), func() { forget() })
	c.commit = func() error {
		switch err := held.holding.Commit(c.context()); {
		case err == nil:
			return nil
		case c.route.effect != reads:
			return unavailable(ranYes, err)
		default:
			return unavailable(ranNo, err)
		}
	}
	return nil
}
