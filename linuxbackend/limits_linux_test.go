package linuxbackend_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
)

var (
	wantCgroups = flag.String("cgroups", "", "yes or no: fail unless machines get cgroups, or unless they get none")
	disposable  = flag.Bool("disposable", false, "this host is a virtual machine, so fork bombs need no end of their own")
)

const (
	memoryWords  = "memory limit of 128 MiB"
	processWords = "limit of 100 processes"
)

func newSmallMachine(t *testing.T) *testMachine {
	storetest.NeedPrograms(t, "perl", "python3")
	return newMachine(t, linuxbackend.Config{MemoryBytes: 128 << 20, Processes: 100})
}

// hold is a command that takes so many MiB, and then runs more Perl.
func hold(mebibytes int, then string) string {
	return fmt.Sprintf(`perl -e 'vec($m, %d << 20, 8) = 1; %s'`, mebibytes, then)
}

// runToItsEnd waits for a script's leftovers too.
func (m *testMachine) runToItsEnd(script string) (status int, printed string) {
	m.t.Helper()
	outcome, output := m.call(linuxbackend.Call{Script: script})
	status = outcome.Status
	if outcome.Leftovers != nil {
		ctx, cancel := context.WithTimeout(m.t.Context(), *patience)
		defer cancel()
		var err error
		status, err = outcome.Leftovers.Wait(ctx)
		must(m.t, err)
	}
	return status, output.String()
}

func TestLimitEndsTheCommandThatPassesItAndNoOther(t *testing.T) {
	t.Parallel()
	python := func(code string) string { return "python3 -c 'import ctypes, mmap, os, threading, time\n" + code + "'" }
	bomb := `b() { if (($1)); then b $(($1 - 1)) & b $(($1 - 1)) & fi; exec sleep 600; }; b 8`
	if *disposable {
		bomb = `b() { b | b & }; b; sleep 600`
	}
	for _, hog := range []struct{ name, script, words string }{
		{"one hog", hold(400, "sleep 600"), memoryWords},
		{"a hog left behind", "(sleep 0.2; setsid " + hold(400, "sleep 600") + ") &", memoryWords},
		{"many small hogs", "for n in {1..40}; do " + hold(8, "sleep 600") + " & done; wait", memoryWords},
		{"pages copied after a fork", hold(20, `fork for 1..3; $m =~ tr/\0/x/; sleep 600`), memoryWords},
		{"one file", "head -c 400M /dev/zero > /dev/shm/big", memoryWords},
		{"one file at a stroke", "fallocate -l 100M /dev/shm/big", memoryWords},
		{"many files", "for n in {1..400}; do head -c 1M /dev/zero > /dev/shm/$n; done", memoryWords},
		{"a deleted file", "exec 3> /dev/shm/a; rm /dev/shm/a; head -c 100M /dev/zero >&3; sleep 600", memoryWords},
		{"a nameless file", python(`f = os.memfd_create("a")
for n in range(400): os.write(f, bytes(1 << 20))
time.sleep(600)`), memoryWords},
		{"a shared mapping", python(`m = mmap.mmap(-1, 400 << 20)
for n in range(400): m.write(bytes(1 << 20))
time.sleep(600)`), memoryWords},
		{"segments", `perl -e 'shmwrite(shmget(0, 4 << 20, 0600), "", 0, 4 << 20) for 1..100; sleep 600'`, memoryWords},
		{"a hog whose first thread has ended", python(`def hog():
  time.sleep(0.2); m = b"x" * (400 << 20); time.sleep(600)
threading.Thread(target=hog).start(); ctypes.CDLL(None).pthread_exit(0)`), memoryWords},
		{"a fork bomb", bomb, processWords},
		{"a thread bomb", python(`for n in range(500): threading.Thread(target=time.sleep, args=[600]).start()`), processWords},
		{"zombies", `perl -e 'for (1..300) { $p = fork; exit if defined $p && !$p } sleep 600'`, processWords},
	} {
		t.Run(hog.name, func(t *testing.T) {
			m := newSmallMachine(t)
			// The bystander has more than half of the memory, and of the processes.
			m.leave("echo kept > /dev/shm/kept; for n in {1..52}; do sleep 600 & done; " +
				hold(58, `$0 = "bystander"; open F, ">up"; sleep 600`) + " &")
			m.expect("until [ -e up ]; do sleep 0.01; done", "0")
			status, printed := m.runToItsEnd(hog.script)
			words := hog.words
			if hog.name == "a fork bomb" && strings.Contains(printed, memoryWords) {
				words = memoryWords // it passes both
			}
			if status != 137 || !strings.Contains(printed, "killed for exceeding the "+words) {
				t.Errorf("got status %d after %q", status, printed[max(0, len(printed)-500):])
			}
			m.expect("cat /dev/shm/kept; cat /proc/[0-9]*/comm | grep -cE 'sleep|bystander'; "+hold(25, "select $a, $a, $a, 0.2"),
				"kept\n53\n0")
		})
	}
}

