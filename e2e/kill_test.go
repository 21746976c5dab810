package e2e

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// killer kills one kind of work again and again, in one workspace.
type killer struct {
	*workspace
	random *rand.Rand
	// cutShort counts the kills that came before the work was done.
	cutShort int
}

func newKiller(w *workspace, stream uint64) *killer {
	return &killer{workspace: w, random: rand.New(rand.NewPCG(*seed, stream))}
}

// TestKillAtRandomLosesNothing also holds a live mount to what each killed writer left behind.
func TestKillAtRandomLosesNothing(t *testing.T) {
	t.Parallel()
	victims := []struct {
		name    string
		prepare func(*killer) (round func(int))
	}{
		{"mount", killMount}, {"exec", killExec}, {"git", killGit},
		{"undo", killUndo}, {"restore", killRestore}, {"import", killImport},
	}
	for index, victim := range victims {
		t.Run(victim.name, func(t *testing.T) {
			t.Parallel()
			k := newKiller(newWorkspace(t), uint64(index))
			witness, round := k.mount(), victim.prepare(k)
			rounds := (*kills + index) / len(victims)
			for number := range rounds {
				round(number)
				want := k.tree()
				eventually(t, "the mount shows what is stored", func() bool {
					got, err := readTree(witness.dir)
					return err == nil && maps.Equal(got, want)
				})
				if number%10 == 0 {
					k.run("check")
					k.run("gc", "--history")
				}
			}
			t.Logf("%d kills, %d in mid-work", rounds, k.cutShort)
		})
	}
}

func (k *killer) sleepUpTo(limit time.Duration) {
	time.Sleep(time.Duration(k.random.Int64N(int64(limit))))
}

// duration runs a command to its end, to learn when it can be killed.
func (k *killer) duration(args ...string) time.Duration {
	start := time.Now()
	k.run(args...)
	return time.Since(start)
}

// killWithin kills a command at a random moment, and reports whether it had already succeeded.
func (k *killer) killWithin(limit time.Duration, args ...string) (finished bool) {
	cmd := k.command(args...)
	must(k.t, cmd.Start())
	k.sleepUpTo(limit)
	if finished = kill(cmd); !finished {
		k.cutShort++
	}
	return finished
}

// killScript kills an endless script some time after its first line, and returns the lines that it printed.
func (k *killer) killScript(script string) []string {
	cmd := k.command("exec", "set -e; "+script)
	cmd.Stderr = os.Stderr
	stdout := startAndAwaitOutput(k.t, cmd)
	k.sleepUpTo(30 * time.Millisecond)
	must(k.t, cmd.Process.Kill())
	printed, err := io.ReadAll(stdout)
	must(k.t, err)
	err = cmd.Wait()
	if cmd.ProcessState.Exited() {
		k.t.Fatalf("the script ended by itself: %v", err)
	}
	k.cutShort++
	return strings.Fields(string(printed))
}

// killMount leaves each dead mount for the next to replace.
func killMount(k *killer) func(int) {
	dir := k.t.TempDir()
	return func(round int) {
		k.exec("rm -rf ./*")
		m := k.mountAt(dir)
		content := func(n int) []byte { return noiseOf(fmt.Sprint(round, " ", n), n*n*7919%200_000) }
		closed := make(chan int, 1)
		go func() {
			n := 0
			for os.WriteFile(m.path("new"), content(n), 0o644) == nil &&
				os.Rename(m.path("new"), m.path(fmt.Sprint(n))) == nil &&
				appendTo(m.path("list"), fmt.Sprintln(n)) == nil {
				n++
			}
			closed <- n
		}()
		k.sleepUpTo(50 * time.Millisecond)
		kill(m.server)
		k.cutShort++
		k.wantNumberedFiles(<-closed, func(n int) string { return string(content(n)) })
	}
}

