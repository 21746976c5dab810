package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/flags"
)

func checkCommand(workspace *workspaceFlag) *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Verify the workspace's structure, counts and checksums",
		Example: `  computerfs -w backup.db check`,
		Args:    flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				problems, err := w.Check(cmd.Context())
				for _, problem := range problems {
					fmt.Println(printable(problem))
				}
				if len(problems) > 0 {
					return errors.New("the workspace is damaged: export what still reads, or go back to a backup")
				} else if err == nil {
					fmt.Println("ok")
				}
				return err
			})
		},
	}
}
