package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/mount"
)

func runtimeCommand(*workspaceFlag) *cobra.Command {
	parent := &cobra.Command{
		Use:   "runtime SUBCOMMAND",
		Short: "Install or remove Python for the embedded shell",
		Example: `  computerfs runtime install python
  computerfs runtime install python ./pyodide-314.0.7.tgz
  computerfs runtime remove python`,
		Args: flags.NoOtherCommand,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.UsageError(cmd, errors.New("choose install, list or remove"))
		},
	}
	var asJSON bool
	list := &cobra.Command{
		Use: "list", Short: "List the installed runtimes", Args: flags.Operands(0, 0),
		RunE: func(*cobra.Command, []string) error { return listRuntimes(asJSON) },
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	parent.AddCommand(list, &cobra.Command{
		Use: "install python [TARBALL]", Short: "Install Python for all your workspaces, from npm's pyodide or its TARBALL",
		Args: flags.Operands(1, 2), RunE: installRuntime,
	}, &cobra.Command{
		Use: "remove python", Short: "Uninstall Python", Args: flags.Operands(1, 1), RunE: removeRuntime,
	})
	return parent
}

func installRuntime(cmd *cobra.Command, args []string) error {
	runtimes := computerfs.Runtimes{Progress: warn}
	// The folder may not exist yet, so each one above it is asked too.
	for dir := runtimes.Path(); dir != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, mounted := mount.Locate(dir); mounted {
			return fmt.Errorf("%s is in a workspace, where scripts could change it: set COMPUTERFS_RUNTIMES", runtimes.Path())
		}
	}
	tarball := ""
	if len(args) > 1 {
		tarball = args[1]
	}
	prepared, err := runtimes.Install(cmd.Context(), args[0], tarball)
	if err != nil {
		return err
	}
	if prepared {
		_, err = fmt.Printf("installed %s in %s\n", args[0], runtimes.Path())
	} else {
		_, err = fmt.Printf("%s is already installed in %s\n", args[0], runtimes.Path())
	}
	return err
}

func listRuntimes(asJSON bool) error {
	installed, err := computerfs.Runtimes{}.List()
	if err == nil && asJSON {
		return printJSON(installed)
	}
	for i := 0; err == nil && i < len(installed); i++ {
		each := installed[i]
		_, err = fmt.Printf("%s\t%s\t%s\t%s\n", each.Name, each.Version, formatBytes(each.Bytes), each.Path)
		if !each.Ready {
			warn("another version of computerfs prepared it: run computerfs runtime install " + each.Name)
		}
	}
	return err
}

func removeRuntime(cmd *cobra.Command, args []string) error {
	removed, err := computerfs.Runtimes{Progress: warn}.Remove(cmd.Context(), args[0])
	if err == nil && !removed {
		warn(args[0] + " is not installed")
	}
	return err
}
