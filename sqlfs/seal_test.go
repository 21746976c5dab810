package sqlfs_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/sqlfs"
)

// A changed value in a sound page is what a flipped bit gives.
func TestAChangedValueInAnyRowIsAnErrorAndCheckFindsIt(t *testing.T) {
	scripts := []string{
		"UPDATE entries SET inode = inode - 1 WHERE name = 'large'",
		"UPDATE entries SET writer = 7 WHERE name = 'large'",
		"UPDATE extents SET chunk = chunk + 1",
		"UPDATE extents SET position = 4",
		"UPDATE inodes SET xattrs = x'610000000000' WHERE extents = 1",
	}
	for column := range strings.FieldsSeq(
		"mode links uid gid rdev generation size extents atime mtime ctime parent creator writer checksum data_at seal") {
		scripts = append(scripts, "UPDATE inodes SET "+column+" = "+column+" + 1 WHERE extents = 1")
	}
	for _, script := range scripts {
		path := closedWorkspace(t)
		runSQL(t, path, script)
		store := get(sqlfs.Open(path, sqlfs.Options{}))
		if _, err := store.FS().ReadFile("large"); !errors.Is(err, syscall.EIO) {
			t.Errorf("%s: reading gave %v", script, err)
		}
		if problems := get(store.Check(t.Context())); !strings.Contains(strings.Join(problems, "\n"), "checksum") {
			t.Errorf("%s: check gave %q", script, problems)
		}
		wantContent(t, store.FS(), "small", "a small file")
		ok(t, store.Close())
	}
}

func TestAListingShowsNoChangedNameOrSize(t *testing.T) {
	for _, script := range []string{
		"UPDATE entries SET name = 'lasge' WHERE name = 'large'",
		"UPDATE inodes SET size = size + 64 WHERE extents = 1",
	} {
		path := closedWorkspace(t)
		runSQL(t, path, script)
		store := get(sqlfs.Open(path, sqlfs.Options{}))
		_, err := store.FS().ReadDir(".")
		wantError(t, err, syscall.EIO)
		ok(t, store.Close())
	}
}

func TestUndoBringsBackNoDamagedRow(t *testing.T) {
	for _, script := range []string{
		"UPDATE saved_inodes SET size = size + 1",
		"UPDATE saved_entries SET name = 'lasge'",
		"UPDATE saved_extents SET position = 1",
	} {
		path := closedWorkspace(t)
		store := get(sqlfs.Open(path, sqlfs.Options{}))
		run(t, store, func(files *sqlfs.FS) { ok(t, files.Unlink("large")) })
		ok(t, store.Close())
		runSQL(t, path, script)
		store = get(sqlfs.Open(path, sqlfs.Options{}))
		_, err := store.Undo(t.Context(), 0, false)
		wantError(t, err, syscall.EIO)
		ok(t, store.Close())
	}
}

func TestAFileThatIsCutShortOpensForReading(t *testing.T) {
	path := closedWorkspace(t)
	size := get(os.Stat(path)).Size() - 8192
	ok(t, os.Truncate(path, size))
	store := get(sqlfs.Open(path, sqlfs.Options{}))
	wantContent(t, store.FS(), "small", "a small file")
	_, err := store.FS().ReadFile("large")
	wantError(t, err, syscall.EIO)
	if err := store.FS().Unlink("large"); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a write gave %v", err)
	}
	if problems := get(store.Check(t.Context())); len(problems) == 0 {
		t.Error("check finds nothing")
	}
	ok(t, store.Close())
	if get(os.Stat(path)).Size() != size {
		t.Error("the file was changed")
	}
}
