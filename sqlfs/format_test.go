package sqlfs_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

var writeFixture = flag.String("write-fixture", "", "write a workspace of the current format to this new file")

// fixtureContent spans three blocks, and compresses well.
var fixtureContent = string(bytes.Repeat([]byte("0123456789abcde\n"), 9000)) + "end"

var fixtureTime = time.Date(2024, 1, 2, 3, 4, 5, 678901234, time.UTC)

// A released format's fixture is never written again: every later release must pass on its bytes.
func TestAStoredWorkspaceOfFormat1OpensWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w.db")
	stored := get(gzip.NewReader(bytes.NewReader(get(os.ReadFile("testdata/format1.db.gz")))))
	ok(t, os.WriteFile(path, get(io.ReadAll(stored)), 0o600))
	store := storetest.Open(t, path)
	storetest.Check(t, store)
	files := store.FS()

	wantContent(t, files, "dir/link", "small\n")
	wantContent(t, files, "odd \xff\n", "")
	wantContent(t, files, "copy", fixtureContent)
	wantContent(t, files, "large", fixtureContent+" and more")
	wantContent(t, files, "sparse", string(make([]byte, 1<<20))+"x")
	small := get(files.Stat("hard"))
	if small.Mode != sqlfs.TypeRegular|0o4751 || small.Links != 2 || small.UID != 7 || small.GID != 8 ||
		!small.Mtime.Equal(fixtureTime) || string(get(files.Inodes().Xattr(small.Ino, "user.a"))) != "\x00b" {
		t.Errorf("%+v", small)
	}
	if device := get(files.Stat("device")); device.Mode.Type() != sqlfs.TypeChar || device.Rdev != 259 ||
		get(files.Stat("fifo")).Mode.Type() != sqlfs.TypeFIFO || get(files.Stat("socket")).Mode.Type() != sqlfs.TypeSocket {
		t.Errorf("%+v", device)
	}
	if get(files.Attachment("bucket")).URL != "s3://example/data" || get(store.Setting("git.name")) != "Agent" ||
		get(files.Usage()).Quota != 50_000_000 {
		t.Error("a setting is lost")
	}

	log := get(store.Log(t.Context(), 0, 10))
	if len(log) != 4 || log[0].State != sqlfs.Killed || log[1].Undoes != 2 || log[2].UndoneBy != 3 ||
		len(log[3].Changes) != 3 {
		t.Fatalf("%+v", log)
	}
	get(store.Undo(t.Context(), 0, false))
	wantError(t, files.Unlink("half"), os.ErrNotExist)
	get(store.Undo(t.Context(), 0, false))
	wantContent(t, files, "large", fixtureContent)
	wantContent(t, files, "removed", "old")
	wantContent(t, get(store.SnapshotFS("second")), "added", "new")
	get(store.RestoreSnapshot(t.Context(), "first"))
	wantContent(t, files, "removed", "oldest")
}

func TestAWorkspaceWithEveryFeatureCanBeCopied(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w.db")
	store := storetest.Open(t, path)
	files := store.FS()
	for name, content := range map[string]string{"odd \xff\n": "", "large": fixtureContent, "removed": "oldest"} {
		write(t, files, name, content)
	}
	sparse, orphan := get(files.Create("sparse")), get(files.Create("orphan"))
	defer orphan.Close()
	get(sparse.WriteAt([]byte("x"), 1<<20))
	ok(t, errors.Join(
		sparse.Close(), files.Unlink("orphan"), files.Mkdir("dir", 0o777),
		files.WriteFile("dir/small", []byte("small\n"), 0o666),
		files.Symlink("small", "dir/link"), files.Link("dir/small", "hard"), files.CopyFile("large", "copy", 0o666),
		files.Setattr("hard", sqlfs.AttrChange{Perm: new(sqlfs.Mode(0o4751)), UID: new(uint32(7)), GID: new(uint32(8)),
			Mtime: &fixtureTime}),
		files.Inodes().SetXattr(get(files.Stat("hard")).Ino, "user.a", []byte("\x00b"), sqlfs.XattrAny),
		files.Mknod("fifo", sqlfs.TypeFIFO|0o666, 0), files.Mknod("socket", sqlfs.TypeSocket|0o666, 0),
		files.Mknod("device", sqlfs.TypeChar|0o666, 259), files.Attach("bucket", sqlfs.Attachment{URL: "s3://example/data"}),
		store.SetSetting("git.name", "Agent"), store.SetQuota(50_000_000), store.CreateSnapshot(t.Context(), "first"),
	))
	write(t, files, "removed", "old")
	run(t, store, func(f *sqlfs.FS) {
		write(t, f, "large", fixtureContent+" and more")
		write(t, f, "added", "new")
		ok(t, f.Unlink("removed"))
	})
	ok(t, store.CreateSnapshot(t.Context(), "second"))
	run(t, store, func(f *sqlfs.FS) { ok(t, f.RemoveAll("dir")) })
	get(store.Undo(t.Context(), 0, false))
	// In a copy, a command that is still running is one that was killed.
	write(t, store.FS().Record(sqlfs.Invocation{Script: "killed"}, nil).FS(), "half", "way")
	ok(t, store.Backup(t.Context(), path+".copy"))
	if *writeFixture != "" {
		file := get(os.OpenFile(*writeFixture, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644))
		compressed := gzip.NewWriter(file)
		get(compressed.Write(get(os.ReadFile(path + ".copy"))))
		ok(t, errors.Join(compressed.Close(), file.Close()))
	}
	storetest.Open(t, path+".copy")
}
