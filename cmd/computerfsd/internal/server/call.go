package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/strictjson"
)

// hangUpAfter is how long a call that has been stopped gets to say so.
const hangUpAfter = 10 * time.Second

// call is one request.
type call struct {
	*response
	request *http.Request
	server  *Server
	route   route
	held    *slot
	// body is set with replicas, so that what has been read of it can be forwarded.
	body *recordedBody
	// tunnel is set if the call needs a connection to a port, and not an answer, from the owner.
	tunnel *tunnel
	// seed, if it is set, is a new workspace that the call is to put in place.
	seed *creation
	// life, if it is set, is the only one of the name that the call may be forwarded to.
	life string
	// stop ends the request's context. A cause that is a problem becomes the answer.
	stop context.CancelCauseFunc
	// untie undoes what ties the call to the slot that it holds.
	untie []func() bool
	// done is closed when the call has been answered.
	done chan struct{}
}

func (c *call) name() string { return c.request.PathValue("name") }

// open returns the workspace. A handler calls it after it has checked the request.
func (c *call) open() (*computerfs.Workspace, error) {
	if c.held != nil {
		return c.held.workspace, nil
	}
	err := c.here(c.hold)
	if failure, ok := errors.AsType[*problem](err); ok && failure.status == http.StatusNotFound {
		return nil, c.explainMissing(err)
	}
	if err != nil {
		return nil, err
	}
	return c.held.workspace, nil
}

// explainMissing returns the answer to a call whose workspace does not exist.
func (c *call) explainMissing(err error) error {
	switch {
	case !c.caller.isOperator():
		return errStaleToken
	case c.isForwarded() && c.route.effect == creates:
		return c.misdirected() // its sender may create it
	default:
		return err
	}
}

// hold opens the workspace on this server.
func (c *call) hold() error {
	held, err := c.server.workspaces.acquire(c.context(), c.name(), c.creation())
	if err != nil {
		return err
	}
	if held.holding != nil && c.isForAnotherLife(held.holding.Life()) {
		c.server.workspaces.release(held)
		return c.misdirected()
	}
	c.held = held
	// These come before the check of the token, so that no revocation falls between the two.
	c.stopWith(held.interrupted)
	if !c.caller.isOperator() {
		c.stopWith(held.untilRevoked())
	}
	if held.holding != nil {
		err = held.holding.Ready(c.context())
	}
	if err == nil {
		err = c.checkGeneration()
	}
	if err != nil {
		c.release()
		return err
	}
	if held.holding != nil {
		c.awaitReplica()
	}
	return nil
}

// creation returns nil if the call may not create its workspace. One that was forwarded may not, since
// an owner that was paused can read it long after the workspace has been deleted.
func (c *call) creation() *creation {
	if c.route.effect != creates || !c.caller.isOperator() || c.isForwarded() {
		return nil
	}
	return cmp.Or(c.seed, &creation{})
}

// stopWith stops the call when a context ends. A caller that then neither sends nor reads is hung up on.
func (c *call) stopWith(ctx context.Context) {
	c.untie = append(c.untie, context.AfterFunc(ctx, func() {
		c.stop(context.Cause(ctx))
		select {
		case <-c.done:
		case <-time.After(hangUpAfter):
			_ = connOf(c.request).Close() // it may have closed already
		}
	}))
}

// release lets go of the workspace, if the call holds it.
func (c *call) release() {
	for _, untie := range c.untie {
		untie()
	}
	c.untie = nil
	if c.held != nil {
		c.server.workspaces.release(c.held)
		c.held = nil
	}
}

// explain prefers the reason why the call was stopped to the errors that follow from it.
func (c *call) explain(err error) error {
	if reason, ok := errors.AsType[*problem](context.Cause(c.context())); ok && err != nil {
		return reason
	}
	return err
}

func (c *call) context() context.Context { return c.request.Context() }

// readBody reads a body that is held whole.
func (c *call) readBody() ([]byte, error) {
	limit := c.server.config.MaxBody
	if c.request.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	return io.ReadAll(http.MaxBytesReader(c.response, c.request.Body, limit))
}

// decode reads a JSON body. An empty one leaves the target as it is.
func decode[T any](c *call, target *T) error {
	body, err := c.readBody()
	if err != nil || len(body) == 0 {
		return err
	}
	if err := strictjson.Decode(body, target); err != nil {
		return refusal(http.StatusBadRequest, "invalid request body: %v (see /v1/openapi.json)", err)
	}
	return nil
}

func answer[T any](r *response, status int, value T) error {
	r.Header().Set("Content-Type", "application/json")
	r.WriteHeader(status)
	encoder := json.NewEncoder(r)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (c *call) number(name string) (int64, error) {
	value, err := strconv.ParseInt(cmp.Or(c.request.URL.Query().Get(name), "0"), 10, 64)
	if err != nil || value < 0 {
		return 0, refusal(http.StatusBadRequest, "%s must be a whole number", name)
	}
	return value, nil
}

func (c *call) flag(name string) (bool, error) {
	query := c.request.URL.Query()
	value, err := strconv.ParseBool(query.Get(name))
	if err != nil && query.Has(name) {
		return false, refusal(http.StatusBadRequest, "%s must be true or false", name)
	}
	return value, nil
}
