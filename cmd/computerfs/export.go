package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/transfer"
)

func exportCommand(workspace *workspaceFlag) *cobra.Command {
	var chosen transferFlags
	cmd := &cobra.Command{
		Use:   "export [flags] [PATH HOSTPATH]",
		Short: "Copy files or changes from the workspace to the host",
		Long: `Copy a file or directory from the workspace to the host. After the first time, copy only what has
changed, and keep the changes made on the host. If there is a conflict, nothing is written.

HOSTPATH is the name of the copy itself, not of its parent. Use - to write a tar archive to stdout.
With no arguments, export the changes made under "computerfs run" to their checkout.

If some files are too damaged to read, list them, export the rest, and exit with 1.`,
		Example: `  computerfs export
  computerfs export --dry-run app ./app
  computerfs export --only src app ./app
  computerfs export app - | gzip > app.tar.gz`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return flags.Operands(2, 2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			isArchive := len(args) == 2 && args[1] == standardStream && !chosen.DryRun
			if isArchive && isTerminal(os.Stdout) {
				return errors.New("export - writes a tar archive, and the standard output is a terminal")
			}
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				if len(args) == 0 {
					pair, err := chosen.wholeCheckout(cmd, w)
					if err != nil {
						return err
					}
					args = []string{pair.Root, pair.HostDir}
				}
				if err := refuseInsideRun(w, args[1]); err != nil {
					return err
				}
				report, err := chosen.run(func(options transfer.Options) (transfer.Report, error) {
					if args[1] == standardStream {
						return transfer.ExportTar(cmd.Context(), w.FS(), args[0], os.Stdout, options)
					}
					return transfer.Export(cmd.Context(), w.FS(), args[0], args[1], options)
				})
				printed := reportPrinter{os.Stdout, pastTense{"export", "exported"}, chosen.DryRun, err != nil, 0}
				if isArchive {
					printed.to = os.Stderr
					printed.printLeftOut(report)
				} else {
					printed.print(report)
				}
				return err
			})
		},
	}
	chosen.register(cmd, "workspace")
	chosen.registerPatterns(cmd)
	return cmd
}
