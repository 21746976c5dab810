package sqlfs_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

var writeFixture = flag.String("write-fixture", "", "write a workspace of the current format to this new file")

// fixtureContent spans three blocks, and compresses well.
var fixtureContent = string(bytes.Repeat([]byte("0123456789abcde\n"), 9000)) + "end"

var fixtureTime = time.Date(2024, 1, 2, 3, 4, 5, 678901234, time.UTC)

var fixtureAttachment = wiring.Attachment{URL: "s3://example/data", Endpoint: "https://example.com", Listed: fixtureTime}

// A released format's fixture is never written again: every later release must pass on its bytes.
func TestAStoredWorkspaceOfEachFormatOpensWhole(t *testing.T) {
	for format := 1; format <= sqlfs.FormatVersion; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) { wantEveryFeature(t, storetest.Fixture(t, format)) })
	}
}

func TestAWorkspaceWithEveryFeatureOutlivesACrash(t *testing.T) {
	store := storetest.New(t)
	makeEveryKindOfFile(t, store)
	makeEveryKindOfHistory(t, store)
	// In a copy of the file, this one's opener and this command have been killed.
	orphan := get(store.FS().Create("orphan"))
	defer orphan.Close()
	get(orphan.WriteString("orphan"))
	ok(t, store.FS().Unlink("orphan"))
	write(t, lowlevel.FS.Record(store.FS(), sqlfs.Invocation{Script: "killed"}, nil).FS(), "half", "way")
	ok(t, store.GC(t.Context())) // it empties the WAL
	image := get(os.ReadFile(store.Path()))
	if *writeFixture != "" {
		file := get(os.OpenFile(*writeFixture, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644))
		compressed := gzip.NewWriter(file)
		get(compressed.Write(image))
		ok(t, errors.Join(compressed.Close(), file.Close()))
	}
	wantEveryFeature(t, image)
}

func makeEveryKindOfFile(t *testing.T, store *sqlfs.Store) {
	files := store.FS()
	for name, content := range map[string]string{"odd \xff\n": "", "large": fixtureContent, "removed": "oldest"} {
		write(t, files, name, content)
	}
	write(t, files, "log", fixtureContent)
	log := get(files.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0))
	get(log.WriteString(" appended"))
	sparse := get(files.Create("sparse"))
	get(sparse.WriteAt([]byte("x"), 1<<20))
	ok(t, errors.Join(
		log.Close(), sparse.Close(),
		files.Mkdir("dir", 0o777), files.WriteFile("dir/small", []byte("small\n"), 0o666),
		files.Symlink("small", "dir/link"), files.Link("dir/small", "hard"), files.CopyFile("large", "copy", 0o666),
		files.Setattr("hard", sqlfs.AttrChange{Perm: new(sqlfs.Mode(0o4751)), UID: new(uint32(7)), GID: new(uint32(8)),
			Mtime: &fixtureTime}),
		lowlevel.FS.Inodes(files).SetXattr(get(files.Stat("hard")).Ino, "user.a", []byte("\x00b"), wiring.XattrAny),
		files.Mknod("fifo", sqlfs.TypeFIFO|0o666, 0), files.Mknod("socket", sqlfs.TypeSocket|0o666, 0),
		files.Mknod("device", sqlfs.TypeChar|0o666, 259), files.Mknod("disk", sqlfs.TypeBlock|0o666, 2049),
		lowlevel.FS.Attach(files, "bucket", fixtureAttachment), store.SetQuota(50_000_000),
		lowlevel.FS.SetSetting(store.FS(), "git.name", "Agent"),
		lowlevel.FS.SetSetting(store.FS(), "git.email", "agent@example.com"),
	))
}

// Some commands of the fixture's log.
const (
	contestedCommand = 2
	editingCommand   = 3
	undoingCommand   = 5
	killedCommand    = 8
)

func makeEveryKindOfHistory(t *testing.T, store *sqlfs.Store) {
	files := store.FS()
	_, stopWatch, err := lowlevel.FS.Watch(files, func(wiring.Stale) {}) // so that the journal has a row
	ok(t, err)
	defer stopWatch()
	forgotten := lowlevel.FS.Record(store.FS(), sqlfs.Invocation{Script: "forgotten"}, nil)
	write(t, forgotten.FS(), "shared", "first")
	ok(t, store.DropHistory(t.Context()))
	get(forgotten.Finish(1))
	run(t, store, func(f *sqlfs.FS) {
		write(t, f, "shared", "ours")
		write(t, files, "shared", "theirs")
		write(t, f, "shared", "ours again")
	})
	ok(t, store.CreateSnapshot(t.Context(), "first"))
	write(t, files, "removed", "old")
	run(t, store, func(f *sqlfs.FS) {
		write(t, f, "large", fixtureContent+" and more")
		write(t, f, "added", "new")
		ok(t, f.Unlink("removed"))
	})
	ok(t, store.CreateSnapshot(t.Context(), "second"))
	run(t, store, func(f *sqlfs.FS) {
		ok(t, errors.Join(f.RemoveAll("dir"), f.Unlink("hard"), f.Rename("copy", "moved")))
	})
	get(store.Undo(t.Context(), 0, false))
	get(lowlevel.FS.Record(store.FS(), sqlfs.Invocation{Script: "false", Dir: "/tmp", Backend: "shell"}, nil).Finish(1))
	run(t, store, func(f *sqlfs.FS) { write(t, f, "/tmp/scratch", "") })
}

