package sqlfs_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

func format1Workspace(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "w.db")
	ok(t, os.WriteFile(path, storetest.Fixture(t, 1), 0o600))
	return path
}

// schemaOf lists a database's columns and indexes.
func schemaOf(t *testing.T, path string) (lines []string) {
	conn := get(sqlite.OpenConn(path, sqlite.OpenReadWrite))
	defer conn.Close()
	ok(t, sqlitex.ExecuteTransient(conn, `SELECT sql FROM sqlite_schema WHERE type != 'table' UNION ALL
		SELECT printf('%s %d %s %s %d', s.name, c.cid, c.name, c.type, c.pk)
		FROM sqlite_schema AS s, pragma_table_info(s.name) AS c ORDER BY 1`,
		&sqlitex.ExecOptions{ResultFunc: func(row *sqlite.Stmt) error {
			lines = append(lines, row.ColumnText(0))
			return nil
		}}))
	return lines
}

func TestAnUpgradedWorkspaceHasTheSchemaOfANewOne(t *testing.T) {
	path := format1Workspace(t)
	ok(t, get(sqlfs.Open(path, sqlfs.Options{})).Close())
	if got, want := schemaOf(t, path), schemaOf(t, closedWorkspace(t)); !slices.Equal(got, want) {
		t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// An older release keeps a connection from the moment that it has checked the format.
func TestAnUpgradeWaitsUntilAnOlderProcessHasGone(t *testing.T) {
	t.Parallel()
	path := format1Workspace(t)
	older := get(sqlite.OpenConn(path, sqlite.OpenReadWrite))
	ok(t, sqlitex.ExecuteTransient(older, "INSERT INTO settings VALUES('before', 'kept')", nil))
	_, err := sqlfs.Open(path, sqlfs.Options{})
	wantError(t, err, syscall.EBUSY)
	if !strings.Contains(err.Error(), "an older computerfs") {
		t.Error(err)
	}
	ok(t, sqlitex.ExecuteTransient(older, "INSERT INTO settings VALUES('after', 'kept')", nil))
	ok(t, older.Close())
	store := storetest.Open(t, path)
	wantEveryKindOfFile(t, store)
	if get(lowlevel.FS.Setting(store.FS(), "before"))+get(lowlevel.FS.Setting(store.FS(), "after")) != "keptkept" {
		t.Error("the older process's writes are lost")
	}
}

func TestAnUpgradeTakesInTheWALOfAnOlderProcessThatCrashed(t *testing.T) {
	path, crashed := format1Workspace(t), filepath.Join(t.TempDir(), "w.db")
	older := get(sqlite.OpenConn(path, sqlite.OpenReadWrite))
	defer older.Close()
	ok(t, sqlitex.ExecuteScript(older, `INSERT INTO settings VALUES('last', 'kept');
		UPDATE workspace SET next_snapshot = next_snapshot + 1`, nil))
	for _, suffix := range []string{"", "-wal"} {
		ok(t, os.WriteFile(crashed+suffix, get(os.ReadFile(path+suffix)), 0o600))
	}
	if get(lowlevel.FS.Setting(storetest.Open(t, crashed).FS(), "last")) != "kept" {
		t.Error("its last write is lost")
	}
}

func TestAnOlderFormatIsReadWithoutAnUpgradeWhereItCannotBeWritten(t *testing.T) {
	path, copied := format1Workspace(t), filepath.Join(t.TempDir(), "copy.db")
	store := get(sqlfs.Open(path, sqlfs.Options{ReadOnly: true}))
	storetest.Check(t, store)
	wantContent(t, store.FS(), "large", fixtureContent+" and more")
	wantContent(t, get(store.SnapshotFS("first")), "removed", "oldest")
	if entries := get(store.FS().ReadDir("dir")); len(entries) != 2 {
		t.Error(entries)
	}
	wantError(t, store.FS().Unlink("large"), syscall.EROFS)
	_, err := sqlfs.Open(path, sqlfs.Options{})
	wantError(t, err, syscall.EBUSY)
	ok(t, store.Backup(t.Context(), copied))
	ok(t, store.Close())
	if !bytes.Equal(get(os.ReadFile(path)), storetest.Fixture(t, 1)) {
		t.Error("the file was changed")
	}
	wantEveryFeature(t, get(os.ReadFile(copied)))
}
