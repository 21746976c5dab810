package sqlfs_test

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func TestTheCacheCountsBlocksThatSmallWritesFill(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	files, before := storetest.New(t).FS().Batched(), heap()
	for i := range 1500 {
		file := get(files.Create(fmt.Sprint(i)))
		get(file.WriteAt([]byte("x"), 65000))
		ok(t, file.Close())
		if i%100 == 0 {
			ok(t, files.Flush())
		}
	}
	if grown := heap() - before; grown > 60<<20 {
		t.Errorf("the heap grew by %d MiB", grown>>20)
	}
}

func TestTheChangesOfAVeryDeepTreeHaveBoundedPaths(t *testing.T) {
	const depth = 3000
	store := storetest.New(t)
	logged := run(t, store, func(f *sqlfs.FS) {
		for range depth {
			ok(t, f.Mkdir("deeper", 0o777))
			f = get(f.Chdir("deeper"))
		}
	})
	for _, changed := range logged.Changes {
		if len(changed.Path) > 2*sqlfs.MaxPath {
			t.Fatalf("a path of %d bytes", len(changed.Path))
		}
	}
	if logged.ChangeCount != depth {
		t.Errorf("%d changes", logged.ChangeCount)
	}
	undo := get(store.Undo(t.Context(), 0, true))
	get(store.Undo(t.Context(), undo.ID, true))
	if entries := get(store.FS().ReadDir(".")); len(entries) != 1 || entries[0].Links != 3 {
		t.Error(entries)
	}
}

func TestRealPathEndsALoopThroughAMissingName(t *testing.T) {
	files := storetest.New(t).FS()
	ok(t, files.Symlink("missing/../link", "link"))
	_, err := files.RealPath("link", sqlfs.MissingAny)
	wantError(t, err, syscall.ELOOP)
}

// BenchmarkALargeCommand times each step of history, which must cost the same for each file at any size.
func BenchmarkALargeCommand(b *testing.B) {
	for _, count := range []int{10_000, 40_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			store := storetest.New(b)
			measure := func(name string, step func()) {
				before := processorTime()
				step()
				b.ReportMetric(float64(processorTime()-before)/1000/float64(count), name+"-µs/file")
			}
			for b.Loop() {
				var made, undo sqlfs.Command
				measure("make", func() { made = run(b, store, func(f *sqlfs.FS) { scatterFiles(b, f, count) }) })
				measure("undo", func() { undo = get(store.Undo(b.Context(), made.ID, false)) })
				measure("redo", func() { get(store.Undo(b.Context(), undo.ID, false)) })
				measure("remove", func() { run(b, store, func(f *sqlfs.FS) { ok(b, f.RemoveAll("d")) }) })
				measure("refuse", func() { _, _ = store.Undo(b.Context(), made.ID, false) })
				measure("100usages", func() {
					for range 100 {
						get(store.FS().Usage())
					}
				})
			}
		})
	}
}

// scatterFiles leaves a gap in the inode numbers after each file, as a tool with temporary files does.
func scatterFiles(b *testing.B, files *sqlfs.FS, count int) {
	ok(b, files.Mkdir("d", 0o777))
	for i := range count {
		write(b, files, fmt.Sprint("d/", i), "x")
		ok(b, files.Symlink("x", "scratch"))
		ok(b, files.Unlink("scratch"))
	}
}

func processorTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano() + usage.Stime.Nano()
}
