package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// withPython returns a command that finds the user's runtimes.
func (w *workspace) withPython(args ...string) *exec.Cmd {
	cmd := w.command(args...)
	cmd.Env = append(cmd.Env, "COMPUTERFS_RUNTIMES="+computerfs.Runtimes{}.Path())
	return cmd
}

func pythonWorkspace(t testing.TB) *workspace {
	w := newWorkspace(t)
	w.run("init")
	if printed, err := try(w.withPython("exec", "python3 -V")); err != nil || !strings.HasPrefix(printed, "Python 3.14") {
		storetest.Lacks(t, fmt.Sprint("the Python runtime: ", err))
	}
	return w
}

func TestPythonRunsAtEachDoorOfTheCommandLine(t *testing.T) {
	t.Parallel()
	w := pythonWorkspace(t)
	const script = `python3 -c 'print(6 * 7)'`
	if listed := output(t, w.withPython("runtime", "list")); !strings.HasPrefix(listed, "python\t3.14") {
		t.Errorf("runtime list printed %q", listed)
	}
	if printed := output(t, w.withPython("exec", script)); printed != "42\n" {
		t.Errorf("exec printed %q", printed)
	}
	shell := w.withPython("shell")
	shell.Stdin = strings.NewReader(script + "\n")
	if printed := output(t, shell); printed != "42\n" {
		t.Errorf("shell printed %q", printed)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: w.withPython("mcp")}, nil)
	must(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "bash", Arguments: map[string]any{"command": script}})
	must(t, err)
	if text := result.Content[0].(*mcp.TextContent).Text; !strings.HasPrefix(text, "42\n") {
		t.Errorf("mcp answered %q", text)
	}
}

func TestPythonSharesADatabaseWithNativeProgramsOnAMount(t *testing.T) {
	t.Parallel()
	storetest.NeedFUSE(t)
	storetest.NeedPrograms(t, "sqlite3")
	w := pythonWorkspace(t)
	m := w.mount()
	for _, mode := range []string{"delete", "wal"} {
		native := "sqlite3 -cmd '.timeout 50000' " + mode + ".db "
		output(t, hostShell(t, m.dir, native+"'pragma journal_mode="+mode+"; create table t(n); insert into t values(0)'"))
		writer := hostShell(t, m.dir, "echo; for i in {1..20}; do "+native+"'update t set n = n + 1'; done")
		startAndAwaitOutput(t, writer)
		output(t, w.withPython("exec", `python3 -c 'import sqlite3
for _ in range(20):
    c = sqlite3.connect("`+mode+`.db", timeout=50)
    c.execute("update t set n = n + 1"); c.commit(); c.close()'`))
		must(t, writer.Wait())
		if got := output(t, hostShell(t, m.dir, native+"'select n from t; pragma integrity_check'")); got != "40\nok\n" {
			t.Errorf("in mode %s, got %q", mode, got)
		}
	}
}

// BenchmarkPython times exec, a new process each time, beside Debian's python3.
func BenchmarkPython(b *testing.B) {
	const native = "/usr/bin/python3"
	storetest.NeedPrograms(b, native)
	w := pythonWorkspace(b)
	c := compareWith(b, "native")
	for _, step := range []struct {
		name, code string
		rounds     int
	}{
		{"print(1)", "print(1)", 21},
		{"a loop in a function", "def f():\n s = 0\n for i in range(10_000_000): s += i % 7\n return s\nprint(f())", 3},
		{"a loop at the top level", "s = 0\nfor i in range(5_000_000): s += i * i % 7\nprint(s)", 3},
		{"counting words", "d = {}\nfor i in range(2_000_000):\n k = str(i % 999); d[k] = d.get(k, 0) + 1\nprint(len(d))", 3},
		{"import json, re, pathlib", "import json, re, pathlib", 11},
	} {
		c.race(step.name, step.rounds,
			func() string { return output(b, program(b, native, "-c", step.code)) },
			func() string { return output(b, w.withPython("exec", "python3 -c '"+step.code+"'")) })
	}
	c.report()
}
