package sqlfs

import (
	"iter"
	"math"
)

// This file decides which history is deleted, and when. Nothing here may cost an ordinary command
// more because the history is long.

const (
	// keptCommands is how many of the commands that changed something can be undone, beside the
	// recent ones.
	keptCommands = 5000
	// recentCommands is how many of the latest commands are not counted, so that an incidental one
	// can be undone for a while even when the history is full. Their lines in the log are the last to go.
	recentCommands = 50
	// loggedCommands is how many of the latest commands the log lists, beside every kept one.
	loggedCommands = 1000
	// trimInterval is how many commands share the cost of one trim.
	trimInterval = 50
)

// trimByCount runs as each command is concluded, whether it finished or was killed, so that no
// interval is missed.
func (t *transaction) trimByCount(latest int64) {
	if latest%trimInterval != 0 {
		return
	}
	t.dropLogLines(latest-loggedCommands-trimInterval, latest-loggedCommands)
	if latest <= keptCommands {
		return
	}
	// Counting in the index alone is several times faster than comparing each id.
	excess := t.number("SELECT count(*) FROM commands WHERE kept = 1") - keptCommands -
		t.number("SELECT sum(kept) FROM commands WHERE id > ?", latest-recentCommands)
	for _, incidental := range []bool{true, false} {
		for ; excess > 0; excess-- {
			id := t.oldestEnded(incidental)
			if id == 0 || id > latest-recentCommands {
				break
			}
			t.evict(id, loggedCommands)
		}
	}
}

// makeRoom deletes history, the least valuable first, until enough reports true, and returns
// whether it did. The latest lines of the log stay, as many as keepLines.
func (t *transaction) makeRoom(enough func() bool, keepLines int64) bool {
	latest := t.batch.state.nextCommand - 1
	evictAll := func(next func() int64) bool {
		for !enough() {
			id := next()
			if id == 0 {
				return false
			}
			t.evict(id, recentCommands)
		}
		return true
	}
	if evictAll(func() int64 { return t.oldestEnded(true) }) {
		return true
	}
	// Lines of commands that changed nothing must not crowd out the history of those that did.
	t.dropLogLines(latest-loggedCommands-trimInterval, latest-recentCommands)
	if evictAll(func() int64 { return t.oldestEnded(false) }) {
		return true
	}
	t.dropSaved(textOwner)
	if evictAll(t.oldestHoldingSpace) {
		return true
	}
	t.dropLogLines(0, latest-keepLines)
	return enough()
}

// keptIDs yields the kept commands of one kind, the oldest first. The loop must not change them.
func (t *transaction) keptIDs(incidental bool) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for row := range t.rows("SELECT id FROM commands WHERE kept = 1 AND incidental = +? ORDER BY id", incidental) {
			if !yield(row.ColumnInt64(0)) {
				return
			}
		}
	}
}

// oldestEnded returns the oldest kept command of a kind that is not running, or 0. A command counts
// as running until the commit that ends it is over, so that commit drops its history last.
func (t *transaction) oldestEnded(incidental bool) int64 {
	for id := range t.keptIDs(incidental) {
		if !t.store.side.IsRunning(id) {
			return id
		}
	}
	return 0
}

// oldestHoldingSpace returns the oldest kept command whose history is more than a few rows, or 0.
func (t *transaction) oldestHoldingSpace() int64 {
	for _, incidental := range []bool{true, false} {
		for id := range t.keptIDs(incidental) {
			holdsChunks := t.number("SELECT 1 FROM saved_extents WHERE owner = ? AND chunk != 0 LIMIT 1", beforeOwner(id))
			if holdsChunks != 0 || t.historyRowBytes(id) > logMargin/4 {
				return id
			}
		}
	}
	return 0
}

// historyRowBytes returns what a command's history takes, but for its chunks.
func (t *transaction) historyRowBytes(id int64) int64 {
	before, after := beforeOwner(id), afterOwner(id)
	return t.savedNameAndInodeBytes(before) + t.savedNameAndInodeBytes(after) + t.changeListBytes(id) +
		t.number("SELECT count(*) FROM saved_extents WHERE owner IN (?, ?)", before, after)*extentCost
}

func (t *transaction) changeListBytes(id int64) int64 {
	return t.number("SELECT sum("+sqlChangeCost+") FROM changes WHERE command = ?", id)
}

// historyCanFree reports whether deleting all history would free that many bytes. It looks no
// further than makeRoom would go.
func (t *transaction) historyCanFree(bytes int64) bool {
	released := map[int64]int64{} // references, by chunk
	release := func(owner, other int64) {
		for row := range t.rows(`SELECT chunk, size, refs FROM saved_extents JOIN chunks ON id = chunk
			WHERE owner IN (?, ?)`, owner, other) {
			chunk := row.ColumnInt64(0)
			released[chunk]++
			if released[chunk] == row.ColumnInt64(2) {
				bytes -= chunkCost + row.ColumnInt64(1)
			}
		}
	}
	for _, incidental := range []bool{true, false} {
		for id := range t.keptIDs(incidental) {
			if bytes <= 0 {
				return true
			}
			bytes -= t.historyRowBytes(id)
			release(beforeOwner(id), afterOwner(id))
		}
	}
	bytes -= t.savedNameAndInodeBytes(textOwner)
	release(textOwner, textOwner)
	return bytes <= t.number("SELECT sum("+sqlCommandCost+") FROM commands")
}

// evict drops a command's history, and its line unless that is among the latest keepLines.
func (t *transaction) evict(id, keepLines int64) {
	t.dropHistory(id)
	if id < t.batch.state.nextCommand-keepLines {
		t.dropLogLines(id-1, id)
	}
}

// dropHistory deletes what it takes to diff and undo a command. Its line in the log stays.
func (t *transaction) dropHistory(id int64) {
	t.dropSaved(beforeOwner(id))
	t.dropSaved(afterOwner(id))
	t.charge(-t.changeListBytes(id))
	t.exec("DELETE FROM changes WHERE command = ?", id)
	t.exec("UPDATE commands SET kept = 0 WHERE id = ?", id)
	delete(t.batch.state.kept, id)
}

// dropLogLines deletes the lines in a range of ids, but for those of kept and running commands.
func (t *transaction) dropLogLines(after, through int64) {
	const which = " FROM commands WHERE id > ? AND id <= ? AND kept = 0 AND changes IS NOT NULL"
	if bytes := t.number("SELECT sum("+sqlCommandCost+")"+which, after, through); bytes > 0 {
		t.charge(-bytes)
		t.exec("DELETE"+which, after, through)
	}
}

// dropAllHistory drops every command's history, and the log but for running commands.
func (t *transaction) dropAllHistory() {
	for _, id := range t.numbers("SELECT id FROM commands WHERE kept = 1") {
		t.dropHistory(id)
	}
	t.dropLogLines(0, math.MaxInt64)
	t.dropOutdatedTexts()
	t.store.history.Store(nil)
	t.exec("UPDATE journal SET items = ?", make([]byte, journalItemHeader)) // one item: everything
}
