package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/tools"
)

// mcpWorkers is how many of a client's scripts run at once.
const mcpWorkers = 16

func mcpCommand(workspace *workspaceFlag) *cobra.Command {
	var scripts scriptFlags
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve bash, read, write, edit, grep, glob and undo to an MCP client, over stdio",
		Example: `  computerfs -w /home/me/agent.db mcp --allow-host github.com`,
		Args:    flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := scripts.options()
			if err != nil {
				return err
			}
			options.Workers = computerfs.NewPool(mcpWorkers)
			defer options.Workers.Close()
			return workspace.with(options, func(w *computerfs.Workspace) error {
				if isTerminal(os.Stdin) {
					warn("waiting for an MCP client on stdin; to type commands yourself, use computerfs shell")
				}
				all := tools.New(w, tools.Options{Backend: scripts.backend, Network: scripts.reachNetwork()})
				return tools.NewMCPServer(all).Run(cmd.Context(), &mcp.StdioTransport{})
			})
		},
	}
	scripts.register(cmd)
	return cmd
}
