package sqlfs

import (
	"context"
	"fmt"
	"os"
	"syscall"
)

// What each row counts towards the cap, beside its names and bytes. A saved row costs the same as
// a live one. These are part of the stored format.
const (
	inodeCost   = 128
	extentCost  = 32
	chunkCost   = 64
	nameCost    = 48 // an entry, or a line in a command's list of changes
	commandCost = 96
)

// MinQuota is the smallest cap that a workspace can have.
const MinQuota = 250_000

// logMargin is kept free by writes, so that the log has room for the commands that clean up.
const logMargin = 16 << 10

func (r *inodeRow) cost() int64 { return inodeCost + int64(len(r.data)+len(r.xattrs)) }

// An entry's name is stored in its index too.
func entryCost(name string) int64 { return nameCost + 2*int64(len(name)) }

func blockCost(position int64, length int) int64 {
	if position == 0 && length <= inlineSize {
		return int64(length)
	}
	return extentCost + chunkCost + int64(length)
}

func (t *transaction) charge(bytes int64) { t.batch.state.used += bytes }

// snapshotCost returns what a change to a file's row may add, as the latest snapshot keeps the old one.
func (t *transaction) snapshotCost(node *inode) int64 {
	if state := t.batch.state; node.id < state.snapshotLimit && node.savedForSnapshot != state.snapshot && node.links > 0 {
		return node.cost()
	}
	return 0
}

// reserve makes sure that bytes more will fit, by giving up orphans and history if need be.
// It comes before an operation's first change.
func (t *transaction) reserve(bytes int64) error {
	if bytes <= 0 || t.fits(bytes) {
		return nil
	}
	t.flushRows()
	t.reclaimOrphans()
	// History is not spent on a large request that would fail anyway.
	if state := t.batch.state; bytes > 16*chunkSize && !t.historyCanFree(state.used+bytes-state.quota) {
		return syscall.ENOSPC
	}
	if !t.makeRoom(func() bool { return t.fits(bytes) }, recentCommands) {
		return syscall.ENOSPC
	}
	return nil
}

// fits holds the counted bytes to the cap, and the pages that they take to a little more.
func (t *transaction) fits(bytes int64) bool {
	current := t.batch
	counted := current.state.used + current.pending + bytes
	if counted > current.state.quota-logMargin {
		return false
	}
	// A row may waste up to half of a page, so pages matter only this near to the cap.
	if counted < current.state.quota/4 {
		return true
	}
	if current.headroom -= 2*bytes + pageSize; current.headroom >= 0 {
		return true
	}
	pages := t.number("PRAGMA page_count") - t.number("PRAGMA freelist_count")
	free := current.state.quota/100*105 - pages*pageSize - current.pending - int64(len(current.dirty))*inodeCost
	current.headroom = free - 2*bytes
	return free >= bytes
}

// reserveWrite reserves what a write may add. Near the cap it looks closer, since overwriting
// a chunk that nothing else refers to adds nothing.
func (t *transaction) reserveWrite(node *inode, offset, length int64) error {
	first, last := offset/chunkSize, (offset+length-1)/chunkSize
	reach := min((last+1)*chunkSize, max(node.size, offset+length))
	cost := reach - first*chunkSize + (last-first+1)*(extentCost+chunkCost)
	if t.fits(cost) {
		return nil
	}
	t.flushBlock(node)
	t.flushReferences()
	if t.historyOwner() == 0 && t.batch.state.snapshotLimit <= node.id || node.creator == t.stamp() {
		cost -= t.number(`SELECT sum(size + ?) FROM extents JOIN chunks ON id = chunk
			WHERE inode = ? AND position BETWEEN ? AND ? AND refs = 1`, int64(extentCost+chunkCost), node.id, first, last)
	}
	return t.reserve(cost)
}

// trimToQuota gives up history that removals, which are never refused, have pushed past the cap.
func (t *transaction) trimToQuota() {
	state := t.batch.state
	t.makeRoom(func() bool { return state.used <= state.quota }, 1)
}

// shrinkToQuota returns free pages to the host if this store has written, and the file has outgrown
// its cap. A failure leaves the file larger than it need be, and no worse.
func (s *Store) shrinkToQuota(ctx context.Context) {
	quota := s.quotaAtCommit.Load()
	if quota == 0 {
		return
	}
	info, err := os.Stat(s.path)
	if err != nil {
		return
	}
	wal, err := os.Stat(s.path + "-wal")
	if err != nil || info.Size()+wal.Size() <= quota {
		return
	}
	_ = s.FS().Batched().WithContext(ctx).write(func(t *transaction) error {
		if excess := t.number("PRAGMA page_count") - t.batch.state.quota/100*108/pageSize; excess > 0 {
			t.pragma(fmt.Sprintf("incremental_vacuum(%d)", excess))
			t.batch.changed = true
		}
		return nil
	})
}

// SetQuota changes the cap. It refuses one that the files and snapshots already exceed.
func (s *Store) SetQuota(bytes int64) error {
	if bytes < MinQuota {
		return fmt.Errorf("a quota of %d bytes is below the limit of %d", bytes, MinQuota)
	}
	return s.FS().alone(func(t *transaction) error {
		state := t.batch.state
		if needed := state.used - t.historyBytes(); needed > bytes {
			return fmt.Errorf("the workspace already holds %d bytes, more than a quota of %d", needed, bytes)
		}
		state.quota, t.batch.changed = bytes, true
		return nil
	})
}
