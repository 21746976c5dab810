package computerfs_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, options computerfs.Options) *computerfs.Workspace {
	return openAt(t, filepath.Join(t.TempDir(), "w.db"), options)
}

func openAt(t testing.TB, path string, options computerfs.Options) *computerfs.Workspace {
	t.Helper()
	w, err := computerfs.Open(path, &options)
	ok(t, err)
	t.Cleanup(func() {
		storetest.Check(t, w.Store)
		ok(t, w.Close())
	})
	return w
}

func exec(t testing.TB, w *computerfs.Workspace, script string) computerfs.Result {
	t.Helper()
	result, err := w.Exec(t.Context(), computerfs.Request{Script: script})
	ok(t, err)
	return result
}

func wantOutput(t testing.TB, w *computerfs.Workspace, script, want string) {
	t.Helper()
	if result := exec(t, w, script); result.Stdout != want {
		t.Errorf("%s\ngot %q, want %q\nstderr: %s", script, result.Stdout, want, result.Stderr)
	}
}

// reportRatio times two ways to do one thing, in turns.
func reportRatio(b *testing.B, unit string, ours, theirs func()) {
	var totals [2]time.Duration
	for b.Loop() {
		for i, run := range []func(){ours, theirs} {
			started := time.Now()
			run()
			totals[i] += time.Since(started)
		}
	}
	b.ReportMetric(float64(totals[0])/float64(totals[1]), unit)
}
