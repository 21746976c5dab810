package config

import (
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/internal/pure/gitconfig"
	"github.com/computerfs/computerfs/sqlfs"
)

// File is the text of a configuration file that is being edited.
type File = gitconfig.File

// Filter chooses among the values of a key. A nil Filter takes all.
type Filter = gitconfig.Filter

// Edit changes the named file under its lock. If change fails, the file stays as it was.
func Edit(files *sqlfs.FS, name string, change func(file *File) error) error {
	// A file that is a link, as dotfiles often are, stays one.
	if target, err := files.RealPath(name, sqlfs.MissingLast); err == nil {
		name = target
	}
	return lockfile.Edit(files, name, func(old []byte) ([]byte, error) {
		file := fatal.Must(gitconfig.NewFile(old, name))
		if err := change(file); err != nil {
			return nil, err
		}
		return fatal.Must(file.Bytes()), nil
	})
}
