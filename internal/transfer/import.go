package transfer

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/sqlfs"
)

// Files up to smallFile are read ahead of the writer, up to readAhead of them.
const (
	smallFile = 256 << 10
	readAhead = 128
)

// hostFile is a step of an import.
type hostFile struct {
	hostPath, target string
	stat             unix.Stat_t
	// content is a small file's bytes, or a symlink's target.
	content []byte
	// leaving marks the end of a directory, when its times can be set.
	leaving bool
}

func (f *hostFile) mode() sqlfs.Mode { return sqlfs.Mode(f.stat.Mode) }

type hostInode struct{ device, number uint64 }

type importer struct {
	*job
	files *sqlfs.FS
	// linked holds the copies of files that have several names.
	linked map[hostInode]string
}

// Import copies a host file or tree to target, which is the copy's own name. It merges into a
// directory that is there. Each file appears whole or not at all.
func Import(ctx context.Context, store *sqlfs.Store, hostPath, target string, options Options) (Totals, error) {
	group, ctx := errgroup.WithContext(ctx)
	files := store.FS().Batched().WithUmask(0)
	i := &importer{job: newJob(store, options), files: files.WithContext(ctx), linked: map[hostInode]string{}}
	hostPath, err := filepath.EvalSymlinks(hostPath)
	if err != nil {
		return Totals{}, err
	}
	if info, err := os.Stat(hostPath); err == nil && i.isOwn(info) {
		return Totals{}, fmt.Errorf("%s is the workspace's own file: use backup to copy it", hostPath)
	}
	if err := files.MkdirAll(path.Dir(path.Clean(target)), 0o755); err != nil {
		return Totals{}, err
	}
	steps := make(chan *hostFile, readAhead)
	group.Go(func() error {
		defer close(steps)
		return i.read(ctx, steps, hostPath, path.Clean(target), "")
	})
	group.Go(func() error {
		for step := range steps {
			if err := i.write(step); err != nil {
				return err
			}
		}
		return nil
	})
	err = group.Wait()
	return i.totals, cmp.Or(err, files.Publish(), files.Sync())
}

func (i *importer) read(ctx context.Context, steps chan<- *hostFile, hostPath, target, relative string) error {
	file := &hostFile{hostPath: hostPath, target: target}
	if skip, err := i.load(file, relative); skip || err != nil {
		return err
	}
	send := func(step *hostFile) error {
		select {
		case steps <- step:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := send(file); err != nil || !file.mode().IsDir() {
		return err
	}
	entries, err := os.ReadDir(hostPath)
	for n := 0; err == nil && n < len(entries); n++ {
		name := entries[n].Name()
		err = i.read(ctx, steps, filepath.Join(hostPath, name), path.Join(target, name), path.Join(relative, name))
	}
	if err != nil {
		return err
	}
	return send(&hostFile{target: target, stat: file.stat, leaving: true})
}

func (i *importer) load(file *hostFile, relative string) (skip bool, err error) {
	if err := unix.Lstat(file.hostPath, &file.stat); err != nil {
		return false, &fs.PathError{Op: "lstat", Path: file.hostPath, Err: err}
	}
	switch mode := file.mode(); {
	case i.excludes(relative, mode.IsDir()) || i.isOwnInode(file.stat):
		return true, nil
	case mode.IsSymlink():
		target, err := os.Readlink(file.hostPath)
		file.content = []byte(target)
		return false, err
	case mode.IsRegular() && file.stat.Size <= smallFile:
		file.content, err = os.ReadFile(file.hostPath)
	}
	return false, err
}

func (i *importer) isOwnInode(stat unix.Stat_t) bool {
	for _, own := range i.ownFiles {
		if known := own.Sys().(*syscall.Stat_t); known.Ino == stat.Ino && known.Dev == stat.Dev {
			return true
		}
	}
	return false
}

func (i *importer) write(file *hostFile) error {
	switch {
	case file.leaving:
		return i.files.Setattr(file.target, attributes(file))
	case file.mode().IsDir():
		return i.makeDirectory(file)
	}
	// A new small file takes one step. Anything else is made beside its name, then renamed.
	name := file.target
	if existing, err := i.files.Lstat(name); err == nil && existing.Mode.IsDir() {
		return fmt.Errorf("%s is a directory in the workspace: give the copy's own name, such as %s",
			name, path.Join(name, filepath.Base(file.hostPath)))
	} else if err == nil || file.stat.Size > smallFile {
		name = path.Join(path.Dir(name), ".import-"+rand.Text()[:12])
	}
	err := i.makeFile(file, name)
	if err == nil && name != file.target {
		err = i.files.Rename(name, file.target)
	}
	if err != nil && name != file.target {
		_ = i.files.WithContext(context.Background()).Unlink(name) // it may not have been made
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == name {
		failed.Path = file.target
	}
	i.count(1, int64(len(file.content)))
	return err
}

func (i *importer) makeDirectory(file *hostFile) error {
	err := i.files.Mkdir(file.target, file.mode().Perm())
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if existing, _ := i.files.Stat(file.target); !existing.Mode.IsDir() {
		return &fs.PathError{Op: "mkdir", Path: file.target, Err: syscall.ENOTDIR}
	}
	return nil
}

func (i *importer) makeFile(file *hostFile, name string) (err error) {
	if file.stat.Nlink > 1 {
		inode := hostInode{uint64(file.stat.Dev), file.stat.Ino} //nolint:unconvert // its type differs on macOS
		if first, ok := i.linked[inode]; ok {
			return i.files.Link(first, name)
		}
		i.linked[inode] = file.target
	}
	switch mode := file.mode(); {
	case mode.IsSymlink():
		err = i.files.Symlink(string(file.content), name)
	case !mode.IsRegular():
		err = i.files.Mknod(name, mode, uint32(file.stat.Rdev))
	case file.stat.Size <= smallFile:
		err = i.files.WriteFile(name, file.content, mode.Perm())
	default:
		err = i.stream(file, name)
	}
	if err != nil {
		return err
	}
	return i.files.Lsetattr(name, attributes(file))
}

func (i *importer) stream(file *hostFile, name string) error {
	source, err := os.Open(file.hostPath)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := i.files.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.mode().Perm())
	if err != nil {
		return err
	}
	defer target.Close()
	for offset := int64(0); ; {
		if data, err := source.Seek(offset, unix.SEEK_DATA); err == nil {
			offset = max(offset, data-data%holeSize)
		} else if errors.Is(err, unix.ENXIO) {
			end, err := source.Seek(0, io.SeekEnd)
			return errors.Join(err, target.Truncate(end))
		}
		count, err := source.ReadAt(i.buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if count == 0 {
			return target.Truncate(offset)
		} else if err := writeSparse(target.WriteAt, i.buffer[:count], offset); err != nil {
			return err
		}
		offset += int64(count)
		i.count(0, int64(count))
	}
}

func attributes(file *hostFile) sqlfs.AttrChange {
	atime, mtime := time.Unix(file.stat.Atim.Unix()), time.Unix(file.stat.Mtim.Unix())
	change := sqlfs.AttrChange{Atime: &atime, Mtime: &mtime}
	if file.mode().IsDir() {
		change.Perm = new(file.mode().Perm())
	}
	return change
}
