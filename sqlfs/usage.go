package sqlfs

import (
	"context"
	"time"
)

// Usage is what statfs tells.
type Usage struct {
	Quota, Used int64
	// Reclaimable is the part of Used that is automatic history, which is deleted when a write needs the room.
	Reclaimable int64
	Inodes      int64
}

// Usage returns the cap and what counts towards it. With a long history, Reclaimable may be a few
// seconds old.
func (f *FS) Usage() (usage Usage, err error) {
	err = f.read(func(t *transaction) error {
		usage = t.usage(t.recentHistoryBytes())
		return nil
	})
	return usage, err
}

// estimate is a count that took long to make, and when to make it again.
type estimate struct {
	bytes   int64
	expires time.Time
}

// recentHistoryBytes keeps a program that calls statfs in a loop from holding up the store.
func (t *transaction) recentHistoryBytes() int64 {
	const (
		longHistory = 128 << 10
		restFactor  = 20
	)
	started := time.Now()
	if last := t.store.history.Load(); last != nil && started.Before(last.expires) {
		return last.bytes
	}
	rows := t.savedRowBytes(1) + t.logBytes()
	bytes := rows + t.savedChunkBytes(1)
	if rows > longHistory {
		t.store.history.Store(&estimate{bytes, time.Now().Add(restFactor * time.Since(started))})
	}
	return bytes
}

func (t *transaction) usage(history int64) Usage {
	totals, pending := t.loadCounters(), int64(0)
	if t.batch != nil {
		totals, pending = t.batch.state.counters, t.batch.pending
	}
	used := totals.used + pending
	return Usage{Quota: totals.quota, Used: used, Reclaimable: min(history, used), Inodes: totals.inodes}
}

// Info is a fuller account than Usage, which takes a pass over the inodes.
type Info struct {
	Usage
	// SnapshotBytes is the part of Used that only snapshots keep.
	SnapshotBytes      int64
	Files, Directories int64
}

// Info counts what the workspace holds.
func (s *Store) Info(ctx context.Context) (info Info, err error) {
	s.awaitMounts()
	err = s.scan(ctx, func(t *transaction) error {
		info.Usage = t.usage(t.historyBytes())
		info.SnapshotBytes = t.savedBytes(minOwner) + t.logBytes() - info.Reclaimable
		for row := range t.rows(`SELECT sum(mode >> 12 = 8), sum(mode >> 12 = 4) FROM inodes
			WHERE links > 0 AND id != ?1 AND id NOT IN (SELECT inode FROM entries WHERE parent = ?1)`, t.baseDir()) {
			info.Files, info.Directories = row.ColumnInt64(0), row.ColumnInt64(1)
		}
		return nil
	})
	return info, err
}

// These give, in SQL, the costs of space.go.
const (
	sqlInodeCost   = "128 + ifnull(length(data), 0) + ifnull(length(xattrs), 0)"
	sqlEntryCost   = "48 + 2 * octet_length(name)"
	sqlChangeCost  = "48 + octet_length(path)"
	sqlCommandCost = "96 + octet_length(dir) + octet_length(script)"
)

const minOwner = -1 << 62

// historyBytes returns what dropping all automatic history would free.
func (t *transaction) historyBytes() int64 { return t.savedBytes(1) + t.logBytes() }

// savedBytes returns the space that only the owners from the given one up keep.
func (t *transaction) savedBytes(from int64) int64 {
	return t.savedRowBytes(from) + t.savedChunkBytes(from)
}

func (t *transaction) savedChunkBytes(from int64) int64 {
	return t.number(`SELECT sum(size + ?) FROM
		(SELECT chunk, count(*) AS saved FROM saved_extents WHERE owner >= ? GROUP BY chunk)
		JOIN chunks ON id = chunk WHERE refs = saved`, int64(chunkCost), from)
}

func (t *transaction) savedRowBytes(from int64) int64 {
	return t.number("SELECT sum("+sqlInodeCost+") FROM saved_inodes WHERE owner >= ?", from) +
		t.number("SELECT sum("+sqlEntryCost+") FROM saved_entries WHERE owner >= ?", from) +
		t.number("SELECT count(*) FROM saved_extents WHERE owner >= ?", from)*extentCost
}

func (t *transaction) savedNameAndInodeBytes(owner int64) int64 {
	return t.number("SELECT sum("+sqlInodeCost+") FROM saved_inodes WHERE owner = ?", owner) +
		t.number("SELECT sum("+sqlEntryCost+") FROM saved_entries WHERE owner = ?", owner)
}

func (t *transaction) logBytes() int64 {
	return t.number("SELECT sum("+sqlCommandCost+") FROM commands") +
		t.number("SELECT sum("+sqlChangeCost+") FROM changes")
}

// liveBytes returns the cost of a database's files, and of all its chunks.
func (t *transaction) liveBytes(database string) int64 {
	return t.number("SELECT sum("+sqlInodeCost+") FROM "+database+".inodes") +
		t.number("SELECT sum("+sqlEntryCost+") FROM "+database+".entries") +
		t.number("SELECT count(*) FROM "+database+".extents")*extentCost +
		t.number("SELECT sum(size + ?) FROM "+database+".chunks", int64(chunkCost))
}
