package sqlfs

import (
	_ "embed" // for the schema
	"errors"
	"fmt"
	"time"

	"github.com/computerfs/computerfs/sqlfs/internal/dbfile"
)

const (
	// FormatVersion is the version of the stored format, which docs/format.md describes.
	FormatVersion = dbfile.FormatVersion
	// defaultQuota is the cap on a new workspace's stored bytes.
	defaultQuota = 10_000_000_000

	applicationID = dbfile.ApplicationID
	pageSize      = dbfile.PageSize
)

// The directories of a new workspace have fixed numbers.
const (
	workspaceIno Ino = 2
	usrIno       Ino = 6
)

var firstDirectories = []struct {
	parent Ino
	name   string
	perm   Mode
}{
	{rootIno, "workspace", 0o755},
	{rootIno, "tmp", 0o777 | Sticky},
	{rootIno, "home", 0o755},
	{4, "agent", 0o755},
	{rootIno, "usr", 0o755},
	{usrIno, "local", 0o755},
	{7, "bin", 0o755},
}

//go:embed schema.sql
var schema string

var (
	errNotWorkspace = dbfile.ErrNotWorkspace
	errBlank        = errors.New("not a computerfs workspace: the file is empty")
)

// verifyFormat tells whether the file is a workspace that this release can open. It writes nothing.
func (t *transaction) verifyFormat() error {
	switch id := t.number("PRAGMA application_id"); {
	case id == 0 && t.number("PRAGMA schema_version") == 0:
		return errBlank
	case id != applicationID:
		return errNotWorkspace
	}
	if version := t.number("PRAGMA user_version"); version > FormatVersion {
		return fmt.Errorf("the workspace has format %d, and this computerfs reads up to %d: upgrade computerfs",
			version, FormatVersion)
	}
	return nil
}

// prepareFile formats a blank file, turns on WAL mode, and upgrades an older format.
func (t *transaction) prepareFile() error {
	err := t.verifyFormat()
	if errors.Is(err, errBlank) && t.store.options.Create {
		t.format()
		t.store.created = true
	} else if err != nil {
		return err
	}
	current := t.number("PRAGMA user_version") == FormatVersion
	if !t.inWALMode() {
		if current && !t.store.created { // it is a backup or a fork, and has its source's label
			t.saveFirstLabel()
		}
		if err := t.enterWALMode(); err != nil {
			return err
		}
	}
	if !current {
		return t.upgrade()
	}
	return nil
}

// enterWALMode leaves the file on the disk. One that was blank has nothing to lose, so one sync does.
func (t *transaction) enterWALMode() error {
	if t.store.created {
		t.pragma("journal_mode=MEMORY", "journal_mode=WAL")
		if err := t.store.file.SyncFile(); err != nil {
			return err
		}
	}
	t.pragma("synchronous=NORMAL", "journal_mode=WAL")
	t.number("PRAGMA schema_version") // the first read makes the WAL and its index
	return nil
}

func (t *transaction) inWALMode() bool {
	for row := range t.rows("PRAGMA journal_mode") {
		return row.ColumnText(0) == "wal"
	}
	return false
}

// beginWithSchema starts a transaction in a blank file, and makes the tables. The caller syncs the file later.
func (t *transaction) beginWithSchema() {
	t.pragma("synchronous=OFF", fmt.Sprint("page_size=", pageSize), "auto_vacuum=INCREMENTAL")
	t.exec("BEGIN IMMEDIATE")
	t.pragma(fmt.Sprint("application_id=", applicationID), fmt.Sprint("user_version=", FormatVersion))
	t.script(schema)
}

// format makes a blank file a workspace, in one transaction. The switch to WAL that follows syncs it.
func (t *transaction) format() {
	t.beginWithSchema()
	t.exec("INSERT INTO workspace VALUES(1, ?, 0, 0, 1, 1, 1, NULL)", int64(defaultQuota))

	t.writer, t.now = &writer{}, time.Now().UnixNano()
	t.batch = &batch{conn: t.conn, state: t.loadState()}
	t.store.side.NextInode.Store(0)
	t.store.cache.reset(0)
	root := t.newInode(Node{Mode: TypeDir | 0o755})
	root.links, root.parent = 2, rootIno
	for _, dir := range firstDirectories {
		t.setEntry(t.mustInode(dir.parent), dir.name, t.newInode(Node{Mode: TypeDir | dir.perm}))
	}
	t.flushRows()
	t.saveState()
	t.batch = nil
	t.exec("COMMIT")
	t.store.cache.reset(0)
}
