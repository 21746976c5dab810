package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend"
)

func shellCommand(workspace *workspaceFlag) *cobra.Command {
	var scripts scriptFlags
	cmd := &cobra.Command{
		Use:   "shell",
		Short: "Start an interactive bash in the workspace",
		Long: `Start an interactive bash in the workspace, with input history and tab completion. Each input is
logged as a command, which you can undo. If stdin is not a terminal, it is run as a script.`,
		Example: `  computerfs shell
  computerfs shell --backend linux`,
		Args: flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := scripts.options()
			if err != nil {
				return err
			}
			options.WatchHeap = true
			return workspace.withPorts(options, scripts.published, func(w *computerfs.Workspace) error {
				if isTerminal(os.Stdin) {
					if err := w.CheckRequest(cmd.Context(), computerfs.Request{Backend: scripts.backend}); err != nil {
						return err
					}
					return converse(w, scripts.backend)
				}
				result, err := w.Exec(cmd.Context(), computerfs.Request{
					Script: "bash", Backend: scripts.backend,
					Stdin: bufio.NewReader(os.Stdin), Stdout: os.Stdout, Stderr: os.Stderr,
				})
				return cmp.Or[error](err, command.Exit(result.ExitCode))
			})
		},
	}
	scripts.register(cmd)
	return cmd
}

func converse(w *computerfs.Workspace, backend string) error {
	// Here Ctrl-C ends one input, not the program.
	signal.Reset(syscall.SIGINT)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	keys := newKeyboard(ctx)
	var session conversation = &callSeries{workspace: w, backend: backend}
	if backend == computerfs.ShellBackend {
		session = w.NewSession(keys, os.Stdout, os.Stderr)
	}
	editor := newEditor(keys, w.FS(), session)
	for input := ""; !session.Exited(); {
		prompt := "> "
		if input == "" {
			prompt = printable(session.Directory()) + "$ "
		}
		line, err := editor.readLine(prompt)
		if errors.Is(err, errLineDropped) {
			input = ""
			continue
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if input += line + "\n"; shellbackend.Complete(input) {
			runInput(ctx, session, keys, input)
			input = ""
		}
	}
	status, err := session.Close(ctx)
	return cmp.Or[error](err, command.Exit(status))
}

func runInput(ctx context.Context, session conversation, keys *keyboard, input string) {
	if strings.TrimSpace(input) == "" {
		return
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT)
	defer stop()
	defer keys.lendUntil(ctx)()
	_, err := session.Run(ctx, input)
	if ctx.Err() != nil {
		_, _ = os.Stderr.WriteString("\n")
	} else if err != nil {
		warn(describe(err))
	}
}
