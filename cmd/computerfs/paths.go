package main

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/mount"
)

// workspacePath returns the absolute path in the workspace that an operand stands for. A host path into
// a mount of the workspace stands for what shows there, and any other relative one starts at /workspace.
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
	if path.IsAbs(operand) {
		return path.Clean(operand)
	}
	return path.Join("/workspace", operand)
}
