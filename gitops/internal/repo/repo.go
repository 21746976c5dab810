package repo

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/sqlfs"
)

// ErrNoRepository is what a subcommand ends with outside any repository.
var ErrNoRepository = errors.New("not a git repository (or any of the parent directories): .git")

// Repo is an open repository. Its directories are absolute, with no symbolic links.
type Repo struct {
	*Session
	// GitDir holds what belongs to this working tree, and CommonDir what all of them share.
	GitDir, CommonDir string
	// WorkTree is "" in a bare repository, and when the command runs inside GitDir.
	WorkTree string
	// Prefix is the current directory within WorkTree: "" or "dir/".
	Prefix  string
	Objects *objectstore.Store
	Refs    *refs.Store

	index cachedIndex
}

// Repo returns the repository that the session is in. That there is none is fatal.
func (s *Session) Repo() *Repo { return fatal.Must(s.FindRepo()) }

// WorkRepo is Repo for a subcommand that needs a working tree.
func (s *Session) WorkRepo() *Repo {
	r := s.Repo()
	if r.WorkTree == "" {
		fatal.Stopf("this operation must be run in a work tree")
	}
	return r
}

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
	r := s.open(gitDir, workTree)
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

// RealPath returns the absolute path, free of links, of a file that need not exist.
func (s *Session) RealPath(name string) string {
	return fatal.Must(s.FS.RealPath(name, sqlfs.MissingAny))
}

