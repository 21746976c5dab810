//go:build linux

package mount_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// openLog makes a file that holds "one", and has a snapshot "s" of that.
func openLog(t *testing.T, flag int) (log *os.File, store *sqlfs.Store) {
	dir, store := mounted(t)
	log, err := os.OpenFile(dir+"/log", flag|os.O_CREATE, 0o644)
	must(t, err)
	t.Cleanup(func() { must(t, log.Close()) })
	say(t, log, "one")
	must(t, store.CreateSnapshot(t.Context(), "s"))
	return log, store
}

func say(t *testing.T, log *os.File, text string) {
	t.Helper()
	_, err := log.WriteString(text)
	must(t, errors.Join(err, log.Sync()))
}

func restore(t *testing.T, store *sqlfs.Store) {
	t.Helper()
	_, err := store.RestoreSnapshot(t.Context(), "s")
	must(t, err)
}

func TestUndoingTheRemovalOfAnOpenFileLosesNoWrite(t *testing.T) {
	for _, flag := range []int{os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_APPEND} {
		log, store := openLog(t, flag)
		recording := lowlevel.FS.Record(store.FS(), sqlfs.Invocation{}, nil)
		must(t, recording.FS().Unlink("log"))
		_, err := recording.Finish(0)
		must(t, err)
		say(t, log, " two")
		_, err = store.Undo(t.Context(), 0, false)
		must(t, err)
		say(t, log, " three")
		wantContent(t, os.ReadFile, log.Name(), "one two three")
	}
}

func TestAWriterGoesOnAtTheEndOfARestoredFile(t *testing.T) {
	for _, flag := range []int{os.O_WRONLY, os.O_WRONLY | os.O_APPEND, os.O_RDWR | os.O_APPEND} {
		log, store := openLog(t, flag)
		say(t, log, " two")
		restore(t, store)
		wantContent(t, os.ReadFile, log.Name(), "one")
		say(t, log, " three")
		wantContent(t, os.ReadFile, log.Name(), "one three")
		say(t, log, " four")
		wantContent(t, os.ReadFile, log.Name(), "one three four")
		wantContent(t, store.FS().ReadFile, "log", "one three four")
	}
}

func TestACopyGoesOnAtTheEndOfARestoredFile(t *testing.T) {
	log, store := openLog(t, os.O_WRONLY)
	say(t, log, strings.Repeat("x", 1<<16-len("one")))
	restore(t, store)
	must(t, os.WriteFile(log.Name()+".part", []byte(" two"), 0o644))
	source, err := os.Open(log.Name() + ".part")
	must(t, err)
	defer source.Close()
	_, err = log.ReadFrom(source)
	must(t, err)
	wantContent(t, os.ReadFile, log.Name(), "one two")
}

func TestACachedWritePastTheEndOfARestoredFileIsRefused(t *testing.T) {
	log, store := openLog(t, os.O_RDWR)
	say(t, log, " two")
	restore(t, store)
	wantContent(t, os.ReadFile, log.Name(), "one")
	if _, err := log.WriteString(" three"); !errors.Is(err, syscall.ESTALE) {
		t.Errorf("got %v", err)
	}
	wantContent(t, os.ReadFile, log.Name(), "one")
}
