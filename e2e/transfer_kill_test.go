package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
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

// transferKills is how often a test of this file kills its transfer. Each round is dear, as it plants
// and compares hundreds of files.
func transferKills() int { return *kills / 2 }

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
			k.run("snapshot", "create", "unexported")
			linkedTree(t, target, "old")
			limit := k.duration("export", "--force", ".", target)
			for range transferKills() {
				old := linkedTree(t, target, "old")
				k.run("snapshot", "restore", "unexported")
				cmd := k.command("export", "--force", ".", target)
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
			t.Logf("%d kills, %d in mid-work", transferKills(), k.cutShort)
		})
	}
}

func TestAKilledImportLeavesEachNameWithAWholeFile(t *testing.T) {
	t.Parallel()
	k := &killer{workspace: newWorkspace(t), random: rand.New(rand.NewPCG(*seed, 0))}
	dir := t.TempDir()
	// A writer that waits makes the import commit every few milliseconds.
	rival := k.command("exec", "echo started; while :; do echo > /tmp/a; sleep 0.001; done")
	startAndAwaitOutput(t, rival)
	defer kill(rival)
	for range transferKills() {
		k.exec("rm -rf ./*")
		old := linkedTree(t, dir, "old")
		limit := k.duration("import", dir, ".")
		updated := linkedTree(t, dir, "new")
		k.killWithin(limit+time.Millisecond, "import", dir, ".")
		target := t.TempDir()
		k.run("export", ".", target)
		wantOldOrNew(t, hostTree(t, target), old, updated)
	}
}

func TestTheNextExportFinishesAKilledOne(t *testing.T) {
	t.Parallel()
	k := &killer{workspace: newWorkspace(t), random: rand.New(rand.NewPCG(*seed, 0))}
	target := t.TempDir()
	k.exec("git init -q; git config user.name agent; git config user.email agent@example.com")
	limit := 50 * time.Millisecond
	for round := range transferKills() {
		k.exec(fmt.Sprintf(`rm -rf d*; mkdir d%d; for n in {1..100}; do echo $n $RANDOM | tee $n > d%[1]d/$n; done
			git add -A; git commit -qm %[1]d`, round))
		if round%3 == 2 { // it starts afresh
			must(t, os.RemoveAll(target))
		}
		k.killWithin(limit, "export", ".", target)
		limit = max(limit/2, k.duration("export", ".", target))
		state := exec.Command("sh", "-c", "git fsck --strict --no-dangling && git status --short && git log -1 --format=%s")
		state.Dir = target
		if got := output(t, state); got != fmt.Sprintln(round) {
			t.Fatalf("in round %d, git says %q", round, got)
		}
	}
}
