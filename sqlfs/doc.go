// Package sqlfs is a POSIX filesystem in one SQLite file, with snapshots and undo.
//
// [Open] gives a [Store], and [Store.FS] a view of it with an os-like path API. [FS.Inodes] is
// the same filesystem by inode number, for a mount. Any number of goroutines and processes may
// use one file at once. The caller is root: no permission is checked.
//
// A change is committed when its call returns, so that killing the process does not lose it,
// and after [FS.Sync] nor does a power cut. [FS.Batched] gives a faster view for bulk work, and
// [FS.Record] makes changes one command of the log, which [Store.Undo] can take back.
//
// An error of the path API is an *fs.PathError around a syscall.Errno, a [Failure] or the
// context's error. [Errno] gives the POSIX code of any of them.
//
// # Reading the source
//
// Each operation is a function of a transaction (transaction.go). Writes share a batch that is
// committed within 5 ms (batch.go). An operation checks everything that can be refused before it
// changes anything, so a refusal needs no rollback. A failure of SQLite itself is a panic, which
// the transaction turns into an error that abandons the batch.
//
// Three kinds of row make up the files: inodes (inode.go), directory entries (entry.go) and
// extents (extent.go), which refer to shared chunks (chunk.go). Each kind is changed in one place,
// which saves the old row for history (history_saved.go) and counts the space (space.go).
//
// Processes meet in a side file of locks and shared counters (internal/host/sidefile).
package sqlfs
