package sqlfs_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

// logger is another process, which has the file "log" open.
type logger struct {
	*testing.T
	store *sqlfs.Store
	file  *sqlfs.File
	// start is what it wrote first.
	start string
}

func (l logger) say(text string) { get(l.file.WriteString(text)) }

func (l logger) want(added string) {
	l.Helper()
	wantContent(l, l.store.FS(), "log", l.start+added)
}

func (l logger) undo(id int64, force bool) sqlfs.Command {
	return get(l.store.Undo(l.Context(), id, force))
}

// withLoggers runs a test with each way to have a file open, on files that are stored in each way.
func withLoggers(t *testing.T, test func(logger)) {
	flags := map[string]int{"write": os.O_WRONLY, "append": os.O_WRONLY | os.O_APPEND, "update": os.O_RDWR}
	for name, flag := range flags {
		for _, size := range []int{4, 3000, 150_000} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				store := storetest.New(t)
				file := get(storetest.Open(t, store.Path()).FS().OpenFile("log", flag|os.O_CREATE, 0o666))
				defer file.Close()
				l := logger{t, store, file, string(noise(1, size))}
				l.say(l.start)
				test(l)
			})
		}
	}
}

func TestUndoingARemovalKeepsWhatAnOpenerWroteSince(t *testing.T) {
	for _, force := range []bool{false, true} {
		withLoggers(t, func(l logger) {
			ok(l, l.store.CreateSnapshot(l.Context(), "s"))
			run(l, l.store, func(f *sqlfs.FS) { ok(l, f.Unlink("log")) })
			l.say("two")
			undo := l.undo(0, force)
			l.want("two")

			redo := l.undo(undo.ID, false)
			_, err := l.store.FS().Stat("log")
			wantError(l, err, fs.ErrNotExist)
			l.undo(redo.ID, false)
			l.say("three")
			l.want("twothree")
			wantContent(l, get(l.store.SnapshotFS("s")), "log", l.start)
		})
	}
}

func TestWritesToARemovedFileAreInTheWayOfEarlierCommands(t *testing.T) {
	withLoggers(t, func(l logger) {
		earlier := run(l, l.store, func(f *sqlfs.FS) { ok(l, f.Chmod("log", 0o600)) })
		run(l, l.store, func(f *sqlfs.FS) { ok(l, f.Unlink("log")) })
		l.say("two")
		l.undo(0, false)
		wantConflict(l.T, l.store, earlier.ID, "/workspace/log")
	})
}

func TestWritesToAFileThatWasChangedAndRemovedAreAConflict(t *testing.T) {
	withLoggers(t, func(l logger) {
		run(l, l.store, func(f *sqlfs.FS) {
			write(l, f, "log", "junk")
			ok(l, f.Unlink("log"))
		})
		l.say("two")
		wantConflict(l.T, l.store, 0, "/workspace/log")
		l.undo(0, true)
		l.say("three")
		l.want("three")
	})
}

func TestAWriterGoesOnAfterATruncationIsUndone(t *testing.T) {
	withLoggers(t, func(l logger) {
		run(l, l.store, func(f *sqlfs.FS) { write(l, f, "log", "") })
		l.undo(0, false)
		l.say("two")
		l.want("two")
	})
}

func TestAWriterPastTheEndOfAForcedUndoGoesOnAtTheEnd(t *testing.T) {
	withLoggers(t, func(l logger) {
		ok(l, l.store.FS().Link("log", "link"))
		run(l, l.store, func(f *sqlfs.FS) { write(l, f, "log", "x") })
		l.say("two")
		wantConflict(l.T, l.store, 0, "/workspace/link", "/workspace/log")
		l.undo(0, true)
		l.say("three")
		l.say("four")
		l.want("threefour")
		wantContent(l, l.store.FS(), "link", l.start+"threefour")
	})
}

func TestAWriterPastTheEndOfARestoreGoesOnAtTheEnd(t *testing.T) {
	withLoggers(t, func(l logger) {
		ok(l, l.store.CreateSnapshot(l.Context(), "s"))
		l.say("two")
		restore := get(l.store.RestoreSnapshot(l.Context(), "s"))
		l.want("")
		l.undo(restore.ID, false)
		l.say("three")
		l.want("twothree")

		ok(l, l.store.FS().Unlink("log"))
		get(l.store.RestoreSnapshot(l.Context(), "s"))
		l.say("four")
		l.want("four")
	})
}

func TestAWriteAtAChosenOffsetPastARewoundEndIsRefused(t *testing.T) {
	store := storetest.New(t)
	files := store.FS()
	write(t, files, "a", "one")
	write(t, files, "source", string(noise(1, 1<<16)))
	source := get(files.Open("source"))
	defer source.Close()
	file := get(files.OpenFile("a", os.O_RDWR, 0))
	defer file.Close()
	runWrite(t, store, "a", "a longer text")
	get(store.Undo(t.Context(), 0, false))

	_, err := file.WriteAt([]byte("x"), 13)
	wantError(t, err, sqlfs.ErrRewound)
	get(file.Seek(13, io.SeekStart))
	_, err = file.WriteString("x")
	wantError(t, err, sqlfs.ErrRewound)
	_, err = file.CopyRange(source, 0, 1<<16, 1<<16)
	wantError(t, err, sqlfs.ErrRewound)
	get(file.WriteAt([]byte("O"), 0))
	wantContent(t, files, "a", "One")

	reopened := get(files.OpenFile("a", os.O_RDWR, 0))
	defer reopened.Close()
	get(reopened.WriteAt([]byte("x"), 4))
	wantContent(t, files, "a", "One\x00x")
}

func TestForceBringsBackNoNULsForWhatAnotherCutMeanwhile(t *testing.T) {
	appendTo := func(f *sqlfs.FS) error {
		file := get(f.OpenFile("a", os.O_WRONLY|os.O_APPEND, 0))
		_, err := file.WriteString("more")
		return errors.Join(err, file.Close())
	}
	cut := func(f *sqlfs.FS) error { return f.Truncate("a", 10) }
	for name, c := range map[string]struct {
		other          func(*sqlfs.FS) error
		again, refused bool
	}{
		"cut":                      {other: cut, refused: true},
		"cut between its writes":   {other: cut, again: true, refused: true},
		"grown":                    {other: appendTo},
		"grown between its writes": {other: appendTo, again: true},
	} {
		for _, size := range []int{3000, 150_000} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				store := storetest.New(t)
				content := string(noise(1, size))
				write(t, store.FS(), "a", content)
				run(t, store, func(f *sqlfs.FS) {
					ok(t, appendTo(f))
					ok(t, f.Flush())
					ok(t, c.other(store.FS()))
					if c.again {
						ok(t, appendTo(f))
					}
				})
				left := string(get(store.FS().ReadFile("a")))
				_, err := store.Undo(t.Context(), 0, true)
				if c.refused {
					wantError(t, err, fs.ErrInvalid)
					wantContent(t, store.FS(), "a", left)
					return
				}
				ok(t, err)
				wantContent(t, store.FS(), "a", content)
			})
		}
	}
}
