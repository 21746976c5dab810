package sqlfs

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// tree finds the paths of files in one state of the workspace.
type tree struct {
	t    *transaction
	past *past
	dirs map[Ino]string // the path of each directory, ending in a slash; "" if it has none
}

func (t *transaction) tree(at *past) *tree {
	return &tree{t: t, past: at, dirs: map[Ino]string{rootIno: "/"}}
}

func (tr *tree) inode(ino Ino) (node *inode) {
	tr.t.in(tr.past, func() { node = tr.t.storedInode(ino) })
	return node
}

func (tr *tree) entry(name entryName) (ino Ino) {
	tr.t.in(tr.past, func() { ino = tr.t.entry(name).ino })
	return ino
}

func (tr *tree) names(ino Ino) (names []entryName) {
	tr.t.in(tr.past, func() { names = tr.t.names(ino) })
	return names
}

// A directory whose path is past MaxPath is shown as the start of it, "//" and its inode number.
// The paths of a deep tree would otherwise take the square of its depth.
const keptOfLongPath = 100

func isElided(path string) bool { return strings.Contains(path, "//") }

func (tr *tree) dirPath(dir Ino) string {
	path, known := tr.dirs[dir]
	if !known {
		tr.dirs[dir] = "" // ends a cycle, which two writers' moves can make
		if names := tr.names(dir); len(names) > 0 {
			if path = tr.path(names[0]); len(path) >= MaxPath || isElided(path) {
				path = fmt.Sprint(path[:min(len(path), keptOfLongPath)], "//", dir, "/")
			} else if path != "" {
				path += "/"
			}
		}
		tr.dirs[dir] = path
	}
	return path
}

// path returns the path of a place, or "" if its directory is not in the tree.
func (tr *tree) path(name entryName) string {
	if dir := tr.dirPath(name.Dir); dir != "" {
		return dir + name.Name
	}
	return ""
}

// paths returns every path of a file.
func (tr *tree) paths(ino Ino) (paths []string) {
	if ino == rootIno {
		return []string{"/"}
	}
	for _, name := range tr.names(ino) {
		if path := tr.path(name); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// below yields all that lies in a directory, with its path.
func (tr *tree) below(dir Ino, yield func(path string, ino Ino)) {
	var entries []Entry
	tr.t.in(tr.past, func() { entries = tr.t.list(dir, "", 0) })
	for _, found := range entries {
		path := tr.path(entryName{dir, found.Name})
		if path == "" {
			return
		}
		yield(path, found.Ino)
		if found.Mode.IsDir() {
			tr.below(found.Ino, yield)
		}
	}
}

// HistoryPaths returns paths as history has them: absolute, and with no symlink before the last name.
func (internals) HistoryPaths(f *FS, names []string) (paths []string, err error) {
	for _, name := range names {
		if name == "" {
			return nil, refuse(fs.ErrInvalid, "a path is empty")
		}
		if !path.IsAbs(name) {
			name = "/workspace/" + name
		}
		name = path.Clean(name)
		dir, err := f.RealPath(path.Dir(name), MissingAny)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path.Join(dir, path.Base(name)))
	}
	return paths, nil
}
