package gittrust

import (
	"path"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// link examines a symbolic link that has a role. What it leads to has that role too.
func (e *examination) link(at location, name string) {
	target, err := e.Files.Readlink(name)
	if !e.succeeded(err) {
		return
	}
	real, inside := e.resolve(path.Dir(name), target)
	if at.role == gitFile && inside && e.isDirectory(real) {
		e.redirection(at, name, target)
		return
	}
	if at.role == sampleHook {
		return
	}
	// Git once kept HEAD as such a link, and still can.
	if path.Base(name) == "HEAD" && strings.HasPrefix(target, "refs/") && !strings.Contains(target, "..") {
		return
	}
	mark := markOf(at, "link", at.relative, target)
	e.note(name, mark, "a symbolic link to "+printable(target), "")
	if inside {
		e.trail.link = name
		e.follow(at, real, mark)
		e.trail.link = ""
	}
}

func (g Guard) isDirectory(name string) bool {
	attr, err := g.Files.Lstat(name)
	return err == nil && attr.Mode.IsDir()
}

// redirection examines a file that names another git directory.
func (e *examination) redirection(at location, name, target string) {
	mark := markOf(at, "redirection", at.relative, target)
	dir, inside := e.resolve(at.dir, target)
	if !inside {
		e.note(name, mark, "a redirection to "+printable(target)+", among the host's own files", "")
		return
	}
	if e.trail.depth == 0 {
		e.spare = append(e.spare, mark)
	}
	for _, part := range []string{"config", "config.worktree", "commondir"} {
		e.follow(e.locateAt(dir, part, roleIn(part)), path.Join(dir, part), elsewhere)
	}
	// Git asks less of a common directory than of others, and the hooks of such a one have no guard of their own.
	if !e.isGitDirectory(dir) {
		e.follow(e.locateAt(dir, "hooks", hook), path.Join(dir, "hooks"), elsewhere)
	}
}

// isOwnWorkingTree reports whether a value of core.worktree is as a submodule's is. Any other could
// have a checkout write hooks, or the person's files.
func (g Guard) isOwnWorkingTree(gitDir, value string) bool {
	dir, inside := g.resolve(gitDir, value)
	return inside && !inDotGit(dir+"/") && !g.isGitDirectory(dir) && !g.isGitDirectory(path.Dir(dir))
}

// resolve follows a path from a directory as the host would, and reports whether it stays among the
// stored files that the host sees. The workspace's own resolver cannot tell, since a script may make
// any directory that the host has. An absolute path is the workspace's only below /workspace.
func (g Guard) resolve(dir, target string) (real string, inside bool) {
	top := g.Top
	for links := 0; target != ""; {
		if path.IsAbs(target) {
			if !pathname.IsWithin(target, workspaceDir) {
				return "", false
			}
			top, dir, target = workspaceDir, workspaceDir, strings.TrimLeft(target[len(workspaceDir):], "/")
		}
		name, rest, _ := strings.Cut(target, "/")
		target = strings.TrimLeft(rest, "/")
		if name == ".." && dir == top || strings.Contains(name, "\x00") {
			return "", false
		}
		next := path.Join(dir, name)
		attr, err := g.Files.Lstat(next)
		if err != nil && !isAbsent(err) || lowlevel.FS.Unstored(attr.Ino) {
			return "", false
		}
		if !attr.Mode.IsSymlink() {
			dir = next
			continue
		}
		links++
		linked, err := g.Files.Readlink(next)
		if err != nil || links > sqlfs.MaxSymlinks {
			return "", false
		}
		target = linked + "/" + target
	}
	return dir, true
}
