package computerfs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
)

// bothWays runs a test in this process, and in workers.
func bothWays(t *testing.T, test func(*testing.T, *computerfs.Workspace)) {
	t.Run("here", func(t *testing.T) {
		t.Parallel()
		test(t, open(t, computerfs.Options{}))
	})
	t.Run("workers", func(t *testing.T) {
		t.Parallel()
		test(t, open(t, computerfs.Options{Workers: pool(t)}))
	})
}

func pool(t testing.TB) *computerfs.Pool {
	workers := computerfs.NewPool(4)
	t.Cleanup(workers.Close)
	return workers
}

func TestExecGivesStreamsStatusAndNetChanges(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		exec(t, w, "mkdir d; touch d/old d/gone")
		result, err := w.Exec(t.Context(), computerfs.Request{
			Script: `cat > $'new\xff'; echo "$V" >> old; rm gone; touch t; rm t; cat new* old; echo oops >&2; exit 3`,
			Dir:    "d", Env: map[string]string{"V": "\xe9"}, Stdin: strings.NewReader("input"),
		})
		ok(t, err)
		want := []sqlfs.Change{
			{Path: "/workspace/d/gone", Kind: sqlfs.Deleted},
			{Path: "/workspace/d/new\xff", Kind: sqlfs.Added},
			{Path: "/workspace/d/old", Kind: sqlfs.Modified},
		}
		if result.ID != 2 || result.Stdout != "input\xe9\n" || result.Stderr != "oops\n" || result.ExitCode != 3 ||
			!slices.Equal(result.Changes, want) {
			t.Fatalf("%+v", result)
		}
	})
}

func TestATimeoutKeepsWhatWasPrintedAndWritten(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		never, _ := io.Pipe()
		defer never.Close()
		result, err := w.Exec(t.Context(), computerfs.Request{
			Script: "echo before | tee a; cat", Stdin: never, Timeout: 3 * time.Second,
		})
		if err != nil || result.ExitCode != 124 || result.Stdout != "before\n" || len(result.Changes) != 1 ||
			!strings.Contains(result.Stderr, "time limit") {
			t.Fatalf("%+v, %v", result, err)
		}
	})
}

func TestInputThatFailsDoesNotPassForItsEnd(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("cut off")))
		result, err := w.Exec(t.Context(), computerfs.Request{Script: "cat > new && mv new kept", Stdin: broken})
		if _, statErr := w.FS().Stat("kept"); statErr == nil || !strings.Contains(fmt.Sprint(result.Stderr, err), "cut off") {
			t.Fatalf("%+v, %v", result, err)
		}
	})
}

type cancellingWriter context.CancelFunc

func (c cancellingWriter) Write(p []byte) (int, error) { c(); return len(p), nil }

func TestEndingTheContextStopsTheScript(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		ctx, cancel := context.WithCancel(t.Context())
		result, err := w.Exec(ctx,
			computerfs.Request{Script: "touch a; echo; while :; do :; done", Stdout: cancellingWriter(cancel)})
		if !errors.Is(err, context.Canceled) || len(result.Changes) != 1 {
			t.Fatalf("%+v, %v", result, err)
		}
	})
}

func TestCapturedOutputKeepsBothEnds(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		result := exec(t, w, "seq 2000000")
		if !result.Truncated || len(result.Stdout) > 8<<20 ||
			!strings.HasPrefix(result.Stdout, "1\n2\n") || !strings.HasSuffix(result.Stdout, "\n2000000\n") {
			t.Fatal(result.Truncated, len(result.Stdout))
		}
	})
}

func TestABadRequestRunsNothing(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		for _, request := range []computerfs.Request{{Dir: "absent"}, {Backend: "absent"},
			{Env: map[string]string{"a=b": ""}}} {
			request.Script = "touch /workspace/a"
			if _, err := w.Exec(t.Context(), request); !errors.As(err, new(*computerfs.RequestError)) {
				t.Errorf("%+v: %v", request, err)
			}
		}
		wantOutput(t, w, "ls", "")
	})
}

func TestCommandsRunAtOnceAndEachOwnsItsChanges(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		var group sync.WaitGroup
		for i := range 12 {
			group.Go(func() {
				result, err := w.Exec(t.Context(),
					computerfs.Request{Script: fmt.Sprintf("for n in {1..20}; do echo $n >> f%d; done", i)})
				if err == nil && len(result.Changes) == 1 && i%2 == 0 {
					_, err = w.Undo(t.Context(), result.ID, false)
				}
				if err != nil || len(result.Changes) != 1 {
					t.Errorf("%+v, %v", result, err)
				}
			})
		}
		group.Wait()
		wantOutput(t, w, "cat f* | wc -l", "120\n")
	})
}

