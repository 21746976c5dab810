package submodule

import (
	"fmt"
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/pathname"
)

// storage returns where a submodule's repository is kept. One inside another's is fatal: its files
// could pass for that one's hooks.
func (p *project) storage(l link) string {
	modules := p.GitDir + "/modules"
	gitDir := path.Join(modules, l.Name)
	for dir := path.Dir(gitDir); dir != modules; dir = path.Dir(dir) {
		if _, ok := p.FollowGitDir(dir); ok {
			fatal.Stopf("refusing to create/use '%s' in another submodule's git dir", gitDir)
		}
	}
	return gitDir
}

// connect points a working tree and a git directory at each other.
func connect(git *repo.Session, dir, gitDir string) {
	fatal.Check(git.FS.MkdirAll(dir, 0o777))
	fatal.Check(lockfile.Edit(git.FS, dir+"/.git", func([]byte) ([]byte, error) {
		return []byte("gitdir: " + relativePath(dir, gitDir) + "\n"), nil
	}))
	editFile(git, gitDir+"/config", func(file *config.File) { file.Set("core.worktree", relativePath(gitDir, dir)) })
}

// disconnect makes a git directory forget a working tree that is gone.
func disconnect(git *repo.Session, gitDir string) {
	if git.Exists(gitDir + "/config") {
		editFile(git, gitDir+"/config", func(file *config.File) { file.Unset("core.worktree", nil) })
	}
}

func editFile(git *repo.Session, name string, change func(file *config.File)) {
	fatal.Check(config.Edit(git.FS, name, func(file *config.File) error {
		change(file)
		return nil
	}))
}

// relativePath returns the way from one absolute directory to another.
func relativePath(from, to string) string {
	up := ""
	for !pathname.IsWithin(to, from) {
		from, up = path.Dir(from), up+"../"
	}
	return path.Join(up, strings.TrimPrefix(to[len(from):], "/"))
}

// hasOwnGitDir reports whether a submodule's repository is inside its working tree.
func (p *project) hasOwnGitDir(l link) bool {
	attr, err := p.FS.Lstat(p.FullPath(l.Path) + "/.git")
	return err == nil && attr.Mode.IsDir()
}

// store moves a submodule's .git directory into the superproject's.
func (p *project) store(l link) {
	dir, gitDir := p.FullPath(l.Path), p.storage(l)
	fatal.Check(p.FS.MkdirAll(path.Dir(gitDir), 0o777))
	if err := p.FS.Rename(dir+"/.git", gitDir); err != nil {
		fatal.Stopf("could not migrate git directory from '%s/.git' to '%s': %w", dir, gitDir, err)
	}
	connect(p.Session, dir, gitDir)
}

// absorb is store for a submodule that may need it, and for those within it.
func (p *project) absorb(l link) error {
	dir := p.FullPath(l.Path)
	if p.hasOwnGitDir(l) {
		if l.Name == "" {
			return fmt.Errorf("could not lookup name for submodule '%s'", l.Path)
		}
		if len(lockfile.List(p.FS, dir+"/.git/worktrees")) > 0 {
			return fmt.Errorf("relocate_gitdir for submodule '%s' with more than one worktree not supported", l.Path)
		}
		p.Notef("Migrating git directory of '%s' from\n'%s/.git' to\n'%s'", l.shown, dir, p.storage(l))
		p.store(l)
	} else if _, sound := p.NestedHead(l.Path); !sound && l.Name != "" && p.Exists(dir+"/.git") {
		// Its repository has just moved, with that of the submodule around it.
		if _, ok := p.FollowGitDir(p.storage(l)); ok {
			connect(p.Session, dir, p.storage(l))
		}
	}
	return p.inside(l, func(inner *project) error { return inner.absorbAll(nil) })
}

func (p *project) absorbAll(words []string) error {
	for _, l := range p.links(words) {
		if err := p.absorb(l); err != nil {
			return err
		}
	}
	return nil
}

func runAbsorb(call *invocation) error {
	p, words := call.parse()
	return p.absorbAll(words)
}

// populate gives a submodule a repository, with no files yet: the one that is kept for it, or else a
// new clone, made with these options.
func (p *project) populate(l link, url string, options []string) error {
	dir, gitDir := p.FullPath(l.Path), p.storage(l)
	if len(lockfile.List(p.FS, dir)) > 0 {
		return fmt.Errorf("destination path '%s' already exists and is not an empty directory.", dir)
	}
	if _, kept := p.FollowGitDir(gitDir); kept {
		// Without an index, git knows that the files were never written, and were not deleted.
		fatal.Check(p.FS.RemoveAll(gitDir + "/index"))
		connect(p.Session, dir, gitDir)
		return nil
	}
	if len(lockfile.List(p.FS, gitDir)) > 0 {
		return fmt.Errorf("refusing to create/use '%s', which holds other files", gitDir)
	}
	if p.quiet {
		options = append(options, "--quiet")
	}
	clone := p.Child(append(append([]string{"clone", "--no-checkout"}, options...), "--", url, dir)...)
	fatal.Check(clone.Chdir(p.WorkTree))
	if clone.Dispatch() != nil {
		return fmt.Errorf("clone of '%s' into submodule path '%s' failed", url, dir)
	}
	p.store(l)
	return nil
}
