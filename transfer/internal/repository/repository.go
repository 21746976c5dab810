// Package repository carries a git repository from one side of a transfer to the other.
//
// A git directory is never merged as files. One that the target lacks is made from the source's
// (create.go). Where both have one, objects are added and references moved (merge.go), as a fetch
// would, and its config and hooks stay as they are. The host needs no git for this.
package repository

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/pure/gitconfig"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

var git = gitops.Internal(wiring.Key{})

// DotGit is the name by which a checkout holds its repository.
const DotGit = ".git"

// The reasons for a repository whose commits cannot be carried, however often that is tried.
var (
	ErrNotRepository = errors.New("it is not a git repository")
	ErrFormat        = errors.New("its format is not supported")
)

// Repository is a git directory on one side.
type Repository struct {
	Side side.Side
	// GitDir has HEAD and the index, and CommonDir the rest. They differ in a linked worktree.
	GitDir, CommonDir string
	settings          []gitconfig.Setting
}

// Locate returns the directories that a .git or a bare repository stands for, which may be incomplete.
func Locate(on side.Side, name string) (*Repository, error) {
	file, err := on.Stat(name)
	if err != nil {
		return nil, err
	}
	r := &Repository{Side: on, GitDir: name}
	if file.IsRegular() {
		target, found := strings.CutPrefix(r.line(name), "gitdir: ")
		if !found {
			return nil, ErrNotRepository
		}
		r.GitDir = from(path.Dir(name), target)
	}
	if dir, err := on.Stat(r.GitDir); !dir.IsDir() {
		return nil, cmp.Or(err, ErrNotRepository)
	}
	if isHost(on) && path.Base(name) == DotGit { // no write goes through a symlink, and a .git may be one
		if r.GitDir, err = filepath.EvalSymlinks(r.GitDir); err != nil {
			return nil, err
		}
	}
	r.CommonDir = r.GitDir
	if common := r.line(r.GitDir + "/commondir"); common != "" {
		r.CommonDir = from(r.GitDir, common)
	}
	r.settings = readSettings(on, r.CommonDir+"/config", 0)
	return r, nil
}

// Open is Locate for a repository that git would accept.
func Open(on side.Side, name string) (*Repository, error) {
	r, err := Locate(on, name)
	if err == nil && !r.IsWhole() {
		return nil, ErrNotRepository
	}
	return r, err
}

// IsWhole reports whether the repository has the parts by which git knows one.
func (r *Repository) IsWhole() bool {
	return r.has(r.GitDir+"/HEAD") && r.has(r.CommonDir+"/objects") && r.has(r.CommonDir+"/refs")
}

// from resolves a path that a file in dir holds.
func from(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

func (r *Repository) has(name string) bool {
	file, _ := r.Side.Stat(name)
	return file != nil
}

// line returns the text of a file of one line, or "" if it cannot be read.
func (r *Repository) line(name string) string {
	data, _ := r.Side.ReadFile(name)
	return strings.TrimRight(string(data), "\r\n")
}

// optional returns a file's content, or nil if there is none.
func (r *Repository) optional(name string) ([]byte, error) {
	data, err := r.Side.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// list returns the files of a directory, which need not exist.
func (r *Repository) list(name string) ([]*side.File, error) {
	dir, err := r.Side.Stat(name)
	if !dir.IsDir() {
		return nil, err
	}
	listing, err := r.Side.List(dir)
	if err == nil && len(listing.Losses) > 0 {
		err = fmt.Errorf("%s: %s", listing.Losses[0].Path, listing.Losses[0].Reason)
	}
	return listing.Files, err
}

func (r *Repository) setting(key string) (value string) {
	for _, setting := range r.settings {
		if setting.Key == key {
			value = setting.Value
		}
	}
	return value
}

func (r *Repository) isBare() bool {
	bare, _ := gitconfig.ParseBool(r.setting("core.bare"))
	return bare && r.GitDir == r.CommonDir
}

// checkFormat refuses a repository whose references or objects this package would misread.
func (r *Repository) checkFormat() error {
	if format := r.setting("extensions.objectformat"); format != "" && format != "sha1" {
		return fmt.Errorf("%w: extensions.objectFormat is %q", ErrFormat, format)
	}
	if storage := r.setting("extensions.refstorage"); storage != "" && storage != "files" {
		return fmt.Errorf("%w: extensions.refStorage is %q", ErrFormat, storage)
	}
	return nil
}

// IsMistakable reports whether some filesystem would take a name for .git.
func IsMistakable(name string) bool { return !git.IsSafePath(name) }

// joinIndex returns the repository's index as one file, if it is split. Git splits it again at will.
func (r *Repository) joinIndex(index []byte) ([]byte, error) {
	return git.JoinIndex(index, func(name string) ([]byte, error) { return r.Side.ReadFile(r.GitDir + "/" + name) })
}

// Tracked returns the paths of the index, in order.
func (r *Repository) Tracked() ([]string, error) {
	index, err := r.optional(r.GitDir + "/index")
	if index == nil {
		return nil, err
	}
	if index, err = r.joinIndex(index); err != nil {
		return nil, err
	}
	return git.TrackedPaths(index)
}

// Obstacle says why the embedded git could not work in a copy of the repository, or returns "".
func (r *Repository) Obstacle() string {
	if err := r.checkFormat(); err != nil {
		return err.Error()
	}
	for _, setting := range r.settings {
		isOn, _ := gitconfig.ParseBool(setting.Value)
		if isOn && strings.HasSuffix(setting.Key, ".promisor") || setting.Key == "extensions.partialclone" {
			return "it is a partial clone"
		}
	}
	if index, _ := r.optional(r.GitDir + "/index"); git.IsSparseIndex(index) {
		return "its index is sparse"
	}
	return ""
}