func TestARunawayLeavesThePoolAnswering(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{Workers: pool(t), Limits: computerfs.Limits{MemoryBytes: 64 << 20}})
	for _, script := range []string{"f(){ f; }; f", "x=$(yes)", "x=a; while :; do x=$x$x; done",
		`awk 'BEGIN{for(;;)a[i++]=i "x"}'`} {
		if result := exec(t, w, script); result.ExitCode == 0 || !strings.Contains(result.Stderr, "limit") {
			t.Errorf("%s: %+v", script, result)
		}
	}
	wantOutput(t, w, "echo alive", "alive\n")
}

func TestClosingLeavesOneFileThoughWorkersHadItOpen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	w, err := computerfs.Open(filepath.Join(dir, "w.db"), &computerfs.Options{Workers: pool(t)})
	ok(t, err)
	exec(t, w, "touch a")
	ok(t, w.Close())
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Fatal(entries)
	}
}

func TestAnotherBackendsWorkIsLoggedAndUndone(t *testing.T) {
	t.Parallel()
	var spans []string
	w := open(t, computerfs.Options{
		Observer: func(_ context.Context, span computerfs.Span) { spans = append(spans, span.Name) },
		Backends: map[string]computerfs.Backend{"note": computerfs.BackendFunc(func(_ context.Context,
			job computerfs.Job) (int, error) {
			return 7, job.FS.WriteFile("note", []byte(job.Script), 0o666)
		})},
	})
	result, err := w.Exec(t.Context(), computerfs.Request{Script: "text", Backend: "note"})
	if err != nil || result.ExitCode != 7 || !slices.Equal(spans, []string{"fs.write", "exec"}) {
		t.Fatalf("%+v, %v, %v", result, err, spans)
	}
	_, err = w.Undo(t.Context(), 0, false)
	ok(t, err)
	wantOutput(t, w, "ls", "")
}

func TestWhatSQLiteWritesIsUndone(t *testing.T) {
	t.Parallel()
	for _, journal := range []string{"delete", "wal"} {
		w := open(t, computerfs.Options{})
		wantOutput(t, w, "sqlite3 db 'PRAGMA journal_mode="+journal+"; CREATE TABLE t AS SELECT 1'", journal+"\n")
		wantOutput(t, w, `sqlite3 db "DROP TABLE t; VACUUM; VACUUM INTO 'copy'"`, "")
		_, err := w.Undo(t.Context(), 0, false)
		ok(t, err)
		wantOutput(t, w, "ls; sqlite3 db 'SELECT * FROM t'", "db\n1\n")
	}
}

func TestSQLThatCannotBeInterruptedEndsWithItsWorker(t *testing.T) {
	t.Parallel()
	workers := computerfs.NewPool(1)
	t.Cleanup(workers.Close)
	w := open(t, computerfs.Options{Workers: workers, Limits: computerfs.Limits{MemoryBytes: 16 << 20}})
	// Each level doubles what the query compiles to: about 2 GB in all.
	doubling := strings.Repeat("SELECT a + a AS a FROM (", 22) + "SELECT 1 AS a FROM sqlite_schema" + strings.Repeat(")", 22)
	result, err := w.Exec(t.Context(), computerfs.Request{Script: "sqlite3 :memory: '" + doubling + "'"})
	if err != nil || result.ExitCode != 125 || !strings.Contains(result.Stderr, "limit on memory") {
		t.Errorf("%+v, %v", result, err)
	}
	wantOutput(t, w, "sqlite3 :memory: 'SELECT 1'", "1\n")
}

func TestTimeInThePoolsQueueIsNotTheScripts(t *testing.T) {
	t.Parallel()
	workers := computerfs.NewPool(1)
	t.Cleanup(workers.Close)
	w := open(t, computerfs.Options{Workers: workers})
	running, started := context.WithCancel(t.Context())
	var first sync.WaitGroup
	defer first.Wait()
	first.Go(func() {
		defer started()
		_, _ = w.Exec(t.Context(), computerfs.Request{Script: "echo; sleep 4.5", Stdout: cancellingWriter(started)})
	})
	<-running.Done()
	result, err := w.Exec(t.Context(), computerfs.Request{Script: "echo ran", Timeout: 3 * time.Second})
	if err != nil || result.Stdout != "ran\n" {
		t.Fatalf("%+v, %v", result, err)
	}
}
