package sqlfs_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/computerfs/computerfs/sqlfs"
)

func benchmarkStore(b *testing.B) *sqlfs.Store {
	store := get(sqlfs.Open(filepath.Join(b.TempDir(), "w.db"), sqlfs.Options{Create: true}))
	b.Cleanup(func() { ok(b, store.Close()) })
	return store
}

// unique makes each block of data one that the store has not seen.
func unique(data []byte, number int) []byte {
	for at := 0; at+8 <= len(data); at += 1 << 16 {
		binary.BigEndian.PutUint64(data[at:], uint64(number)<<16+uint64(at>>16))
	}
	return data
}

func BenchmarkCreateAndCommit(b *testing.B) {
	for _, size := range []int{8, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			files, data := benchmarkStore(b).FS(), noise(1, size)
			for i := 0; b.Loop(); i++ {
				ok(b, files.WriteFile(fmt.Sprint(i), unique(data, i), 0o666))
			}
		})
	}
}

func BenchmarkAppendAndCommit(b *testing.B) {
	files := benchmarkStore(b).FS()
	for i := 0; b.Loop(); i++ {
		file := get(files.OpenFile(fmt.Sprint(i/2000), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666))
		get(fmt.Fprintln(file, i))
		ok(b, file.Close())
	}
}

func BenchmarkWriteLarge(b *testing.B) {
	file, data := get(benchmarkStore(b).FS().Batched().Create("large")), noise(1, 1<<20)
	b.SetBytes(int64(len(data)))
	for i := 0; b.Loop(); i++ {
		get(file.Write(unique(data, i)))
	}
	ok(b, file.Close())
}

func BenchmarkReadLarge(b *testing.B) {
	const megabytes = 128
	file, data := get(benchmarkStore(b).FS().Create("large")), noise(1, 1<<20)
	for i := range megabytes {
		get(file.Write(unique(data, i)))
	}
	b.SetBytes(int64(len(data)))
	for i := 0; b.Loop(); i++ {
		get(file.ReadAt(data, int64(i%megabytes)<<20))
	}
	ok(b, file.Close())
}

func fill(b *testing.B, files *sqlfs.FS, count int) {
	for i := range count {
		if i%100 == 0 {
			ok(b, files.Mkdir(fmt.Sprint(i/100), 0o777))
		}
		write(b, files, fmt.Sprint(i/100, "/", i), fmt.Sprint(i))
	}
	ok(b, files.Flush())
}

// BenchmarkHistory shows that history costs what changed, whatever else the workspace holds.
func BenchmarkHistory(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		store := benchmarkStore(b)
		fill(b, store.FS().Batched(), count)
		edit := func() {
			run(b, store, func(files *sqlfs.FS) {
				for i := range 10 {
					write(b, files, fmt.Sprint("0/", i), "changed")
				}
			})
		}
		b.Run(fmt.Sprint("snapshot/", count), func(b *testing.B) {
			before := get(store.FS().Usage()).Used
			for b.Loop() {
				ok(b, store.CreateSnapshot(b.Context(), "s"))
				b.ReportMetric(float64(get(store.FS().Usage()).Used-before), "bytes")
				ok(b, store.DeleteSnapshot(b.Context(), "s"))
			}
		})
		ok(b, store.CreateSnapshot(b.Context(), "base"))
		for name, step := range map[string]func(){
			"diff": func() {
				ok(b, store.DiffSnapshots(b.Context(), "base", "", func(sqlfs.Difference) error { return nil }))
			},
			"undo":    func() { get(store.Undo(b.Context(), 0, false)) },
			"restore": func() { get(store.RestoreSnapshot(b.Context(), "base")) },
		} {
			b.Run(fmt.Sprint("edit-and-", name, "/", count), func(b *testing.B) {
				for b.Loop() {
					edit()
					step()
				}
			})
		}
	}
}
