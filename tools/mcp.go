package tools

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs/internal/pure/version"
)

// NewMCPServer returns a Model Context Protocol server of the given tools, to run on any transport.
// A call that its client cancels is stopped. If several clients connect to one server, make the tools
// with [Options.Shared].
func NewMCPServer(tools []Tool) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "computerfs", Version: version.String()}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}, // no logging, and a list that stays
	})
	for _, tool := range tools {
		server.AddTool(&mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint: tool.ReadOnly, IdempotentHint: tool.ReadOnly,
				DestructiveHint: new(!tool.ReadOnly), OpenWorldHint: new(tool.OpenWorld),
			},
		}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			defer reportProgress(ctx, request)()
			output := tool.Call(ctx, request.Params.Arguments)
			content := []mcp.Content{&mcp.TextContent{Text: output.Text}}
			if output.Image != nil {
				content = append(content, &mcp.ImageContent{Data: output.Image, MIMEType: output.MIMEType})
			}
			return &mcp.CallToolResult{Content: content, IsError: output.IsError}, nil
		})
	}
	return server
}

var progressInterval = 5 * time.Second

// reportProgress tells a client that has asked that its call still runs, until stop is called.
// Many clients then wait longer for the answer.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	started := time.Now()
	ended := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(progressInterval):
			}
			elapsed := time.Since(started)
			// A client that cannot be told still gets the answer.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: elapsed.Seconds(),
				Message: fmt.Sprint("running for ", elapsed.Round(time.Second)),
			})
		}
	})
	return func() {
		close(ended)
		reporting.Wait()
	}
}
