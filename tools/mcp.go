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
		described := &mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint: tool.ReadOnly, IdempotentHint: tool.ReadOnly,
				DestructiveHint: new(!tool.ReadOnly), OpenWorldHint: new(tool.OpenWorld),
			},
		}
		if tool.OutputSchema != nil {
			described.OutputSchema = tool.OutputSchema
		}
		server.AddTool(described, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			defer reportProgress(ctx, request)()
			return resultOf(tool.Call(ctx, request.Params.Arguments)), nil
		})
	}
	return server
}

func resultOf(output Output) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: output.Text}}, IsError: output.IsError}
	if output.Image != nil {
		result.Content = append(result.Content, &mcp.ImageContent{Data: output.Image, MIMEType: output.MIMEType})
	}
	if output.Structured != nil {
		result.StructuredContent = output.Structured
	}
	return result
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
