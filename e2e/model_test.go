package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// model keeps a plain directory in step with a workspace and its mount.
type model struct {
	*workspace
	random    *rand.Rand
	mount     *mounted
	plain     string
	files     tree
	snapshots map[string]tree
	// undoable holds the commands that are not undone, the latest last.
	undoable []recorded
	steps    []string
}

type recorded struct {
	id            string
	before, after tree
	// disturbed means that a later change stands, so that undo may refuse.
	disturbed bool
}

func TestHistoryMatchesPlainCopies(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	m := &model{
		workspace: w, random: rand.New(rand.NewPCG(*seed, 0)), mount: w.mount(),
		plain: t.TempDir(), files: tree{}, snapshots: map[string]tree{},
	}
	empty := w.usage()
	defer func() {
		if t.Failed() {
			t.Logf("seed %d:\n%s", *seed, strings.Join(m.steps, "\n"))
		}
	}()
	actions := []func(){
		m.shellWrite, m.shellWrite, m.shellWrite, m.mountWrite, m.mountWrite,
		m.undo, m.undo, m.undo, m.snapshot, m.restore,
	}
	steps := 60
	if *long {
		steps = 2000
	}
	for range steps {
		actions[m.random.IntN(len(actions))]()
		wantTree(t, "the mount", hostTree(t, m.mount.dir), m.files)
		wantTree(t, "the shell", w.tree(), m.files)
	}

	for name, want := range m.snapshots {
		fork := workspaceIn(t, t.TempDir())
		w.run("fork", "--snapshot", name, fork.file)
		wantTree(t, "the fork of "+name, fork.tree(), want)
		w.run("snapshot", "delete", name)
	}
	w.exec("rm -rf ./*")
	m.mount.unmount()
	w.run("gc", "--history")
	if got := w.usage(); got != empty {
		t.Errorf("with no files and no history, usage is %+v, want %+v", got, empty)
	}
}

func (m *model) note(step ...string) { m.steps = append(m.steps, strings.Join(step, " ")) }

// script returns a few operations, any of which may fail. No link leads anywhere, so that a path names one file.
func (m *model) script() string {
	operations := []string{
		"echo N > F", "echo N >> F", "seq N 30000 > F", "seq N >> F", "truncate -s N00 F", "rm F", "mv F F", "cp F F",
		"chmod 600 F", "chmod 755 F", "ln -s absent/N F", "mkdir D", "mkdir D; echo N > F", "rm -r D",
	}
	var script strings.Builder
	for range 1 + m.random.IntN(4) {
		for _, letter := range operations[m.random.IntN(len(operations))] + "; " {
			switch letter {
			case 'N':
				fmt.Fprint(&script, 1+m.random.IntN(999))
			case 'D':
				script.WriteString([]string{"d", "e", "d/e"}[m.random.IntN(3)])
			case 'F':
				script.WriteString([]string{"a", "b", "c", "d/a", "d/b", "e/a", "d/e/a"}[m.random.IntN(7)])
			default:
				script.WriteRune(letter)
			}
		}
	}
	return script.String() + "true"
}

// apply runs a script on the plain directory, and returns the result.
func (m *model) apply(script string) tree {
	output(m.t, hostShell(m.t, m.plain, script))
	return hostTree(m.t, m.plain)
}

func (m *model) become(files tree) {
	m.files = files
	files.plant(m.t, m.plain)
}

func (m *model) disturb() {
	for i := range m.undoable {
		m.undoable[i].disturbed = true
	}
}

func (m *model) record(after tree) {
	if maps.Equal(m.files, after) {
		m.disturb() // it may have changed times
	} else {
		m.undoable = append(m.undoable, recorded{id: m.latest().ID.String(), before: m.files, after: after})
	}
	m.files = after
}

func (m *model) shellWrite() {
	script := m.script()
	m.note("exec", script)
	m.exec(script)
	m.record(m.apply(script))
}

func (m *model) mountWrite() {
	script := m.script()
	m.note("on the mount:", script)
	output(m.t, hostShell(m.t, m.mount.dir, script))
	m.files = m.apply(script)
	m.disturb()
}

func (m *model) undo() {
	if len(m.undoable) == 0 {
		return
	}
	last := m.undoable[len(m.undoable)-1]
	m.undoable = m.undoable[:len(m.undoable)-1]
	m.note("undo", last.id)
	if _, err := try(m.command("undo", last.id)); err != nil {
		if !last.disturbed || !strings.Contains(err.Error(), "Nothing was changed") {
			m.t.Fatal(err)
		}
		return
	}
	want := maps.Clone(m.files)
	for _, name := range last.before.differences(last.after) {
		if m.files[name] != last.after[name] {
			m.t.Fatalf("undo overwrote a later change of %s", name)
		} else if want[name] = last.before[name]; want[name] == (node{}) {
			delete(want, name)
		}
	}
	for name := range want {
		if parent := filepath.Dir(name); parent != "." && !want[parent].mode.IsDir() {
			m.t.Fatalf("undo removed the directory of %s, which is not its own", name)
		}
	}
	m.become(want)
}

// snapshot takes one, or deletes the one that has its name.
func (m *model) snapshot() {
	name, verb := fmt.Sprint("s", m.random.IntN(5)), "create"
	if _, taken := m.snapshots[name]; taken {
		verb = "delete"
		delete(m.snapshots, name)
	} else {
		m.snapshots[name] = m.files
	}
	m.note("snapshot", verb, name)
	m.run("snapshot", verb, name)
}

func (m *model) restore() {
	if names := slices.Sorted(maps.Keys(m.snapshots)); len(names) > 0 {
		name := names[m.random.IntN(len(names))]
		m.note("snapshot restore", name)
		m.run("snapshot", "restore", name)
		m.record(m.snapshots[name])
		m.become(m.files)
	}
}
