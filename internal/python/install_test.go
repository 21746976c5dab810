package python_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/pythontest"
)

const notInstalled = "python3: Python is not installed; on the host, run: computerfs runtime install python\n127\n"

func TestWithNoRuntimePythonNamesTheCommand(t *testing.T) {
	w := open(t, computerfs.Options{Runtimes: computerfs.Runtimes{Dir: t.TempDir()}})
	expect(t, w, "python3 -c 1 2>&1; echo $?", notInstalled)
}

func TestAnotherTarballIsRefused(t *testing.T) {
	runtimes := computerfs.Runtimes{Dir: t.TempDir()}
	tarball := filepath.Join(t.TempDir(), "pyodide.tgz")
	if err := os.WriteFile(tarball, []byte("something else"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := runtimes.Install(t.Context(), "python", tarball); err == nil || !strings.Contains(err.Error(), "SHA-256") {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(runtimes.Dir); len(left) != 0 {
		t.Errorf("it left %v", left)
	}
}

// upgraded returns a folder as an earlier version of the program would have left it, so that an
// installation there has little to compile.
func upgraded(t *testing.T) computerfs.Runtimes {
	shared := computerfs.Runtimes{}.Path()
	dir, err := os.MkdirTemp(shared, "test-") // hard links need one filesystem
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	err = fs.WalkDir(os.DirFS(shared), "python", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(dir, strings.Replace(name, "build-", "build-old-", 1))
		switch {
		case err != nil:
			return err
		case name == "python/partial":
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(target, 0o755)
		}
		return os.Link(filepath.Join(shared, name), target)
	})
	if err != nil {
		t.Fatal(err)
	}
	return computerfs.Runtimes{Dir: dir}
}

func TestInstallingIsSafeToInterruptAndToRunTwiceAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("it rewrites the whole module twice")
	}
	pythontest.Need(t)
	runtimes := upgraded(t)
	w := open(t, computerfs.Options{Runtimes: runtimes})
	const script = "python3 -c 'print(6 * 7)' 2>&1; echo $?"

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := runtimes
	interrupted.Progress = func(step string) {
		if strings.Contains(step, "3 of 3") {
			interrupt()
		}
	}
	if _, err := interrupted.Install(ctx, "python", ""); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	expect(t, w, script, notInstalled)

	var both sync.WaitGroup
	var preparations atomic.Int32
	for range 2 {
		both.Go(func() {
			prepared, err := runtimes.Install(t.Context(), "python", "")
			if err != nil {
				t.Error(err)
			}
			if prepared {
				preparations.Add(1)
			}
		})
	}
	both.Wait()
	if preparations.Load() != 1 {
		t.Errorf("it was prepared %d times", preparations.Load())
	}

	if err := os.Chmod(runtimes.Dir, 0o777); err != nil {
		t.Fatal(err)
	}
	expect(t, w, "python3 -c 1 2>&1 | grep -c 'anyone may write'", "1\n")
	if err := os.Chmod(runtimes.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	expect(t, w, script, "42\n0\n")

	if removed, err := runtimes.Remove(t.Context(), "python"); !removed || err != nil {
		t.Fatalf("got %v, %v", removed, err)
	}
	expect(t, w, script, notInstalled)
}
