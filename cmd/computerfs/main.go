// Command computerfs works on a workspace: it runs scripts in it, mounts it, and takes changes back.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/version"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := interruptible()
	defer stop()
	chosen, err := rootCommand().ExecuteContextC(ctx)
	if status, ok := errors.AsType[command.Exit](err); ok || err == nil {
		return int(status)
	}
	if received, ok := context.Cause(ctx).(interruption); ok && received.caused(err) { //nolint:errorlint // not wrapped
		return 128 + int(received)
	}
	if errors.Is(err, syscall.EPIPE) {
		return command.StatusBrokenPipe
	}
	warn(describe(err))
	if chosen.Name() == "exec" || chosen.Name() == "run" {
		return computerfs.StatusFailure
	}
	return 1
}

func rootCommand() *cobra.Command {
	var workspace workspaceFlag
	root := &cobra.Command{
		Use:   "computerfs [-w FILE] SUBCOMMAND",
		Short: "A durable workspace for AI agents, in one SQLite file",
		Example: `  computerfs import ./project /workspace
  computerfs exec 'grep -rn TODO . | head'
  computerfs mount --daemon ./files
  computerfs undo`,
		Version:       version.String(),
		Args:          flags.NoOtherCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceUsage:  true,
		SilenceErrors: true,

		DisableFlagsInUseLine: true,
	}
	root.PersistentFlags().StringVarP(&workspace.path, "workspace", "w", "",
		"the workspace `FILE` (default $COMPUTERFS_WORKSPACE, then the enclosing mount's, then ./workspace.db, "+
			"then the one that run keeps for this checkout)")
	root.SetFlagErrorFunc(flags.UsageError)
	flags.SaySubcommand(root)
	for _, build := range []func(*workspaceFlag) *cobra.Command{
		runCommand, initCommand, execCommand, shellCommand, mountCommand, unmountCommand, importCommand,
		exportCommand, infoCommand, checkCommand, gcCommand, backupCommand,
		logCommand, diffCommand, blameCommand, undoCommand, snapshotCommand, forkCommand, mergeCommand, mcpCommand,
		trustCommand, attachCommand, detachCommand, gitCommand, runtimeCommand, uiCommand,
	} {
		root.AddCommand(build(&workspace))
	}
	return root
}

// interruption is the signal that ended a command's context.
type interruption syscall.Signal

func (i interruption) Error() string { return syscall.Signal(i).String() }

func (i interruption) caused(err error) bool {
	return errors.Is(err, i) || errors.Is(err, context.Canceled)
}

// interruptible returns a context that ends at the first signal to stop. A second one kills.
func interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 4)
	// With SIGPIPE caught, a closed stdout is an error, and the workspace is still closed properly.
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	go func() {
		for received := range signals {
			if received != syscall.SIGPIPE {
				signal.Reset(syscall.SIGINT, syscall.SIGTERM)
				cancel(interruption(received.(syscall.Signal)))
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
