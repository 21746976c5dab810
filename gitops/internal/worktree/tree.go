// Package worktree reads and changes the working files and the index.
//
// A [Tree] reads: which files differ from the index, which are untracked or ignored, what their
// attributes are. Every change goes through [Edit], which takes it all back on a failure.
package worktree

import (
	"cmp"
	"sort"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// Tree is a view of the working files. It lists each directory once, so it does not see later
// changes by others. It follows no symbolic link. It belongs to one goroutine.
type Tree struct {
	*repo.Repo
	// Staged is the index that the files are compared with.
	Staged *index.Index
	// Renormalize converts even the files that were committed with CRLF.
	Renormalize bool
	// KeepsIgnored makes an ignored file an obstacle, as any other untracked one is.
	KeepsIgnored bool
	// StatOnly takes a file whose attributes have changed for a changed one, as git's plumbing does.
	StatOnly bool
	// AssumesNothing looks even at the files that are marked assume-unchanged.
	AssumesNothing bool

	listings   map[string][]sqlfs.Entry
	ignores    map[string]*ignore.Stack
	attributes attributeCache
	modules    map[string]*gitmodules.Module
	// spellings has the tracked paths by their lower case, for core.ignoreCase.
	spellings map[string]bool
	// storedRules keeps the working .gitattributes files from being read.
	storedRules bool
	// refreshed is set once an entry's Stat has been brought up to date.
	refreshed bool
	// These are core.fileMode, core.symlinks and core.ignoreCase.
	trustExecutable, hasSymlinks, foldCase bool
}

// Open returns a view of a repository's working files. A bare one has none, but has attributes.
func Open(r *repo.Repo) *Tree {
	t := &Tree{Repo: r, Staged: r.Index()}
	t.trustExecutable = r.Config().Bool("core.fileMode", true)
	t.hasSymlinks = r.Config().Bool("core.symlinks", true)
	t.foldCase = r.Config().Bool("core.ignoreCase", false)
	t.Forget()
	return t
}

// Forget drops what is known of the files.
func (t *Tree) Forget() {
	t.listings, t.ignores, t.attributes = map[string][]sqlfs.Entry{}, map[string]*ignore.Stack{}, attributeCache{}
	t.modules, t.spellings = nil, nil
}

// list returns a directory's entries in name order, or none if the path is not a directory.
func (t *Tree) list(dir string) []sqlfs.Entry {
	entries, ok := t.listings[dir]
	if ok || t.WorkTree == "" {
		return entries
	}
	if attr, ok := t.Lstat(dir); ok && attr.Mode.IsDir() {
		if found, err := lowlevel.FS.Inodes(t.FS).List(attr.Ino, "", 0); !lockfile.IsAbsent(err) {
			entries = fatal.Must(found, err)
		}
	}
	t.listings[dir] = entries
	return entries
}

// Lstat returns a file's attributes. One that lies beyond a symbolic link does not exist.
func (t *Tree) Lstat(path string) (sqlfs.Attr, bool) {
	if path == "" {
		attr, err := t.FS.Stat(t.WorkTree)
		return attr, err == nil
	}
	entries := t.list(index.Parent(path))
	name := path[strings.LastIndexByte(path, '/')+1:]
	at, found := searchListing(entries, name)
	if !found {
		return sqlfs.Attr{}, false
	}
	return entries[at].Attr, true
}

func searchListing(entries []sqlfs.Entry, name string) (at int, found bool) {
	return sort.Find(len(entries), func(i int) int { return strings.Compare(name, entries[i].Name) })
}

// IsDir reports whether a path is a directory.
func (t *Tree) IsDir(path string) bool {
	attr, _ := t.Lstat(path)
	return attr.Mode.IsDir()
}

// NestedHead returns the current commit of a repository that lies within the tree. If a directory
// is not one, it returns false.
func (t *Tree) NestedHead(dir string) (object.ID, bool) {
	if !t.Exists(t.FullPath(dir) + "/.git") {
		return object.ID{}, false
	}
	gitDir, ok := t.FollowGitDir(t.FullPath(dir) + "/.git")
	if !ok || gitDir == t.GitDir { // core.worktree may put the tree around its own repository
		return object.ID{}, false
	}
	return t.RefsAt(gitDir).ID(refs.Head), true
}

// Mode returns the mode that a file would be staged with, or 0 if there is none to stage.
func (t *Tree) Mode(path string) object.Mode {
	attr, _ := t.Lstat(path)
	return t.modeOf(path, attr)
}

func (t *Tree) modeOf(path string, attr sqlfs.Attr) object.Mode {
	switch {
	case attr.Mode.IsSymlink():
		return object.ModeSymlink
	case attr.Mode.IsRegular() && t.trustExecutable && t.hasSymlinks:
		return object.Mode(attr.Mode).Canonical()
	case attr.Mode.IsRegular():
		return t.doubtedMode(path, attr)
	case attr.Mode.IsDir():
		if stages := t.Staged.Stages(path); len(stages) > 0 && stages[0].Mode == object.ModeSubmodule {
			return object.ModeSubmodule
		}
		if head, _ := t.NestedHead(path); !head.IsZero() {
			return object.ModeSubmodule
		}
	}
	return 0
}

// doubtedMode takes from the index what the configuration says that a plain file cannot show.
func (t *Tree) doubtedMode(path string, attr sqlfs.Attr) object.Mode {
	var staged object.Mode
	if stages := t.Staged.Stages(path); len(stages) > 0 {
		staged = cmp.Or(t.Staged.FindStage(path, index.Ours), stages[0]).Mode
	}
	switch {
	case staged == object.ModeSymlink && !t.hasSymlinks, staged.IsFile() && !t.trustExecutable:
		return staged
	case t.trustExecutable:
		return object.Mode(attr.Mode).Canonical()
	}
	return object.ModeFile
}

// userRules returns the path of the user's file of rules, which a setting may name from the top of the tree.
func (t *Tree) userRules(key, usual string) string {
	setting, ok := t.Config().Lookup(key)
	if !ok {
		return t.UserFile(usual)
	}
	name := t.ExpandHome(setting.Value)
	if name != "" && name[0] != '/' && t.WorkTree != "" {
		return t.WorkTree + "/" + name
	}
	return name
}

// readRules returns a file of rules, such as .gitignore. As in git, one that is a link is not read.
func (t *Tree) readRules(path string) ([]byte, bool) {
	if attr, _ := t.Lstat(path); !attr.Mode.IsRegular() {
		return nil, false
	}
	return lockfile.Read(t.FS, t.FullPath(path))
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}
