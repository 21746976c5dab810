package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

const seeSnapshots = "see computerfs snapshot list"

func snapshotCommand(workspace *workspaceFlag) *cobra.Command {
	parent := &cobra.Command{
		Use:   "snapshot SUBCOMMAND",
		Short: "Save the state of all files, and compare or restore it later",
		Example: `  computerfs snapshot create before-upgrade
  computerfs snapshot diff before-upgrade
  computerfs snapshot restore before-upgrade`,
		Args: flags.NoOtherCommand,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.UsageError(cmd, errors.New("choose create, list, diff, restore or delete"))
		},
	}
	add := func(use, short string, args cobra.PositionalArgs,
		run func(context.Context, *computerfs.Workspace, []string) error,
	) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				return ifMissing(run(cmd.Context(), w, args), seeSnapshots)
			})
		}}
		parent.AddCommand(cmd)
		return cmd
	}
	add("create NAME", "Save the current state of all files under a name", flags.Operands(1, 1),
		func(ctx context.Context, w *computerfs.Workspace, args []string) error {
			return w.CreateSnapshot(ctx, args[0])
		})
	add("delete NAME", "Delete a snapshot, and free the space that only it used", flags.Operands(1, 1),
		func(ctx context.Context, w *computerfs.Workspace, args []string) error {
			return w.DeleteSnapshot(ctx, args[0])
		})
	add("restore NAME", "Restore all files from a snapshot; this can be undone", flags.Operands(1, 1), restoreSnapshot)
	parent.AddCommand(snapshotDiffCommand(workspace))
	var asJSON bool
	add("list", "List the snapshots, oldest first", flags.Operands(0, 0),
		func(ctx context.Context, w *computerfs.Workspace, _ []string) error {
			return listSnapshots(ctx, w, asJSON)
		},
	).Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return parent
}

func snapshotDiffCommand(workspace *workspaceFlag) *cobra.Command {
	var shown diffFlags
	cmd := &cobra.Command{
		Use:   "diff [flags] A [B] [-- PATH...]",
		Short: "Compare snapshot A with snapshot B, or with the current files",
		Args:  operandsThenPaths(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			names, paths := splitAtDash(cmd, args)
			later := ""
			if len(names) > 1 {
				later = names[1]
			}
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				err := w.WriteSnapshotDiffWith(cmd.Context(), shown.output(), names[0], later, shown.options(w, paths))
				return ifMissing(err, seeSnapshots)
			})
		},
	}
	shown.addTo(cmd)
	return cmd
}

func restoreSnapshot(ctx context.Context, w *computerfs.Workspace, args []string) error {
	logged, err := w.RestoreSnapshot(ctx, args[0])
	if err != nil {
		return err
	}
	return printOutcome(w, fmt.Sprintf("restored %s as command %d", args[0], logged.ID), logged)
}

func listSnapshots(ctx context.Context, w *computerfs.Workspace, asJSON bool) error {
	snapshots, err := w.Snapshots(ctx)
	if err == nil && asJSON {
		return printJSON(snapshots)
	}
	for i := 0; err == nil && i < len(snapshots); i++ {
		_, err = fmt.Printf("%s\t%s\n", snapshots[i].Name, snapshots[i].Created.Local().Format(time.DateTime))
	}
	return err
}
