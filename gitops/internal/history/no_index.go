package history

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// isOutside reports whether a diff can only mean two paths, as there is no repository around them.
func (c *comparison) isOutside(paths []string) bool {
	r, err := c.git.FindRepo()
	return err != nil || len(paths) == 2 && r.WorkTree != "" && slices.ContainsFunc(paths, func(name string) bool {
		_, inside := pathspec.Resolve(r.WorkTree, r.Prefix, name)
		return !inside && c.git.Exists(name)
	})
}

func (c *comparison) comparePaths(paths []string) error {
	if len(paths) != 2 {
		if !c.noIndex {
			c.git.Notef("warning: Not a git repository. Use --no-index to compare two paths outside a working tree")
		}
		c.git.Notef("usage: git diff --no-index [<options>] <path> <path>")
		return command.Exit(repo.StatusUsage)
	}
	var sides [2]changes.Version
	for i, name := range paths {
		var ok bool
		if sides[i], ok = c.fileVersion(name); !ok {
			return c.git.Failf("Could not access '%s'", name)
		}
	}
	for i, side := range sides {
		if other := sides[1-i]; side.Mode == object.ModeTree && other.Mode.IsFile() {
			name := path.Join(side.Path, path.Base(other.Path))
			var ok bool
			if sides[i], ok = c.fileVersion(name); !ok {
				return c.git.Failf("Could not access '%s'", name)
			}
		}
	}
	c.differ.ExitCode, c.differ.NoIndex, c.differ.Relative = true, true, ""
	c.differ.NamePrefixes("1/", "2/")
	return c.print(func() []changes.Change { return c.appendBelow(nil, sides[0], sides[1]) })
}

// fileVersion describes any file. A stream is read at once, as it cannot be read twice.
func (c *comparison) fileVersion(name string) (changes.Version, bool) {
	version := changes.Version{Path: name, Mode: object.ModeFile}
	read := func() []byte { return fatal.Must(c.git.ReadInput(name)) }
	attr, err := c.git.FS.Lstat(name)
	switch {
	case name == patch.NoFile:
		version.Mode = 0
	case name != "-" && err != nil:
		return version, false
	case attr.Mode.IsDir():
		version.Mode = object.ModeTree
	case attr.Mode.IsSymlink():
		version.Mode, version.Load = object.ModeSymlink, func() []byte { return []byte(fatal.Must(c.git.FS.Readlink(name))) }
	case attr.Mode.IsRegular():
		version.Mode, version.Load = object.Mode(attr.Mode).Canonical(), read
	default:
		content := read()
		version.Load = func() []byte { return content }
	}
	return version, true
}

func (c *comparison) appendBelow(list []changes.Change, old, new changes.Version) []changes.Change {
	absent := changes.Version{Path: patch.NoFile}
	switch oldIsDir, newIsDir := old.Mode == object.ModeTree, new.Mode == object.ModeTree; {
	case !oldIsDir && !newIsDir:
		return c.appendIfChanged(list, old, new)
	case !oldIsDir:
		list, old = c.appendIfChanged(list, old, absent), absent
	case !newIsDir:
		list, new = c.appendIfChanged(list, absent, new), absent
	}
	children := map[string]*[2]changes.Version{}
	for i, dir := range []changes.Version{old, new} {
		if !dir.Exists() {
			continue
		}
		for _, entry := range fatal.Must(c.git.FS.ReadDir(dir.Path)) {
			if children[entry.Name] == nil {
				children[entry.Name] = &[2]changes.Version{absent, absent}
			}
			children[entry.Name][i], _ = c.fileVersion(strings.TrimSuffix(dir.Path, "/") + "/" + entry.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		list = c.appendBelow(list, children[name][0], children[name][1])
	}
	return list
}
