// Package storetest gives a test a workspace that is checked when the test ends, and says what
// a test does when the machine lacks something.
package storetest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

// New returns a new workspace, in a [MemoryDir].
func New(t testing.TB) *sqlfs.Store {
	t.Helper()
	return Open(t, filepath.Join(MemoryDir(t), "workspace.db"))
}

// Open opens the workspace at path, making it if need be. Each opening stands for a process.
func Open(t testing.TB, path string) *sqlfs.Store {
	t.Helper()
	store, err := sqlfs.Open(path, sqlfs.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		Check(t, store)
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

// Workspace is a *sqlfs.Store or a *computerfs.Workspace.
type Workspace interface {
	FS() *sqlfs.FS
	SetQuota(bytes int64) error
	Check(ctx context.Context) (problems []string, err error)
}

// Check fails the test if the workspace is not consistent.
func Check(t testing.TB, store Workspace) {
	t.Helper()
	if problems, err := store.Check(context.Background()); err != nil || len(problems) > 0 {
		t.Errorf("check: %q, %v", problems, err)
	}
}

// Lacks skips a test for something that this machine lacks. Under CI it fails the test.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI lacks %s", what)
	}
	t.Skipf("this machine lacks %s", what)
}

// NeedPrograms calls Lacks unless each program is on PATH.
func NeedPrograms(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Lacks(t, program)
		}
	}
}

// NeedFUSE calls Lacks unless this user may open /dev/fuse.
func NeedFUSE(t testing.TB) {
	t.Helper()
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil {
		Lacks(t, "/dev/fuse")
	}
	_ = device.Close() // nothing was written
}

// NeedNamespaces calls Lacks unless this user may mount FUSE in a user namespace, as the Linux backend
// and computerfs run do.
func NeedNamespaces(t testing.TB) {
	t.Helper()
	NeedFUSE(t)
	if err := tryNamespaces(); err != nil {
		Lacks(t, "permission to create user namespaces: "+err.Error())
	}
}

// Eventually waits until a condition holds. It fails the test after a minute, which is far more than
// any condition needs, so that a busy host fails no test.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for this: %s", what)
		}
	}
}

// IsLong reports whether this is one of the long runs, which set COMPUTERFS_LONG.
func IsLong() bool { return os.Getenv("COMPUTERFS_LONG") != "" }

// Size returns how large an input is, or how often a test repeats its work.
func Size(usual, long int) int {
	if IsLong() {
		return long
	}
	return usual
}

// Seeds returns how many seeds a random test tries: the usual number, one with -short, and ten times
// as many in the long runs.
func Seeds(usual uint64) uint64 {
	switch {
	case testing.Short():
		return 1
	case IsLong():
		return 10 * usual
	}
	return usual
}
