package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRunEndsAsItsProgramDoes(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.expect(`computerfs run -- no-such-program 2>&1 | tail -n 1
		computerfs run -- no-such-program || echo $?
		computerfs run -- ./list || echo $?
		computerfs run -- sh -c 'kill $$' || echo $?
		echo in | computerfs run sh -c 'cat; echo three >&3' 3>&1
		[ "$(computerfs run -- ls /proc/self/fd)" = "$(ls /proc/self/fd)" ]
		nohup computerfs run -- sh -c 'kill -HUP $$; echo deaf'`,
		"computerfs: no-such-program: command not found\n127\n126\n143\nin\nthree\ndeaf\n")
}

func TestRunPassesEachSignalOnOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	// In wait, bash runs a trap at once.
	p.install("agent", `trap 'echo term' TERM; trap 'echo hup' HUP; trap 'echo end; exit' WINCH
		exec 3<&0; (trap '' TERM; printf '\0'; exec cat <&3 >/dev/null) & while kill -0 $!; do wait; done`)
	r := p.start("agent")
	for _, sent := range []struct {
		to     int
		signal syscall.Signal
		want   string
	}{
		{r.cmd.Process.Pid, syscall.SIGTERM, "term\n"}, {-r.cmd.Process.Pid, syscall.SIGTERM, "term\n"},
		{r.cmd.Process.Pid, syscall.SIGHUP, "hup\n"}, {r.cmd.Process.Pid, syscall.SIGWINCH, "end\n"},
	} {
		must(t, syscall.Kill(sent.to, sent.signal))
		if got, _ := r.printed.ReadString('\n'); got != sent.want {
			t.Fatalf("after %v to %d, got %q", sent.signal, sent.to, got)
		}
	}
	r.end()
}

func TestRunCanBeEndedBeforeItsProgramStarts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	turn, err := os.Open(p.dir)
	must(t, err)
	defer turn.Close()
	must(t, syscall.Flock(int(turn.Fd()), syscall.LOCK_EX))
	waiting := p.shell("exec computerfs run -- touch ~/started 2>&1")
	startAndAwaitOutput(t, waiting)
	must(t, waiting.Process.Signal(syscall.SIGTERM))
	_ = waiting.Wait() // its status is what matters
	if waiting.ProcessState.ExitCode() != 143 {
		t.Errorf("it ended with %v", waiting.ProcessState)
	}
	p.expect("test ! -e ~/started", "")
}

func TestKillingARunLosesNothingAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"front", "group", "keeper", "server"} {
		t.Run(victim, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.install("agent", evaluator)
			r := p.start("agent")
			agent, keeper := r.ask("echo $$"), r.ask("echo $PPID")
			daemon := r.ask("setsid sh -c 'sleep 1000 >/dev/null 2>&1 & echo $!'")
			r.ask("sh -c 'echo kept > src/a; echo > ~/written; exec sleep 1000' >/dev/null &")
			eventually(t, "it is written", func() bool { return p.do("ls ~/written || :") != "" })
			front := fmt.Sprint(r.cmd.Process.Pid)
			server := strings.TrimSpace(strings.Replace(p.do("echo $(cat /proc/"+front+"/task/*/children)"), keeper, "", 1))
			pid, err := strconv.Atoi(map[string]string{"front": front, "group": "-" + front, "keeper": keeper, "server": server}[victim])
			must(t, err)
			must(t, syscall.Kill(pid, syscall.SIGKILL))
			if r.cmd.Wait() == nil {
				t.Error("the run succeeded")
			}
			for _, left := range []string{agent, keeper, server, daemon} {
				eventually(t, "every process has gone", func() bool { return processState(left) == "Z" })
			}
			p.expect("cat src/a; computerfs run -- cat src/a", "one\nkept\n")
			p.expect("computerfs undo >/dev/null; computerfs exec 'cat src/a'", "one\n")
		})
	}
}

// terminal is the other side of a pseudo-terminal.
type terminal struct {
	*os.File
	t     *testing.T
	mutex sync.Mutex // guards unread
	// unread is what has been shown since the last text that was awaited.
	unread string
}

