package main

import (
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/internal/host/heap"
	"github.com/computerfs/computerfs/tools"
)

// mcpWorkers is how many of a client's calls run at once, beside its jobs.
const mcpWorkers = 16

func mcpCommand(workspace *workspaceFlag) *cobra.Command {
	var scripts scriptFlags
	var dir string
	var variables []string
	var readOnly bool
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve tools for a model to an MCP client, over stdio",
		Long: `Serve tools for a model to an MCP client, over stdio.
The tools are bash, job, read, write, edit, grep, glob and undo.`,
		Example: `  computerfs -w /home/me/agent.db mcp --allow-host github.com`,
		Args:    flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if readOnly {
				return serveReadOnly(cmd, workspace)
			}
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
				return serveTools(cmd, w, tools.Options{
					Backend: scripts.backend, Network: scripts.reachNetwork(), Session: "mcp", Dir: dir, Env: env,
				})
			})
		},
	}
	cmd.Flags().StringVar(&dir, "cwd", "", "start the bash tool in `DIR` (default /workspace)")
	cmd.Flags().StringArrayVar(&variables, "env", nil,
		"set a variable for the bash tool, as `NAME=VALUE` (repeatable)")
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "serve only the read, grep and glob tools")
	scripts.register(cmd)
	return cmd
}

func serveReadOnly(cmd *cobra.Command, workspace *workspaceFlag) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "read-only" && flag.Name != "workspace" {
			err = flags.UsageError(cmd, fmt.Errorf("--%s is for scripts, and --read-only runs none", flag.Name))
		}
	})
	if err != nil {
		return err
	}
	return workspace.withExisting(func(w *computerfs.Workspace) error {
		return serveTools(cmd, w, tools.Options{ReadOnly: true})
	})
}

func serveTools(cmd *cobra.Command, w *computerfs.Workspace, options tools.Options) error {
	if isTerminal(os.Stdin) {
		warn("waiting for an MCP client on stdin; to type commands yourself, use computerfs shell")
	}
	heap.CollectRarely(heap.ForOneProcess)
	transport := &mcp.IOTransport{Reader: yieldingReader{os.Stdin}, Writer: unclosed{os.Stdout}}
	return tools.NewMCPServer(tools.New(w, options)).Run(cmd.Context(), transport)
}

// yieldingReader lets the request that was just read start on this thread, before the next read
// blocks it. Otherwise each request would wait for another thread to wake.
type yieldingReader struct{ io.ReadCloser }

func (r yieldingReader) Read(p []byte) (int, error) {
	runtime.Gosched()
	return r.ReadCloser.Read(p)
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
