package server

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/strictjson"
)

// call is one request about a workspace.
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
	// stop ends the request's context.
	stop context.CancelFunc
}

func (c *call) name() string { return c.request.PathValue("name") }

// open returns the workspace. A handler calls it after it has checked the request.
func (c *call) open() (workspace *computerfs.Workspace, err error) {
	switch {
	case c.held != nil:
	case c.server.config.Replicas != nil:
		err = c.locate()
	default:
		c.held, err = c.server.workspaces.acquire(c.context(), c.name(), c.route.effect == creates)
	}
	if err != nil {
		return nil, err
	}
	return c.held.workspace, nil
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
		return refusal(http.StatusBadRequest, "the body is not what this route takes: %v (see /v1/openapi.json)", err)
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
