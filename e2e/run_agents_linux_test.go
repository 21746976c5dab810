package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestRunLogsEachShellCallAndLeavesTheCheckoutAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", `bash -c 'echo two > src/a; mkdir new'
		bash -lc 'cat list >/dev/null && rm list'
		bash -c 'echo three > src/a'
		sh -c 'cat src/a'
		exit 7`)
	const fingerprint = "find . -printf '%p %T@ %s\n' | sort | md5sum"
	before := p.do(fingerprint)
	p.expect("computerfs run -- agent 2> ~/summary || echo $?", "three\n7\n")
	p.expect(fingerprint, before)
	p.expectCommands(
		"echo two > src/a; mkdir new: added new modified src/a",
		"cat list >/dev/null && rm list: deleted list",
		"echo three > src/a: modified src/a",
		"cat src/a:")
	mustHave(t, p.do("cat ~/summary"), "not a sandbox", "3 commands changed files", "deleted   list",
		"computerfs log", "computerfs export\n", "computerfs run --drop")
	// The next command wrote the same file at once, and is not in this one's diff.
	mustHave(t, p.do("cd src; computerfs diff 2 -- a"), "-one\n+two\n")
	p.expect("cd src; computerfs undo >/dev/null; computerfs export --only a >/dev/null; cat a; ls ..", "two\nlist\nsrc\n")
	p.expect("computerfs export >/dev/null; ls", "new\nsrc\n")
}

func TestRunKeepsTheStatusOfACommand(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	// Its parent never takes the status, so any kernel can tell it.
	p.install("agent", `sh -c 'read -r _ < ~/go; exit 3' & echo $$ > ~/pid; exec cat ~/stop`)
	p.expect(`mkfifo ~/go ~/stop; computerfs run -- agent & echo > ~/go
		until computerfs log | grep -q 'exit 3  (exit 3,'; do sleep 0.05; done; echo done > ~/stop; wait`, "done\n")
}

func TestRunSeesThroughLaunchers(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"one that is given the program": "timeout 100 env A=1 agent",
		"a known one":                   "npx -y some-agent@latest",
		"a shell":                       "sh -c 'cd . && agent; :'",
		"an unknown one":                "launcher",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.install("agent", "bash -c 'echo 1 > a'; bash -c 'touch b'; :")
			p.install("npx", "sh -c agent; :")
			p.install("launcher", "agent --flag; :")
			p.do("computerfs run -- " + line)
			p.expectCommands("echo 1 > a: added a", "touch b: added b")
		})
	}
}

func TestRunGroupsTheProgramsOwnWritesByPauses(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", evaluator)
	r := p.start("agent")
	r.ask("exec 3> notes")
	p.awaitCommand("[own writes] agent: added notes")
	r.ask("echo later >&3")
	p.awaitCommand("[own writes] agent: modified notes")
	p.expectCommands("[own writes] agent: added notes", "[own writes] agent: modified notes")
	p.do("computerfs undo")
	r.expect("echo $(< notes)", "")
	// The shell empties list before seq starts. A busy machine may pause between the two, and is given another try.
	tries := 0
	eventually(t, "a redirection is part of its command", func() bool {
		tries++
		before := len(p.commands())
		r.ask(fmt.Sprintf("seq %d > list", tries))
		p.awaitCommand(fmt.Sprintf("seq %d: modified list", tries))
		return len(p.commands()) == before+1
	})
	r.end()
}

func TestRunGroupsAKeptShellsWorkByPauses(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", "bash --norc > >(exec cat); :")
	r := p.start("agent")
	r.ask("mkdir made")
	p.awaitCommand("[kept shell] mkdir made: added made")
	r.ask(": > empty")
	p.awaitCommand("[kept shell] bash --norc: added empty")
	// However long a program is silent, its writes stay together.
	r.ask("sh -c ': > first; sleep 0.7; : > second'")
	p.awaitCommand("[kept shell] : > first; sleep 0.7; : > second: added first added second")
	r.end()
}

func TestRunGroupsTheWritesOfAServerThatTheProgramKeeps(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("server", evaluator)
	p.install("agent", "cat | server | cat")
	r := p.start("agent")
	r.ask("sleep 3.1; : > first")
	p.awaitCommand("[own writes] server: added first")
	r.ask("sh -c 'rm list'")
	p.awaitCommand("rm list: deleted list")
	r.end()
}

func TestRunCreditsADaemonAndStopsItAtTheEnd(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", evaluator)
	p.install("daemon", "trap '' TERM; echo $$ > ~/pid; read -r _ < ~/go; echo late > daemon.log; echo > ~/done; exec sleep 1000")
	p.do("mkfifo ~/go ~/done")
	r := p.start("agent")
	r.ask("bash -c 'setsid daemon </dev/null >/dev/null 2>&1 &'")
	r.ask("bash -c 'echo > ~/go; read -r _ < ~/done; rm list'")
	mustHave(t, r.end(), "stopped 1 process left running")
	p.expectCommands(
		"setsid daemon </dev/null >/dev/null 2>&1 &:",
		"[left running by 2] setsid daemon </dev/null >/dev/null 2>&1 &: added daemon.log",
		"echo > ~/go; read -r _ < ~/done; rm list: deleted list")
	if state := processState(p.do("printf %s $(< ~/pid)")); state != "Z" {
		t.Errorf("the daemon is in state %s", state)
	}
	p.expect("ls", "list\nsrc\n")
}

func TestRunKeepsHelpersFromDrowningTheLog(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", `for n in {1..5}; do git status -s; sh -c 'git branch'; done >/dev/null
		for n in {1..30}; do /bin/true $n; done; sh -c 'rm list'; git status -s; sh -c 'git branch'`)
	p.do("computerfs run -- agent")
	want := []string{"git status -s:", "git branch:"}
	for n := 1; n < 20; n++ {
		want = append(want, fmt.Sprintf("/bin/true %d:", n))
	}
	p.expectCommands(append(want, "rm list: deleted list", "git branch:")...)
}

func TestRunLeavesTracersAndSandboxesWorking(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "strace", "bwrap")
	p := newProject(t)
	p.install("agent", `strace -f --seccomp-bpf -e trace=execve -o ~/trace sh -c 'touch traced'
		bwrap --unshare-all --ro-bind / / --bind "$PWD" "$PWD" -- sh -c 'touch boxed'; :`)
	p.do("computerfs run -- agent; grep -q touch ~/trace")
	got := p.commands()
	if len(got) != 2 || !strings.HasSuffix(got[0], "added traced") || got[1] != "touch boxed: added boxed" {
		t.Errorf("the log has %q", got)
	}
}
