package mount

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Location describes a mount of a workspace.
type Location struct {
	// Source is the workspace file, and Root its directory that shows at the host's directory Dir.
	Source, Root, Dir string
	// Path is the workspace's own name for the path that was located.
	Path     string
	ReadOnly bool

	ours, mine bool // whether it is a workspace at all, and was mounted by this user
}

// Locate returns the mount that holds a host path, if it is a workspace that this user mounted.
// Outside FUSE it costs one system call.
func Locate(name string) (Location, bool) {
	if !onFUSE(name) {
		return Location{}, false
	}
	name, err := hostPath(name)
	if err != nil {
		return Location{}, false
	}
	for dir := name; ; dir = filepath.Dir(dir) {
		location, found := mountedAt(dir)
		if found {
			location.Path = path.Join(location.Root, strings.TrimPrefix(name, dir))
			return location, location.mine
		}
		if location.Dir != "" || dir == "/" {
			return Location{}, false
		}
	}
}

// mountedAt returns the topmost mount at dir, and whether there is one and it is a workspace.
func mountedAt(dir string) (Location, bool) {
	for _, location := range slices.Backward(mountTable()) {
		if location.Dir == dir {
			return location, location.ours
		}
	}
	return Location{}, false
}

// tableSource is what the mount table shows as the device: the workspace file, then any root but
// the usual one after a double slash, which a clean path never has.
func tableSource(source, root string) string {
	if root == defaultRoot {
		return source
	}
	return source + "/" + root
}

func parseTableSource(text string) (source, root string) {
	if source, root, found := strings.Cut(text, "//"); found {
		return source, "/" + root
	}
	return text, defaultRoot
}
