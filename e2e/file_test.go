package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

// host runs a script on the host, beside the workspace's file, with computerfs on its PATH.
func (w *workspace) host(script string) string {
	w.t.Helper()
	return output(w.t, hostShell(w.t, filepath.Dir(w.file), "set -e; PATH+=:"+filepath.Dir(binary)+"; "+script))
}

// named returns the workspace that has a name beside w's.
func (w *workspace) named(name string) *workspace {
	return &workspace{t: w.t, file: filepath.Join(filepath.Dir(w.file), name)}
}

func (w *workspace) wantFiles(want string) {
	w.t.Helper()
	if got := strings.Join(strings.Fields(w.exec("ls")), " "); got != want {
		w.t.Fatalf("%s holds %q, want %q", filepath.Base(w.file), got, want)
	}
	w.run("check")
}

func (w *workspace) wantRefusal(reason string, args ...string) {
	w.t.Helper()
	if _, err := try(w.command(args...)); err == nil || !strings.Contains(err.Error(), reason) {
		w.t.Fatalf("got %v, want a refusal that says %q", err, reason)
	}
}

// holdCheckpoints keeps every commit in the WAL, until the returned function is called.
func (w *workspace) holdCheckpoints() (release func()) {
	side, err := sidefile.Open(w.file)
	must(w.t, err)
	must(w.t, side.TakeCheckpoints())
	return side.Close
}

func (w *workspace) awaitEmptyWAL() {
	w.t.Helper()
	eventually(w.t, "the WAL is empty", func() bool {
		wal, err := os.Stat(w.file + "-wal")
		return err == nil && wal.Size() == 0
	})
}

// crashAfter kills a script whose work is acknowledged, and only in the WAL.
func (w *workspace) crashAfter(script string) {
	w.t.Helper()
	defer w.holdCheckpoints()()
	kill(w.startedAfter(script))
}

// startedAfter returns a process that has run a script, and then sleeps.
func (w *workspace) startedAfter(script string) *exec.Cmd {
	cmd := w.command("exec", script+"; echo done; sleep 600")
	startAndAwaitOutput(w.t, cmd)
	return cmd
}

// waitingScript has the workspace open, and runs each line that it is sent.
type waitingScript struct {
	input  io.WriteCloser
	finish func() (stdout string, err error)
}

func (w *workspace) startWaiting(first string) waitingScript {
	cmd := w.command("exec", "set -e; "+first+`; echo ready; while read -r line; do eval "$line"; done`)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	input, err := cmd.StdinPipe()
	must(w.t, err)
	stdout := startAndAwaitOutput(w.t, cmd)
	return waitingScript{input, func() (string, error) {
		must(w.t, input.Close())
		printed, _ := io.ReadAll(stdout)
		if err := cmd.Wait(); err != nil {
			return string(printed), fmt.Errorf("%w: %s", err, stderr.String())
		}
		return string(printed), nil
	}}
}

func unchecked(t *testing.T) *workspace {
	return &workspace{t: t, file: filepath.Join(t.TempDir(), "a.db")}
}

func TestAFileThatLosesItsNameWhileOpenKeepsItsWritesAndRefusesMore(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ title, act, survivor, reason string }{
		{"renamed", "mv a.db b.db", "b.db", "was moved"},
		{"moved elsewhere", "mkdir d; mv a.db d", "d/a.db", "was moved"},
		{"moved with its side files", "mkdir d; mv a.db* d", "d/a.db", "was moved"},
		{"linked and removed", "ln a.db b.db; rm a.db", "b.db", "was moved"},
		{"moved to another disk", "touch -d yesterday a.db; cp -p a.db b.db; rm a.db", "b.db", "was deleted"},
		{"its WAL removed", "rm a.db-wal", "a.db", "a.db-wal was removed"},
		{"all its side files removed", "rm a.db-*", "a.db", "a.db-wal was removed"},
	} {
		t.Run(c.title, func(t *testing.T) {
			t.Parallel()
			w := unchecked(t)
			w.exec("echo 1 > one")
			release := w.holdCheckpoints()
			script := w.startWaiting("seq 50000 > two")
			w.host(c.act)
			release()
			fmt.Fprintln(script.input, "echo 3 > three; echo written")
			printed, err := script.finish()
			if err == nil || !strings.Contains(err.Error(), c.reason) || strings.Contains(printed, "written") {
				t.Fatalf("got %q, %v; want a failure that says %q", printed, err, c.reason)
			}
			w.named(c.survivor).wantFiles("one two")
		})
	}
}

