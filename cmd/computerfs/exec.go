package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/host/heap"
)

func execCommand(workspace *workspaceFlag) *cobra.Command {
	var request computerfs.Request
	var scripts scriptFlags
	var variables []string
	var asJSON bool
	var outputLimit flags.Size
	cmd := &cobra.Command{
		Use:   "exec [flags] [--] SCRIPT",
		Short: "Run a script in the workspace, like bash -c",
		Long: `Run a script in the workspace, like bash -c, and exit with the script's status.
The status is 124 after a timeout, and 125 if computerfs itself fails.`,
		Example: `  computerfs exec 'echo hello > a.txt; wc -c a.txt'
  computerfs exec --json --timeout 30s "sed -i 's/old/new/' *.go"
  computerfs exec --backend linux 'go test ./...'`,
		Args: oneScript,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if request.Env, err = parseVariables(variables); err != nil {
				return flags.UsageError(cmd, err)
			}
			request.OutputLimit = int(outputLimit)
			if outputLimit != 0 && !asJSON {
				return errors.New("--max-output needs --json; streamed output has no limit")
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
			heap.CollectRarely(heap.ForOneProcess)
			return workspace.withPorts(options, scripts.published, func(w *computerfs.Workspace) error {
				result, err := w.Exec(cmd.Context(), request)
				if asJSON && (err == nil || result.ID != 0) {
					err = cmp.Or(err, printJSON(result))
				}
				return cmp.Or[error](err, command.Exit(result.ExitCode))
			})
		},
	}
	set := cmd.Flags()
	set.StringVar(&request.Dir, "cwd", "", "start the script in `DIR` (default /workspace)")
	set.StringArrayVar(&variables, "env", nil, "set an environment variable, as `NAME=VALUE` (repeatable)")
	set.Var((*flags.Duration)(&request.Timeout), "timeout", "stop the script after this `TIME`, such as 500ms or 2m")
	set.BoolVar(&asJSON, "json", false, "print a JSON object with id, stdout, stderr, exitCode, truncated and changes")
	set.Var(&outputLimit, "max-output", "with --json, keep this much of each output stream (default 8MiB)")
	scripts.register(cmd)
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if cmd.Flags().NArg() > 0 { // as in exec ls -la
			err = fmt.Errorf("%w; %s", err, quoteTheScript)
		}
		return flags.UsageError(cmd, err)
	})
	return cmd
}

const quoteTheScript = "the script is one argument, so put it in quotes"

func oneScript(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return flags.UsageError(cmd, fmt.Errorf("unexpected argument %q; %s", args[1], quoteTheScript))
	}
	return flags.Operands(1, 1)(cmd, args)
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
