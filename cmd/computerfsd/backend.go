package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/server"
)

func addBackendFlags(cmd *cobra.Command, config *server.Config) {
	set := cmd.Flags()
	set.StringVar(&config.Backend, "backend", computerfs.ShellBackend,
		"run scripts on the backend `NAME`: shell (embedded) or linux (native programs in a sandbox)")
	set.StringVar(&config.Options.Linux.RootFS, "rootfs", "",
		"linux backend: use the image unpacked in `DIR` instead of the host's system directories")
	set.StringArrayVar(&config.Options.Linux.ReadOnlyBinds, "ro-bind", nil,
		"linux backend: add a host path, read-only, as `PATH[:AT]`, where AT is its path inside (repeatable)")
}

// checkBackend finds at start-up what would otherwise fail each script.
func checkBackend(ctx context.Context, config server.Config) error {
	linux := config.Options.Linux
	switch {
	case config.Backend == computerfs.LinuxBackend:
		if err := checkDirIsHidden(config.Dir, linux); err != nil {
			return err
		}
		return tryMachine(ctx, config.Options)
	case config.Backend != computerfs.ShellBackend:
		return fmt.Errorf("there is no backend %q: choose shell or linux", config.Backend)
	case linux.Processes != 0 || linux.CPUs != 0:
		return errors.New("--max-processes and --max-cpus need --backend linux; the embedded shell takes --max-jobs")
	case linux.RootFS != "":
		return errors.New("--rootfs needs --backend linux; the embedded shell runs only built-in programs")
	case len(linux.ReadOnlyBinds) > 0:
		return errors.New("--ro-bind needs --backend linux; the embedded shell cannot access host files")
	}
	return nil
}

// tryMachine starts one on a workspace that is thrown away.
func tryMachine(ctx context.Context, options computerfs.Options) error {
	dir, err := os.MkdirTemp("", "computerfsd-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	workspace, err := computerfs.Open(filepath.Join(dir, "trial.db"), &options)
	if err != nil {
		return err
	}
	return errors.Join(workspace.CheckLinux(ctx), workspace.Close())
}

// checkDirIsHidden refuses a layout in which each machine could read every workspace's file.
func checkDirIsHidden(dir string, linux computerfs.LinuxOptions) error {
	shown := []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"}
	if linux.RootFS != "" {
		shown = []string{linux.RootFS}
	}
	for _, bind := range linux.ReadOnlyBinds {
		source, _, _ := strings.Cut(bind, ":/")
		shown = append(shown, source)
	}
	for _, source := range shown {
		if contains(source, dir) {
			return fmt.Errorf("every machine would see --dir %s, because it can read %s: keep the workspaces elsewhere",
				dir, source)
		}
	}
	return nil
}

// contains is false for a path that does not exist, which the machine then reports.
func contains(outer, inner string) bool {
	top, err := os.Stat(outer)
	if err != nil {
		return false
	}
	var below os.FileInfo
	for path := inner; ; path += "/.." { // not filepath.Dir, which would not follow symlinks
		info, err := os.Stat(path)
		if err != nil || os.SameFile(info, below) {
			return false
		}
		if os.SameFile(info, top) {
			return true
		}
		below = info
	}
}
