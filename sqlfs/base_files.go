package sqlfs

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// Import, export and merge record what the two sides last agreed on: their base. They keep it as
// ordinary files in a directory that has no path. So no script sees it, and history treats it as it
// does any file: an undo or a restore takes it back with the rest.

const baseDirSetting = "bases.inode"

// sqlBaseDir is baseDir in SQL.
const sqlBaseDir = "ifnull((SELECT CAST(value AS INT) FROM settings WHERE name = '" + baseDirSetting + "'), 0)"

// baseDir returns the directory of bases, or 0 if none has been made.
func (t *transaction) baseDir() Ino { return Ino(t.number("SELECT " + sqlBaseDir)) }

// BaseFS returns f in the directory of bases, for paths that are plain names. Unless create is set,
// the error is fs.ErrNotExist if no base was ever recorded.
func (internals) BaseFS(f *FS, create bool) (*FS, error) {
	var dir Ino
	err := f.read(func(t *transaction) error {
		dir = t.baseDir()
		return nil
	})
	if err == nil && dir == 0 && create {
		dir, err = makeBaseDir(f)
	}
	if err != nil {
		return nil, err
	}
	if dir == 0 {
		return nil, fs.ErrNotExist
	}
	return f.with(func(view *FS) { view.cwd, view.cwdParent, view.observer = dir, dir, nil }), nil
}

// makeBaseDir makes the directory as no command's work, so that no undo removes it.
func makeBaseDir(f *FS) (dir Ino, err error) {
	err = internals{}.Unrecorded(f).write(func(t *transaction) error {
		if dir = t.baseDir(); dir != 0 {
			return nil
		}
		if err := t.reserve(inodeCost); err != nil {
			return err
		}
		made := t.newInode(Node{Mode: TypeDir | 0o700})
		made.links, made.parent, dir = 2, made.id, made.id
		t.exec("INSERT INTO settings VALUES(?, ?)", baseDirSetting, strconv.FormatUint(uint64(dir), 10))
		return nil
	})
	return dir, err
}

// Unrecorded returns f as a view whose writes are no command's work.
func (internals) Unrecorded(f *FS) *FS {
	return f.with(func(view *FS) { view.writer = &writer{} })
}

// UndoableBaseFiles returns the names in the directory of bases that an undo may yet change.
func (internals) UndoableBaseFiles(ctx context.Context, f *FS) (names map[string]bool, err error) {
	err = f.store.scan(ctx, func(t *transaction) error {
		names = map[string]bool{}
		for row := range t.rows("SELECT name FROM saved_entries WHERE owner > 0 AND parent = ?", t.baseDir()) {
			names[row.ColumnText(0)] = true
		}
		return nil
	})
	return names, err
}

// addedLayers returns the files that the command made in the directory of bases.
func (u *undoing) addedLayers() (names []string) {
	dir := u.t.baseDir()
	for _, saved := range u.entries {
		if saved.Dir == dir && saved.ino == 0 && u.t.entry(saved.entryName).ino != 0 {
			names = append(names, saved.Name)
		}
	}
	return names
}

// notePartlyUndone writes, beside each layer, the paths at and below which it no longer holds. The note
// is the running undo's own work, and so goes if that is undone.
func (t *transaction) notePartlyUndone(layers, paths []string) error {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	for _, layer := range layers {
		if strings.Contains(layer, ".") { // it is a note itself
			continue
		}
		at := place{dir: t.storedInode(t.baseDir()), name: fmt.Sprint(layer, ".undone-", t.stamp())}
		if err := t.writeWhole(at, []byte(strings.Join(paths, "\x00")), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// ChangeTimes calls visit with the change time of each of the files that exists. inos is sorted.
// It costs a fraction of a listing, and so tells quickly which files of a large tree are as they were.
// It visits none in a snapshot.
func (internals) ChangeTimes(ctx context.Context, f *FS, inos []Ino, visit func(ino Ino, ctime int64)) error {
	// Reading past this many rows costs more than a new query.
	const longestGap = 16
	if f.snapshot != 0 {
		return nil
	}
	f.store.awaitMounts()
	return f.store.scan(ctx, func(t *transaction) error {
		for len(inos) > 0 {
			count := 1
			for count < len(inos) && inos[count]-inos[count-1] <= longestGap {
				count++
			}
			run := inos[:count]
			for row := range t.rows("SELECT id, ctime FROM inodes WHERE id BETWEEN ? AND ?", run[0], run[count-1]) {
				ino := Ino(row.ColumnInt64(0))
				if run[0] != ino {
					at, _ := slices.BinarySearch(run, ino)
					run = run[at:]
				}
				if run[0] == ino {
					visit(ino, row.ColumnInt64(1))
					run = run[min(1, len(run)-1):]
				}
			}
			inos = inos[count:]
		}
		return nil
	})
}
