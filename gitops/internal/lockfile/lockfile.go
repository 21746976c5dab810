// Package lockfile replaces a file as git does: by making NAME.lock exclusively, writing it,
// and renaming it over NAME. It also reads the files that a repository may lack.
package lockfile

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

const advice = `

Another git process seems to be running in this repository, e.g.
an editor opened by 'git commit'. Please make sure all processes
are terminated then try again. If it still fails, a git process
may have crashed in this repository earlier:
remove the file manually to continue.`

// Lock is the right to replace one file. Whoever takes it defers Release.
type Lock struct {
	// fs ignores interruption, which must not leave the lock behind.
	fs   *sqlfs.FS
	name string
	file *sqlfs.File
}

// Take locks the named file, making its directory if need be.
func Take(files *sqlfs.FS, name string) (*Lock, error) {
	const flag = syscall.O_WRONLY | syscall.O_CREAT | syscall.O_EXCL
	steady := files.WithContext(context.Background())
	file, err := steady.OpenFile(name+".lock", flag, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		if err = files.MkdirAll(path.Dir(name), 0o777); err == nil {
			file, err = steady.OpenFile(name+".lock", flag, 0o666)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, command.Errorf("Unable to create '%s.lock': %w.%s", name, err, advice)
	}
	if err != nil {
		return nil, command.Errorf("Unable to create '%s.lock': %w", name, err)
	}
	return &Lock{fs: steady, name: name, file: file}, nil
}

// Write adds to the file's next content.
func (l *Lock) Write(data []byte) error {
	if _, err := l.file.Write(data); err != nil {
		return command.Errorf("unable to write '%s': %w", l.name, err)
	}
	return nil
}

// Commit puts what was written in the file's place, and ends the lock.
func (l *Lock) Commit() error {
	if err := l.file.Close(); err != nil {
		return err
	}
	if err := l.fs.Rename(l.name+".lock", l.name); err != nil {
		return command.Errorf("unable to write '%s': %w", l.name, err)
	}
	l.file = nil
	return nil
}

// Release ends the lock and leaves the file as it was. After Commit it does nothing.
func (l *Lock) Release() {
	if l.file != nil {
		// The command is failing already, or wrote nothing worth keeping.
		_ = l.file.Close()
		_ = l.fs.Unlink(l.name + ".lock")
		l.file = nil
	}
}

// Edit replaces the named file with what change makes of its content, which is nil if it is missing.
func Edit(files *sqlfs.FS, name string, change func(old []byte) ([]byte, error)) error {
	lock, err := Take(files, name)
	if err != nil {
		return err
	}
	defer lock.Release()
	old, _ := Read(files, name)
	data, err := change(old)
	if err != nil {
		return err
	}
	if err := lock.Write(data); err != nil {
		return err
	}
	return lock.Commit()
}
