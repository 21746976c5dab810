package python_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/host/runtimes"
	"github.com/computerfs/computerfs/internal/python"
	"github.com/computerfs/computerfs/internal/testing/pythontest"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func open(t testing.TB, options computerfs.Options) *computerfs.Workspace {
	t.Helper()
	w, err := computerfs.Open(filepath.Join(t.TempDir(), "workspace.db"), &options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	return w
}

func execute(t testing.TB, w *computerfs.Workspace, request computerfs.Request) computerfs.Result {
	t.Helper()
	result, err := w.Exec(t.Context(), request)
	if err != nil {
		t.Fatalf("%s\n%v", request.Script, err)
	}
	return result
}

// expect runs a script that must print want.
func expect(t testing.TB, w *computerfs.Workspace, script, want string) {
	t.Helper()
	if got := execute(t, w, computerfs.Request{Script: script}); got.Stdout != want {
		t.Errorf("%s\n got %q\nwant %q\nstatus %d, stderr: %s", script, got.Stdout, want, got.ExitCode, got.Stderr)
	}
}

// The answers are those of native Python 3.14. To record or confirm them, set COMPUTERFS_PYTHON_BIN to
// the directory of its python3.
func TestTables(t *testing.T) {
	pythontest.Need(t)
	commands := append([]command.Command{gitops.Command(gitops.Options{})}, python.Commands(runtimes.Find("").Load)...)
	shelltest.RunTablesAgainst(t, os.Getenv("COMPUTERFS_PYTHON_BIN"), commands...)
}
