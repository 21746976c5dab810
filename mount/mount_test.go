//go:build linux

package mount_test

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/mount"
)

func TestLocateNamesTheWorkspaceAndPath(t *testing.T) {
	store := storetest.Open(t, filepath.Join(t.TempDir(), `odd, #name \.db`))
	for root, path := range map[string]string{"": "/workspace", "/": "/", "/tmp": "/tmp"} {
		must(t, store.FS().Mkdir(path+"/a b", 0o755))
		dir := mountView(t, store.FS(), mount.Options{Root: root, ReadOnly: root == "/"})
		got, found := mount.Locate(dir + "/a b")
		if !found || got.Source != store.Path() || got.Root != path || got.Dir != dir ||
			got.Path != filepath.Join(path, "a b") || got.ReadOnly != (root == "/") {
			t.Errorf("root %q: %+v, %v", root, got, found)
		}
	}
	if got, found := mount.Locate(t.TempDir()); found {
		t.Errorf("outside a mount: %+v", got)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	dir, store := mounted(t)
	for _, c := range []struct{ dir, root, words string }{
		{dir, "", "mounted there already"},
		{filepath.Dir(store.Path()), "", "hide its own workspace"},
		{t.TempDir() + "/missing", "", "no such file"},
		{os.Args[0], "", "not a directory"},
		{t.TempDir(), "/missing", "/missing in the workspace"},
	} {
		server, err := mount.Mount(store.FS(), c.dir, mount.Options{Root: c.root})
		if err == nil {
			must(t, server.Unmount())
		}
		if err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if err := mount.Unmount(t.TempDir()); err == nil || !strings.Contains(err.Error(), "no workspace") {
		t.Error(err)
	}
	inUse, err := os.Open(dir)
	must(t, err)
	defer inUse.Close()
	if err := mount.Unmount(dir); !errors.Is(err, syscall.EBUSY) {
		t.Error(err)
	}
}

func TestReadOnlyMountOfASnapshot(t *testing.T) {
	store := storetest.New(t)
	must(t, store.FS().WriteFile("f", []byte("then"), 0o644))
	must(t, store.CreateSnapshot(t.Context(), "s"))
	must(t, store.FS().WriteFile("f", []byte("now"), 0o644))
	view, err := store.SnapshotFS("s")
	must(t, err)
	dir := mountView(t, view, mount.Options{ReadOnly: true})
	wantContent(t, os.ReadFile, dir+"/f", "then")
	if err := os.Remove(dir + "/f"); !errors.Is(err, syscall.EROFS) {
		t.Error(err)
	}
}

func TestUnmountWaitsForTheServer(t *testing.T) {
	store := storetest.New(t)
	var closed atomic.Bool
	dir := mountView(t, store.FS(), mount.Options{AfterUnmount: func() error {
		time.Sleep(50 * time.Millisecond)
		closed.Store(true)
		return nil
	}})
	if err := mount.Unmount(dir); err != nil || !closed.Load() {
		t.Errorf("%v; closed: %v", err, closed.Load())
	}
}

func TestMountPassesOnNoInheritedDescriptor(t *testing.T) {
	var pipe [2]int
	must(t, syscall.Pipe2(pipe[:], syscall.O_NONBLOCK))
	defer syscall.Close(pipe[0])
	mounted(t)
	must(t, syscall.Close(pipe[1]))
	eventually(t, "the pipe's end", func() bool { _, err := syscall.Read(pipe[0], make([]byte, 1)); return err == nil })
}

func startServer(t *testing.T, workspace, dir, manner string) (*exec.Cmd, *bufio.Reader) {
	storetest.NeedFUSE(t)
	server := part("serve", workspace, dir, manner)
	stdout, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { kill(server); _ = mount.Unmount(dir) })
	output := bufio.NewReader(stdout)
	_, err = output.ReadString('\n')
	must(t, err)
	return server, output
}

func kill(server *exec.Cmd) {
	_ = server.Process.Kill()
	_ = server.Wait()
}

func TestKillLosesNothingClosedAndTheDeadMountIsReplaced(t *testing.T) {
	store, dir := storetest.New(t), t.TempDir()
	var log string
	for _, line := range strings.SplitAfter("a\nb\nc\nd\ne\nf", "\n") {
		server, _ := startServer(t, store.Path(), dir, "promptly")
		unfinished, err := os.Create(dir + "/unfinished")
		must(t, err)
		_, err = unfinished.Write(make([]byte, 1<<20))
		must(t, errors.Join(err, os.Remove(unfinished.Name())))
		if log += line; len(log)%4 == 0 {
			must(t, appendTo(dir+"/log", line))
		} else {
			must(t, os.WriteFile(dir+"/log", []byte(log), 0o644))
		}
		kill(server)
		_ = unfinished.Close()
		wantContent(t, store.FS().ReadFile, "log", log)
	}
	must(t, mount.Unmount(dir))
	if got := names(t, dir); got != "[]" {
		t.Errorf("after unmounting: %s", got)
	}
}

// A server that is telling the kernel of a change waits, deaf to signals, for requests in progress.
func TestKillInTheMidstOfInvalidationFreesEveryone(t *testing.T) {
	store, dir := storetest.New(t), t.TempDir()
	must(t, store.FS().WriteFile("f", []byte("old"), 0o644))
	server, output := startServer(t, store.Path(), dir, "stall")
	if os.Geteuid() != 0 {
		storetest.Lacks(t, "root, to free a server that is stuck")
	}
	read := make(chan error)
	go func() { _, err := os.ReadFile(dir + "/f"); read <- err }()
	_, err := output.ReadString('\n')
	must(t, err)
	must(t, store.FS().WriteFile("f", []byte("new"), 0o644)) // gives up on the mount after a second
	stuck := time.AfterFunc(10*time.Second, func() {
		t.Error("the killed server does not end")
		_ = syscall.Unmount(dir, syscall.MNT_FORCE)
	})
	defer stuck.Stop()
	kill(server)
	if err := <-read; err == nil {
		t.Error("the stalled read succeeded")
	}
}

func appendTo(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
