package linuxbackend_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// TestMain lets the test binary stand for a computerfs that can be killed.
func TestMain(m *testing.M) {
	if path := os.Getenv("RUN_IN_WORKSPACE"); path != "" {
		store, err := sqlfs.Open(path, sqlfs.Options{})
		if err == nil {
			_, err = linuxbackend.Run(context.Background(), os.Getenv("SCRIPT"),
				linuxbackend.Config{FS: store.FS(), Stdout: os.Stdout})
		}
		panic(err)
	}
	os.Exit(m.Run())
}

func newStore(t *testing.T) *sqlfs.Store {
	storetest.NeedPrograms(t, "bwrap", "fusermount3")
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil {
		storetest.Lacks(t, "/dev/fuse")
	}
	must(t, device.Close())
	return storetest.New(t)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect runs a script, and compares its two streams and status with want.
func expect(t *testing.T, config linuxbackend.Config, script, want string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out strings.Builder
	config.Stdout, config.Stderr = &out, &out
	status, err := linuxbackend.Run(ctx, script, config)
	if got := fmt.Sprint(out.String(), status); got != want || err != nil {
		t.Errorf("%.300s\n got %q, %v\nwant %q", script, got, err, want)
	}
}

func TestStreamsStatusAndSurroundings(t *testing.T) {
	view := newStore(t).FS()
	must(t, view.Mkdir("sub", 0o755))
	sub, err := view.Chdir("sub")
	must(t, err)
	var stdout, stderr strings.Builder
	status, err := linuxbackend.Run(t.Context(), `cat; echo "$0 $PWD $A $HOME $(whoami)"; echo oops >&2; exit 3`,
		linuxbackend.Config{FS: sub, Environ: []string{"A=b c"},
			Stdin: strings.NewReader("in\n"), Stdout: &stdout, Stderr: &stderr})
	if status != 3 || err != nil || stdout.String() != "in\nbash /workspace/sub b c /home/agent agent\n" || stderr.String() != "oops\n" {
		t.Errorf("%d, %v, %q, %q", status, err, &stdout, &stderr)
	}
	endless, _ := io.Pipe()
	defer endless.Close()
	expect(t, linuxbackend.Config{FS: view, Stdin: endless}, "kill -9 $$", "137")
	expect(t, linuxbackend.Config{FS: view}, strings.Repeat("((n++))\n", 30_000)+"echo $n", "30000\n0")
}

func TestBuildsAndRunsAProgramInTheWorkspace(t *testing.T) {
	storetest.NeedPrograms(t, "cc")
	view := newStore(t).FS()
	must(t, view.WriteFile("main.c", []byte("int main() { return 7; }\n"), 0o644))
	must(t, view.Mkdir("/data", 0o755))
	must(t, view.Symlink("data", "/link"))
	must(t, view.Lsetattr("main.c", sqlfs.AttrChange{UID: new(uint32(1234))}))
	expect(t, linuxbackend.Config{FS: view}, "echo >> main.c; cc main.c; touch /tmp/a ~/b /link/c; ./a.out", "7")
	for _, name := range []string{"a.out", "/tmp/a", "/home/agent/b", "/data/c"} {
		if attr, err := view.Stat(name); err != nil || attr.UID != 0 {
			t.Errorf("%s: %+v, %v", name, attr, err)
		}
	}
}

func TestSeesNothingPrivate(t *testing.T) {
	t.Setenv("HOST_SECRET", "x")
	hostFile := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(hostFile, nil, 0o644))
	inheritable, err := syscall.Open(hostFile, syscall.O_RDONLY, 0)
	must(t, err)
	defer syscall.Close(inheritable)
	config := linuxbackend.Config{FS: newStore(t).FS()}
	expect(t, config, "ls -d "+hostFile+" /root /etc/shadow /etc/ssh /var /run 2>/dev/null; ls /home", "agent\n0")
	expect(t, config, `cat /proc/[0-9]*/environ 2>/dev/null | grep -ac HOST_SECRET; echo $$ /proc/$$/fd/*`,
		"0\n2 /proc/2/fd/0 /proc/2/fd/1 /proc/2/fd/2 /proc/2/fd/3\n0")
	expect(t, config, `awk '/^Cap(Eff|Prm|Bnd)/ { print $2 + 0 }' /proc/self/status`, "0\n0\n0\n0")
	expect(t, config, `for d in / /usr /etc /home; do [ -w $d ] && echo $d; done; [ -t 0 ]`, "1")
	if os.Geteuid() == 0 {
		expect(t, config, `awk '$5 == "/dev/null" { print substr($6, 1, 2) }' /proc/self/mountinfo; : > /dev/null`, "ro\n0")
	}
}

