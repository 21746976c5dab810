package sqlfs

import (
	"encoding/binary"
	"slices"

	"github.com/computerfs/computerfs/internal/wiring"
)

// The journal is the log of what each commit changed, from which mounts learn what to drop from
// the kernel's caches. It is written only while another view is being watched.
const (
	maxJournalRows  = 256
	maxJournalItems = 4096 // in one row; more stand for "everything"
	// journalItemHeader is an item's origin, inode and length of name, which follows.
	journalItemHeader = 2 + 8 + 1
)

// staleItem is an inode, or with a name an entry, and the watcher that changed it, if any.
// Inode 0 stands for everything.
type staleItem struct {
	origin uint16
	entryName
}

type journal struct {
	items map[staleItem]struct{}
	all   bool
}

func (t *transaction) noteStale(ino Ino, name string) {
	current := t.batch
	if !current.watched || current.journal.all {
		return
	}
	// No other process can know a file that this batch made.
	if ino >= current.firstNew && t.store.localWatchers.Load() == 0 {
		return
	}
	if current.journal.items == nil {
		current.journal.items = map[staleItem]struct{}{}
	}
	current.journal.items[staleItem{t.writer.watcher, entryName{ino, name}}] = struct{}{}
	current.journal.all = len(current.journal.items) > maxJournalItems
}

func (t *transaction) noteAllStale() { t.batch.journal.all = t.batch.watched }

// writeJournal adds the batch's row, if any watcher needs it, and returns its number or 0.
func (t *transaction) writeJournal() int64 {
	changes, slots := t.batch.journal, t.store.side.ActiveSlots()
	if changes.all {
		changes.items = map[staleItem]struct{}{{}: {}}
	}
	var encoded []byte
	for item := range changes.items {
		if len(slots) > 1 || len(slots) == 1 && int(item.origin) != slots[0]+1 {
			encoded = binary.BigEndian.AppendUint16(encoded, item.origin)
			encoded = binary.BigEndian.AppendUint64(encoded, uint64(item.Dir))
			encoded = append(append(encoded, byte(len(item.Name))), item.Name...)
		}
	}
	if encoded == nil {
		return 0
	}
	t.exec("INSERT INTO journal VALUES(NULL, ?)", encoded)
	id, behind := t.conn.LastInsertRowID(), int64(1)
	for _, slot := range slots {
		behind = max(behind, t.store.side.Lag(slot, id))
	}
	if behind > maxJournalRows {
		t.store.side.DropDeadWatchers()
	}
	t.exec("DELETE FROM journal WHERE id <= ?", id-min(behind, maxJournalRows))
	return id
}

// readJournal returns what others have changed since a row, and the number of the last row.
func (t *transaction) readJournal(since int64, self uint16) (stale wiring.Stale, last int64) {
	const header = journalItemHeader
	last = since
	for row := range t.rows("SELECT id, items FROM journal WHERE id > ? ORDER BY id", since) {
		stale.All = stale.All || row.ColumnInt64(0) != last+1
		last = row.ColumnInt64(0)
		for rest := columnBytes(row, 1); len(rest) >= header; {
			end := min(len(rest), header+int(rest[header-1]))
			origin := binary.BigEndian.Uint16(rest)
			item := entryName{Ino(binary.BigEndian.Uint64(rest[2:])), string(rest[header:end])}
			rest = rest[end:]
			switch {
			case item.Dir == 0:
				stale.All = true
			case origin == self:
			case item.Name == "":
				stale.Inodes = append(stale.Inodes, uint64(item.Dir))
			default:
				stale.Entries = append(stale.Entries, wiring.StaleEntry{Dir: uint64(item.Dir), Name: item.Name})
			}
		}
	}
	if stale.All {
		return wiring.Stale{All: true}, last
	}
	slices.Sort(stale.Inodes)
	stale.Inodes = slices.Compact(stale.Inodes)
	return stale, last
}
