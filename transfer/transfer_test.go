package transfer_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

func ok(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func failure[T any](_ T, err error) error { return err }

// describe gives all that a copy must keep of each path of a host tree.
func describe(t *testing.T, root string) map[string]string {
	found := map[string]string{}
	ok(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			content = fmt.Sprint(info.Sys().(*syscall.Stat_t).Nlink, " ", string(data))
		}
		found[strings.TrimPrefix(path, root)] = fmt.Sprint(info.Mode(), info.ModTime().UnixNano(), content)
		return err
	}))
	return found
}

func TestATreeComesBackAsItWentIn(t *testing.T) {
	store, from, to := storetest.New(t), t.TempDir(), t.TempDir()
	large := strings.Repeat("data", 100000) + string(make([]byte, 300000)) + "end"
	ok(t, os.Mkdir(from+"/d", 0o750), os.WriteFile(from+"/d/caf\xe9", []byte("small"), 0o751),
		os.WriteFile(from+"/.large", []byte(large), 0o400), os.Link(from+"/.large", from+"/d/link"),
		os.Symlink("/nowhere", from+"/symlink"), syscall.Mkfifo(from+"/fifo", 0o640),
		os.Chtimes(from+"/d", time.Unix(1, 2), time.Unix(3, 4)))
	for range 2 { // the second time, each file is in the way
		ok(t, failure(transfer.Import(t.Context(), store.FS(), from, ".", transfer.Options{})),
			failure(transfer.Export(t.Context(), store.FS(), ".", to, transfer.Options{})))
		if got, want := describe(t, to), describe(t, from); !maps.Equal(got, want) {
			t.Fatalf("got %.60q, want %.60q", got, want)
		}
	}
}

func TestHolesAreNotRead(t *testing.T) {
	const size = 1 << 40
	store, dir := storetest.New(t), t.TempDir()
	file, err := os.Create(dir + "/sparse")
	ok(t, err, failure(file.WriteAt([]byte("x"), size/2+5000)), file.Truncate(size), file.Close())
	ok(t, failure(transfer.Import(t.Context(), store.FS(), dir+"/sparse", "s", transfer.Options{})),
		failure(transfer.Export(t.Context(), store.FS(), "s", dir+"/copy", transfer.Options{})))
	copied, err := os.Open(dir + "/copy")
	ok(t, err)
	defer copied.Close()
	var found [1]byte
	ok(t, failure(copied.ReadAt(found[:], size/2+5000)))
	if info, _ := copied.Stat(); found[0] != 'x' || info.Size() != size {
		t.Errorf("%q in %d bytes", found, info.Size())
	}
}

func TestImportSkipsWhatIsExcludedAndTheWorkspaceItself(t *testing.T) {
	dir := t.TempDir()
	store := storetest.Open(t, dir+"/w.db")
	ok(t, os.Mkdir(dir+"/build", 0o777), os.WriteFile(dir+"/build/a", nil, 0o666),
		os.WriteFile(dir+"/a.o", nil, 0o666), os.WriteFile(dir+"/a.c", nil, 0o666))
	ok(t, failure(transfer.Import(t.Context(), store.FS(), dir, ".", transfer.Options{Exclude: []string{"*.o", "build/"}})))
	if entries, _ := store.FS().ReadDir("."); len(entries) != 1 || entries[0].Name != "a.c" {
		t.Error(entries)
	}
}

func TestExportStaysInItsTargetAndOffTheWorkspace(t *testing.T) {
	for name, want := range map[string]string{
		"link/a": "in the way", "w.db": "own file", "w.db-wal": "own file", "w.db-journal": "own file",
	} {
		dir, outside := t.TempDir(), t.TempDir()
		store := storetest.Open(t, dir+"/w.db")
		files := store.FS()
		ok(t, os.Symlink(outside, dir+"/link"), files.Mknod("a socket", sqlfs.TypeSocket|0o666, 0),
			files.MkdirAll(filepath.Dir(name), 0o777), files.WriteFile(name, []byte("x"), 0o666))
		_, err := transfer.Export(t.Context(), store.FS(), ".", dir, transfer.Options{})
		if escaped, _ := os.ReadDir(outside); !strings.Contains(fmt.Sprint(err), want) || len(escaped) > 0 {
			t.Errorf("%s: %v, %v", name, err, escaped)
		}
	}
}

func TestASnapshotIsExportedAsItWas(t *testing.T) {
	store := storetest.New(t)
	files := store.FS()
	large := strings.Repeat("old ", 100000)
	ok(t, files.Mkdir("d", 0o755), files.WriteFile("d/large", []byte(large), 0o644),
		files.WriteFile("gone", []byte("gone"), 0o644), files.Symlink("gone", "link"))
	then := t.TempDir()
	ok(t, failure(transfer.Export(t.Context(), files, ".", then, transfer.Options{})),
		store.CreateSnapshot(t.Context(), "then"))
	ok(t, files.Truncate("d/large", 3), files.Remove("gone"), files.Remove("link"), files.WriteFile("new", nil, 0o644))

	snapshot, err := store.SnapshotFS("then")
	to := t.TempDir()
	ok(t, err, failure(transfer.Export(t.Context(), snapshot, ".", to, transfer.Options{})))
	if got, want := describe(t, to), describe(t, then); !maps.Equal(got, want) {
		t.Errorf("got %.60q, want %.60q", got, want)
	}
	if _, err := transfer.Export(t.Context(), snapshot, "new", to+"/new", transfer.Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file made after the snapshot: %v", err)
	}
}

func TestRelativePathsStartAtTheViewsDirectory(t *testing.T) {
	files := storetest.New(t).FS()
	tmp, err := files.Chdir("/tmp")
	dir := t.TempDir()
	ok(t, err, os.WriteFile(dir+"/in", []byte("x"), 0o644))
	ok(t, failure(transfer.Import(t.Context(), tmp, dir+"/in", "a", transfer.Options{})),
		failure(files.Stat("/tmp/a")),
		failure(transfer.Export(t.Context(), tmp, "a", dir+"/out", transfer.Options{})),
		failure(os.Stat(dir+"/out")))
}

func TestFilesThatAnImportLostAreNotTakenForDeletions(t *testing.T) {
	for lost := false; !lost; {
		store, dir := storetest.New(t), t.TempDir()
		ok(t, store.FS().WriteFile("/tmp/other", nil, 0o644), os.WriteFile(dir+"/first", nil, 0o644),
			failure(transfer.Import(t.Context(), store.FS(), dir, "copy", transfer.Options{})),
			os.WriteFile(dir+"/second", []byte("text"), 0o644))
		// This fails the open batch as a full host disk would, unless it has just been committed.
		loseBatch := func(transfer.Totals) {
			defer func() { _ = recover() }()
			_ = store.FS().Rewrite("/tmp/other", func([]byte) ([]byte, error) { panic("the batch is lost") })
		}
		_, err := transfer.Import(t.Context(), store.FS(), dir, "copy", transfer.Options{Progress: loseBatch})
		lost = err != nil

		ok(t, failure(transfer.Import(t.Context(), store.FS(), dir, "copy", transfer.Options{})),
			failure(store.FS().Stat("copy/second")))
	}
}
