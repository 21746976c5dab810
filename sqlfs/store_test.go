package sqlfs_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// closedWorkspace returns the path of a workspace that holds a small and a large file.
func closedWorkspace(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "w.db")
	store := get(sqlfs.Open(path, sqlfs.Options{Create: true}))
	write(t, store.FS(), "small", "a small file")
	write(t, store.FS(), "large", strings.Repeat("a large file", 5000))
	ok(t, store.Close())
	return path
}

func runSQL(t *testing.T, path, script string) {
	conn := get(sqlite.OpenConn(path, sqlite.OpenReadWrite|sqlite.OpenCreate))
	ok(t, sqlitex.ExecuteScript(conn, script, nil))
	ok(t, conn.Close())
}

func TestAClosedWorkspaceIsOnePrivateFile(t *testing.T) {
	path := closedWorkspace(t)
	if entries := get(os.ReadDir(filepath.Dir(path))); len(entries) != 1 || get(entries[0].Info()).Mode() != 0o600 {
		t.Fatal(entries)
	}
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	for want, spoil := range map[string]func(path string){
		"not a computerfs workspace": func(path string) { ok(t, os.WriteFile(path, noise(1, 9000), 0o600)) },
		"not a computerfs":           func(path string) { ok(t, os.Remove(path)); runSQL(t, path, "CREATE TABLE t(x)") },
		"upgrade computerfs":         func(path string) { runSQL(t, path, "PRAGMA user_version=99") },
	} {
		path := closedWorkspace(t)
		spoil(path)
		before := get(os.ReadFile(path))
		if _, err := sqlfs.Open(path, sqlfs.Options{Create: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !bytes.Equal(before, get(os.ReadFile(path))) || len(get(os.ReadDir(filepath.Dir(path)))) != 1 {
			t.Errorf("%s: the file was touched", want)
		}
	}
}

func TestFlippedBytesAreAnErrorAndCheckNamesTheFile(t *testing.T) {
	for _, name := range []string{"small", "large"} {
		path := closedWorkspace(t)
		spoilt := bytes.ReplaceAll(get(os.ReadFile(path)), []byte("a "+name+" file"), []byte("A "+name+" file"))
		ok(t, os.WriteFile(path, spoilt, 0o600))
		store := get(sqlfs.Open(path, sqlfs.Options{}))
		_, err := store.FS().ReadFile(name)
		wantError(t, err, syscall.EIO)
		if problems := get(store.Check(t.Context())); len(problems) != 2 ||
			!strings.Contains(problems[1], "/workspace/"+name) {
			t.Error(problems)
		}
		ok(t, store.FS().Unlink(name))
		storetest.Check(t, store)
		ok(t, store.Close())
	}
}

func TestCheckFindsEachKindOfFault(t *testing.T) {
	for script, want := range map[string]string{
		"UPDATE inodes SET links = 5 WHERE id = 2":               "link count",
		"DELETE FROM entries WHERE name = 'small'":               "cannot be reached",
		"DELETE FROM inodes WHERE size = 12":                     "missing",
		"UPDATE chunks SET refs = 2":                             "reference count",
		"UPDATE workspace SET used = used + 1":                   "usage",
		"DELETE FROM extents":                                    "extents",
		"INSERT INTO saved_extents VALUES(8, 1, 0, 0, 0)":        "history",
		"UPDATE inodes SET parent = 3 WHERE id = 2":              "not its parent",
		"UPDATE inodes SET size = 1 WHERE extents > 0":           "out of place",
		"UPDATE workspace SET next_inode = 2":                    "counters",
		"INSERT INTO contents VALUES(99, x'00')":                 "no chunk",
		"UPDATE entries SET parent = inode WHERE name = 'small'": "no directory",
	} {
		path := closedWorkspace(t)
		runSQL(t, path, script)
		store := get(sqlfs.Open(path, sqlfs.Options{}))
		if problems := get(store.Check(t.Context())); !strings.Contains(strings.Join(problems, "\n"), want) {
			t.Errorf("%s: %q", script, problems)
		}
		ok(t, store.Close())
	}
}

func TestTheSqliteProgramListsTheFiles(t *testing.T) {
	storetest.NeedPrograms(t, "sqlite3")
	got := get(exec.Command("sqlite3", closedWorkspace(t),
		"SELECT path, size, mode FROM files WHERE type = 'file' ORDER BY 1").Output())
	if string(got) != "/workspace/large|60000|644\n/workspace/small|12|644\n" {
		t.Fatalf("%s", got)
	}
}

func TestAnOpenFileOutlivesItsName(t *testing.T) {
	path := closedWorkspace(t)
	opener, remover := storetest.Open(t, path), storetest.Open(t, path)
	file := get(opener.FS().Open("large"))
	ok(t, remover.FS().Unlink("large"))
	ok(t, remover.GC(t.Context()))
	if content := get(io.ReadAll(file)); len(content) != 60000 || get(file.Stat()).Links != 0 {
		t.Fatal(len(content))
	}
	ok(t, file.Close())
	if used := get(opener.FS().Usage()).Used; used > 10000 {
		t.Fatalf("%d bytes are used", used)
	}
}

func TestAppendsFromManyOpeningsArriveWhole(t *testing.T) {
	const writers, lines = 8, 100
	path := filepath.Join(t.TempDir(), "w.db")
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			store := get(sqlfs.Open(path, sqlfs.Options{Create: true}))
			defer store.Close()
			for line := range lines {
				file := get(store.FS().OpenFile("log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666))
				get(fmt.Fprintf(file, "%d %03d\n", writer, line))
				_ = file.Close()
				_ = store.FS().WriteFile("new", []byte("whole"), 0o666)
				_ = store.FS().Rename("new", "swapped")
				if content, err := store.FS().ReadFile("swapped"); err == nil && string(content) != "whole" {
					t.Errorf("read %q", content)
				}
			}
		})
	}
	group.Wait()
	if entries := get(os.ReadDir(filepath.Dir(path))); len(entries) != 1 {
		t.Errorf("at rest: %v", entries)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(get(storetest.Open(t, path).FS().ReadFile("log")))) {
		seen[line] = true
	}
	if len(seen) != writers*lines {
		t.Fatalf("%d different lines", len(seen))
	}
}

func TestBackupAndForkCopyAWorkspaceInUse(t *testing.T) {
	store, dir := storetest.New(t), t.TempDir()
	write(t, store.FS(), "a", "first")
	ok(t, store.CreateSnapshot(t.Context(), "s"))
	run(t, store, func(f *sqlfs.FS) { write(t, f, "a", "second") })
	ok(t, store.Backup(t.Context(), dir+"/backup"))
	ok(t, lowlevel.FS.Fork(t.Context(), store.FS(), dir+"/fork", "s", nil, func(*sqlfs.FS) error { return nil }))
	wantError(t, store.Backup(t.Context(), dir+"/fork"), os.ErrExist)
	if entries := get(os.ReadDir(dir)); len(entries) != 2 {
		t.Fatal(entries)
	}
	backup, fork := storetest.Open(t, dir+"/backup"), storetest.Open(t, dir+"/fork")
	wantContent(t, backup.FS(), "a", "second")
	get(backup.Undo(t.Context(), 0, false))
	wantContent(t, fork.FS(), "a", "first")
	if info := get(fork.Info(t.Context())); info.Reclaimable+info.SnapshotBytes != 0 {
		t.Fatalf("%+v", info)
	}
}

func TestDirFSKeepsTheRulesOfIOFS(t *testing.T) {
	files := storetest.New(t).FS()
	ok(t, files.MkdirAll("a/b", 0o777))
	write(t, files, "a/b/c", "text")
	ok(t, files.Symlink("b/c", "a/link"))
	ok(t, fstest.TestFS(files.DirFS("/workspace"), "a/b/c", "a/link"))
}

func TestRealPathResolvesLinksAndMissingNames(t *testing.T) {
	files := storetest.New(t).FS()
	ok(t, files.MkdirAll("a/b", 0o777))
	ok(t, files.Symlink("a/b", "link"))
	for _, c := range []struct {
		name    string
		missing sqlfs.Missing
		want    string
	}{
		{"link/..", sqlfs.MissingNone, "/workspace/a"},
		{"link/x", sqlfs.MissingNone, ""},
		{"link/x", sqlfs.MissingLast, "/workspace/a/b/x"},
		{"x/y", sqlfs.MissingLast, ""},
		{"x/y/../../link/z", sqlfs.MissingAny, "/workspace/a/b/z"},
		{"/..", sqlfs.MissingNone, "/"},
	} {
		if got, _ := files.RealPath(c.name, c.missing); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
