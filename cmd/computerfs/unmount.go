package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/mount"
)

func unmountCommand(*workspaceFlag) *cobra.Command {
	return &cobra.Command{
		Use:     "unmount DIR",
		Short:   "Unmount a directory, and wait until its workspace is closed",
		Example: `  computerfs unmount ./files`,
		Args:    flags.Operands(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return mount.Unmount(args[0]) },
	}
}
