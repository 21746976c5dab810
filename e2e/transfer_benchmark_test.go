package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// manyFiles returns a checkout of 100,000 text files of up to 3 kB, in 5,000 directories.
func manyFiles(b *testing.B) string {
	dir := b.TempDir()
	for n := range 100_000 {
		name := filepath.Join(dir, fmt.Sprint(n/1000), fmt.Sprint(n/20), fmt.Sprint(n))
		must(b, os.MkdirAll(filepath.Dir(name), 0o755))
		must(b, os.WriteFile(name, []byte(strings.Repeat(fmt.Sprintln("a line of", name[len(dir):]), 1+n%120)), 0o644))
	}
	output(b, hostShell(b, dir, "git init -q; git add .; "+gitAs+" commit -qm start; git repack -adq --window=0"))
	return dir
}

func timeOf(run func()) time.Duration {
	started := time.Now()
	run()
	return time.Since(started)
}

// BenchmarkTransfer times the import and the export of one changed file, beside real git status.
func BenchmarkTransfer(b *testing.B) {
	dir, w := manyFiles(b), newWorkspace(b)
	w.run("import", dir, "app")
	var statuses, imports, exports []time.Duration
	for range 9 {
		output(b, hostShell(b, dir, "echo host >> 1/50/1000"))
		statuses = append(statuses, timeOf(func() { output(b, hostShell(b, dir, "exec git status -s")) }))
		imports = append(imports, timeOf(func() { w.run("import", dir, "app") }))
		w.exec("echo agent >> app/2/100/2000")
		exports = append(exports, timeOf(func() { w.run("export", "app", dir) }))
	}
	c := compareWith(b, "status")
	c.add("import", statuses, imports)
	c.add("export", statuses, exports)
}

// BenchmarkFork times a fork beside a cp of the file. A fork is synced, so the copy is too.
func BenchmarkFork(b *testing.B) {
	large, small, many := newWorkspace(b), newWorkspace(b), newWorkspace(b)
	large.exec("for n in {1..50}; do head -c 10000000 /dev/urandom > $n; done")
	small.run("import", filepath.Join(sourceTree(b), "src"))
	many.run("import", manyFiles(b), "app")
	c, copied := compareWith(b, "cp"), filepath.Join(b.TempDir(), "copy.db")
	for _, source := range []struct {
		name string
		*workspace
	}{{"50 files of 10 MB", large}, {"2,500 source files", small}, {"100,000 small files", many}} {
		var copies, forks []time.Duration
		for range 5 {
			copies = append(copies, timeOf(func() {
				output(b, program(b, "sh", "-c", `cp --reflink=never "$0" "$1" && sync "$1"`, source.file, copied))
			}))
			must(b, os.Remove(copied))
			forks = append(forks, timeOf(func() { source.run("fork", copied) }))
			must(b, os.Remove(copied))
		}
		c.add(source.name, copies, forks)
	}
}
