//go:build !linux

package enclosure

import (
	"context"
	"errors"
)

var errUnsupported = errors.New("run needs Linux, for its mount namespaces: here, bring the checkout in with " +
	"computerfs import, and give the agent computerfs mcp, or a directory from computerfs mount")

// Run fails on this system.
func Run([]string) (status int, err error) { return 0, errUnsupported }

// Server is never made on this system.
type Server struct{}

// Connect fails on this system.
func Connect(ctx context.Context) (*Server, context.Context, error) { return nil, ctx, errUnsupported }

// Serve fails on this system.
func (*Server) Serve(Plan) (Outcome, error) { return Outcome{}, errUnsupported }
