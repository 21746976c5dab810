package sqlfs_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func writeInHome(t *testing.T, files *sqlfs.FS, name, content string) {
	name = "/home/agent/" + name
	ok(t, files.MkdirAll(path.Dir(name), 0o755))
	write(t, files, name, content)
}

func TestUndoPassesOverWhatOnlyAddedToCachesAndSaysSo(t *testing.T) {
	store := storetest.New(t)
	build := func(files *sqlfs.FS, number string) {
		writeInHome(t, files, ".cache/go-build/"+number, number)
		writeInHome(t, files, ".config/go/telemetry/count", number)
		writeInHome(t, files, ".npm/_logs/"+number, number)
	}
	edit := run(t, store, func(files *sqlfs.FS) {
		write(t, files, "main.go", "edited")
		build(files, "1")
	})
	rebuild := run(t, store, func(files *sqlfs.FS) {
		build(files, "2")
		ok(t, files.Unlink("/home/agent/.npm/_logs/1"))
	})
	run(t, store, func(files *sqlfs.FS) { write(t, files, "/tmp/scratch", "") })

	undone := get(store.Undo(t.Context(), 0, false))
	if undone.Undoes != edit.ID || !slices.Equal(undone.PassedOver, []int64{rebuild.ID}) {
		t.Fatalf("%+v", undone)
	}
	if _, err := store.FS().Stat("main.go"); err == nil {
		t.Error("the edit stays")
	}
	wantContent(t, store.FS(), "/home/agent/.cache/go-build/2", "2")
	_, err := store.Undo(t.Context(), 0, false)
	wantError(t, err, sqlfs.ErrNothingToUndo)
	if !strings.Contains(err.Error(), fmt.Sprint("skipped command ", rebuild.ID)) {
		t.Error(err)
	}
}

func TestOtherChangesInHomeAreUndoneByDefault(t *testing.T) {
	for name, change := range map[string]func(*sqlfs.FS){
		"emptying a cache":   func(files *sqlfs.FS) { ok(t, files.RemoveAll("/home/agent/.cache")) },
		"overwriting in one": func(files *sqlfs.FS) { writeInHome(t, files, ".cache/model", "other") },
		"a setting":          func(files *sqlfs.FS) { writeInHome(t, files, ".config/go/env", "") },
		"a similar name":     func(files *sqlfs.FS) { writeInHome(t, files, ".npmrc", "") },
	} {
		store := storetest.New(t)
		writeInHome(t, store.FS(), ".cache/model", "weights")
		logged := run(t, store, change)
		if undone, err := store.Undo(t.Context(), 0, false); undone.Undoes != logged.ID {
			t.Errorf("%s: %+v, %v", name, undone, err)
		}
	}
}

func TestALongListOfChangesKeepsTheProjectsOwn(t *testing.T) {
	store := storetest.New(t)
	run(t, store, func(files *sqlfs.FS) {
		ok(t, files.Mkdir("node_modules", 0o755))
		for n := range 20 {
			writeInHome(t, files, fmt.Sprint(".npm/", n), "")
			write(t, files, fmt.Sprint("node_modules/", n), "")
		}
		write(t, files, "package.json", "")
	})
	listed := get(store.Log(t.Context(), 1, 2))[0].Changes
	if fmt.Sprint(listed) != "[{/workspace/node_modules added} {/workspace/package.json added}]" {
		t.Error(listed)
	}
}
