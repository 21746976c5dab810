package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/mount"
)

func mountCommand(workspace *workspaceFlag) *cobra.Command {
	var options mount.Options
	var daemon bool
	var snapshot string
	cmd := &cobra.Command{
		Use:   "mount [flags] DIR",
		Short: "Mount the workspace on a host directory",
		Example: `  computerfs mount --daemon ./files
  computerfs mount --snapshot before-upgrade ./old`,
		Args: flags.Operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			isChild := os.Getenv(daemonVariable) != ""
			if !isChild && isTerminal(os.Stderr) && hasOwnFiles(args[0]) {
				warn(fmt.Sprintf("a mount hides the files that are in %s; computerfs import copies them in", args[0]))
			}
			if daemon && !isChild {
				return startDaemon(workspace)
			}
			// A mount remembers each file that the kernel holds, which for a million is most of its memory.
			debug.SetGCPercent(60)
			server, err := startMount(workspace, args[0], snapshot, options)
			if isChild {
				report(err)
			} else if err == nil && isTerminal(os.Stderr) {
				warn(fmt.Sprintf("mounted at %s; Ctrl-C unmounts", args[0]))
			}
			if err != nil {
				return err
			}
			defer context.AfterFunc(cmd.Context(), func() {
				if err := server.Detach(); err != nil {
					warn(describe(err))
				}
			})()
			return server.Wait()
		},
	}
	set := cmd.Flags()
	set.BoolVar(&daemon, "daemon", false, "return when the mount is ready, and serve it in the background")
	set.BoolVar(&options.ReadOnly, "read-only", false, "refuse all changes")
	set.BoolVar(&options.AllowOther, "allow-other", false, "give other users access, subject to file permissions")
	set.StringVar(&options.Root, "root", "/workspace", "mount this `PATH` of the workspace")
	set.StringVar(&snapshot, "snapshot", "", "mount the snapshot `NAME`, read-only")
	return cmd
}

func startMount(workspace *workspaceFlag, dir, snapshot string, options mount.Options) (*mount.Server, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	w, err := workspace.open(computerfs.Options{MustExist: snapshot != ""})
	if err != nil {
		return nil, err
	}
	view := w.FS()
	if snapshot != "" {
		view, err = w.SnapshotFS(snapshot)
		err, options.ReadOnly = ifMissing(err, seeSnapshots), true
	}
	made := false
	if err == nil {
		made = os.Mkdir(dir, 0o777) == nil // if it is not there after this, Mount says why
		err = os.Chdir("/")                // so that no other mount is kept busy
	}
	var server *mount.Server
	options.AfterUnmount, options.Warn = w.Close, warn
	if err == nil {
		server, err = mount.Mount(view, dir, options)
	}
	if err != nil {
		_ = w.Close() // the first error is the one to tell
	}
	if err != nil && made {
		_ = os.Remove(dir) // as above
	}
	return server, err
}

// hasOwnFiles reports whether dir has entries that are no workspace's.
func hasOwnFiles(dir string) bool {
	if _, mounted := mount.Locate(dir); mounted {
		return false
	}
	entries, _ := os.ReadDir(dir) // what cannot be read is not known to have any
	return len(entries) > 0
}
