package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// linkedTree plants one version of a tree of files, symlinks and hard links, and returns it.
func linkedTree(t *testing.T, dir, version string) tree {
	// The directory's name must reach a shell unharmed.
	below := "it's \\n\n$(a) %s"
	files := tree{below: {mode: fs.ModeDir | 0o755}}
	for n := range 40 {
		files[fmt.Sprint(below, "/", n)] = node{0o640, string(noiseOf(fmt.Sprint(version, n), n*n*50))}
		files[fmt.Sprint(below, "/", n, "-symlink")] = node{fs.ModeSymlink | 0o777, version}
	}
	files.plant(t, dir)
	for n := range 160 {
		first := fmt.Sprint(below, "/", n%40)
		name := fmt.Sprint(first, "-link", n)
		must(t, os.Link(filepath.Join(dir, first), filepath.Join(dir, name)))
		files[name] = files[first]
	}
	return files
}

// wantOldOrNew wants each name of a tree, and no other, to have one of two versions.
func wantOldOrNew(t *testing.T, got, old, updated tree) {
	t.Helper()
	for _, name := range got.differences(old) {
		if found, exists := got[name]; !exists || found != updated[name] {
			t.Fatalf("%q is %v, which is neither the old file nor the new", name, found)
		}
	}
}

func TestAKilledExportLeavesNoTemporaryFile(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		// hasTemporaryDirectory lets temporary names stay out of the tree.
		hasTemporaryDirectory bool
		// ontoMount gives a filesystem that cannot make unnamed files.
		ontoMount bool
	}{
		"with a temporary directory": {hasTemporaryDirectory: true},
		"with none":                  {},
		"onto a mount":               {hasTemporaryDirectory: true, ontoMount: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := &killer{workspace: newWorkspace(t), random: rand.New(rand.NewPCG(*seed, 0))}
			source, target, temporary := t.TempDir(), t.TempDir(), t.TempDir()
			if test.ontoMount {
				target = newWorkspace(t).mount().path("target")
			}
			environment := "TMPDIR=" + temporary
			if !test.hasTemporaryDirectory {
				environment += "/absent"
			}
			updated := linkedTree(t, source, "new")
			k.run("import", source, ".")
			linkedTree(t, target, "old")
			limit := k.duration("export", ".", target)
			for range *kills {
				old := linkedTree(t, target, "old")
				cmd := k.command("export", ".", target)
				cmd.Env = append(cmd.Env, environment)
				cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
				cmd.Stderr = &strings.Builder{} // Wait then waits for all that hold the pipe
				must(t, cmd.Start())
				k.sleepUpTo(limit)
				_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it may have ended
				if cmd.Wait() != nil && cmd.ProcessState.Exited() {
					t.Fatal(cmd.Stderr)
				}
				got := hostTree(t, target)
				wantOldOrNew(t, got, old, updated)
				wantTree(t, "the temporary directory", hostTree(t, temporary), tree{})
				if len(got.differences(old)) > 0 && len(got.differences(updated)) > 0 {
					k.cutShort++
				}
			}
			t.Logf("%d kills, %d in mid-work", *kills, k.cutShort)
		})
	}
}

func TestAKilledImportLeavesEachNameWithAWholeFile(t *testing.T) {
	t.Parallel()
	k := &killer{workspace: newWorkspace(t), random: rand.New(rand.NewPCG(*seed, 0))}
	oldDir, newDir := t.TempDir(), t.TempDir()
	old, updated := linkedTree(t, oldDir, "old"), linkedTree(t, newDir, "new")
	// A writer that waits makes the import commit every few milliseconds.
	rival := k.command("exec", "echo started; while :; do echo > /tmp/a; sleep 0.001; done")
	startAndAwaitOutput(t, rival)
	defer kill(rival)
	for range *kills {
		limit := k.duration("import", oldDir, ".")
		k.killWithin(limit+time.Millisecond, "import", newDir, ".")
		target := t.TempDir()
		k.run("export", ".", target)
		wantOldOrNew(t, hostTree(t, target), old, updated)
	}
}
