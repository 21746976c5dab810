package repo

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/sqlfs"
)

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

// RealPath returns the absolute path, free of links, of a file that need not exist.
func (s *Session) RealPath(name string) string {
	return fatal.Must(s.FS.RealPath(name, sqlfs.MissingAny))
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
	r.Refs.Patience = time.Duration(r.Config().Int("core.filesRefLockTimeout", 100)) * time.Millisecond
	r.Refs.PackedPatience = time.Duration(r.Config().Int("core.packedRefsTimeout", 1000)) * time.Millisecond
	r.Refs.Announce = func(state, lines string) bool {
		return !r.HasHook("reference-transaction") || r.Hook("reference-transaction", lines, state)
	}
	r.Refs.LogsAll = strings.EqualFold(r.Config().Get("core.logAllRefUpdates"), "always")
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
		section, _, name := config.SplitKey(entry.Key)
		if section == "remote" && name == "promisor" && r.Config().Bool(entry.Key, false) {
			fatal.Stopf("a partial clone (%s=true) is not supported", entry.Key)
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
	length := r.Config().Int("core.abbrev", 0)
	if length < 4 || length > object.HexSize {
		fatal.Stopf("abbrev length out of range: %d", length)
	}
	return length
}

// Abbrev returns an object's short name.
func (r *Repo) Abbrev(id object.ID) string { return r.Objects.Abbreviate(id, r.AbbrevLength()) }

// Oneline returns a commit's short name and subject.
func (r *Repo) Oneline(id object.ID) string {
	encoding := cmp.Or(r.Config().Get("i18n.logOutputEncoding"), r.CommitEncoding())
	return r.Abbrev(id) + " " + Reencode(r.Objects.Commit(id), encoding).Subject()
}
