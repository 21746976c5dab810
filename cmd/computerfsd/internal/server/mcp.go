package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/tools"
)

// sessionHeader tells clients apart. Nothing is stored for it, so that any request may go to any
// server, and a workspace may close between two. The shell's session is named in the query.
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
	call := mcpCall{call: c, wanted: wanted, session: c.request.URL.Query().Get("session")}
	if messages.wantsProgress {
		// Progress is provisional, as streamed output is: only each result waits for the replica.
		call.commit = c.postponeCommit()
	}
	all := tools.New(workspace, tools.Options{
		Backend: s.config.Backend, Network: len(c.held.grants.Hosts) > 0, Shared: true,
		ReadOnly: !c.caller.may(writers),
		Session:  call.session, KeepBackground: s.config.Backend == computerfs.LinuxBackend,
	})
	for i, tool := range all {
		all[i].Call = func(ctx context.Context, arguments json.RawMessage) tools.Output {
			return call.runTool(ctx, tool, arguments)
		}
	}
	server := tools.NewMCPServer(all)
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: !messages.wantsProgress, MaxRequestBodyBytes: s.config.MaxBody,
		// checkOrigin keeps out web pages, and a proxy on this host may pass on any Host.
		DisableLocalhostProtection: true,
	}).ServeHTTP(c.response, c.request)
	return nil
}

// mcpCall is a request whose messages may call tools, several at once.
type mcpCall struct {
	*call
	// wanted ends when the client has cancelled the calls.
	wanted  context.Context
	session string
	// commit is nil if the answer as a whole waits for the replica.
	commit func() error
}

func (c mcpCall) runTool(ctx context.Context, tool tools.Tool, arguments json.RawMessage) tools.Output {
	if c.wanted.Err() != nil {
		return tools.Output{IsError: true, Text: "the call was cancelled before it began"}
	}
	if tool.Name != "job" { // a full server must let a job be killed
		leave, err := c.held.running.admitCall()
		if err != nil {
			return tools.Output{IsError: true, Text: err.Error() + "; try again shortly"}
		}
		defer leave()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.wanted, cancel)()
	backend := c.server.config.Backend
	lost := tool.Name == "bash" && c.enterSession(c.session, backend)
	started := time.Now()
	output := tool.Call(ctx, arguments)
	if tool.Name == "bash" {
		c.server.metrics.countScript(backend, started, !output.IsError)
		c.leaveSession(c.session, backend)
	}
	if lost {
		output.AddNote("Note: " + describeLostSession(c.session) + ".")
	}
	if c.commit == nil {
		return output
	}
	if err := c.commit(); err != nil {
		return tools.Output{IsError: true, Text: c.caller.problemFor(err).Message}
	}
	return output
}

// mcpSummary is what the server itself must know of a request's messages.
type mcpSummary struct {
	initializes bool
	// wantsProgress says that the answer must be a stream of events.
	wantsProgress bool
	// These are empty without a session, since one client could then stop another's call.
	calls, cancelled []callKey
}

type mcpMessage struct {
	ID     any    `json:"id"`
	Method string `json:"method"`
	Params struct {
		RequestID any `json:"requestId"`
		Meta      struct {
			ProgressToken any `json:"progressToken"`
		} `json:"_meta"`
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
			summary.wantsProgress = summary.wantsProgress || message.Params.Meta.ProgressToken != nil
		case "notifications/cancelled":
			summary.cancelled = add(summary.cancelled, message.Params.RequestID)
		}
	}
	return summary
}
