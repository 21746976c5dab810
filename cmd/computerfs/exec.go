package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/command"
)

func execCommand(workspace *workspaceFlag) *cobra.Command {
	var request computerfs.Request
	var scripts scriptFlags
	var variables []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "exec [flags] [--] SCRIPT",
		Short: "Run a script in the workspace, as bash -c does",
		Long: `Run a script in the workspace, as bash -c does, and exit with its status.
The status is 124 after a timeout, and 125 if computerfs itself fails.`,
		Example: `  computerfs exec 'echo hello > a.txt; wc -c a.txt'
  computerfs exec --json --timeout 30s "sed -i 's/old/new/' *.go"
  computerfs exec --backend linux 'go test ./...'`,
		Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if request.Env, err = parseVariables(variables); err != nil {
				return usageError(cmd, err)
			}
			options, err := scripts.options()
			if err != nil {
				return err
			}
			options.WatchHeap = true
			request.Script, request.Backend, request.Stdin = args[0], scripts.backend, os.Stdin
			if !asJSON {
				request.Stdout, request.Stderr = os.Stdout, os.Stderr
			}
			// Most scripts end before the collector would have anything to gain.
			debug.SetGCPercent(400)
			return workspace.with(options, func(w *computerfs.Workspace) error {
				result, err := w.Exec(cmd.Context(), request)
				if asJSON && (err == nil || result.ID != 0) {
					err = cmp.Or(err, printJSON(result))
				}
				return cmp.Or[error](err, command.Exit(result.ExitCode))
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Dir, "cwd", "", "start in `DIR` (default /workspace)")
	flags.StringArrayVar(&variables, "env", nil, "set a variable, as `NAME=VALUE`; repeat for more")
	flags.DurationVar(&request.Timeout, "timeout", 0, "stop the script after this `TIME`, such as 500ms or 2m")
	flags.BoolVar(&asJSON, "json", false, "print one object: id, stdout, stderr, exitCode, truncated and changes")
	flags.IntVar(&request.OutputLimit, "max-output", 0, "with --json, keep this many `BYTES` of a stream (default 8 MiB)")
	scripts.register(cmd)
	return cmd
}

func parseVariables(pairs []string) (map[string]string, error) {
	variables := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--env %s: want NAME=VALUE", pair)
		}
		variables[name] = value
	}
	return variables, nil
}
