package transfer

import (
	"cmp"
	"context"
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

func (f *hostFile) inode() hostInode {
	return hostInode{uint64(f.stat.Dev), f.stat.Ino} //nolint:unconvert // its type differs on macOS
}

func (f *hostFile) isSmall() bool { return f.mode().IsRegular() && f.stat.Size <= smallFile }

type importer struct {
	*job
	files *sqlfs.FS
	// linked holds the copies of files that have several names.
	linked map[hostInode]string
}

// Import copies a host file or tree to target, which is the copy's own name. It merges into a
// directory that is there. Each file appears whole or not at all.
func Import(ctx context.Context, files *sqlfs.FS, hostPath, target string, options Options) (Totals, error) {
	group, ctx := errgroup.WithContext(ctx)
	files = files.Batched().WithUmask(0)
	i := &importer{job: newJob(files, options), files: files.WithContext(ctx), linked: map[hostInode]string{}}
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
	case i.excludes(relative, mode.IsDir()) || i.ownFiles[file.inode()]:
		return true, nil
	case mode.IsSymlink():
		target, err := os.Readlink(file.hostPath)
		file.content = []byte(target)
		return false, err
	case file.isSmall():
		file.content, err = os.ReadFile(file.hostPath)
	}
	return false, err
}

func (i *importer) write(file *hostFile) error {
	switch {
	case file.leaving:
		return i.files.Setattr(file.target, attributes(file))
	case file.mode().IsDir():
		return i.makeDirectory(file)
	}
	existing, err := i.files.Lstat(file.target)
	if err == nil && existing.Mode.IsDir() {
		return fmt.Errorf("%s is a directory in the workspace: give the copy's own name, such as %s",
			file.target, path.Join(file.target, filepath.Base(file.hostPath)))
	}
	defer i.count(1, int64(len(file.content)))
	return i.makeFile(file, err == nil)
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

func (i *importer) makeFile(file *hostFile, exists bool) error {
	if file.stat.Nlink > 1 {
		inode := file.inode()
		if first, ok := i.linked[inode]; ok {
			return i.files.Relink(first, file.target)
		}
		i.linked[inode] = file.target
	}
	if !exists && file.isSmall() { // most files are, and this way takes the fewest steps
		if err := i.files.WriteFile(file.target, file.content, file.mode().Perm()); err != nil {
			return err
		}
		return i.files.Lsetattr(file.target, attributes(file))
	}
	node := sqlfs.Node{Mode: file.mode(), Rdev: uint32(file.stat.Rdev)}
	if node.Mode.IsSymlink() {
		node.Mode, node.Target = sqlfs.TypeSymlink|0o777, string(file.content)
	}
	return i.files.Replace(file.target, node, func(made *sqlfs.File) (err error) {
		if file.isSmall() {
			_, err = made.Write(file.content)
		} else if node.Mode.IsRegular() {
			err = i.stream(file.hostPath, made)
		}
		if err != nil {
			return err
		}
		return made.Setattr(attributes(file))
	})
}

func (i *importer) stream(hostPath string, target *sqlfs.File) error {
	source, err := os.Open(hostPath)
	if err != nil {
		return err
	}
	defer source.Close()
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
		}
		if count == 0 {
			return target.Truncate(offset)
		}
		if err := writeSparse(target.WriteAt, i.buffer[:count], offset); err != nil {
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
