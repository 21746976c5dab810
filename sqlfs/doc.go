// Package sqlfs is a POSIX filesystem in one SQLite file, with snapshots and undo.
//
// [Open] gives a [Store], and [Store.FS] a view of it with an os-like path API. Most programs
// get their view from a computerfs.Workspace instead. Any number of goroutines and processes may
// use one file at once. The caller is root: no permission is checked.
//
// A change is committed when its call returns, so that killing the process does not lose it,
// and after [FS.Sync] nor does a power cut. [FS.Batched] gives a faster view for bulk work, and
// Workspace.Change makes changes one command of the log, which [Store.Undo] can take back.
//
// An error of the path API is an *fs.PathError around a syscall.Errno, a [Failure] or the
// context's error. [Errno] gives the POSIX code of any of them.
//
// # Reading the source
//
// Each operation is a function of a transaction, which never spans a call that can block. It checks
// everything that can be refused before it changes anything, so a refusal needs no rollback. A
// failure of SQLite itself is a panic, which transaction.run turns into an error.
//
// There are five ways to run one. The first two serve every file operation.
//
//	FS.read       A short read. It sees this process's uncommitted writes, and uses the cache.
//	              It may run twice, so it only sets its results.
//	FS.write      A short write. It joins the batch (batch.go), one SQLite transaction that all the
//	              process's writers share. A view that is not Batched then waits for the commit.
//	FS.alone      A write that may be refused after it has begun to change things, such as an undo.
//	              It has a batch to itself, which an error rolls back, and is synced to the disk.
//	Store.scan    A long read, such as a check. It sees only what is committed, and holds no lock of ours.
//	Store.direct  Statements that SQLite runs outside a transaction: checkpoints and VACUUM. Those
//	              that need the writers to wait call Store.holdWriters first.
//
// None may be called from inside another. A failure of storage in a batch abandons all of it, and
// each writer that had changes there is told at its next flush.
//
// The locks are taken in this order:
//
//  1. Store.starting, by the one goroutine that wants the write lock.
//  2. The side file's opening lock, only to open or close the store (internal/dbfile).
//  3. The side file's write lock, which makes processes take turns. A batch holds it from its start
//     to its commit, across operations, and so after Store.starting has been released.
//  4. Store.lock: alone to use the batch, and shared to read committed rows. Nobody waits for the
//     locks above while holding it.
//  5. The mutexes of the cache, the pool of connections and a lower layer, under which nothing else is taken.
//
// A File's own mutexes, which guard its offset and its flock, come before all of them.
//
// Three kinds of row make up the files: inodes (inode.go), directory entries (entry.go) and
// extents (extent.go), which refer to shared chunks (chunk.go). Each kind is changed in one place,
// which saves the old row for history (history_saved.go) and counts the space (space.go).
//
// A view for a mount may also show a checkout's ignored files from the host: see lower.go.
//
// Processes meet in a side file of locks and shared counters (internal/host/sidefile).
package sqlfs
