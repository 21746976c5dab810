package gittrust

import (
	"errors"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/sqlfs"
)

// role is what git takes a file for.
type role int

const (
	ordinary role = iota
	configFile
	hook
	// sampleHook is never run, and needs no trust until it is renamed.
	sampleHook
	// gitFile is a .git that is no directory, and commonDirFile a git directory's commondir.
	gitFile
	commonDirFile
	rebaseTodo
	rebaseStrategy
	// innerLink is any other symbolic link in a git directory. Git would write through it, or find a
	// file of another role beyond it.
	innerLink
)

// roleIn returns the role of a path in a git directory.
func roleIn(relative string) role {
	switch relative {
	case "config", "config.worktree", "sequencer/opts":
		return configFile
	case "commondir":
		return commonDirFile
	case "rebase-merge/git-rebase-todo":
		return rebaseTodo
	case "rebase-merge/strategy":
		return rebaseStrategy
	case "rebase-merge", "sequencer":
		return innerLink
	case "hooks":
		return hook
	}
	if !strings.HasPrefix(relative, "hooks/") {
		return ordinary
	}
	if strings.HasSuffix(relative, ".sample") {
		return sampleHook
	}
	return hook // whatever its name, since a hook may run any file beside it, as hook managers do
}

// IsHookName reports whether git has a hook of that name.
func IsHookName(name string) bool {
	switch name {
	case "applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit",
		"prepare-commit-msg", "commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push",
		"pre-receive", "update", "proc-receive", "post-receive", "post-update", "reference-transaction",
		"push-to-checkout", "pre-auto-gc", "post-rewrite", "sendemail-validate", "fsmonitor-watchman",
		"p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit", "post-index-change":
		return true
	}
	return false
}

// IsWatchedName reports whether a file of that name may matter, depending on where it is. Any other
// file matters only below a directory named hooks, or as a symbolic link below one named .git.
func IsWatchedName(name string) bool {
	switch name {
	case ".git", "config", "config.worktree", "commondir", "hooks", "rebase-merge", "git-rebase-todo", "strategy",
		"sequencer", "opts":
		return true
	}
	return IsHookName(name)
}

// location is a file's role, and its place in the directory that gives it that role.
type location struct {
	role          role
	dir, relative string
	// owner is that directory's inode. Trust is kept under it, so that it follows a repository that is
	// renamed, and does not pass to another.
	owner sqlfs.Ino
}

func (g Guard) locateAt(dir, relative string, role role) location {
	attr, _ := g.Files.Stat(dir) // under 0, nothing has been trusted
	return location{role, dir, relative, attr.Ino}
}

// mayMatter is the first test of a path, which needs no look at the store. Here and below, case is
// ignored, as a host's disk may ignore it.
func mayMatter(name string, isLink bool) bool {
	name = strings.ToLower(name)
	return IsWatchedName(path.Base(name)) || strings.Contains(name, "/hooks/") || isLink && inDotGit(name)
}

func inDotGit(name string) bool { return strings.Contains(strings.ToLower(name), "/.git/") }

func (g Guard) locate(name string, isLink bool) location {
	if !mayMatter(name, isLink) {
		return location{}
	}
	if isDotGit(name) {
		return g.locateAt(path.Dir(name), ".git", gitFile)
	}
	dotGit := ""
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		relative := relativeTo(dir, name)
		if role := roleIn(strings.ToLower(relative)); role != ordinary && g.isGitDirectory(dir) {
			return g.locateAt(dir, relative, role)
		}
		if dotGit == "" && isDotGit(dir) {
			dotGit = dir
		}
		if dir == "/" {
			break
		}
	}
	switch relative := relativeTo(dotGit, name); {
	case dotGit == "":
		return location{}
	case IsHookName(strings.ToLower(path.Base(name))) && !namesReference(relative): // for core.hooksPath
		return g.locateAt(dotGit, relative, hook)
	case isLink:
		return g.locateAt(dotGit, relative, innerLink)
	}
	return location{}
}

func relativeTo(dir, name string) string { return strings.TrimPrefix(name[len(dir):], "/") }

func isDotGit(name string) bool { return strings.EqualFold(path.Base(name), ".git") }

// namesReference reports whether a path in a .git may end in a name that a user chose for a branch.
func namesReference(relative string) bool { return strings.Contains("/"+relative+"/", "/refs/") }

// isGitDirectory reports whether git could take a directory for a repository's, or will once a
// missing part is back.
func (g Guard) isGitDirectory(dir string) bool {
	lower := strings.ToLower(dir)
	if strings.HasSuffix(lower, "/.git") {
		return true
	}
	for _, parent := range []string{"/.git/modules/", "/.git/worktrees/"} {
		if _, below, found := strings.Cut(lower, parent); found && !namesReference(below) {
			return true
		}
	}
	return g.mayHave(dir, "HEAD") && (g.mayHave(dir, "commondir") || g.mayHave(dir, "objects") && g.mayHave(dir, "refs"))
}

// mayHave reports true unless a directory surely lacks a name.
func (g Guard) mayHave(dir, name string) bool {
	_, err := g.Files.Lstat(path.Join(dir, name))
	return !isAbsent(err)
}

func isAbsent(err error) bool {
	return errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR)
}

// InWorkingTree reports whether a checkout could have written the file at a path. Git writes a
// commit's files anywhere below a directory that has a .git, except into a .git.
func (g Guard) InWorkingTree(name string) bool {
	if isDotGit(name) || inDotGit(name) {
		return false
	}
	for dir := path.Dir(name); pathname.IsWithin(dir, g.Top); dir = path.Dir(dir) {
		if g.mayHave(dir, ".git") {
			return true
		}
		if dir == "/" {
			break
		}
	}
	return false
}