func wantEveryFeature(t *testing.T, image []byte) {
	path := filepath.Join(t.TempDir(), "w.db")
	ok(t, os.WriteFile(path, image, 0o600))
	store := storetest.Open(t, path)
	storetest.Check(t, store)
	wantEveryKindOfFile(t, store)
	wantTheLog(t, store)
	wantHistoryToWork(t, store)
}

func wantEveryKindOfFile(t *testing.T, store *sqlfs.Store) {
	files := store.FS()
	wantContent(t, files, "dir/link", "small\n")
	wantContent(t, files, "odd \xff\n", "")
	wantContent(t, files, "copy", fixtureContent)
	wantContent(t, files, "log", fixtureContent+" appended")
	wantContent(t, files, "large", fixtureContent+" and more")
	wantContent(t, files, "sparse", string(make([]byte, 1<<20))+"x")
	small := get(files.Stat("hard"))
	if small.Mode != sqlfs.TypeRegular|0o4751 || small.Links != 2 || small.UID != 7 || small.GID != 8 ||
		small.Generation == 0 || !small.Mtime.Equal(fixtureTime) ||
		string(get(lowlevel.FS.Inodes(files).Xattr(small.Ino, "user.a"))) != "\x00b" {
		t.Errorf("%+v", small)
	}
	for name, want := range map[string]sqlfs.Attr{
		"fifo": {Mode: sqlfs.TypeFIFO}, "socket": {Mode: sqlfs.TypeSocket},
		"device": {Mode: sqlfs.TypeChar, Rdev: 259}, "disk": {Mode: sqlfs.TypeBlock, Rdev: 2049},
	} {
		if got := get(files.Stat(name)); got.Mode.Type() != want.Mode || got.Rdev != want.Rdev {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if get(lowlevel.FS.Attachment(files, "bucket")) != fixtureAttachment || get(files.Usage()).Quota != 50_000_000 ||
		get(lowlevel.FS.Setting(store.FS(), "git.name")) != "Agent" ||
		get(lowlevel.FS.Setting(store.FS(), "git.email")) != "agent@example.com" {
		t.Error("a setting is lost")
	}
	const others = 5 // the symlink, and the four above
	if info := get(store.Info(t.Context())); info.Inodes != info.Files+info.Directories+others {
		t.Errorf("the orphan is not reclaimed: %+v", info)
	}
}

func wantTheLog(t *testing.T, store *sqlfs.Store) {
	got := ""
	for _, c := range slices.Backward(get(store.Log(t.Context(), 0, 10))) {
		got += fmt.Sprintln(c.ID, c.Invocation, c.State, c.Status, c.ChangeCount, c.Kept, c.Undoes, c.UndoneBy)
	}
	const want = `1 {forgotten  } finished 1 -1 false 0 0
2 {work  } finished 0 1 true 0 0
3 {work  } finished 0 3 true 0 0
4 {work  } finished 0 6 true 0 5
5 {undo 4 / undo} finished 0 6 true 4 0
6 {false /tmp shell} finished 1 0 false 0 0
7 {work  } finished 0 1 true 0 0
8 {killed  } killed 0 1 true 0 0
`
	if got != want {
		t.Fatalf("the log is\n%s", got)
	}
}

func wantHistoryToWork(t *testing.T, store *sqlfs.Store) {
	ctx, files := t.Context(), store.FS()
	var differences []string
	note := func(changed sqlfs.Difference) error {
		length := func(version *sqlfs.Version) int { return len(cmp.Or(version, &sqlfs.Version{}).Content) }
		differences = append(differences, fmt.Sprint(changed.Change, length(changed.Before), length(changed.After)))
		return nil
	}
	get(store.DiffCommand(ctx, editingCommand, note))
	ok(t, store.DiffSnapshots(ctx, "first", "second", note))
	const edits = "{/workspace/added added} 0 3 {/workspace/large modified} 144003 144012 {/workspace/removed deleted} "
	if got := strings.Join(differences, " "); got != edits+"3 0 "+edits+"6 0" {
		t.Error(got)
	}

	for _, want := range []int64{killedCommand, editingCommand} {
		if undone := get(store.Undo(ctx, 0, false)); undone.Undoes != want {
			t.Fatalf("%+v", undone)
		}
	}
	wantError(t, files.Unlink("half"), os.ErrNotExist)
	wantContent(t, files, "large", fixtureContent)
	wantContent(t, files, "removed", "old")
	if _, err := store.Undo(ctx, contestedCommand, false); !errors.As(err, new(*sqlfs.ConflictError)) {
		t.Errorf("got %v, want a conflict", err)
	}
	get(store.Undo(ctx, contestedCommand, true))
	wantContent(t, files, "shared", "first")
	get(store.Undo(ctx, undoingCommand, false))
	wantContent(t, files, "moved", fixtureContent)

	wantContent(t, get(store.SnapshotFS("second")), "added", "new")
	get(store.RestoreSnapshot(ctx, "first"))
	wantContent(t, files, "removed", "oldest")
	wantContent(t, files, "dir/link", "small\n")
}