// The copy is made a part at a time, as mv makes one to another disk, with checkpoints between.
func TestAFileThatIsMovedToAnotherDiskAsItIsWrittenIsRescued(t *testing.T) {
	t.Parallel()
	w := unchecked(t)
	w.exec("truncate -s 1 one")
	script := w.startWaiting("head -c 40M /dev/urandom > two")
	w.awaitEmptyWAL()
	w.host("head -c 1M a.db > b.db")
	w.exec("touch three")
	w.awaitEmptyWAL()
	w.host("tail -c +1048577 a.db >> b.db; rm a.db")
	moved := w.named("b.db")
	moved.wantRefusal("still open as", "check")
	if _, err := script.finish(); err == nil || !strings.Contains(err.Error(), "a.db.rescued-") {
		t.Fatalf("got %v", err)
	}
	moved.wantRefusal("a.db.rescued-", "check")
	w.host("mv a.db.rescued-* b.db")
	moved.wantFiles("one three two")
}

func TestAnOpenFileIsRefusedUnderAnotherNameUntilItIsMovedBack(t *testing.T) {
	t.Parallel()
	w := workspaceIn(t, t.TempDir())
	m := w.mount()
	must(t, os.WriteFile(m.path("one"), nil, 0o644))
	w.host("mv workspace.db moved.db")
	w.named("moved.db").wantRefusal("in use under another name", "exec", "touch lost")
	w.wantRefusal("moved or deleted, and is still open", "exec", "touch lost")
	if err := os.WriteFile(m.path("lost"), []byte("x"), 0o644); err == nil {
		t.Fatal("the mount took a write")
	}
	w.host("test ! -e workspace.db; mv moved.db workspace.db")
	must(t, os.WriteFile(m.path("two"), nil, 0o644))
	w.wantFiles("one two")
}

func TestRemovingASideFileKeepsNewUsersOutUntilTheOldHaveGone(t *testing.T) {
	t.Parallel()
	for _, suffix := range []string{"-wal", "-shm", "-lock"} {
		w := unchecked(t)
		script := w.startWaiting("touch one")
		w.host("rm a.db" + suffix)
		w.wantRefusal("removed while it was open", "exec", "touch lost")
		_, _ = script.finish() // without its WAL, it cannot log its end
		w.wantFiles("one")
	}
}

func TestAFileThatIsOverwrittenWhileOpenIsLeftAsItWasCopied(t *testing.T) {
	t.Parallel()
	for title, makeCopy := range map[string]string{
		"an older copy": "cp a.db copy.db",
		"a backup":      "computerfs -w a.db backup copy.db",
	} {
		for _, replace := range []string{"cp", "mv"} {
			t.Run(title+" by "+replace, func(t *testing.T) {
				w := unchecked(t)
				w.exec("seq 50000 > one")
				w.host(makeCopy)
				w.exec("seq 9 90000 > two; rm one")
				release := w.holdCheckpoints()
				script := w.startWaiting("seq 7 70000 > three")
				w.host("touch -d yesterday a.db; " + replace + " copy.db a.db")
				release()
				w.wantRefusal("stop the programs and mounts", "exec", "touch lost")
				if _, err := script.finish(); err == nil {
					t.Fatal("the script's end was acknowledged")
				}
				w.wantFiles("one")
			})
		}
	}
}

