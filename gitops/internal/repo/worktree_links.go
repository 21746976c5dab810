package repo

import (
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
)

// A linked working tree and its git directory name each other by path. Real git on a mount writes
// the host's paths there, which mean nothing in the workspace. Such a link is followed by finding
// the directory that was mounted: the one from which both links lead back to each other.

// OwnWorktreeMark is a file in the git directory of each linked working tree that this git made.
const OwnWorktreeMark = "in-workspace"

// followFromHost returns where a link from place to target leads, if it was written with another
// name for one of the directories above both. back returns the link that leads back from there.
func (s *Session) followFromHost(place, target string, back func(there string) string) (string, bool) {
	for top := path.Dir(place); ; top = path.Dir(top) {
		within := strings.TrimPrefix(place, strings.TrimSuffix(top, "/"))
		for hostTop := path.Dir(target); ; hostTop = path.Dir(hostTop) {
			there := path.Join(top, strings.TrimPrefix(target, hostTop))
			if back(there) == path.Join(hostTop, within) {
				return there, true
			}
			if hostTop == "/" {
				break
			}
		}
		if top == "/" {
			return "", false
		}
	}
}

// linkText returns a link as it is written, or "".
func (s *Session) linkText(name, label string) string {
	data, _ := lockfile.Read(s.FS, name)
	target, labelled := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), label)
	if !labelled {
		return ""
	}
	return target
}

// findStrayGitDir returns the git directory of a .git file whose link leads nowhere as it stands.
func (s *Session) findStrayGitDir(dotGit string) (string, bool) {
	target := s.linkText(dotGit, "gitdir: ")
	if path.Base(path.Dir(target)) != "worktrees" {
		return "", false
	}
	if path.IsAbs(target) {
		back := func(there string) string { return s.linkText(there+"/gitdir", "") }
		return s.followFromHost(dotGit, path.Clean(target), back)
	}
	// Our own link is relative, for real git's sake. It should survive a move, as git's absolute one does.
	for top := path.Dir(dotGit); ; top = path.Dir(top) {
		there := path.Join(top, path.Join("/", target))
		if s.Exists(there+"/"+OwnWorktreeMark) && !s.Exists(s.linkText(there+"/gitdir", "")) {
			return there, true
		}
		if top == "/" {
			return "", false
		}
	}
}

// findDotGit returns the .git file of the linked working tree that has a git directory. It may be gone.
func (s *Session) findDotGit(gitDir string) (string, bool) {
	dotGit, ok := s.readLink(gitDir+"/gitdir", "")
	target := s.linkText(gitDir+"/gitdir", "")
	if !ok || s.Exists(dotGit) || !path.IsAbs(target) {
		return dotGit, ok && target != ""
	}
	back := func(there string) string { return s.linkText(there, "gitdir: ") }
	found, ok := s.followFromHost(gitDir, path.Clean(target), back)
	if !ok {
		return dotGit, true
	}
	return found, true
}
