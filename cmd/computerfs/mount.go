package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/mount"
)

// daemonVariable tells the child of mount --daemon to report on its descriptor 3.
const (
	daemonVariable = "COMPUTERFS_MOUNT_CHILD"
	readyReport    = "ready"
)

func mountCommand(workspace *workspaceFlag) *cobra.Command {
	var options mount.Options
	var daemon bool
	var snapshot string
	cmd := &cobra.Command{
		Use:   "mount [flags] DIR",
		Short: "Show the workspace's files in a host directory",
		Example: `  computerfs mount --daemon ./files
  computerfs mount --snapshot before-upgrade ./old`,
		Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			isChild := os.Getenv(daemonVariable) != ""
			if daemon && !isChild {
				return startDaemon(workspace)
			}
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
	flags := cmd.Flags()
	flags.BoolVar(&daemon, "daemon", false, "return when the mount is ready, and serve it in the background")
	flags.BoolVar(&options.ReadOnly, "read-only", false, "refuse every change")
	flags.BoolVar(&options.AllowOther, "allow-other", false, "let other users in, as each file's permissions allow")
	flags.StringVar(&options.Root, "root", "/workspace", "the workspace's `PATH` to show")
	flags.StringVar(&snapshot, "snapshot", "", "show the snapshot `NAME`, read-only")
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
		options.ReadOnly = true
	}
	if err == nil {
		_ = os.Mkdir(dir, 0o777) // if it is not there after this, Mount says why
		err = os.Chdir("/")      // so that no other mount is kept busy
	}
	var server *mount.Server
	if options.Source, options.AfterUnmount = w.Path(), w.Close; err == nil {
		server, err = mount.Mount(view, dir, options)
	}
	if err != nil {
		_ = w.Close() // the first error is the one to tell
	}
	return server, err
}

// startDaemon runs this same command again in a session of its own, and waits for its report.
func startDaemon(workspace *workspaceFlag) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	reports, reporter, err := os.Pipe()
	if err != nil {
		return err
	}
	_, statErr := os.Stat(workspace.locate())
	child := exec.Command(program, os.Args[1:]...)
	child.Env, child.ExtraFiles = append(os.Environ(), daemonVariable+"=1"), []*os.File{reporter}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(child.Start(), reporter.Close()); err != nil {
		return err
	}
	switch answer, _ := io.ReadAll(reports); string(answer) {
	case readyReport:
		if statErr != nil && isTerminal(os.Stderr) {
			warn("created the workspace " + workspace.locate())
		}
		return nil
	case "":
		return fmt.Errorf("the mount's process ended before it was ready: %w", child.Wait())
	default:
		_ = child.Wait() // its report says more than its status
		return errors.New(string(answer))
	}
}

func report(err error) {
	answer := readyReport
	if err != nil {
		answer = describe(err)
	}
	parent := os.NewFile(3, "report")
	_, _ = parent.WriteString(answer) // if the parent has gone, the mount stays all the same
	_ = parent.Close()
}
