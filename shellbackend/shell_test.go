package shellbackend_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend"
)

func TestARunawayEndsWithOneLineThatNamesTheLimit(t *testing.T) {
	for script, limit := range map[string]string{
		`f() { f; }; f`:                                 "call depth",
		`e='eval "$e"'; eval "$e"`:                      "call depth",
		`f() { echo $(f); }; f`:                         "call depth",
		`echo ./s > s; chmod +x s; ./s`:                 "call depth",
		`x=$(yes)`:                                      "memory",
		`s=a; while :; do s=$s$s; done`:                 "memory",
		`s=a; while :; do s+=$s; done`:                  "memory",
		`while :; do a+=(x); done`:                      "memory",
		`echo {1..9999}{1..9999}{1..9999}`:              "memory",
		`read x < <(yes | tr -d '\n')`:                  "memory",
		`while :; do sleep 100 & done`:                  "background processes",
		`f() { f | f; }; f`:                             "background processes",
		`yes : | head -c 200000 > s; . ./s; echo after`: "a script's size",
	} {
		t.Run(script, func(t *testing.T) {
			var output strings.Builder
			status, err := shellbackend.Run(t.Context(), script, shellbackend.Config{
				FS: storetest.New(t).FS().Batched(), Stdout: &output, Stderr: &output,
				Limits: shellbackend.Limits{MemoryBytes: 8 << 20, Jobs: 50, CallDepth: 100, ScriptBytes: 100_000},
			})
			if got := output.String(); status != 125 || err != nil ||
				strings.Count(got, "\n") != 1 || !strings.Contains(got, "limit on "+limit) {
				t.Errorf("got status %d, %v and %.300q", status, err, got)
			}
		})
	}
}