func TestWorkspaceLinkDoesNotLeadToTheHost(t *testing.T) {
	view, hostDir := newStore(t).FS(), t.TempDir()
	must(t, os.WriteFile(hostDir+"/file", nil, 0o644))
	must(t, view.RemoveAll("/tmp"))
	must(t, view.Symlink(hostDir, "/tmp"))
	expect(t, linuxbackend.Config{FS: view}, "[ -e /tmp/file ]", "1")
}

func TestNetworkOnlyWhenAsked(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	script := fmt.Sprintf("(: > /dev/tcp/127.0.0.1/%d) 2>/dev/null", listener.Addr().(*net.TCPAddr).Port)
	view := newStore(t).FS()
	expect(t, linuxbackend.Config{FS: view}, script, "1")
	expect(t, linuxbackend.Config{FS: view, Network: true}, script, "0")
}

func TestBindsAreReadOnlyAndLeaveNoTrace(t *testing.T) {
	view, dir := newStore(t).FS(), t.TempDir()
	must(t, os.WriteFile(dir+"/file", []byte("text\n"), 0o644))
	expect(t, linuxbackend.Config{FS: view, ReadOnlyBinds: []string{dir, dir + ":/opt/tools", dir + "/file:/tmp/a/b"}},
		"cat "+dir+"/file /opt/tools/file /tmp/a/b; touch /opt/tools/new 2>/dev/null", "text\ntext\ntext\n1")
	if entries, err := view.ReadDir("/tmp"); len(entries) > 0 || err != nil {
		t.Errorf("/tmp has %v, %v", entries, err)
	}
}

func TestFailureToStartNamesItsCause(t *testing.T) {
	view := newStore(t).FS()
	fails := func(config linuxbackend.Config, words string) {
		t.Helper()
		config.FS = view
		if _, err := linuxbackend.Run(t.Context(), "true", config); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	fails(linuxbackend.Config{Environ: []string{"A=\x00--share-net"}}, "NUL")
	fails(linuxbackend.Config{ReadOnlyBinds: []string{t.TempDir() + "/missing"}}, "--ro-bind")
	fails(linuxbackend.Config{ReadOnlyBinds: []string{t.TempDir() + ":/usr/no/such/place"}}, "bwrap")
	t.Setenv("PATH", t.TempDir())
	fails(linuxbackend.Config{}, "install the bubblewrap package")
}

// marker is an argument for sleep by which this test's processes can be found.
func marker() string { return fmt.Sprint("9", os.Getpid(), time.Now().Nanosecond()) }

func running(marker string) bool {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range names {
		if line, _ := os.ReadFile(name); strings.Contains(string(line), marker) {
			return true
		}
	}
	return false
}

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) { f(); return len(p), nil }

func TestNoProcessOutlivesTheScript(t *testing.T) {
	view, marker := newStore(t).FS(), marker()
	expect(t, linuxbackend.Config{FS: view}, "setsid sleep "+marker+" > held &", "0")
	cause := errors.New("out of time")
	ctx, cancel := context.WithCancelCause(t.Context())
	_, err := linuxbackend.Run(ctx, "trap '' TERM; setsid sleep "+marker+" & echo; wait",
		linuxbackend.Config{FS: view, Stdout: writerFunc(func() { cancel(cause) })})
	if !errors.Is(err, cause) || running(marker) {
		t.Errorf("%v; still running: %v", err, running(marker))
	}
}

func TestCancellingAtAnyMomentEndsIt(t *testing.T) {
	view, marker := newStore(t).FS(), marker()
	for delay := time.Duration(0); delay < 40*time.Millisecond; delay += 2 * time.Millisecond {
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		_, err := linuxbackend.Run(ctx, "sleep "+marker, linuxbackend.Config{FS: view})
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || running(marker) {
			t.Errorf("after %v: %v; still running: %v", delay, err, running(marker))
		}
	}
}

func TestKillLeavesNothingAndLosesNothingPrinted(t *testing.T) {
	store, marker := newStore(t), marker()
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "RUN_IN_WORKSPACE="+store.Path(), "SCRIPT=mkdir made; sleep "+marker+" & echo; wait")
	stdout, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, errors.Join(err, child.Process.Kill()))
	_ = child.Wait()
	if table, _ := os.ReadFile("/proc/self/mountinfo"); strings.Contains(string(table), "fuse.sandbox") {
		t.Error("the mount shows on the host")
	}
	for deadline := time.Now().Add(10 * time.Second); running(marker); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the script is still running")
		}
	}
	_, err = store.FS().Stat("made")
	must(t, err)
}
