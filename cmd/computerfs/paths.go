package main

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/mount"
)

// splitAtDash returns the operands before "--", and the paths after it.
func splitAtDash(cmd *cobra.Command, args []string) (operands, paths []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// operandsThenPaths checks the operands before "--", and the paths after it. An empty variable there
// must not stand for everything.
func operandsThenPaths(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		operands, paths := splitAtDash(cmd, args)
		if cmd.ArgsLenAtDash() >= 0 && (len(paths) == 0 || slices.Contains(paths, "")) {
			return flags.UsageError(cmd, errors.New(`a path is missing after "--"`))
		}
		return flags.Operands(least, most)(cmd, operands)
	}
}

func workspacePaths(w *computerfs.Workspace, operands []string) (paths []string) {
	for _, operand := range operands {
		paths = append(paths, workspacePath(w, operand))
	}
	return paths
}

// workspacePath returns the absolute path in the workspace that an operand stands for. A host path into
// a mount of the workspace, or into the checkout that it was run in, stands for what shows there. Any other
// relative one starts at /workspace.
func workspacePath(w *computerfs.Workspace, operand string) string {
	if host, err := filepath.Abs(operand); err == nil {
		// The file may be gone, or be a link that is not to be followed, so the search starts at its directory.
		for dir := filepath.Dir(host); dir != "/"; dir = filepath.Dir(dir) {
			if mounted, ok := mount.Locate(dir); ok && mounted.Source == w.Path() {
				return path.Join(mounted.Path, strings.TrimPrefix(host, dir))
			}
			if _, err := os.Lstat(dir); err == nil {
				break
			}
		}
		if mounted, ok := mount.Locate(host); ok && mounted.Source == w.Path() {
			return mounted.Path
		}
	}
	if pair, ok := checkout.PairOf(w.FS()); ok {
		if own, inside := pair.Own(operand); inside {
			return own
		}
	}
	if path.IsAbs(operand) {
		return path.Clean(operand)
	}
	return path.Join("/workspace", operand)
}