func (s *Session) discover(cwd string) (gitDir, workTree string, err error) {
	if named := s.Getenv("GIT_DIR"); named != "" {
		if gitDir, ok := s.FollowGitDir(s.RealPath(named)); ok {
			return gitDir, cwd, nil
		}
		return "", "", fmt.Errorf("not a git repository: '%s'", named)
	}
	ceilings := strings.Split(s.Getenv("GIT_CEILING_DIRECTORIES"), ":")
	for dir := cwd; ; dir = path.Dir(dir) {
		if gitDir, workTree, ok := s.repoAt(dir); ok {
			return gitDir, workTree, nil
		}
		// A link whose target is gone must not hand its files to a repository above.
		if target, ok := s.readLink(path.Join(dir, ".git"), "gitdir: "); ok {
			return "", "", fmt.Errorf("not a git repository: %s", target)
		}
		if dir == "/" || slices.Contains(ceilings, path.Dir(dir)) {
			return "", "", ErrNoRepository
		}
	}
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
		name = target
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

// Exists reports whether there is a file of that name, even a dangling link.
func (s *Session) Exists(name string) bool {
	_, err := s.FS.Lstat(name)
	s.CheckInterrupt()
	return err == nil
}

// RefsAt returns the references of the working tree that has this git directory.
func (s *Session) RefsAt(gitDir string) *refs.Store {
	return &refs.Store{FS: s.FS, GitDir: gitDir, CommonDir: s.commonDir(gitDir), Signer: s.signer}
}

func (s *Session) open(gitDir, workTree string) *Repo {
	r := &Repo{Session: s, GitDir: gitDir, WorkTree: workTree, Refs: s.RefsAt(gitDir)}
	r.CommonDir = r.Refs.CommonDir
	r.Objects = objectstore.New(s.FS, r.CommonDir)
	s.repo, s.settings, s.opened = r, nil, append(s.opened, r)
	r.checkFormat()
	if r.IsBare() {
		r.WorkTree = ""
	} else if named := r.Config().Get("core.worktree"); path.IsAbs(named) && gitDir == r.CommonDir {
		r.WorkTree = s.RealPath(named)
	} else if named != "" && gitDir == r.CommonDir {
		r.WorkTree = s.RealPath(gitDir + "/" + named)
	}
	r.Refs.StartsLogs = cmp.Or(r.Config().Word("core.logAllRefUpdates"), fmt.Sprint(!r.IsBare())) != "false"
	return r
}

// checkFormat refuses a repository that we would misread or damage.
func (r *Repo) checkFormat() {
	if version := r.Config().Int("core.repositoryFormatVersion", 0); version > 1 {
		fatal.Stopf("Expected git repo version <= 1, found %d", version)
	}
	for _, entry := range r.Config() {
		name, ok := strings.CutPrefix(entry.Key, "extensions.")
		known := slices.Contains([]string{"noop", "worktreeconfig", "preciousobjects", "relativeworktrees"}, name) ||
			name == "objectformat" && entry.Value == "sha1" || name == "refstorage" && entry.Value == "files"
		if ok && !known {
			fatal.Stopf("the repository extension %s=%s is not supported", name, entry.Value)
		}
	}
}

// IsBare reports whether the repository has no working tree of its own.
func (r *Repo) IsBare() bool { return r.GitDir == r.CommonDir && r.Config().Bool("core.bare", false) }

// Head returns the current branch's full name, which is "" when HEAD is detached, and its commit,
// which is the zero ID before the first.
func (r *Repo) Head() (branch string, commit object.ID) {
	ref, _ := r.Refs.Resolve(refs.Head)
	if ref.Name == refs.Head {
		return "", ref.ID
	}
	return ref.Name, ref.ID
}

// HeadID returns the current commit, or the zero ID.
func (r *Repo) HeadID() object.ID { return r.Refs.ID(refs.Head) }

// HeadTree returns the current commit's tree, or the empty tree.
func (r *Repo) HeadTree() object.ID { return r.Objects.TreeOf(r.HeadID()) }

// MoveHead moves the current branch, or a detached HEAD, unless another git has moved it from old.
func (r *Repo) MoveHead(old, to object.ID, message string) error {
	return r.Refs.Update(refs.Update{Name: refs.Head, Old: &old, New: to, Message: message})
}

// JumpHead is MoveHead for a move that a user may want to take back: it notes old in ORIG_HEAD.
func (r *Repo) JumpHead(old, to object.ID, message string) error {
	if err := r.Refs.Set("ORIG_HEAD", old, ""); err != nil {
		return err
	}
	return r.MoveHead(old, to, message)
}

// ReflogAction returns what opens a reflog's message: the calling command's name, or else this one's.
func (s *Session) ReflogAction(own string) string { return cmp.Or(s.Getenv("GIT_REFLOG_ACTION"), own) }

// AbbrevLength returns the least length of an abbreviated name: core.abbrev, or 7 and more in a
// large repository.
func (r *Repo) AbbrevLength() int {
	switch r.Config().Get("core.abbrev") {
	case "", "auto":
		length := 7
		for count := r.Objects.PackedCount() >> 14; count > 0; count >>= 2 {
			length++
		}
		return length
	case "no", "false", "off":
		return object.HexSize
	}
	return r.Config().Int("core.abbrev", 0)
}

// Abbrev returns an object's short name.
func (r *Repo) Abbrev(id object.ID) string { return r.Objects.Abbreviate(id, r.AbbrevLength()) }

// Oneline returns a commit's short name and subject.
func (r *Repo) Oneline(id object.ID) string {
	return r.Abbrev(id) + " " + r.Objects.Commit(id).Subject()
}

// State returns the content of a file in GitDir, such as "MERGE_MSG", or "" if it is missing.
func (r *Repo) State(name string) string {
	data, _ := lockfile.Read(r.FS, r.GitDir+"/"+name)
	return string(data)
}

// HasState reports whether a file or directory exists in GitDir.
func (r *Repo) HasState(name string) bool { return r.Exists(r.GitDir + "/" + name) }

// SetState replaces a file in GitDir, making its directory if need be.
func (r *Repo) SetState(name, content string) {
	fatal.Check(lockfile.Edit(r.FS, r.GitDir+"/"+name, func([]byte) ([]byte, error) { return []byte(content), nil }))
}

// RemoveState removes files or directories from GitDir. They need not exist.
func (r *Repo) RemoveState(names ...string) {
	for _, name := range names {
		if r.HasState(name) {
			fatal.Check(r.FS.RemoveAll(r.GitDir + "/" + name))
		}
	}
}
