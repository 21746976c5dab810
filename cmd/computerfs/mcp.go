package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/tools"
)

// mcpWorkers is how many of a client's calls run at once, beside its jobs.
const mcpWorkers = 16

func mcpCommand(workspace *workspaceFlag) *cobra.Command {
	var scripts scriptFlags
	var dir string
	var variables []string
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve bash, job, read, write, edit, grep, glob and undo to an MCP client, over stdio",
		Example: `  computerfs -w /home/me/agent.db mcp --allow-host github.com`,
		Args:    flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			env, err := parseVariables(variables)
			if err != nil {
				return flags.UsageError(cmd, err)
			}
			options, err := scripts.options()
			if err != nil {
				return err
			}
			options.Workers = computerfs.NewPool(mcpWorkers)
			defer options.Workers.Close()
			return workspace.withPorts(options, scripts.published, func(w *computerfs.Workspace) error {
				first := computerfs.Request{Backend: scripts.backend, Dir: dir, Env: env}
				if err := w.CheckRequest(cmd.Context(), first); err != nil {
					return err
				}
				if isTerminal(os.Stdin) {
					warn("waiting for an MCP client on stdin; to type commands yourself, use computerfs shell")
				}
				all := tools.New(w, tools.Options{
					Backend: scripts.backend, Network: scripts.reachNetwork(), Session: "mcp", Dir: dir, Env: env,
				})
				return tools.NewMCPServer(all).Run(cmd.Context(), &mcp.StdioTransport{})
			})
		},
	}
	cmd.Flags().StringVar(&dir, "cwd", "", "start the bash tool in `DIR` (default /workspace)")
	cmd.Flags().StringArrayVar(&variables, "env", nil,
		"set a variable for the bash tool, as `NAME=VALUE`; repeat for more")
	scripts.register(cmd)
	return cmd
}
