// Package gogit lets a program that uses go-git work on a workspace.
//
// Give it the files that Workspace.Change passes, and all that go-git writes is one command of the
// log, which can be undone. A repository that is opened on those files must not outlive that call.
//
// This is go-git as it is, with none of the embedded git's rules. Its remotes use the host's
// network and the host's paths, whatever the workspace grants. It runs no hooks, keeps no reflog,
// does not lock the index, and deletes untracked files in a hard reset or a forced checkout.
//
// The computerfs programs do not link this package.
package gogit

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/computerfs/computerfs/sqlfs"
)

// Open opens the repository at dir: a working tree, linked or not, or a bare repository. It does
// not look in the directories above. If there is none, the error is [git.ErrRepositoryNotExists].
func Open(files *sqlfs.FS, dir string) (*git.Repository, error) {
	tree, err := Filesystem(files, dir)
	if err != nil {
		return nil, err
	}
	gitDir := path.Join(tree.Root(), git.GitDirName)
	attr, err := files.Stat(gitDir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return git.Open(storage(tree), nil)
	case err != nil:
		return nil, err
	case !attr.Mode.IsDir():
		if gitDir, err = follow(files, gitDir, "gitdir: "); err != nil {
			return nil, err
		}
	}
	own := rootedAt(files, gitDir)
	commonDir, err := follow(files, gitDir+"/commondir", "")
	if errors.Is(err, fs.ErrNotExist) {
		return git.Open(storage(own), tree)
	}
	if err != nil {
		return nil, err
	}
	return git.Open(storage(dotgit.NewRepositoryFilesystem(own, rootedAt(files, commonDir))), tree)
}

// Init makes a repository with its working tree at dir.
func Init(files *sqlfs.FS, dir string, options git.InitOptions) (*git.Repository, error) {
	tree, err := Filesystem(files, dir)
	if err != nil {
		return nil, err
	}
	return git.InitWithOptions(storage(rootedAt(files, path.Join(tree.Root(), git.GitDirName))), tree, options)
}

func storage(gitDir billy.Filesystem) *filesystem.Storage {
	return filesystem.NewStorage(gitDir, cache.NewObjectLRUDefault())
}

// follow reads a file that holds a label and a path, which starts at the file's directory.
func follow(files *sqlfs.FS, name, label string) (string, error) {
	text, err := files.ReadFile(name)
	if err != nil {
		return "", err
	}
	target, labelled := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), label)
	if !labelled {
		return "", git.ErrRepositoryNotExists
	}
	if !path.IsAbs(target) {
		target = path.Dir(name) + "/" + target
	}
	return files.RealPath(target, sqlfs.MissingAny)
}
