package linuxbackend_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

func TestStreamsStatusAndSurroundings(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	must(t, m.files.Mkdir("sub", 0o755))
	sub, err := m.files.Chdir("sub")
	must(t, err)
	var stdout, stderr strings.Builder
	outcome, err := m.Run(t.Context(), linuxbackend.Call{
		Script: `cat; echo "$0 $PWD $A $HOME $(whoami)"; echo oops >&2; exit 3`,
		FS:     sub, Environ: []string{"A=b c"}, Stdin: strings.NewReader("in\n"), Stdout: &stdout, Stderr: &stderr,
	})
	if outcome.Status != 3 || err != nil || stdout.String() != "in\nbash /workspace/sub b c /home/agent agent\n" ||
		stderr.String() != "oops\n" {
		t.Errorf("%+v, %v, %q, %q", outcome, err, &stdout, &stderr)
	}
	endless, _ := io.Pipe()
	defer endless.Close()
	m.expectOf(linuxbackend.Call{Script: "kill -9 $$", Stdin: endless}, "137")
	m.expect(strings.Repeat("((n++))\n", 30_000)+"echo $n", "30000\n0")
	m.expect("seq 200000 | tail -n 1; yes | head -n 1; echo x > >(cat)", "200000\ny\nx\n0")
	if _, printed := m.call(linuxbackend.Call{Script: "head -c 5000000 /dev/zero"}); len(printed.String()) != 5000000 {
		t.Errorf("%d bytes arrived", len(printed.String()))
	}
}

func TestAScriptTakesOnlyTheInputThatItReads(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	text := "a\nb\n" + strings.Repeat("c", 20_000) + "d\n"
	name := filepath.Join(t.TempDir(), "input")
	must(t, os.WriteFile(name, []byte(text), 0o644))
	file, err := os.Open(name)
	must(t, err)
	pipe, writer, err := os.Pipe()
	must(t, err)
	_, err = writer.WriteString(text)
	must(t, err)
	must(t, writer.Close())
	for _, input := range []*os.File{file, pipe} {
		for _, step := range [][2]string{
			{"true", "0"}, {"read x; echo $x", "a\n0"}, {"head -c 20002 | wc -c", "20002\n0"}, {"cat", "d\n0"},
		} {
			m.expectOf(linuxbackend.Call{Script: step[0], Stdin: input}, step[1])
		}
		must(t, input.Close())
	}
}

func TestBuildsAndRunsAProgramInOneFilesystem(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "cc")
	m := newMachine(t, linuxbackend.Config{})
	must(t, m.files.WriteFile("main.c", []byte("int main() { return 7; }\n"), 0o644))
	must(t, m.files.Mkdir("/data", 0o755))
	must(t, m.files.Symlink("data", "/link"))
	must(t, m.files.Lsetattr("main.c", sqlfs.AttrChange{UID: new(uint32(1234))}))
	m.expect("echo >> main.c; cc main.c; ln a.out /tmp/a; ln a.out ~/b; ln a.out /link/c; ./a.out", "7")
	for _, name := range []string{"a.out", "/tmp/a", "/home/agent/b", "/data/c"} {
		if attr, err := m.files.Stat(name); err != nil || attr.UID != 0 || attr.Links != 4 {
			t.Errorf("%s: %+v, %v", name, attr, err)
		}
	}
}

func TestARunningMachineSeesWhatOthersWrite(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	m.expect("echo old > a; cat a b 2>/dev/null", "old\n1")
	must(t, m.files.WriteFile("a", []byte("new\n"), 0o644))
	must(t, m.files.WriteFile("b", []byte("b\n"), 0o644))
	m.expect("cat a b", "new\nb\n0")
}

func TestGitCommitsAsTheWorkspacesIdentity(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "git")
	name := `Pat "P" \ #1`
	m := newMachine(t, linuxbackend.Config{
		GitIdentity: func() (string, string, error) { return name, "pat@example.com", nil },
	})
	const commit = "git commit -q --allow-empty -m a && git log -1 --format=%an"
	m.expect("git init -q -b main; "+commit, name+"\n0")
	name = "Sam"
	m.expect(commit, "Sam\n0")
	m.expect("git config user.name Own; "+commit, "Own\n0")
}

