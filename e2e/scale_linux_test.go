package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// cost returns the least processor time of some runs of a script, which a busy machine moves little.
func cost(w *workspace, runs int, script string) time.Duration {
	least := time.Hour
	for range runs {
		cmd := w.command("exec", script)
		output(w.t, cmd)
		least = min(least, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
	return least
}

func peakMiB(m *mounted) int64 {
	return m.server.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
}

func TestLongTheRealCapHolds(t *testing.T) {
	needLong(t)
	const quota = 10_000_000_000
	w := newWorkspace(t)
	emptyStart := cost(w, 10, "true")
	m := w.mount()
	w.exec("seq 1000000 > read")
	reader := hostShell(t, m.dir, "echo; while :; do dd if=read iflag=direct bs=1M status=none; done > /dev/null")
	startAndAwaitOutput(t, reader)
	var longestWAL atomic.Int64
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			if wal, err := os.Stat(w.file + "-wal"); err == nil {
				longestWAL.Store(max(longestWAL.Load(), wal.Size()))
			}
		}
	}()
	filler := w.command("exec", "head -c 500M > first; cat > rest")
	filler.Stdin = noise("fill")
	if _, err := try(filler); err == nil || !strings.Contains(err.Error(), "No space left") {
		t.Fatalf("filling gave %v", err)
	}
	used := w.usage().UsedBytes
	kill(reader)
	again := hostShell(t, m.dir, "rm first; head -c 400M > again")
	again.Stdin = noise("again")
	output(t, again)
	m.unmount()
	file, err := os.Stat(w.file)
	must(t, err)
	t.Logf("used %d, file %d, longest WAL %d MiB, mount %d MiB, start %v against %v when empty",
		used, file.Size(), longestWAL.Load()>>20, peakMiB(m), cost(w, 10, "true"), emptyStart)
	if used < quota*0.99 || used > quota || file.Size() > quota*1.1 || longestWAL.Load() > 512<<20 || peakMiB(m) > 500 {
		t.Error("a bound was passed")
	}
}

func TestLongAMillionFiles(t *testing.T) {
	needLong(t)
	for _, files := range []int{100_000, 1_000_000} {
		w := newWorkspace(t)
		perFile := func(count int, script string) time.Duration { return cost(w, 1, script) / time.Duration(count) }
		create := perFile(files, fmt.Sprintf(`mkdir wide; for ((i = 0; i < %d; i++)); do echo $i > wide/$i; done
			for ((d = 0; d < %d; d++)); do mkdir $d; for i in {1..1000}; do echo $i > $d/$i; done; done`, files/5, files*4/5000))
		t.Logf("%d files: start %v; a file: create %v, find %v, grep %v", files, cost(w, 10, "true"), create,
			perFile(files, "find . -size +1k"), perFile(files, "! grep -r absent ."))
		m := w.mount()
		if found := output(t, hostShell(t, m.dir, "find . -type f -size -2k | wc -l")); found != fmt.Sprintln(files) {
			t.Errorf("the mount shows %s files", found)
		}
		m.unmount()
		t.Logf("%d files: mount %d MiB; a file: remove %v", files, peakMiB(m), perFile(files/5, "rm -r wide"))
		if peakMiB(m) > 500 {
			t.Error("the mount took over 500 MiB")
		}
	}
}
