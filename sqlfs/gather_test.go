package sqlfs_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/sqlfs/internal/gather"
)

func TestAStoreWorksOnPlainFileAccess(t *testing.T) {
	defer gather.Disabled.Store(false)
	gather.Disabled.Store(true)
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	large := string(noise(1, 3<<20)) // more than SQLite's cache holds, and enough to start a checkpoint
	store := get(sqlfs.Open(path, sqlfs.Options{Create: true}))
	run(t, store, func(files *sqlfs.FS) { write(t, files, "a", large) })
	run(t, store, func(files *sqlfs.FS) { write(t, files, "a", "small") })
	other := get(sqlfs.Open(path, sqlfs.Options{}))
	wantContent(t, other.FS(), "a", "small")
	get(other.Undo(t.Context(), 0, false))
	wantContent(t, store.FS(), "a", large)
	ok(t, other.Close())
	ok(t, store.Close())

	gather.Disabled.Store(false)
	wantContent(t, storetest.Open(t, path).FS(), "a", large)
}

// BenchmarkGather gives the processor time of a commit that creates one file, with the layer and on
// plain file access. The two take turns, so that a busy machine slows both.
func BenchmarkGather(b *testing.B) {
	const commits = 500
	defer gather.Disabled.Store(false)
	for _, size := range []int{8, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var gathered, plain time.Duration
			for b.Loop() {
				gather.Disabled.Store(false)
				gathered += timeCommits(b, commits, size)
				gather.Disabled.Store(true)
				plain += timeCommits(b, commits, size)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(gathered.Microseconds())/float64(b.N*commits), "gathered-µs/commit")
			b.ReportMetric(float64(plain.Microseconds())/float64(b.N*commits), "plain-µs/commit")
			b.ReportMetric(float64(gathered)/float64(plain), "ratio")
		})
	}
}

// timeCommits uses a store of its own, since a connection keeps the file access that it opened with.
func timeCommits(b *testing.B, commits, size int) time.Duration {
	store := get(sqlfs.Open(filepath.Join(b.TempDir(), "w.db"), sqlfs.Options{Create: true}))
	defer func() { ok(b, store.Close()) }()
	files := store.FS()
	data := noise(1, size)
	before := processorTime()
	for i := range commits {
		ok(b, files.WriteFile(fmt.Sprint(i), unique(data, i), 0o666))
	}
	return time.Duration(processorTime() - before)
}
