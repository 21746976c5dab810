package fusedevice_test

import (
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// witness answers statfs with the core that its thread is pinned to, plus one, or else with 0.
type witness struct {
	fuse.RawFileSystem
	lowered atomic.Bool
	// The first request that a pinned thread gets after hold is set is signalled on held, and waits for it.
	hold atomic.Bool
	held chan struct{}
}

func (w *witness) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	if !hasUsualPolicy(0) {
		w.lowered.Store(true)
	}
	cores := coresOf(0)
	if len(cores) != 1 {
		return fuse.OK
	}
	out.Blocks = uint64(cores[0] + 1)
	if w.hold.Swap(false) {
		w.held <- struct{}{}
		<-w.held
	}
	return fuse.OK
}

func hasUsualPolicy(thread int) bool {
	attributes, err := unix.SchedGetAttr(thread, 0)
	return err != nil || attributes.Policy == unix.SCHED_NORMAL
}

// coresOf returns none for a thread that has ended.
func coresOf(thread int) (cores []int) {
	var set unix.CPUSet
	_ = unix.SchedGetaffinity(thread, &set)
	for core := 0; len(cores) < set.Count(); core++ {
		if set.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores
}

func serveWitness(t *testing.T) (files *witness, dir string, cores []int) {
	cores = coresOf(0)
	if os.Geteuid() != 0 {
		storetest.Lacks(t, "root")
	}
	if len(cores) < 2 {
		t.Skip("with one core, every thread is on its caller's")
	}
	files = &witness{RawFileSystem: fuse.NewDefaultRawFileSystem(), held: make(chan struct{})}
	return files, serve(t, files, 128<<10), cores
}

// callFrom makes requests from a core until one is answered there.
func callFrom(t *testing.T, core int, dir string) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, pinned unix.CPUSet
	pinned.Set(core)
	if unix.SchedGetaffinity(0, &before) != nil || unix.SchedSetaffinity(0, &pinned) != nil {
		t.Error("the caller cannot be pinned")
		return
	}
	defer func() { _ = unix.SchedSetaffinity(0, &before) }()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		var stat syscall.Statfs_t
		if syscall.Statfs(dir, &stat) == nil && stat.Blocks == uint64(core+1) {
			return
		}
	}
	t.Errorf("no request was answered on core %d", core)
}

func TestABusyCallerIsAnsweredOnItsCoreAndThreadsArePutBack(t *testing.T) {
	files, dir, cores := serveWitness(t)
	for _, core := range []int{cores[0], cores[1], cores[0]} {
		callFrom(t, core, dir)
	}
	if files.lowered.Load() {
		t.Error("a request was worked on under the idle policy")
	}
	allAsBefore := func() bool {
		threads, _ := os.ReadDir("/proc/self/task")
		for _, entry := range threads {
			if thread, _ := strconv.Atoi(entry.Name()); len(coresOf(thread)) == 1 || !hasUsualPolicy(thread) {
				return false
			}
		}
		return true
	}
	for deadline := time.Now().Add(time.Minute); !allAsBefore(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a thread of an idle mount stays pinned or lowered")
		}
	}
	if err := syscall.Statfs(dir, &syscall.Statfs_t{}); err != nil {
		t.Error(err)
	}
}

func TestABlockedCompanionHoldsUpNoOtherRequest(t *testing.T) {
	files, dir, cores := serveWitness(t)
	files.hold.Store(true)
	done := make(chan struct{})
	go func() {
		defer close(done)
		callFrom(t, cores[0], dir)
	}()
	select {
	case <-files.held:
	case <-done:
		return // it has failed
	}
	if err := syscall.Statfs(dir, &syscall.Statfs_t{}); err != nil {
		t.Error(err)
	}
	files.held <- struct{}{}
	<-done
}
