package linuxbackend_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/linuxbackend"
)

// spareSession makes calls in a session, each once a bash is waiting for it.
type spareSession struct {
	*testMachine
	// mark is a variable by which the host finds that bash.
	mark string
	last linuxbackend.Outcome
}

func newSpareSession(t *testing.T) *spareSession {
	s := &spareSession{testMachine: newMachine(t, linuxbackend.Config{}), mark: "MARK=" + marker()}
	s.last = s.expectOf(s.callOf("mkdir d"), "0")
	return s
}

func (s *spareSession) callOf(script string) linuxbackend.Call {
	return linuxbackend.Call{Script: script, InSession: true, State: s.last.State, Environ: []string{s.mark}}
}

// awaitSpare returns the waiting bash's process ids, on the host and in the machine.
func (s *spareSession) awaitSpare() (onHost int, inMachine string) {
	s.t.Helper()
	eventually(s.t, "a bash waits", func() bool {
		dirs, _ := filepath.Glob("/proc/[0-9]*")
		for _, dir := range dirs {
			if line, _ := os.ReadFile(dir + "/cmdline"); !bytes.Contains(line, []byte("exec 3<&-; SECONDS=0")) {
				continue
			}
			environ, _ := os.ReadFile(dir + "/environ")
			status, _ := os.ReadFile(dir + "/status")
			_, ids, found := strings.Cut(string(status), "NSpid:")
			if found && bytes.Contains(environ, []byte(s.mark)) {
				ids, _, _ = strings.Cut(ids, "\n")
				onHost, _ = strconv.Atoi(filepath.Base(dir))
				inMachine = ids[strings.LastIndexByte(ids, '\t')+1:]
				return true
			}
		}
		return false
	})
	return onHost, inMachine
}

func TestASessionsNextCallFindsItsBashStarted(t *testing.T) {
	t.Parallel()
	s := newSpareSession(t)
	_, pid := s.awaitSpare()
	call := s.callOf("echo $$ $? $PWD /proc/[0-9]*; ls /proc/self/fd; cat; A=1; touch new\nnothing")
	call.Stdin = strings.NewReader("input\n")
	s.last = s.expectOf(call, fmt.Sprintf("%s 0 /workspace /proc/1 /proc/%[1]s\n0\n1\n2\n3\ninput\n", pid)+
		"bash: line 2: nothing: command not found\n127")
	_, pid = s.awaitSpare()
	s.expectOf(s.callOf("echo $$ $A *"), pid+" 1 d new\n0")
}

func TestACallThatDiffersGetsABashOfItsOwn(t *testing.T) {
	t.Parallel()
	const alone = "set -- /proc/[0-9]*; echo $# $PWD $B"
	s := newSpareSession(t)
	again := func() (onHost int) {
		s.expectOf(s.callOf(":"), "0")
		onHost, _ = s.awaitSpare()
		return onHost
	}

	again()
	s.expect(alone+" $MARK", "2 /workspace\n0")

	again()
	call := s.callOf(alone)
	call.Environ = append(call.Environ, "B=b")
	s.expectOf(call, "2 /workspace b\n0")

	again()
	var stdout, stderr transcript
	call = s.callOf(alone + "; echo apart >&2")
	call.FS, call.Stdout, call.Stderr = s.files, &stdout, &stderr
	_, err := s.Run(t.Context(), call)
	if err != nil || stdout.String() != "2 /workspace\n" || stderr.String() != "apart\n" {
		t.Errorf("%v, %q, %q", err, stdout.String(), stderr.String())
	}

	killed := again()
	must(t, syscall.Kill(killed, syscall.SIGKILL))
	eventually(t, "it is reaped", func() bool { return syscall.Kill(killed, 0) != nil })
	s.expectOf(s.callOf(alone), "2 /workspace\n0")
}

func TestAWaitingBashIsNotUsedInADirectoryThatWasReplaced(t *testing.T) {
	t.Parallel()
	s := newSpareSession(t)
	inside := func(script string) linuxbackend.Call {
		view, err := s.files.Chdir("d")
		must(t, err)
		call := s.callOf(script)
		call.FS = view
		return call
	}
	s.expectOf(inside("touch old"), "0")
	s.awaitSpare()
	must(t, s.files.Rename("d", "moved"))
	must(t, s.files.Mkdir("d", 0o755))
	s.expectOf(inside("touch new; ls"), "new\n0")
}