func TestLimitCountsSharedPagesOnce(t *testing.T) {
	t.Parallel()
	m := newSmallMachine(t)
	m.expect(hold(70, "fork for 1..3; sleep 1; 1 until wait < 0"), "0")
	m.expect(`python3 -c 'import mmap, os, time
for file in -1, os.open("/dev/shm/a", os.O_RDWR | os.O_CREAT), os.memfd_create("a"):
  if file >= 0: os.ftruncate(file, 30 << 20)
  m = mmap.mmap(file, 30 << 20)
  for n in range(30): m.write(bytes(1 << 20))
  globals()[str(file)] = m
time.sleep(1)'; rm /dev/shm/a`, "0")
	// Until the pipe has a reader, the child that is to open it runs in its parent's memory.
	m.expect(`mkfifo /dev/shm/pipe; python3 -c 'import os
m = b"x" * (80 << 20); open("big", "w")
os.posix_spawn("/bin/true", ["true"], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 1, "/dev/shm/pipe", os.O_WRONLY, 0)])
os.wait()' & until [ -e big ]; do sleep 0.1; done; sleep 1; cat /dev/shm/pipe; wait $!`, "0")
}

func TestLimitLeavesOutTheKernelsCaches(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{MemoryBytes: 32 << 20})
	m.expect("dd if=/dev/zero of=big bs=1M count=110 status=none", "0")
	m.expect("wc -l < big", "0\n0")
}

func TestLimitSparesTheCommandThatTakesTheLastByte(t *testing.T) {
	t.Parallel()
	m := newSmallMachine(t)
	outcome, printed := m.call(linuxbackend.Call{Script: hold(122, `open F, ">up"; sleep 600`) + " &"})
	m.expect("until [ -e up ]; do sleep 0.1; done; "+hold(7, "sleep 2"), "0")
	ctx, cancel := context.WithTimeout(t.Context(), *patience)
	defer cancel()
	status, err := outcome.Leftovers.Wait(ctx)
	if status != 137 || err != nil || !strings.Contains(printed.String(), memoryWords) {
		t.Errorf("got %d, %v after %q", status, err, printed)
	}
}

func TestLimitOnProcessorTimeHolds(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{CPUs: 0.1})
	_, printed := m.runToItsEnd(`spin() { while ((SECONDS < 6)); do :; done; }
		TIMEFORMAT=%P; time { spin & spin & wait; }`)
	var percent float64
	// A busy host can only lower the figure.
	if _, err := fmt.Sscan(printed, &percent); err != nil || percent > 20 {
		t.Errorf("it had %q percent of a processor", printed)
	}
}

func TestLimitOutOfRangeIsRefused(t *testing.T) {
	t.Parallel()
	for _, config := range []linuxbackend.Config{{MemoryBytes: 1 << 20}, {Processes: -1}, {CPUs: -1}, {CPUs: math.NaN()}} {
		if err := newMachine(t, config).Check(t.Context()); err == nil || !strings.Contains(err.Error(), "at least") {
			t.Errorf("got %v", err)
		}
	}
	huge := linuxbackend.Config{MemoryBytes: math.MaxInt64, Processes: math.MaxInt, CPUs: math.Inf(1)}
	newMachine(t, huge).expect("sleep 0.1", "0")
}

// cgroupsOf lists those that a process has made.
func cgroupsOf(pid int) (found []string) {
	_ = filepath.WalkDir("/sys/fs/cgroup", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasPrefix(filepath.Base(name), fmt.Sprint("computerfs-machine-", pid, "-")) {
			found = append(found, name)
		}
		return nil
	})
	return found
}

func TestLimitLeavesNoCgroup(t *testing.T) {
	before, err := os.ReadFile("/proc/self/cgroup")
	must(t, err)
	m := newMachine(t, linuxbackend.Config{})
	must(t, m.Check(t.Context()))
	if made := cgroupsOf(os.Getpid()); *wantCgroups != "" && (len(made) > 0) != (*wantCgroups == "yes") {
		t.Errorf("the machine has the cgroups %q", made)
	}
	must(t, m.Close())
	if left := cgroupsOf(os.Getpid()); len(left) > 0 {
		t.Errorf("closing left %q", left)
	}

	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "RUN_IN_WORKSPACE="+m.store.Path(), "SCRIPT=sleep 600 & echo; wait")
	stdout, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, errors.Join(err, child.Process.Kill()))
	_ = child.Wait()
	eventually(t, "the cgroups and their janitor have gone", func() bool {
		after, _ := os.ReadFile("/proc/self/cgroup")
		return len(cgroupsOf(child.Process.Pid)) == 0 && string(after) == string(before) &&
			!running(fmt.Sprint("computerfs-machine-", child.Process.Pid, "-"))
	})
}

func TestRootHasTheSameLimitsWithNoCgroups(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		storetest.Lacks(t, "root, to hide the cgroups")
	}
	storetest.NeedPrograms(t, "unshare")
	output, err := exec.Command("unshare", "--mount", "sh", "-ec",
		`mount -t tmpfs none /sys/fs/cgroup; exec "$0" -test.run ^TestLimit -cgroups no -disposable="$1"`,
		os.Args[0], fmt.Sprint(*disposable)).CombinedOutput()
	if err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
