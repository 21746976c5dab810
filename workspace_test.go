package computerfs_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, options computerfs.Options) *computerfs.Workspace {
	return openAt(t, filepath.Join(storetest.MemoryDir(t), "w.db"), options)
}

func openAt(t testing.TB, path string, options computerfs.Options) *computerfs.Workspace {
	t.Helper()
	w, err := computerfs.Open(path, &options)
	ok(t, err)
	t.Cleanup(func() {
		storetest.Check(t, w)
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

func TestClosingLeavesOneFileWhileThePoolLives(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	w, err := computerfs.Open(filepath.Join(dir, "w.db"), &computerfs.Options{Workers: pool(t)})
	ok(t, err)
	exec(t, w, "echo hi > a")
	ok(t, w.Close())
	if left := must(os.ReadDir(dir)); len(left) != 1 || left[0].Name() != "w.db" {
		t.Errorf("the directory holds %v", left)
	}
}

// Closing the store alone would leave the file open in the pool's workers.
func TestAWorkspaceDoesNotHandOutItsStore(t *testing.T) {
	t.Parallel()
	for field := range reflect.TypeFor[computerfs.Workspace]().Fields() {
		if field.IsExported() {
			t.Errorf("the field %s is exported", field.Name)
		}
	}
	for method := range reflect.TypeFor[*computerfs.Workspace]().Methods() {
		for result := range method.Type.Outs() {
			if result == reflect.TypeFor[*sqlfs.Store]() {
				t.Errorf("%s returns the store", method.Name)
			}
		}
	}
}
