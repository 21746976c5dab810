package transfer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

type exporter struct {
	*job
	ctx            context.Context
	files          *sqlfs.FS
	source, target string
	// root confines every host call, and is opened at the first file. top is the copy's name in it.
	root *os.Root
	top  string
	// dir is the open host directory of the latest file, and dirName its name in root.
	dir     *os.File
	dirName string
	stage   stage
	// linked holds the copies of files that have several names.
	linked map[sqlfs.Ino]string
}

// storedFile is a file of the workspace, and its path there.
type storedFile struct {
	sqlfs.Attr
	Path string
}

// Export copies a file or tree of the workspace to hostPath, which is the copy's own name. It
// merges into a directory that is there, and follows no symlink below hostPath. Each file appears
// whole or not at all. Device nodes and sockets are skipped, and files lose their set-id bits.
//
// It warns of each path that it cannot read, copies the rest, and then returns an error. A failure
// on the host's side ends it at once.
func Export(ctx context.Context, files *sqlfs.FS, source, hostPath string, options Options) (Totals, error) {
	e := &exporter{
		job: newJob(files, options), ctx: ctx, files: files.WithContext(ctx), source: source, target: hostPath,
		linked: map[sqlfs.Ino]string{},
	}
	defer e.close()
	err := lowlevel.FS.Salvage(ctx, files, source, e)
	if err == nil && e.totals.Lost > 0 {
		err = fmt.Errorf("saved %s, but %s could not be read",
			wording.Count(int(e.totals.Files), "file", "files"), wording.Count(int(e.totals.Lost), "path", "paths"))
	}
	return e.totals, err
}

func (e *exporter) openRoot(isDir bool) (err error) {
	dir := e.target
	e.top = "."
	if !isDir {
		dir = filepath.Dir(filepath.Clean(e.target))
		e.top = filepath.Base(e.target)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	e.root, err = os.OpenRoot(dir)
	return err
}

func (e *exporter) close() {
	e.stage.close()
	if e.dir != nil {
		_ = e.dir.Close() // it was opened for reading
	}
	if e.root != nil {
		_ = e.root.Close() // likewise
	}
}

func (e *exporter) relative(path string) string {
	return strings.TrimLeft(strings.TrimPrefix(path, e.source), "/")
}

func (e *exporter) hostPath(name string) string { return filepath.Join(e.root.Name(), name) }

func (e *exporter) Lose(loss sqlfs.Loss) {
	if e.excludes(e.relative(loss.Path), false) {
		return
	}
	e.totals.Lost++
	e.options.Warn(wording.QuoteIfNeeded(loss.Path) + ": " + loss.Reason)
}

// Enter copies a file, or makes a directory.
func (e *exporter) Enter(source string, attr sqlfs.Attr, _ bool) error {
	file := &storedFile{Attr: attr, Path: source}
	if e.excludes(e.relative(file.Path), file.Mode.IsDir()) {
		return fs.SkipDir
	}
	if e.root == nil {
		if err := e.openRoot(file.Mode.IsDir()); err != nil {
			return err
		}
	}
	name := path.Join(e.top, e.relative(file.Path))
	existing, err := e.root.Lstat(name)
	switch exists := err == nil; {
	case exists && e.isOwn(existing) || e.isOwnJournal(name):
		return fmt.Errorf("%s is the workspace's own file, and is not overwritten", e.hostPath(name))
	case exists && existing.IsDir() && file.Mode.IsDir():
		return e.root.Chmod(name, existing.Mode()|0o700)
	case exists && existing.IsDir():
		return fmt.Errorf("%s is a directory on the host: give the copy's own name, such as %s",
			e.hostPath(name), e.hostPath(path.Join(name, path.Base(file.Path))))
	case exists && file.Mode.IsDir():
		return fmt.Errorf("%s is in the way of a directory: it is a file or a symlink on the host", e.hostPath(name))
	case file.Mode.IsDir():
		return e.root.Mkdir(name, 0o700)
	case !file.Mode.IsRegular() && !file.Mode.IsSymlink() && file.Mode.Type() != sqlfs.TypeFIFO:
		e.options.Warn(fmt.Sprintf("skipped %s, a device or a socket", wording.Quote(file.Path)))
		return nil
	}
	return e.save(file, name)
}

// save copies a file that is no directory, or reports its loss.
func (e *exporter) save(file *storedFile, name string) error {
	err := e.makeFile(file, name)
	if failed, ok := errors.AsType[readError](err); ok {
		if e.ctx.Err() == nil {
			e.Lose(lowlevel.FS.LossAt(file.Path, failed.error))
		}
		return e.ctx.Err()
	}
	if err != nil {
		return command.Errorf("%s: %w", e.hostPath(name), err)
	}
	if file.Links > 1 {
		e.linked[file.Ino] = name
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

// Leave gives a directory its times and mode, once its entries are in it.
func (e *exporter) Leave(source string, dir sqlfs.Attr, attrLost bool) error {
	if attrLost {
		return nil
	}
	name := path.Join(e.top, e.relative(source))
	return errors.Join(e.root.Chtimes(name, dir.Atime, dir.Mtime), e.root.Chmod(name, dir.Mode.FileMode()))
}
