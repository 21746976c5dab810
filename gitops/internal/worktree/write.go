package worktree

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/sqlfs"
)

// Remove removes working files, and the directories that this leaves empty. It leaves a directory
// that has taken a file's place. It does not change the index.
func (tx *Transaction) Remove(paths ...string) {
	var emptied []string
	for _, path := range paths {
		attr, ok := tx.Lstat(path)
		if !object.SafePath(path) {
			fatal.Stopf("invalid path '%s'", path)
		} else if attr.Mode.IsDir() {
			emptied = append(emptied, path)
		} else if ok {
			tx.displace(path)
		}
		emptied = append(emptied, index.Parent(path))
	}
	slices.Sort(emptied)
	for _, dir := range slices.Backward(slices.Compact(emptied)) {
		tx.prune(dir)
	}
	tx.Forget()
}

// RemoveAll is Remove for a path that may be a directory, with all that is in it.
func (tx *Transaction) RemoveAll(path string) {
	checkSafe(path)
	if tx.IsDir(path) {
		tx.clearWay(path)
		tx.Forget()
	}
	tx.Remove(path)
}

// prune removes a directory and those above it while they are empty, but never the current one.
func (tx *Transaction) prune(dir string) {
	for ; dir != "" && !strings.HasPrefix(tx.Prefix, dir+"/"); dir = index.Parent(dir) {
		attr, exists := tx.Lstat(dir)
		if !exists {
			continue
		}
		full := tx.FullPath(dir)
		if tx.steady.Rmdir(full) != nil {
			return
		}
		delete(tx.dirs, dir)
		tx.undo = append(tx.undo, func() error { return tx.steady.Mkdir(full, attr.Mode.Perm()) })
	}
}

// Move renames a working file or directory, over any file at its new path.
func (tx *Transaction) Move(from, to string) {
	tx.clearWay(to)
	tx.rename(tx.FullPath(from), tx.FullPath(to))
	clear(tx.dirs)
	tx.Forget()
}

// Checkout writes the files of entries, over whatever is in their way, and records their attributes
// in the entries. It does not add them to the index.
func (tx *Transaction) Checkout(entries ...*index.Entry) {
	isRules := func(entry *index.Entry) bool { return path.Base(entry.Path) == attributesFile }
	tx.attributes = attributeCache{stagedFirst: tx.startsAfresh || slices.ContainsFunc(entries, isRules)}
	for _, entry := range entries {
		entry.Stat, entry.Verified = tx.statOf(tx.checkoutOne(entry)), true
	}
	tx.Forget()
}

func (tx *Transaction) checkoutOne(entry *index.Entry) sqlfs.Attr {
	if entry.Mode == object.ModeSubmodule {
		checkSafe(entry.Path)
		tx.makeDir(entry.Path)
		return sqlfs.Attr{}
	}
	if !entry.Mode.IsFile() || tx.Smudges(entry.Path) {
		return tx.write(entry.Path, entry.Mode, tx.Objects.Blob(entry.ID))
	}
	content := tx.Objects.Open(entry.ID)
	defer content.Close()
	return tx.create(entry.Path, entry.Mode, content, content.Size)
}

// WriteFile is Checkout for content that is not stored. The mode is a file's or a link's.
func (tx *Transaction) WriteFile(path string, mode object.Mode, data []byte) {
	tx.write(path, mode, data)
	tx.Forget()
}

func (tx *Transaction) write(path string, mode object.Mode, data []byte) sqlfs.Attr {
	if mode != object.ModeSymlink {
		data = tx.Smudge(path, data)
	}
	if mode != object.ModeSymlink || !tx.hasSymlinks {
		return tx.create(path, mode, bytes.NewReader(data), int64(len(data)))
	}
	tx.clearWay(path)
	full := tx.FullPath(path)
	if err := tx.steady.Symlink(string(data), full); err != nil {
		fatal.Stopf("unable to create symlink %s: %w", path, err)
	}
	tx.undo = append(tx.undo, func() error { return tx.steady.Unlink(full) })
	return fatal.Must(tx.FS.Lstat(full))
}

func (tx *Transaction) create(path string, mode object.Mode, content io.Reader, size int64) sqlfs.Attr {
	tx.clearWay(path)
	full, perm := tx.FullPath(path), sqlfs.Mode(0o666)
	if mode == object.ModeExecutable {
		perm = 0o777
	}
	file, err := tx.FS.OpenFile(full, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, perm)
	if err != nil {
		fatal.Stopf("unable to create file %s: %w", path, err)
	}
	defer file.Close()
	tx.undo = append(tx.undo, func() error { return tx.steady.Unlink(full) })
	// An inflater yields a little at a time, and the store is faster with whole chunks.
	buffer := make([]byte, min(size, 1<<20))
	for left := size; left > 0 && err == nil; left -= int64(len(buffer)) {
		buffer = buffer[:min(left, int64(len(buffer)))]
		if _, err = io.ReadFull(content, buffer); err == nil {
			_, err = file.Write(buffer)
		}
	}
	if err == nil {
		_, err = io.Copy(io.Discard, content) // the checksum comes after the content
	}
	if err != nil {
		fatal.Stopf("unable to write file %s: %w", path, err)
	}
	return fatal.Must(file.Stat())
}

// MayHold reports whether the index may have such an entry. A .gitmodules that is a link could
// make a git read or write some other file.
func MayHold(name string, mode object.Mode) bool {
	return object.SafePath(name) && (mode != object.ModeSymlink || !object.IsDotFile(path.Base(name), gitmodules.File))
}

func checkSafe(path string) {
	if !object.SafePath(path) {
		fatal.Stopf("invalid path '%s'", path)
	}
}

// clearWay makes a path's directories, and displaces what is at the path.
func (tx *Transaction) clearWay(path string) {
	checkSafe(path)
	tx.makeDir(index.Parent(path))
	attr, err := tx.FS.Lstat(tx.FullPath(path))
	if lockfile.IsAbsent(err) {
		return
	}
	fatal.Check(err)
	if attr.Mode.IsDir() {
		if strings.HasPrefix(tx.Prefix, path+"/") {
			fatal.Stopf("Refusing to remove the current working directory:\n%s", path)
		}
		clear(tx.dirs)
	}
	tx.displace(path)
}

// makeDir makes a directory and those above it. A link in the way is displaced, never followed.
func (tx *Transaction) makeDir(dir string) {
	if dir == "" || tx.dirs[dir] {
		return
	}
	tx.makeDir(index.Parent(dir))
	full := tx.FullPath(dir)
	if attr, err := tx.FS.Lstat(full); !attr.Mode.IsDir() {
		if err == nil {
			tx.displace(dir)
		}
		if err := tx.steady.Mkdir(full, 0o777); err != nil {
			fatal.Stopf("cannot create directory at '%s': %w", dir, err)
		}
		tx.undo = append(tx.undo, func() error { return tx.steady.Rmdir(full) })
	}
	tx.dirs[dir] = true
}