func appendTo(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// wantNumberedFiles wants the files 0 to count-1, and their numbers at the start of the file "list".
func (w *workspace) wantNumberedFiles(count int, content func(int) string) {
	w.t.Helper()
	files := w.tree()
	for n := range count {
		if got := files[fmt.Sprint(n)]; got != (node{0o644, content(n)}) {
			w.t.Fatalf("file %d of %d acknowledged is %v", n, count, got)
		}
	}
	if list := files["list"]; !strings.HasPrefix(list.content, sequence(0, count-1)) {
		w.t.Fatalf("after %d acknowledged appends, the list is %v", count, list)
	}
}

func killExec(k *killer) func(int) {
	k.exec("mkdir old; seq 30000 > old/large; echo old > 0; ln -s old link")
	before := k.tree()
	return func(int) {
		printed := k.killScript(`rm -r link old; for ((n = 0; ; n++)); do
			seq $n $((n + n * 7919 % 15000)) > $n; echo $n >> list; echo $n; done`)
		killed := k.latest()
		if killed.State != "killed" {
			k.t.Fatalf("the log has %+v", killed)
		}
		k.wantNumberedFiles(len(printed), func(n int) string { return sequence(n, n+n*7919%15000) })
		k.run("undo")
		wantTree(k.t, "after undoing the killed command", k.tree(), before)
	}
}

func killGit(k *killer) func(int) {
	storetest.NeedPrograms(k.t, "git")
	k.run("init", "--git-name", "Agent", "--git-email", "agent@example.com")
	m := k.mount()
	return func(round int) {
		if round%3 == 0 {
			k.exec("rm -rf .git; git init -q")
		}
		commits := k.killScript(fmt.Sprintf(`for ((n = 0; ; n++)); do
			seq %d $((n + 2000)) > file$((n %% 5)); git add .
			git commit -q --allow-empty -m $n; git rev-parse HEAD; done`, round))
		// A killed git leaves its locks, as the real one does.
		k.exec("find .git -name '*.lock' -delete; git status")
		output(k.t, hostShell(k.t, m.dir,
			"git fsck --strict && git merge-base --is-ancestor "+commits[len(commits)-1]+" HEAD"))
	}
}

const (
	plantFiles  = `for d in {1..10}; do mkdir $d; for f in {1..20}; do seq $d $((f * 50)) > $d/$f; done; done`
	changeFiles = `rm -r 1 2 3; mv 4 moved; cp -r 5 copied; chmod 600 6/*; for f in [7-9]/*; do echo more >> $f; done`
)

func killUndo(k *killer) func(int) {
	k.exec(plantFiles)
	return killTakingBack(k, "undo")
}

func killRestore(k *killer) func(int) {
	k.exec(plantFiles)
	k.run("snapshot", "create", "planted")
	return killTakingBack(k, "snapshot", "restore", "planted")
}

// killTakingBack wants a command that takes back changeFiles to do all of it or nothing.
func killTakingBack(k *killer, args ...string) func(int) {
	planted := k.tree()
	k.exec(changeFiles)
	changed := k.tree()
	limit := k.duration(args...)
	return func(int) {
		k.exec(changeFiles)
		finished := k.killWithin(limit, args...)
		if !finished && maps.Equal(k.tree(), changed) {
			limit = k.duration(args...)
		}
		wantTree(k.t, "after taking the change back", k.tree(), planted)
	}
}

func killImport(k *killer) func(int) {
	source, dir := tree{"d": {mode: fs.ModeDir | 0o755}}, filepath.Join(k.t.TempDir(), "source")
	for n := range 100 {
		size := n * 100
		if n%40 == 1 {
			size = 1_200_000
		}
		source[fmt.Sprint("d/", n)] = node{0o640, string(noiseOf(fmt.Sprint(n), size))}
	}
	source.plant(k.t, dir)
	limit := k.duration("import", dir, "/workspace")
	return func(round int) {
		if round%4 != 1 { // the other rounds finish a killed one
			k.exec("rm -rf d")
		}
		finished := k.killWithin(limit, "import", dir, "/workspace")
		got := k.tree()
		want := maps.Clone(source)
		maps.DeleteFunc(want, func(name string, _ node) bool { return !finished && got[name] == node{} })
		wantTree(k.t, "each imported file is whole", got, want)
	}
}

func TestDeadOpenersFileIsReclaimed(t *testing.T) {
	t.Parallel()
	const size = 4_000_000
	openers := map[string]func(*workspace) (die func()){
		"script": func(w *workspace) func() {
			cmd := w.command("exec", "exec 3< large; echo open; sleep 600")
			startAndAwaitOutput(w.t, cmd)
			return func() { kill(cmd) }
		},
		"mount": func(w *workspace) func() {
			m := w.mount()
			file, err := os.Open(m.path("large"))
			must(w.t, err)
			return func() {
				kill(m.server)
				_ = file.Close() // its mount is dead
			}
		},
	}
	for name, open := range openers {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.exec(fmt.Sprint("head -c ", size, " /dev/urandom > large"))
			die := open(w)
			w.exec("rm large")
			w.run("gc", "--history")
			if used := w.usage().UsedBytes; used < size {
				t.Fatalf("an open file was dropped: %d bytes are used", used)
			}
			die()
			if used := w.usage().UsedBytes; used > size/10 {
				t.Fatalf("%d bytes are still used", used)
			}
		})
	}
}
