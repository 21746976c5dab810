package submodule

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/gitconfig"
)

// CheckStaged refuses to go on if .gitmodules has changes that staging it would take along.
func CheckStaged(tree *worktree.Tree) error {
	entry := tree.Staged.Find(gitmodules.File)
	if entry == nil && tree.Staged.Has(gitmodules.File) {
		return errors.New("Cannot change unmerged .gitmodules, resolve merge conflicts first")
	}
	if entry == nil {
		return nil
	}
	if change, changed := tree.Compare(entry); changed && change.Mode != 0 {
		return errors.New("please stage your changes to .gitmodules or stash them to proceed")
	}
	return nil
}

// HoldsWork reports whether removing a submodule's directory would lose files.
func HoldsWork(tree *worktree.Tree, dir string) bool {
	if _, populated := tree.NestedHead(dir); populated {
		return tree.Dirt(dir, true).Any()
	}
	return tree.IsDir(dir) && len(lockfile.List(tree.FS, tree.FullPath(dir))) > 0
}

// Remove removes the files of submodules, and their sections of .gitmodules. Their repositories are
// kept, in the superproject's. It leaves their entries in the index.
func Remove(tx *worktree.Transaction, dirs []string) error {
	p := &project{Tree: tx.Tree}
	for _, dir := range dirs {
		if !tx.IsDir(dir) {
			continue
		}
		if err := p.absorb(p.link(&index.Entry{Path: dir})); err != nil {
			return err
		}
	}
	editSections(tx, dirs, func(file *config.File, module gitmodules.Module) { file.RemoveSection(module.Section()) })
	for _, dir := range dirs {
		tx.RemoveAll(dir)
	}
	return nil
}

// Move is the renaming of some submodules' directories.
type Move struct {
	// to maps each submodule's path to its new one.
	to map[string]string
	// gitDirs says where each .git file leads, by its directory. Their paths do not survive a move.
	gitDirs map[string]string
}

// Plan notes a submodule that is about to be moved.
func (m *Move) Plan(tree *worktree.Tree, from, to string) {
	if m.to == nil {
		m.to, m.gitDirs = map[string]string{}, map[string]string{}
	}
	m.to[from] = to
	m.noteGitDirs(tree, "", from)
}

func (m *Move) noteGitDirs(tree *worktree.Tree, above, dir string) {
	nested, ok := tree.OpenNested(dir)
	if !ok {
		return
	}
	defer nested.Close()
	if !tree.IsDir(dir + "/.git") {
		m.gitDirs[above+dir] = nested.GitDir
	}
	for _, entry := range nested.Submodules() {
		m.noteGitDirs(nested, above+dir+"/", entry.Path)
	}
}

// Finish updates .gitmodules and the .git files, once the directories have been renamed.
func (m *Move) Finish(tx *worktree.Transaction) {
	editSections(tx, slices.Sorted(maps.Keys(m.to)), func(file *config.File, module gitmodules.Module) {
		file.Set(module.Key("path"), m.to[module.Path])
	})
	tx.Finally(func() error {
		for dir, gitDir := range m.gitDirs {
			// A repository may be kept in the .git directory of a submodule that has moved.
			if inside := tx.FromTop(gitDir); !path.IsAbs(inside) {
				gitDir = tx.FullPath(m.moved(inside))
			}
			connect(tx.Session, tx.FullPath(m.moved(dir)), gitDir)
		}
		return nil
	})
}

func (m *Move) moved(name string) string {
	for dir := name; dir != ""; dir = index.Parent(dir) {
		if to, ok := m.to[dir]; ok {
			return to + name[len(dir):]
		}
	}
	return name
}

// editSections changes what .gitmodules says of some submodules, if there is such a file, and stages it.
func editSections(tx *worktree.Transaction, dirs []string, change func(*config.File, gitmodules.Module)) {
	mode := tx.Mode(gitmodules.File)
	if !mode.IsFile() || len(dirs) == 0 {
		return
	}
	before := tx.Read(gitmodules.File)
	file := fatal.Must(gitconfig.NewFile(before, gitmodules.File))
	for _, dir := range dirs {
		if module, ok := tx.Module(dir); ok {
			change(file, module)
		} else {
			tx.Notef("warning: Could not find section in .gitmodules where path=%s", dir)
		}
	}
	if after := fatal.Must(file.Bytes()); !bytes.Equal(before, after) {
		tx.WriteFile(gitmodules.File, mode, after)
		tx.Stage([]string{gitmodules.File})
	}
}
