package lockfile

import (
	"syscall"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/sqlfs"
)

// Read returns a file's content, or false if no file has that name. Other failures are fatal.
func Read(files *sqlfs.FS, name string) ([]byte, bool) {
	data, err := files.ReadFile(name)
	if IsAbsent(err) {
		return nil, false
	}
	return fatal.Must(data, err), true
}

// List returns a directory's entries, or none if it is missing. Other failures are fatal.
func List(files *sqlfs.FS, dir string) []sqlfs.Entry {
	entries, err := files.ReadDir(dir)
	if IsAbsent(err) {
		return nil
	}
	return fatal.Must(entries, err)
}

// IsAbsent reports whether err means that there is no file of the kind sought.
func IsAbsent(err error) bool {
	code := sqlfs.Errno(err)
	return code == syscall.ENOENT || code == syscall.ENOTDIR || code == syscall.EISDIR || code == syscall.ENAMETOOLONG
}
