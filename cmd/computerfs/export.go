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
		Short: "Take a file or tree of the workspace to the host, or its changes since the last time",
		Long: `Take a file or tree of the workspace to the host, or its changes since the last time. What only the
host has changed is kept. If both have changed a file and it cannot be merged, nothing is written.
HOSTPATH is the copy's own name, not its parent, and - writes a tar archive to the standard output.
With no arguments, it takes the changes made under run to their checkout.
If some files cannot be read, it lists them, saves the rest, and exits with 1.`,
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
