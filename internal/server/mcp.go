package server

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs/tools"
)

// mcp keeps no session, so that any request may go to any server, and a workspace may close
// between two.
func (s *Server) mcp(c *call) error {
	workspace, err := c.open()
	if err != nil {
		return err
	}
	all := tools.New(workspace, tools.Options{Network: len(s.config.Options.AllowHosts) > 0})
	for i, tool := range all {
		all[i].Call = func(ctx context.Context, arguments json.RawMessage) tools.Output {
			leave, err := s.admit()
			if err != nil {
				return tools.Output{IsError: true, Text: err.Error() + "; try again shortly"}
			}
			defer leave()
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(c.context(), cancel)()
			return tool.Call(ctx, arguments)
		}
	}
	server := tools.NewMCPServer(all)
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: s.config.MaxBody,
		// The token already keeps out web pages, and a proxy on this host may pass on any Host.
		DisableLocalhostProtection: true,
	}).ServeHTTP(c.response, c.request)
	return nil
}
