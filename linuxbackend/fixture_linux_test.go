package linuxbackend_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

var patience = flag.Duration("patience", time.Minute, "how long a script may take")

// TestMain lets the test binary stand for a computerfs that can be killed.
func TestMain(m *testing.M) {
	if path := os.Getenv("RUN_IN_WORKSPACE"); path != "" {
		store, err := sqlfs.Open(path, sqlfs.Options{})
		if err == nil {
			_, err = linuxbackend.New(linuxbackend.Config{FS: store.FS()}).Run(context.Background(),
				linuxbackend.Call{Script: os.Getenv("SCRIPT"), FS: store.FS(), Stdout: os.Stdout})
		}
		panic(err)
	}
	storetest.OverlapWaits()
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testMachine is a machine on a workspace of its own.
type testMachine struct {
	*linuxbackend.Machine
	t     testing.TB
	store *sqlfs.Store
	files *sqlfs.FS
}

func newStore(t testing.TB) *sqlfs.Store {
	storetest.NeedNamespaces(t)
	return storetest.New(t)
}

func newMachine(t testing.TB, config linuxbackend.Config) *testMachine {
	store := newStore(t)
	config.FS = store.FS()
	m := &testMachine{Machine: linuxbackend.New(config), t: t, store: store, files: store.FS()}
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

// transcript is output that may still be growing.
type transcript struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// call runs a call, and returns its two streams as one. Its leftovers are the caller's.
func (m *testMachine) call(call linuxbackend.Call) (linuxbackend.Outcome, *transcript) {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), *patience)
	defer cancel()
	printed := &transcript{}
	call.Stdout, call.Stderr = printed, printed
	if call.FS == nil {
		call.FS = m.store.FS()
	}
	outcome, err := m.Run(ctx, call)
	if err != nil {
		m.t.Fatalf("%.300s\n%v\n%s", call.Script, err, printed)
	}
	return outcome, printed
}

// expect runs a script, and compares its output and status with want.
func (m *testMachine) expect(script, want string) {
	m.t.Helper()
	m.expectOf(linuxbackend.Call{Script: script}, want)
}

func (m *testMachine) expectOf(call linuxbackend.Call, want string) linuxbackend.Outcome {
	m.t.Helper()
	outcome, printed := m.call(call)
	if got := fmt.Sprint(printed.String(), outcome.Status); got != want || outcome.Leftovers != nil {
		m.t.Errorf("%.300s\n got %q, with leftovers: %v\nwant %q", call.Script, got, outcome.Leftovers != nil, want)
	}
	return outcome
}

// leave runs a script that leaves something running, until the test ends.
func (m *testMachine) leave(script string) {
	m.t.Helper()
	outcome, printed := m.call(linuxbackend.Call{Script: script})
	if outcome.Leftovers == nil {
		m.t.Fatalf("%s left nothing: %s", script, printed)
	}
	m.t.Cleanup(func() { _, _ = outcome.Leftovers.Wait(m.t.Context()) })
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(*patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

// marker is an argument for sleep by which a test's processes can be found.
func marker() string { return fmt.Sprintf("9%d%09d", os.Getpid(), time.Now().Nanosecond()) }

func running(marker string) bool {
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range names {
		if line, _ := os.ReadFile(name); strings.Contains(string(line), marker) {
			return true
		}
	}
	return false
}

func cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