func newTerminal(t *testing.T) (ours *terminal, theirs *os.File) {
	descriptor, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	must(t, err)
	must(t, unix.IoctlSetPointerInt(descriptor, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(descriptor, unix.TIOCGPTN)
	must(t, err)
	theirs, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	ours = &terminal{File: os.NewFile(uintptr(descriptor), "terminal"), t: t}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the terminal shows %q", ours.shown())
		}
		_, _ = ours.Close(), theirs.Close()
	})
	go ours.watch()
	return ours, theirs
}

func (term *terminal) watch() {
	for buffer := make([]byte, 4096); ; {
		count, err := term.Read(buffer)
		if err != nil {
			return
		}
		term.mutex.Lock()
		term.unread += string(buffer[:count])
		term.mutex.Unlock()
	}
}

func (term *terminal) shown() string {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	return term.unread
}

func (term *terminal) exchange(typed, awaited string) {
	term.t.Helper()
	_, err := term.WriteString(typed)
	must(term.t, err)
	eventually(term.t, "the terminal shows "+awaited, func() bool { return strings.Contains(term.shown(), awaited) })
	term.mutex.Lock()
	defer term.mutex.Unlock()
	_, term.unread, _ = strings.Cut(term.unread, awaited)
}

// openTerminal returns when an interactive shell has shown its prompt.
func (p *project) openTerminal(t *testing.T) (term *terminal, theirs *os.File, shell *exec.Cmd) {
	term, theirs = newTerminal(t)
	shell = p.shell("PS1='prompt> ' exec bash --norc --noediting -i")
	shell.Stdin, shell.Stdout, shell.Stderr = theirs, theirs, theirs
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, shell.Start())
	term.exchange("", "prompt> ")
	return term, theirs, shell
}

func TestFgResumesARunThatReadTheTerminalInTheBackground(t *testing.T) {
	t.Parallel()
	term, _, shell := newProject(t).openTerminal(t)
	term.exchange("computerfs run -- sed -u s/i/o/\n", "not a sandbox")
	term.exchange("ping\n", "pong")
	for range 20 {
		term.exchange("\x1a", "prompt> ")
		term.exchange("bg; until jobs -s | grep -q .; do :; done; echo again$?; fg\n", "again0")
		term.exchange("ping\n", "pong")
	}
	term.exchange("\x04", "prompt> ")
	term.exchange("echo status $?; exit\n", "status 0")
	must(t, shell.Wait())
}

func TestRunGivesTheProgramTheTerminal(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", `trap 'echo "interrupt $((++count))"' INT; trap 'echo "size $(stty size)"' WINCH
		echo edited >> src/a; echo ready
		until [ -e ~/go ]; do sleep 0.05 & wait; done
		read -r line; echo "$line has $(< src/a) after $count"; exit 5`)
	term, theirs, shell := p.openTerminal(t)
	term.exchange("computerfs run -- agent\n", "ready")
	term.exchange("\x03", "interrupt 1")
	must(t, unix.IoctlSetWinsize(int(theirs.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 33, Col: 111}))
	term.exchange("", "size 33 111")
	p.awaitCommand("[own writes] agent: modified src/a")
	term.exchange("\x1a", "Stopped")
	// The mount is still served, so this waits for nothing and warns of nothing.
	term.exchange("computerfs undo >/dev/null\n", "null\r\nprompt> ")
	term.exchange(": > ~/go; fg\n", "run -- agent")
	term.exchange("it\n", "it has one after 1")
	term.exchange("", "prompt> ")
	term.exchange("echo status $?\n", "status 5")
	// Ctrl-C ends a program that does not catch it, and the loop around it.
	term.exchange("while :; do computerfs run -- sh -c 'echo slee\"\"ping; exec sleep 1000'; done\n", "sleeping")
	term.exchange("\x03", "prompt> ")
	term.exchange("echo status $?; exit 0\n", "status 130")
	must(t, shell.Wait())
}
