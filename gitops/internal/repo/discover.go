package repo

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/sqlfs"
)

// errNoRepository is what a subcommand ends with outside any repository.
var errNoRepository = errors.New("not a git repository (or any of the parent directories): .git")

// FindRepo is Repo for a subcommand that can do without one.
func (s *Session) FindRepo() (*Repo, error) {
	if s.repo != nil {
		return s.repo, nil
	}
	cwd, err := s.FS.Getwd()
	if err != nil {
		return nil, fmt.Errorf("Unable to read current working directory: %w", err)
	}
	gitDir, workTree, err := s.discover(cwd)
	if err != nil {
		return nil, err
	}
	for _, name := range [...]string{
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_SHALLOW_FILE",
	} {
		s.RefuseVariable(name)
	}
	r := s.open(gitDir, workTree)
	r.setOverlay()
	r.refuseUnhonoured()
	if named := s.Getenv("GIT_WORK_TREE"); named != "" {
		r.WorkTree = s.RealPath(named)
	}
	if inside, ok := strings.CutPrefix(cwd+"/", strings.TrimSuffix(r.WorkTree, "/")+"/"); ok && r.WorkTree != "" {
		r.Prefix = strings.TrimPrefix(inside, "/")
	}
	return r, nil
}

// OpenRepo opens another repository: the one at dir, bare or not, and never one above it.
// It has a session of its own, in its top directory, which ends with this one.
func (s *Session) OpenRepo(dir string) (*Repo, error) {
	dir = s.RealPath(dir)
	gitDir, workTree, ok := s.repoAt(dir)
	if !ok {
		return nil, fmt.Errorf("'%s' does not appear to be a git repository", dir)
	}
	child := s.Child()
	if err := child.Chdir(dir); err != nil {
		return nil, err
	}
	for _, name := range [...]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		if s.Getenv(name) != "" {
			child.Setenv(name, "")
		}
	}
	r := child.open(gitDir, workTree)
	s.opened = append(s.opened, r)
	return r, nil
}

func (s *Session) discover(cwd string) (gitDir, workTree string, err error) {
	if named := s.Getenv("GIT_DIR"); named != "" {
		if gitDir, ok := s.FollowGitDir(s.RealPath(named)); ok {
			return gitDir, cwd, nil
		}
		return "", "", fmt.Errorf("not a git repository: '%s'", named)
	}
	ceilings := s.ceilings()
	for dir := cwd; ; dir = path.Dir(dir) {
		gitDir, workTree, ok := s.repoAt(dir)
		if ok && workTree == "" && s.Config().Get("safe.bareRepository") == "explicit" {
			return "", "", fmt.Errorf("cannot use bare repository '%s' (safe.bareRepository is 'explicit')", dir)
		}
		if ok {
			return gitDir, workTree, nil
		}
		// A link whose target is gone must not hand its files to a repository above.
		if target, ok := s.readLink(path.Join(dir, ".git"), "gitdir: "); ok {
			return "", "", fmt.Errorf("not a git repository: %s", target)
		}
		if dir == "/" || slices.Contains(ceilings, path.Dir(dir)) {
			return "", "", errNoRepository
		}
	}
}

// ceilings returns the directories in and above which no repository is sought. Links are not followed
// in those that come after an empty entry.
func (s *Session) ceilings() (dirs []string) {
	followsLinks := true
	for dir := range strings.SplitSeq(s.Getenv("GIT_CEILING_DIRECTORIES"), ":") {
		followsLinks = followsLinks && dir != ""
		if !path.IsAbs(dir) {
			continue
		}
		if target, err := s.FS.RealPath(dir, sqlfs.MissingNone); followsLinks && err == nil {
			dir = target
		}
		dirs = append(dirs, path.Clean(dir))
	}
	return dirs
}

func (s *Session) repoAt(dir string) (gitDir, workTree string, ok bool) {
	if gitDir, ok := s.FollowGitDir(path.Join(dir, ".git")); ok {
		return gitDir, dir, true
	}
	return dir, "", s.isGitDir(dir)
}

// FollowGitDir returns the git directory that name is, or that it names if it is a .git file.
func (s *Session) FollowGitDir(name string) (string, bool) {
	if target, ok := s.readLink(name, "gitdir: "); ok {
		if s.isGitDir(target) {
			return target, true
		}
		name, ok = s.findStrayGitDir(s.RealPath(name))
		if !ok {
			return "", false
		}
	}
	if !s.isGitDir(name) {
		return "", false
	}
	return s.RealPath(name), true
}

// readLink reads a file that holds a label and a path, which starts at the file's directory.
func (s *Session) readLink(name, label string) (string, bool) {
	data, ok := lockfile.Read(s.FS, name)
	target, labelled := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), label)
	if !ok || !labelled {
		return "", false
	}
	if !path.IsAbs(target) {
		target = path.Dir(name) + "/" + target
	}
	return s.RealPath(target), true
}

func (s *Session) commonDir(gitDir string) string {
	common, _ := s.readLink(gitDir+"/commondir", "")
	return cmp.Or(common, gitDir)
}

func (s *Session) isGitDir(dir string) bool {
	if !s.Exists(dir + "/HEAD") {
		return false
	}
	common := s.commonDir(dir)
	return s.Exists(common+"/objects/") && s.Exists(common+"/refs/")
}
