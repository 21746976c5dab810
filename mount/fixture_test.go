//go:build linux

package mount_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/sqlfs"
)

// TestMain lets the test binary play the parts that need a process of their own.
func TestMain(m *testing.M) {
	parts := map[string]func(arguments []string) error{
		"serve": serveUntilKilled, "map": writeThroughMapping, "lock": lockAsTold,
	}
	if part := parts[os.Getenv("PART")]; part != nil {
		if err := part(os.Args[1:]); err != nil {
			panic(err)
		}
		return
	}
	os.Exit(m.Run())
}

func part(name string, arguments ...string) *exec.Cmd {
	child := exec.Command(os.Args[0], arguments...)
	child.Env, child.Stderr = append(os.Environ(), "PART="+name), os.Stderr
	return child
}

func serveUntilKilled(arguments []string) error {
	store, err := sqlfs.Open(arguments[0], sqlfs.Options{})
	if err != nil {
		return err
	}
	view := lowlevel.FS.WithObserver(store.FS(), func(operation, _ string, _ time.Time, _ error) {
		if operation == "read" && arguments[2] == "stall" {
			fmt.Println("stalled")
			time.Sleep(time.Hour)
		}
	})
	server, err := mount.Mount(view, arguments[1], mount.Options{AfterUnmount: store.Close})
	if err != nil {
		return err
	}
	fmt.Println("ready")
	return server.Wait()
}

// mountView mounts a view until the test ends, and returns the directory.
func mountView(t *testing.T, view *sqlfs.FS, options mount.Options) string {
	t.Helper()
	storetest.NeedFUSE(t)
	dir := t.TempDir()
	server, err := mount.Mount(view, dir, options)
	must(t, err)
	t.Cleanup(func() {
		if err := server.Unmount(); err != nil {
			t.Error(err, server.Detach())
		}
	})
	return dir
}

// mounted returns a new workspace's mount, and the same workspace as another process has it.
func mounted(t *testing.T) (dir string, other *sqlfs.Store) {
	t.Helper()
	store := storetest.New(t)
	other = storetest.Open(t, store.Path())
	return mountView(t, store.FS(), mount.Options{}), other
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bash runs a script in dir. It changes directory itself, since a child that starts there can deadlock.
func bash(t *testing.T, dir, script string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", `cd "$0"; `+script, dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v: %s", script, err, output)
	}
	return string(output)
}

func wantContent(t *testing.T, read func(string) ([]byte, error), name, want string) {
	t.Helper()
	if got, err := read(name); string(got) != want || err != nil {
		t.Fatalf("%s has %d bytes %.40q, %v; want %d bytes %.40q", name, len(got), got, err, len(want), want)
	}
}

func names(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var list []string
	for _, entry := range entries {
		list = append(list, entry.Name())
	}
	return fmt.Sprint(list)
}

// eventually waits for what is promised within 200 ms, with room for a busy machine.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw %s", what)
		}
	}
}
