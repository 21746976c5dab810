package dbfile

import (
	"fmt"
	"net/url"
	"os"
	"syscall"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

// OpenReadOnly claims the file at path for reading, and makes nothing beside it. Such a reader
// cannot follow a writer, so the two keep each other out.
func OpenReadOnly(path string, warn func(message string)) (*File, error) {
	f, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	f.warn, f.readOnly = warn, true
	f.Side = sidefile.Private()
	if err := f.claimForReading(); err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

func (f *File) claimForReading() error {
	// Some read-only media have no locks, and no writer either.
	if f.descriptor.lockShared(readersByte, 1) == nil && f.descriptor.isLockedByOthers(writersByte) {
		return refuse(syscall.EBUSY, "it can be read only when no program or mount is using it")
	}
	wal, err := readWAL(f.path + walSuffix)
	if err != nil {
		return refuse(syscall.EACCES, "its latest writes cannot be read: %v", err)
	}
	file := f.descriptor.header()
	f.ignoresWAL = !wal.hasCommits || !wal.mayContinue(file)
	if !f.ignoresWAL {
		return nil
	}
	if former := f.findFormerWAL(file); former != nil {
		f.warn(fmt.Sprintf("the workspace's last writes before a crash are in %s, and are not visible: "+
			"to recover them, open it once with write access", former.path))
	}
	return nil
}

// ReadOnlyURI returns the name by which SQLite reads the file and writes nothing. The connection
// needs locking_mode=EXCLUSIVE, which keeps the WAL's index in memory.
func (f *File) ReadOnlyURI() string {
	query := "mode=ro&vfs=unix-none"
	if f.ignoresWAL {
		query += "&immutable=1"
	}
	return (&url.URL{Scheme: "file", Path: f.path, RawQuery: query}).String()
}
