package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs/tools"
)

// sessionHeader tells clients apart. Nothing is stored for a session, so that any request may go
// to any server, and a workspace may close between two.
const sessionHeader = "Mcp-Session-Id"

func (s *Server) mcp(c *call) error {
	body, err := c.readBody()
	if err != nil {
		return err
	}
	messages := summarise(c, body)
	// This comes first, so that a script stops even if the workspace cannot be had.
	for _, cancelled := range messages.cancelled {
		s.mcpCalls.cancel(cancelled)
	}
	workspace, err := c.open()
	if err != nil {
		return err
	}
	if messages.initializes {
		c.Header().Set(sessionHeader, rand.Text())
	}
	wanted, end := s.mcpCalls.begin(c.context(), messages.calls)
	defer end()
	c.request.Body = io.NopCloser(bytes.NewReader(body))
	all := tools.New(workspace, tools.Options{Network: len(s.config.Options.AllowHosts) > 0, Shared: true})
	for i, tool := range all {
		all[i].Call = func(ctx context.Context, arguments json.RawMessage) tools.Output {
			if wanted.Err() != nil {
				return tools.Output{IsError: true, Text: "the call was cancelled before it began"}
			}
			leave, err := s.admit()
			if err != nil {
				return tools.Output{IsError: true, Text: err.Error() + "; try again shortly"}
			}
			defer leave()
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(wanted, cancel)()
			return tool.Call(ctx, arguments)
		}
	}
	server := tools.NewMCPServer(all)
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: s.config.MaxBody,
		// checkOrigin keeps out web pages, and a proxy on this host may pass on any Host.
		DisableLocalhostProtection: true,
	}).ServeHTTP(c.response, c.request)
	return nil
}

// mcpSummary is what the server itself must know of a request's messages.
type mcpSummary struct {
	initializes bool
	// These are empty without a session, since one client could then stop another's call.
	calls, cancelled []callKey
}

type mcpMessage struct {
	ID     any    `json:"id"`
	Method string `json:"method"`
	Params struct {
		RequestID any `json:"requestId"`
	} `json:"params"`
}

// summarise skips what is malformed, which the MCP library then refuses.
func summarise(c *call, body []byte) (summary mcpSummary) {
	messages := make([]mcpMessage, 1)
	var target any = &messages[0]
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		target = &messages
	}
	if json.Unmarshal(body, target) != nil {
		return summary
	}
	session := c.request.Header.Get(sessionHeader)
	add := func(keys []callKey, value any) []callKey {
		id, err := jsonrpc.MakeID(value)
		if err != nil || !id.IsValid() || session == "" {
			return keys
		}
		return append(keys, callKey{c.name(), session, id})
	}
	for _, message := range messages {
		switch message.Method {
		case "initialize":
			summary.initializes = true
		case "tools/call":
			summary.calls = add(summary.calls, message.ID)
		case "notifications/cancelled":
			summary.cancelled = add(summary.cancelled, message.Params.RequestID)
		}
	}
	return summary
}
