package shellbackend_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend"
)

// checkLinear fails if four times the job takes over six times the work.
func checkLinear(t *testing.T, name string, size int, work func(size int) uint64) {
	t.Helper()
	if small, large := work(size), work(4*size); large > 6*small {
		t.Errorf("%s: the work is %d at %d, and %d at four times that", name, small, size, large)
	}
}

func runQuietly(t *testing.T, script string, config shellbackend.Config) {
	t.Helper()
	var messages strings.Builder
	config.Stderr = &messages
	if status, err := shellbackend.Run(t.Context(), script, config); status != 0 || err != nil {
		t.Fatalf("%s: status %d, %v: %s", script, status, err, &messages)
	}
}

func TestAScriptOnTheStandardInputIsParsedOnce(t *testing.T) {
	for _, line := range []string{": some words\n", "m[a/b.c]=1; let x=1\n"} {
		checkLinear(t, line, 300, func(size int) uint64 {
			input := strings.NewReader("f() {\n" + strings.Repeat(line, size) + "}\n")
			config := shellbackend.Config{FS: storetest.New(t).FS(), Stdin: input}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			runQuietly(t, "bash", config)
			runtime.ReadMemStats(&after)
			return after.Mallocs - before.Mallocs
		})
	}
}

func TestADeepTreeIsNotWalkedAgainAtEachLevel(t *testing.T) {
	for _, script := range []string{
		"mkdir -p e/$path", "cp -a d e", "diff -r d d/.", "tar cf - d | tar xf - -C /tmp", "while cd d; do :; done",
	} {
		checkLinear(t, script, 150, func(depth int) uint64 {
			files := storetest.New(t).FS().Batched()
			setUp := fmt.Sprintf("path=%s; ", strings.Repeat("d/", depth))
			runQuietly(t, setUp+"mkdir -p $path", shellbackend.Config{FS: files})
			var names atomic.Uint64
			count := func(_, path string, _ time.Time, _ error) { names.Add(uint64(1 + strings.Count(path, "/"))) }
			runQuietly(t, setUp+script, shellbackend.Config{FS: lowlevel.FS.WithObserver(files, count)})
			return names.Load()
		})
	}
}

func TestSortSpillsUnderALowLimitOnMemory(t *testing.T) {
	var messages strings.Builder
	status, err := shellbackend.Run(t.Context(), "seq 100000 | sort -T /missing", shellbackend.Config{
		FS: storetest.New(t).FS(), Stderr: &messages, Limits: shellbackend.Limits{MemoryBytes: 8 << 20},
	})
	if status != 2 || err != nil || !strings.Contains(messages.String(), "/missing") {
		t.Errorf("sort made no scratch file: status %d, %v: %s", status, err, &messages)
	}
}
