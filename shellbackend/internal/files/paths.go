package files

import (
	"cmp"
	"path"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/pathname"
)

// The functions below never clean a path as package path does: "link/.." is not ".".

func trimSlashes(name string) string {
	if trimmed := strings.TrimRight(name, "/"); trimmed != "" || name == "" {
		return trimmed
	}
	return "/"
}

func lastPart(name string) string {
	if name == "" {
		return ""
	}
	return path.Base(name)
}

func parentOf(name string) string {
	parent, _ := path.Split(trimSlashes(name))
	return cmp.Or(trimSlashes(parent), ".")
}

func join(dir, name string) string {
	return strings.TrimRight(dir, "/") + "/" + strings.TrimLeft(name, "/")
}

// ancestors returns the directories that lead to name, as it spells them, from the top down.
func ancestors(name string) []string {
	var dirs []string
	name = trimSlashes(name)
	for i := 1; i < len(name); i++ {
		if name[i] == '/' && name[i-1] != '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}

// relativePath returns the way from dir to name. Both are absolute and clean.
func relativePath(dir, name string) string {
	up := ""
	for ; !pathname.IsWithin(name, dir); dir = path.Dir(dir) {
		up += "../"
	}
	return path.Clean(up + strings.TrimPrefix(name[len(dir):], "/"))
}
