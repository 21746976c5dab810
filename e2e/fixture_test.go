package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// patience is how long a program or a condition may take before it counts as hung.
func patience() time.Duration {
	if *long {
		return 15 * time.Minute
	}
	return 3 * time.Minute
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience()); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

// program returns a command that sees none of the caller's configuration, and is killed if it hangs or
// outlives the test.
func program(t testing.TB, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience())
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// try returns what a command prints. If it fails, the error has its stderr.
func try(cmd *exec.Cmd) (string, error) {
	var stdout, stderr strings.Builder
	cmd.Stderr = &stderr
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%.300q: %w: %s", cmd.Args[1:], err, stderr.String())
	}
	return stdout.String(), nil
}

func output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := try(cmd)
	if err != nil {
		t.Fatalf("%v\n%.4000s", err, stdout)
	}
	return stdout
}

// hostShell runs a script in the real bash. The shell enters dir itself, since a child that waits for a mount before
// its exec would hold up this whole process.
func hostShell(t testing.TB, dir, script string) *exec.Cmd {
	return program(t, "bash", "-c", `cd "$1" || exit; `+script, "bash", dir)
}

// startAndAwaitOutput starts a command, and returns its stdout when it has printed something.
func startAndAwaitOutput(t testing.TB, cmd *exec.Cmd) io.Reader {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	printed := bufio.NewReader(stdout)
	_, err = printed.Peek(1)
	must(t, err)
	return printed
}

// kill sends SIGKILL, and reports whether the command had already succeeded.
func kill(cmd *exec.Cmd) bool {
	_ = cmd.Process.Kill() // it may have ended
	return cmd.Wait() == nil
}

// workspace is a workspace file, reached only through the binary. It is checked when the test ends.
type workspace struct {
	t    testing.TB
	file string
}

func newWorkspace(t testing.TB) *workspace { return workspaceIn(t, t.TempDir()) }

func workspaceIn(t testing.TB, dir string) *workspace {
	w := &workspace{t: t, file: filepath.Join(dir, "workspace.db")}
	t.Cleanup(func() { w.run("check") })
	return w
}

func (w *workspace) command(args ...string) *exec.Cmd {
	return program(w.t, binary, append([]string{"-w", w.file}, args...)...)
}

func (w *workspace) run(args ...string) string {
	w.t.Helper()
	return output(w.t, w.command(args...))
}

func (w *workspace) exec(script string) string {
	w.t.Helper()
	return w.run("exec", script)
}

func runJSON[T any](w *workspace, args ...string) (value T) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(w.run(append(args, "--json")...)), &value))
	return value
}

type usage struct{ UsedBytes, LiveBytes, HistoryBytes, SnapshotBytes int64 }

func (w *workspace) usage() usage { return runJSON[usage](w, "info") }

type logEntry struct {
	ID          json.Number
	State       string
	ChangeCount int
}

func (w *workspace) latest() logEntry { return runJSON[[]logEntry](w, "log", "-n", "1")[0] }

// mounted is a mount that is served in the foreground, so that a test can signal its process.
type mounted struct {
	dir    string
	server *exec.Cmd
	t      testing.TB
}

func (w *workspace) mount() *mounted { return w.mountAt(w.t.TempDir()) }

func (w *workspace) mountAt(dir string) *mounted {
	w.t.Helper()
	storetest.NeedFUSE(w.t)
	// A mount lasts as long as its test, which may be more than a command's patience.
	m := &mounted{dir: dir, server: exec.Command(binary, "-w", w.file, "mount", dir), t: w.t}
	m.server.Stderr = os.Stderr
	must(w.t, m.server.Start())
	w.t.Cleanup(func() {
		if m.server.ProcessState == nil {
			defer kill(m.server)
			defer removeMountsBelow(dir)
			m.unmount()
		}
		removeMountsBelow(dir)
	})
	eventually(w.t, "the mount answers", func() bool { return isMounted(dir) })
	return m
}

func (m *mounted) path(name string) string { return filepath.Join(m.dir, name) }

func (m *mounted) unmount() {
	m.t.Helper()
	output(m.t, program(m.t, binary, "unmount", m.dir))
	must(m.t, m.server.Wait())
}

// isMounted reports whether a live FUSE mount is at dir.
func isMounted(dir string) bool {
	const fuseMagic = 0x65735546
	var stat syscall.Statfs_t
	return syscall.Statfs(dir, &stat) == nil && stat.Type == fuseMagic
}

// removeMountsBelow detaches what a test has left mounted at or below its own directory.
func removeMountsBelow(dir string) {
	table, _ := os.ReadFile("/proc/self/mounts") // with no table there is nothing to find
	for line := range strings.Lines(string(table)) {
		if point := strings.ReplaceAll(strings.Fields(line)[1], `\040`, " "); strings.HasPrefix(point+"/", dir+"/") {
			_ = exec.Command("fusermount3", "-uz", point).Run()
		}
	}
}
