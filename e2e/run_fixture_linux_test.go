package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// project is a user's home with a git checkout in it, in which programs are run with no -w.
type project struct {
	t         testing.TB
	home, dir string
}

func newProject(t testing.TB) *project {
	storetest.NeedNamespaces(t)
	storetest.NeedPrograms(t, "git")
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := &project{t: t, home: home, dir: filepath.Join(home, "app")}
	must(t, os.Mkdir(p.dir, 0o755))
	p.do(`printf '[user]\nname = Me\nemail = me@example.com\n' > ~/.gitconfig; git init -q -b main
		mkdir src; echo one > src/a; printf 'b\na\n' > list; echo .env > .gitignore; git add .; git commit -qm start`)
	t.Cleanup(func() {
		p.do("for file in ~/.local/state/computerfs/*/*/*.db; do [ ! -e $file ] || computerfs -w $file check; done")
	})
	return p
}

func (p *project) shell(script string) *exec.Cmd {
	cmd := hostShell(p.t, p.dir, "set -e; "+script)
	cmd.Env = append(cmd.Env, "HOME="+p.home, "PATH="+filepath.Dir(binary)+":"+p.home+":"+os.Getenv("PATH"))
	return cmd
}

func (p *project) do(script string) string {
	p.t.Helper()
	return output(p.t, p.shell(script))
}

func (p *project) expect(script, want string) {
	p.t.Helper()
	if got := p.do(script); got != want {
		p.t.Errorf("%s\ngot:\n%s\nwant:\n%s", script, got, want)
	}
}

// install puts a bash script on the PATH.
func (p *project) install(name, script string) {
	must(p.t, os.WriteFile(filepath.Join(p.home, name+".txt"), []byte("#!/bin/bash\n"+script+"\n"), 0o644))
	p.do("install ~/" + name + ".txt ~/" + name) // a child of this process could still have it open for writing
}

// commands returns the log of the runs, the oldest first, as "script: changes".
func (p *project) commands() (lines []string) {
	p.t.Helper()
	var log []struct {
		Script, State, Backend string
		Changes                []struct{ Path, Kind string }
	}
	must(p.t, json.Unmarshal([]byte(p.do("computerfs log --json")), &log))
	for _, logged := range log {
		line := logged.Script + ":"
		if logged.State != "finished" {
			line += " " + logged.State
		}
		for _, change := range logged.Changes {
			line += " " + change.Kind + " " + strings.TrimPrefix(change.Path, "/workspace/")
		}
		if logged.Backend == "run" {
			lines = append([]string{line}, lines...)
		}
	}
	return lines
}

func (p *project) expectCommands(want ...string) {
	p.t.Helper()
	if got, want := strings.Join(p.commands(), "\n"), strings.Join(want, "\n"); got != want {
		p.t.Errorf("the log has:\n%s\nwant:\n%s", got, want)
	}
}

func (p *project) awaitCommand(want string) {
	p.t.Helper()
	eventually(p.t, "the log has "+want, func() bool {
		return strings.Contains(strings.Join(p.commands(), "\n")+"\n", want+"\n")
	})
}

// evaluator is an agent that does itself whatever it is told, a line at a time.
const evaluator = `while IFS= read -r line; do eval "$line"; done`

// liveRun is a run whose program takes lines of bash from its input.
type liveRun struct {
	t       testing.TB
	cmd     *exec.Cmd
	input   io.WriteCloser
	printed *bufio.Reader
	stderr  strings.Builder
}

// start returns when the program answers.
func (p *project) start(program string, variables ...string) *liveRun {
	r := &liveRun{t: p.t, cmd: p.shell("exec setsid computerfs run -- " + program)}
	r.cmd.Env = append(r.cmd.Env, variables...)
	var err error
	r.input, err = r.cmd.StdinPipe()
	must(p.t, err)
	stdout, err := r.cmd.StdoutPipe()
	must(p.t, err)
	r.printed, r.cmd.Stderr = bufio.NewReader(stdout), &r.stderr
	must(p.t, r.cmd.Start())
	r.ask(":")
	return r
}

// ask returns what a line prints, when it is done.
func (r *liveRun) ask(line string) string {
	r.t.Helper()
	fmt.Fprintf(r.input, "%s\nprintf '\\0'\n", line)
	answer, err := r.printed.ReadString(0)
	if err != nil {
		_ = r.cmd.Wait()
		r.t.Fatalf("%s: %v\n%s", line, err, &r.stderr)
	}
	return strings.TrimSpace(strings.TrimSuffix(answer, "\x00"))
}

func (r *liveRun) expect(line, want string) {
	r.t.Helper()
	if got := r.ask(line); got != want {
		r.t.Errorf("%s: got %q, want %q", line, got, want)
	}
}

// end returns what the run printed on stderr.
func (r *liveRun) end() string {
	r.t.Helper()
	must(r.t, r.input.Close())
	if err := r.cmd.Wait(); err != nil {
		r.t.Fatalf("%v\n%s", err, &r.stderr)
	}
	return r.stderr.String()
}

func mustHave(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// processState returns a process's state as /proc has it, and "Z" also if it has gone.
func processState(pid string) string {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil || len(stat) == 0 {
		return "Z"
	}
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[0]
}