func TestASessionCarriesItsState(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	var last linuxbackend.Outcome
	for _, step := range []struct {
		script, want string
		environ      []string
	}{
		{script: `mkdir d; ln -s d link; cd link; export A=$'a\n\xff'; b=(1 "2 3"); umask 077; unset LANG
			shopt -s extglob
			f() { case $1 in +(x)) echo "f $1";; esac; }`, want: "0"},
		{script: `echo "$PWD ${b[1]} ${LANG-unset}"; printenv A; umask; shopt -s extglob; f xx; cd /usr/lib; exit 4`,
			want: "/workspace/link 2 3 unset\na\n\xff\n0077\nf xx\n4"},
		{script: `pwd; trap 'echo own trap' EXIT; cd /workspace/d; A=2`, want: "/usr/lib\nown trap\n0"},
		{script: "set -eux; rmdir $PWD; false", want: "++ rmdir /workspace/d\n++ false\n1"},
		{script: "echo $A $-\nnothing", want: "computerfs: /workspace/d is gone, so the script starts in /workspace\n" +
			"2 hBc\nbash: line 2: nothing: command not found\n127"},
		{script: "echo $A; compgen -A function", environ: []string{"A=given"}, want: "given\n__computerfs_save\nf\n0"},
	} {
		last = m.expectOf(linuxbackend.Call{
			Script: step.script, Environ: step.environ, InSession: true, State: last.State, Dir: last.Dir,
		}, step.want)
	}
	for _, script := range []string{"exec true", "kill -9 $$", "big=$(head -c 2M /dev/zero | tr '\\0' x)"} {
		if outcome, _ := m.call(linuxbackend.Call{Script: script, InSession: true}); outcome.State != nil {
			t.Errorf("%s gave a state", script)
		}
	}
}

func TestADirectoryThatCannotBeSearchedIsNoDeadEnd(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	m.expect("mkdir -p a/b", "0")
	inside, err := m.files.Chdir("a/b")
	must(t, err)
	m.expect("chmod 644 a/b a /workspace; chmod 600 /", "0")
	m.expectOf(linuxbackend.Call{Script: "chmod 755 / /workspace /workspace/a /workspace/a/b; pwd", FS: inside},
		"/workspace/a/b\n0")
}

func TestAProcessSubstitutionIsAPartOfItsCommand(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	m.expect("seq 3 | tee >(sleep 0.3; wc -l > count) > /dev/null", "0")
	m.expect("cat count", "3\n0")
	m.expect("echo a > >(cat; exec <&-; sleep 0.3; echo b)", "a\nb\n0")
}

func TestASessionSaysWhenItsStateIsNotKept(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	outcome, printed := m.call(linuxbackend.Call{Script: "trap : EXIT; cd /tmp; exit", InSession: true})
	if outcome.State != nil || !strings.Contains(printed.String(), "keeps its earlier directory") {
		t.Errorf("%+v, %q", outcome, printed)
	}
}

func TestAWatcherSeesChangesFromOutside(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "inotifywait")
	m := newMachine(t, linuxbackend.Config{})
	m.expect("mkdir src; echo old > src/edited; touch src/removed", "0")
	outcome, events := m.call(linuxbackend.Call{Script: "inotifywait -m -e modify,close_write --format '%w%f %e' src &"})
	defer func() { _, _ = outcome.Leftovers.Wait(cancelled()) }()
	seen := func(event string) {
		t.Helper()
		eventually(t, "the watcher prints "+event, func() bool { return strings.Contains(events.String(), event) })
	}
	seen("Watches established")
	must(t, m.files.WriteFile("src/edited", []byte("new\n"), 0o644))
	written, err := m.files.Stat("src/edited")
	must(t, err)
	seen("src/edited MODIFY")
	seen("src/edited CLOSE_WRITE")
	must(t, m.files.Unlink("src/removed"))
	seen("src/ MODIFY,ISDIR")
	must(t, m.files.WriteFile("src/added", nil, 0o644))
	seen("src/added MODIFY")
	if now, _ := m.files.Stat("src/edited"); now != written {
		t.Errorf("the event changed the file: %+v", now)
	}
	m.expect("stat -c %Y src/edited", fmt.Sprint(written.Mtime.Unix(), "\n0"))
}