func TestASecondNameIsRefused(t *testing.T) {
	t.Parallel()
	w := unchecked(t)
	w.exec("touch one")
	w.host("ln a.db b.db; ln -s a.db link.db")
	w.wantRefusal("hard links", "exec", "touch lost")
	w.named("b.db").wantRefusal("hard links", "exec", "touch lost")
	w.host("rm b.db")
	w.named("link.db").wantFiles("one")
}

func TestACrashedFileFindsItsWALAfterAMove(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ title, act, survivor, left string }{
		{"renamed", "mv a.db b.db", "b.db", "b.db"},
		{"moved elsewhere", "mkdir d; mv a.db d", "d/a.db", "d"},
		{"renamed with its WAL", "mv a.db b.db; mv a.db-wal b.db-wal; rm a.db-*", "b.db", "b.db"},
		{"renamed in a moved directory", "mkdir d; mv a.db* d; mv d/a.db d/b.db", "d/b.db", "d"},
		{"its name taken", "mv a.db b.db; computerfs -w a.db exec 'touch other'", "b.db", "a.db b.db"},
		{"away and back", "mv a.db b.db; computerfs -w a.db init; mv b.db a.db", "a.db", "a.db"},
		{"copied with its WAL", "mkdir d; cp a.db a.db-wal d; rm a.db*", "d/a.db", "d"},
		{"copied, and the copy opened first", "cp a.db c.db; mv a.db b.db; computerfs -w c.db init", "b.db", "b.db c.db"},
	} {
		t.Run(c.title, func(t *testing.T) {
			t.Parallel()
			w := unchecked(t)
			w.exec("touch one")
			w.crashAfter("seq 50000 > two")
			w.host(c.act)
			w.named(c.survivor).wantFiles("one two")
			if left := w.host("echo *"); left != c.left+"\n" {
				t.Errorf("the directory holds %s", left)
			}
		})
	}
}

func TestACrashsWALIsNeverReplayedIntoAnotherFile(t *testing.T) {
	t.Parallel()
	for title, act := range map[string]string{
		"backup":            "rm a.db; computerfs -w old.db backup a.db",
		"fork":              "rm a.db; computerfs -w old.db fork a.db",
		"cp":                "cp old.db a.db",
		"mv":                "mv old.db a.db",
		"another workspace": "computerfs -w other.db exec 'touch one'; cp other.db a.db",
		"a diverged copy":   "computerfs -w old.db exec 'touch x'; computerfs -w old.db exec 'rm x'; cp old.db a.db",
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			w := unchecked(t)
			w.exec("seq 50000 > one")
			w.host("cp a.db old.db")
			w.exec("seq 3 90000 > two; rm one")
			w.crashAfter("seq 5 70000 > three")
			w.host(act)
			if said := w.host("computerfs -w a.db info 2>&1"); !strings.Contains(said, "set aside") {
				t.Errorf("nothing tells of the other file's writes: %s", said)
			}
			w.wantFiles("one")
		})
	}
}

func TestACopyLeavesACrashsWALToItsOriginal(t *testing.T) {
	t.Parallel()
	w := unchecked(t)
	w.exec("touch one")
	w.crashAfter("touch two")
	w.host("cp a.db b.db")
	w.named("b.db").wantFiles("one")
	w.wantFiles("one two")
}

func TestAPlainCopyOfAnIdleWorkspaceMissesNothing(t *testing.T) {
	t.Parallel()
	w := workspaceIn(t, t.TempDir())
	m := w.mount()
	want := ""
	for _, write := range []func(){
		func() { must(t, os.WriteFile(m.path("mount"), []byte("x"), 0o644)) },
		func() { w.exec("seq 50000 > exec") },
		func() { kill(w.startedAfter("touch killed")) },
	} {
		write()
		w.awaitEmptyWAL()
		w.host("cp workspace.db copy.db")
		want = strings.Join(strings.Fields(w.exec("ls")), " ")
		w.named("copy.db").wantFiles(want)
	}
	if want != "exec killed mount" {
		t.Fatal(want)
	}
}
