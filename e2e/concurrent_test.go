package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// runTogether wants every command to succeed, and to print nothing.
func runTogether(t *testing.T, commands []*exec.Cmd) {
	t.Helper()
	var group errgroup.Group
	for _, cmd := range commands {
		group.Go(func() error {
			if printed, err := cmd.CombinedOutput(); err != nil || len(printed) > 0 {
				return fmt.Errorf("%q: %v: %s", cmd.Args[1:], err, printed) //nolint:errorlint // it may be nil
			}
			return nil
		})
	}
	must(t, group.Wait())
}

func TestSixteenProcessesCreateOneWorkspace(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	var commands []*exec.Cmd
	for range 16 {
		commands = append(commands, w.command("exec", "echo line >> shared"))
	}
	runTogether(t, commands)
	if files, _ := os.ReadDir(strings.TrimSuffix(w.file, "workspace.db")); len(files) != 1 {
		t.Errorf("the workspace at rest is %v", files)
	}
	wantTree(t, "the appends", w.tree(), tree{"shared": {0o644, strings.Repeat("line\n", 16)}})
}

func TestSixteenProcessesWriteAtOnce(t *testing.T) {
	const writers, lines = 16, 40
	w := newWorkspace(t)
	mounts := []*mounted{w.mount(), w.mount()}
	var commands []*exec.Cmd
	for writer := range writers {
		script := fmt.Sprintf(`set -e; me=%d; mkdir $me; for ((n = 0; n < %d; n++)); do
			echo "$me $n" > $me/$n; echo "$me $n" >> shared
			if (set -C; : > claim$n) 2> /dev/null; then echo $n >> claims; fi; done`, writer, lines)
		if writer%4 == 0 {
			commands = append(commands, hostShell(t, mounts[writer/4%2].dir, script))
		} else {
			commands = append(commands, w.command("exec", script))
		}
	}
	runTogether(t, commands)

	files, next := w.tree(), map[int]int{}
	for line := range strings.Lines(files["shared"].content) {
		var writer, n int
		if _, err := fmt.Sscanf(line, "%d %d\n", &writer, &n); err != nil || n != next[writer] {
			t.Fatalf("the line %q is torn or out of order", line)
		} else if got := files[fmt.Sprint(writer, "/", n)]; got.content != line {
			t.Fatalf("the file for %q is %v", line, got)
		}
		next[writer]++
	}
	if got := strings.Count(files["shared"].content, "\n"); got != writers*lines {
		t.Errorf("%d of %d appends arrived", got, writers*lines)
	}
	if got := w.exec("sort -n claims"); got != sequence(0, lines-1) {
		t.Errorf("each exclusive creation must have one winner: %q", got)
	}
	w.exec("touch .") // when it returns, both mounts have caught up
	for _, m := range mounts {
		wantTree(t, "the mount", hostTree(t, m.dir), files)
	}
}

func TestStoppedMountHoldsUpNoScript(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.exec("echo old > file")
	m := w.mount()
	hostTree(t, m.dir) // warms the kernel's caches
	time.Sleep(100 * time.Millisecond)
	must(t, m.server.Process.Signal(syscall.SIGSTOP))
	printed, err := w.command("exec", "echo longer > file").CombinedOutput()
	must(t, m.server.Process.Signal(syscall.SIGCONT))
	if err != nil || !strings.Contains(string(printed), "mount") {
		t.Fatalf("want success, with a warning about the mount: %v: %q", err, printed)
	}
	eventually(t, "the mount catches up", func() bool {
		content, _ := os.ReadFile(m.path("file"))
		return string(content) == "longer\n"
	})
}
