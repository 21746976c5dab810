package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
)

func undoCommand(workspace *workspaceFlag) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "undo [flags] [ID] [-- PATH...]",
		Short: "Reverse a command's changes",
		Long: `Reverse a command's changes. ID is the command's number in the log. Without an ID, undo the latest
command that changed something and is not yet undone. PATHs limit the undo to those files and
directories. If one of the files has changed again since, nothing is undone.`,
		Example: `  computerfs undo
  computerfs undo --force 12
  computerfs undo 12 -- src/main.go`,
		Args: operandsThenPaths(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, paths := splitAtDash(cmd, args)
			id, err := commandID(args)
			if err != nil {
				return err
			}
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				logged, err := undo(cmd.Context(), w, id, paths, force)
				if _, ok := errors.AsType[*sqlfs.ConflictError](err); ok && !force {
					return fmt.Errorf("%s\nNothing was changed. If a later command made that change, undo it first; "+
						"or overwrite the change with --force.", printable(err.Error()))
				}
				if err != nil {
					return ifMissing(err, seeLog)
				}
				summary := fmt.Sprint("undid command ", logged.Undoes)
				if logged.Partial {
					summary = fmt.Sprint("undid part of command ", logged.Undoes)
				}
				if logged.Kept {
					summary += fmt.Sprintf(" (undo %d brings it back)", logged.ID)
				}
				if note := logged.PassedOverNote(); note != "" {
					summary = note + "\n" + summary
				}
				return printOutcome(w, summary, logged)
			})
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "overwrite later changes to the same files")
	return cmd
}

func undo(ctx context.Context, w *computerfs.Workspace, id int64, paths []string, force bool) (sqlfs.Command, error) {
	awaitPause(ctx, w)
	if len(paths) == 0 {
		return w.Undo(ctx, id, force)
	}
	return w.UndoPaths(ctx, id, workspacePaths(w, paths), force)
}