func TestAJobThatPassesALimitBeforeItIsWaitedForSaysSo(t *testing.T) {
	store := storetest.New(t)
	var output strings.Builder
	call := shellbackend.NewCall(shellbackend.Config{FS: store.FS().Batched(), Stderr: &output})
	outcome, err := call.Run(t.Context(), "f() { f; }; { until [ -e go ]; do sleep 0.01; done; f; } &", nil, "")
	if err != nil || !outcome.Running {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	if err := store.FS().WriteFile("go", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	storetest.Eventually(t, "the job has ended", func() bool { return len(call.Processes()) == 0 })
	status, err := call.Wait(t.Context())
	if status != 125 || err != nil || !strings.Contains(output.String(), "limit on call depth") {
		t.Errorf("got status %d, %v and %q", status, err, output.String())
	}
}

func TestDeepNestingIsASyntaxError(t *testing.T) {
	for _, opening := range []string{"( ", "$(", "${x:-", "{ "} {
		got, stderr := shelltest.Run(t, storetest.New(t), strings.Repeat(opening, 100_000))
		if got.Status != 2 || !strings.Contains(stderr, "limit on nesting") {
			t.Errorf("%q: got status %d and %.200q", opening, got.Status, stderr)
		}
	}
}

// canceller is an output that ends a context when it is written to.
type canceller context.CancelFunc

func (c canceller) Write(data []byte) (int, error) {
	c()
	return len(data), nil
}

func TestTheEndOfTheContextStopsWhateverIsWaiting(t *testing.T) {
	for _, waits := range []string{
		"while :; do :; done", "read x", "cat", "sleep 100 & wait", "mkfifo p; cat < p", "x=$(sleep 100 &)",
		"yes | sleep 100", "trap 'sleep 100' EXIT", "trap : TERM; read x",
		"timeout 100 bash -c 'trap : TERM; while :; do :; done'", "bc -l <<< 'scale = 900000; l(2)'",
		"sqlite3", "sqlite3 :memory: 'SELECT count(*) FROM generate_series(1, 1e18)'",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		silent, writer := io.Pipe()
		_, err := shellbackend.Run(ctx, "(sleep 0.02; echo) &\n"+waits, shellbackend.Config{
			FS: storetest.New(t).FS(), Stdin: silent, Stdout: canceller(cancel),
		})
		writer.Close()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", waits, err)
		}
		cancel()
	}
}

func TestNoJobOutlivesItsScript(t *testing.T) {
	ended := false
	linger := command.Command{Name: "linger", Run: func(env *command.Env) error {
		<-env.Context.Done()
		ended = true
		return nil
	}}
	if _, stderr := shelltest.Run(t, storetest.New(t), "linger &", linger); !ended || !strings.Contains(stderr, "use wait") {
		t.Errorf("ended is %v, with %q", ended, stderr)
	}
}

func TestAPanicFailsItsCommandAlone(t *testing.T) {
	faulty := command.Command{Name: "faulty", Run: func(*command.Env) error { panic("fault") }}
	if got, _ := shelltest.Run(t, storetest.New(t), "faulty | cat; faulty; echo $?", faulty); got.Stdout != "1\n" {
		t.Errorf("got %+v", got)
	}
}

func TestAScriptSeesNoHostFileOrVariable(t *testing.T) {
	const marker = "host-marker"
	directory := t.TempDir()
	file := filepath.Join(directory, "secret")
	if err := os.WriteFile(file, []byte("echo "+marker+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("COMPUTERFS_MARKER", marker)
	got, stderr := shelltest.Run(t, storetest.New(t), "f="+file+`
		cat $f ../../..$f; cat < $f; echo "$(< $f)"; . $f; $f; bash $f; ln -s $f l; cat l ${f%/*}/*
		[ -e $f ] && echo found; echo x > $f.new; env; set; bash -c 'echo $COMPUTERFS_MARKER'; echo done`)
	entries, _ := os.ReadDir(directory)
	if strings.Contains(got.Stdout+stderr, marker) || strings.Contains(got.Stdout, "found\n") ||
		!strings.HasSuffix(got.Stdout, "done\n") || len(entries) != 1 {
		t.Errorf("got %q and %q, and the directory holds %v", got.Stdout, stderr, entries)
	}
}

func TestSQLiteReachesNoHostFile(t *testing.T) {
	const marker = "host-marker"
	directory := t.TempDir()
	file := filepath.Join(directory, "secret")
	if err := os.WriteFile(file, []byte("SELECT '"+marker+"';\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("COMPUTERFS_MARKER", marker)
	// The second round finds the same directory in the workspace, so that its writes succeed there.
	got, stderr := shelltest.Run(t, storetest.New(t), "d="+directory+`
		for round in 1 2; do
			for name in $d/a$round "file:$d/b$round" "file:$d/c$round?vfs=unix" "file://localhost$d/d$round?%76fs=unix"; do
				sqlite3 "$name" 'CREATE TABLE t(a)'
				sqlite3 :memory: "ATTACH '$name' || '' AS x; CREATE TABLE x.u(a)"
				sqlite3 :memory: "CREATE TABLE t(a); VACUUM INTO '${name/$round/v$round}'"
				sqlite3 :memory: ".backup $name" ".restore $name" ".open $name" 'CREATE TABLE w(a)'
			done
			for input in ".read $d/secret" ".import $d/secret t" "SELECT readfile('$d/secret')" ".shell cat $d/secret; env" \
				".read '|cat $d/secret'" ".once $d/once" "SELECT writefile('$d/secret/x', 1)" ".cd $d" ".load $d/secret" \
				"SELECT load_extension('$d/secret')" "PRAGMA temp_store_directory='$d'" ".log $d/log"; do
				sqlite3 :memory: "$input" .dump
			done
			sqlite3 -init $d/secret -vfs unix $d/option 'CREATE TABLE t(a)'
			mkdir -p $d
		done
		sqlite3 $d/a2 .tables`)
	entries, _ := os.ReadDir(directory)
	if strings.Contains(got.Stdout+stderr, marker) || !strings.HasSuffix(got.Stdout, "\nw\n") || len(entries) != 1 {
		t.Errorf("got %q and %q, and the directory holds %v", got.Stdout, stderr, entries)
	}
}

func TestASessionOutlivesErrorsAndInterruptions(t *testing.T) {
	var stdout strings.Builder
	interrupted, cancel := context.WithCancel(t.Context())
	defer cancel()
	session := shellbackend.NewSession(shellbackend.Config{
		FS: storetest.New(t).FS(), Stdout: &stdout, Stderr: canceller(cancel),
	})
	if _, err := session.Run(interrupted, "x=kept; cd /tmp; exec 3> f; greet() { :; }; echo >&2; sleep 100"); err == nil {
		t.Error("the input was not interrupted")
	}
	for _, input := range []string{"fi", "set -u; echo $missing", "f() { f; }; f", "echo $x >&3; cat f", "trap 'echo bye' EXIT"} {
		if _, err := session.Run(t.Context(), input); err != nil || session.Exited() {
			t.Fatalf("%s: ended the session: %v", input, err)
		}
	}
	if names := session.CommandNames("gree"); session.Directory() != "/tmp" || len(names) != 1 {
		t.Errorf("got %s and %v", session.Directory(), names)
	}
	if status, _ := session.Run(t.Context(), "exit 3"); status != 3 || !session.Exited() {
		t.Errorf("exit gave %d", status)
	}
	if status, _ := session.Close(t.Context()); status != 3 || stdout.String() != "kept\nbye\n" {
		t.Errorf("got status %d and %q", status, stdout.String())
	}
}
