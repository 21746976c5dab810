package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

type exporter struct {
	*job
	files *sqlfs.FS
	// root confines every host call. top is the copy's name in it.
	root        *os.Root
	source, top string
	linked      map[sqlfs.Ino]string
}

// Export copies a file or tree of the workspace to hostPath, which is the copy's own name. It
// merges into a directory that is there, and follows no symlink below hostPath. Each file appears
// whole or not at all. Device nodes and sockets are skipped, and files lose their set-id bits.
func Export(ctx context.Context, store *sqlfs.Store, source, hostPath string, options Options) (Totals, error) {
	e := &exporter{
		job: newJob(store, options), files: store.FS().WithContext(ctx),
		source: source, linked: map[sqlfs.Ino]string{},
	}
	attr, err := e.files.Stat(source)
	if err != nil {
		return Totals{}, err
	}
	dir := hostPath
	if e.top = "."; !attr.Mode.IsDir() {
		dir, e.top = filepath.Dir(filepath.Clean(hostPath)), filepath.Base(hostPath)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Totals{}, err
	}
	if e.root, err = os.OpenRoot(dir); err != nil {
		return Totals{}, err
	}
	defer e.root.Close()
	err = command.Walker{FS: e.files, Follow: command.FollowRoot, Enter: e.enter, Leave: e.leave}.Walk(source)
	return e.totals, err
}

func (e *exporter) relative(node *command.Node) string {
	return strings.TrimLeft(strings.TrimPrefix(node.Path, e.source), "/")
}

func (e *exporter) enter(node *command.Node) error {
	if e.excludes(e.relative(node), node.Mode.IsDir()) {
		return fs.SkipDir
	}
	name := path.Join(e.top, e.relative(node))
	existing, err := e.root.Lstat(name)
	switch exists := err == nil; {
	case exists && e.isOwn(existing) || e.isOwnJournal(name):
		return fmt.Errorf("%s is the workspace's own file, and is not overwritten", e.hostPath(name))
	case exists && existing.IsDir() && node.Mode.IsDir():
		return e.root.Chmod(name, existing.Mode()|0o700)
	case exists && existing.IsDir():
		return fmt.Errorf("%s is a directory on the host: give the copy's own name, such as %s",
			e.hostPath(name), e.hostPath(path.Join(name, node.Name)))
	case exists && node.Mode.IsDir():
		return fmt.Errorf("%s is in the way of a directory: it is a file or a symlink on the host", e.hostPath(name))
	case node.Mode.IsDir():
		return e.root.Mkdir(name, 0o700)
	case !node.Mode.IsRegular() && !node.Mode.IsSymlink() && node.Mode.Type() != sqlfs.TypeFIFO:
		e.options.Warn(fmt.Sprintf("skipped %s, a device or a socket", wording.Quote(node.Path)))
		return nil
	}
	partial := path.Join(path.Dir(name), ".export-"+rand.Text()[:12])
	if err = e.makeFile(node, partial); err == nil {
		err = e.root.Rename(partial, name)
	}
	if err != nil {
		_ = e.root.Remove(partial) // it may not have been made
		return command.Errorf("%s: %w", e.hostPath(name), err)
	}
	if node.Links > 1 {
		e.linked[node.Ino] = name
	}
	e.count(1, 0)
	return nil
}

// isOwnJournal reports whether SQLite would take a file of that name for the workspace's rollback
// journal, and play it back.
func (e *exporter) isOwnJournal(name string) bool {
	database, found := strings.CutSuffix(name, "-journal")
	if !found {
		return false
	}
	info, err := e.root.Lstat(database)
	return err == nil && e.isOwn(info)
}

func (e *exporter) hostPath(name string) string { return filepath.Join(e.root.Name(), name) }

func (e *exporter) leave(node *command.Node) error {
	name := path.Join(e.top, e.relative(node))
	return errors.Join(e.root.Chtimes(name, node.Atime, node.Mtime), e.root.Chmod(name, node.Mode.FileMode()))
}

func (e *exporter) makeFile(node *command.Node, name string) (err error) {
	if first, ok := e.linked[node.Ino]; ok {
		return e.root.Link(first, name)
	}
	switch {
	case node.Mode.IsSymlink():
		var target string
		if target, err = e.files.Readlink(node.Path); err == nil {
			err = e.root.Symlink(target, name)
		}
	case node.Mode.IsRegular():
		err = e.copyContent(node, name)
	default:
		// Each directory on the way was just seen to be one, and the name is new.
		err = syscall.Mkfifo(e.hostPath(name), 0o600)
	}
	if err == nil && !node.Mode.IsSymlink() {
		err = e.root.Chmod(name, (node.Mode &^ (sqlfs.SetUID | sqlfs.SetGID)).FileMode())
	}
	if err != nil {
		return err
	}
	times := []unix.Timespec{unix.NsecToTimespec(node.Atime.UnixNano()), unix.NsecToTimespec(node.Mtime.UnixNano())}
	return unix.UtimesNanoAt(unix.AT_FDCWD, e.hostPath(name), times, unix.AT_SYMLINK_NOFOLLOW)
}

func (e *exporter) copyContent(node *command.Node, name string) (err error) {
	source, err := e.files.Inodes().Open(node.Ino, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := e.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	for offset := int64(0); ; {
		if offset, err = source.Seek(offset, sqlfs.SeekData); errors.Is(err, syscall.ENXIO) {
			attr, err := source.Stat()
			return errors.Join(err, target.Truncate(attr.Size))
		} else if err != nil {
			return err
		}
		count, err := source.ReadAt(e.buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if err := writeSparse(target.WriteAt, e.buffer[:count], offset); err != nil {
			return err
		}
		offset += int64(count)
		e.count(0, int64(count))
	}
}
