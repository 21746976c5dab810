package linuxbackend_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
)

func TestCallsShareProcessesAndPorts(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "perl", "pkill")
	m := newMachine(t, linuxbackend.Config{})
	if _, err := m.Dial(t.Context(), 80); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("with no machine, got %v", err)
	}
	outcome, printed := m.call(linuxbackend.Call{Script: `echo before; perl -MIO::Socket::INET -e '
		$| = 1; $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:80", Listen => 5); open F, ">up";
		while ($c = $s->accept) { print "asked\n"; print $c "hello\n"; close $c }' &`})
	if printed.String() != "before\n" || outcome.Leftovers == nil {
		t.Fatalf("%+v, %q", outcome, printed)
	}
	m.expect("until [ -e up ]; do sleep 0.01; done; cat < /dev/tcp/localhost/80", "hello\n0")
	conn, err := m.Dial(t.Context(), 80)
	must(t, err)
	defer conn.Close()
	if answer, err := io.ReadAll(conn); string(answer) != "hello\n" {
		t.Errorf("from outside, got %q, %v", answer, err)
	}
	m.expect("pkill perl", "0")
	status, err := outcome.Leftovers.Wait(t.Context())
	if status != 128+15 || err != nil || printed.String() != "before\nasked\nasked\n" {
		t.Errorf("%d, %v, %q", status, err, printed)
	}
}

func TestNoSignalFromAScriptEndsTheMachine(t *testing.T) {
	t.Parallel()
	m, marker := newMachine(t, linuxbackend.Config{}), marker()
	m.leave("sleep " + marker + " &")
	m.expect("for n in {1..64}; do kill -$n 1; done; sleep 0.1; cat /proc/[0-9]*/comm | grep -c sleep", "1\n0")
}

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestStoppingACallKillsAllOfItAndNoOther(t *testing.T) {
	t.Parallel()
	m, bystander, marker := newMachine(t, linuxbackend.Config{}), marker(), marker()
	m.leave("sleep " + bystander + " &")
	cause := errors.New("out of time")
	ctx, cancel := context.WithCancelCause(t.Context())
	_, err := m.Run(ctx, linuxbackend.Call{
		Script: "trap '' TERM; (setsid sleep " + marker + " &); echo; while :; do sleep " + marker + " & sleep 0.001; done",
		FS:     m.files, Stdout: writerFunc(func() { cancel(cause) }),
	})
	if !errors.Is(err, cause) || running(marker) {
		t.Errorf("%v; it still runs: %v", err, running(marker))
	}
	eventually(t, "the other call's process is seen", func() bool { return running(bystander) })
	outcome, _ := m.call(linuxbackend.Call{Script: "(setsid sleep " + marker + " > held &)"})
	if _, err := outcome.Leftovers.Wait(ctx); !errors.Is(err, cause) || running(marker) {
		t.Errorf("%v; it still runs: %v", err, running(marker))
	}
}

func TestCancellingAtAnyMomentEndsIt(t *testing.T) {
	t.Parallel()
	store, marker := newStore(t), marker()
	for delay := time.Duration(0); delay < 60*time.Millisecond; delay += 2 * time.Millisecond {
		machine := linuxbackend.New(linuxbackend.Config{FS: store.FS()})
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		_, err := machine.Run(ctx, linuxbackend.Call{Script: "sleep " + marker, FS: store.FS()})
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || running(marker) {
			t.Errorf("after %v: %v; still running: %v", delay, err, running(marker))
		}
		must(t, machine.Close())
	}
}

func TestAnIdleMachineStopsButNotUnderALeftover(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{Idle: 20 * time.Millisecond})
	outcome, _ := m.call(linuxbackend.Call{Script: "touch /dev/shm/mark; sleep 600 &"})
	time.Sleep(100 * time.Millisecond)
	m.expect("[ -e /dev/shm/mark ] && kill -9 -1", "0")
	_, err := outcome.Leftovers.Wait(t.Context())
	must(t, err)
	eventually(t, "a call meets a new machine", func() bool {
		time.Sleep(100 * time.Millisecond)
		outcome, _ := m.call(linuxbackend.Call{Script: "[ -e /dev/shm/mark ]"})
		return outcome.Status == 1
	})
}

func TestClosingEndsEveryCall(t *testing.T) {
	t.Parallel()
	m, marker := newMachine(t, linuxbackend.Config{}), marker()
	outcome, _ := m.call(linuxbackend.Call{Script: "sleep " + marker + " &"})
	must(t, m.Close())
	if _, err := outcome.Leftovers.Wait(t.Context()); err == nil || running(marker) {
		t.Errorf("%v; still running: %v", err, running(marker))
	}
}

func TestKillLeavesNothingAndLosesNothingPrinted(t *testing.T) {
	t.Parallel()
	store, marker := newStore(t), marker()
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "RUN_IN_WORKSPACE="+store.Path(),
		"SCRIPT=echo text > made; setsid sleep "+marker+" & echo; wait")
	stdout, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, errors.Join(err, child.Process.Kill()))
	_ = child.Wait()
	if table, _ := os.ReadFile("/proc/self/mountinfo"); strings.Contains(string(table), "fuse.sandbox") {
		t.Error("the mount shows on the host")
	}
	eventually(t, "the script has gone", func() bool { return !running(marker) })
	if content, err := store.FS().ReadFile("made"); string(content) != "text\n" {
		t.Errorf("got %q, %v", content, err)
	}
}

func TestAStoppedCallMayCleanUp(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	_, err := m.Run(ctx, linuxbackend.Call{
		Script: "trap '> cleaned' EXIT; echo; sleep 600", FS: m.files, Stdout: writerFunc(cancel),
	})
	if _, missing := m.files.Stat("cleaned"); !errors.Is(err, context.Canceled) || missing != nil {
		t.Errorf("%v, %v", err, missing)
	}
}
