package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/computerfs/computerfs/internal/testing/buckettest"
)

// TestScripts runs testdata/*.txtar. Beside testscript's own commands, a script has:
//
//	computerfs ARGS...        exec computerfs
//	sh SCRIPT                 run a line in the host's bash
//	status N PROGRAM ARGS...  exec, wanting this exit status
//	await SCRIPT              run a line in the host's bash until it succeeds
//	needs NAME...             go on only with these programs, "fuse" or "namespaces"
//	bucket DIR                start a server whose bucket "test" holds the files of DIR, and set the AWS variables
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.RunT(scriptTest{t}, testscript.Params{
		Dir: "testdata", Setup: setUpScript,
		Condition: func(name string) (bool, error) {
			if name != "long" {
				return false, errors.New("no such condition")
			}
			return *long, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"computerfs": runs("computerfs"), "sh": runs("bash", "-euo", "pipefail", "-c"),
			"status": wantStatus, "await": await, "needs": needs, "bucket": serveBucket,
		},
	})
}

// scriptTest lets a script's commands reach their own *testing.T.
type scriptTest struct{ *testing.T }

func (t scriptTest) Verbose() bool { return false }

func (t scriptTest) Run(name string, run func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { run(scriptTest{t}) })
}

func testOf(ts *testscript.TestScript) *testing.T { return ts.Value(scriptTest{}).(scriptTest).T }

// goVariables lets a script use the Go toolchain and its cache.
var goVariables = sync.OnceValues(func() (variables map[string]string, err error) {
	printed, err := try(exec.Command("go", "env", "-json", "GOROOT", "GOTOOLDIR", "GOCACHE"))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal([]byte(printed), &variables)
	return variables, err
})

func setUpScript(env *testscript.Env) error {
	t := env.T().(scriptTest)
	env.Values[scriptTest{}] = t
	env.Setenv("PATH", filepath.Dir(binary)+":"+env.Getenv("PATH"))
	env.Setenv("LC_ALL", "C.UTF-8")
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	toolchain, err := goVariables()
	if err != nil {
		return err
	}
	for name, value := range toolchain {
		env.Setenv(name, value)
	}
	env.Defer(func() {
		removeMountsBelow(env.WorkDir)
		w := workspace{t: t, file: filepath.Join(env.WorkDir, "workspace.db")}
		if _, err := os.Stat(w.file); err == nil {
			w.run("check")
		}
	})
	return nil
}

// bounded runs a program under timeout, so that a hang fails one line.
func bounded(ts *testscript.TestScript, args []string) error {
	limit := strconv.Itoa(int(2 * patience().Seconds()))
	return ts.Exec("timeout", append([]string{"--foreground", "--signal=KILL", limit}, args...)...)
}

func runs(first ...string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, wantFailure bool, args []string) {
		if err := bounded(ts, append(first[:len(first):len(first)], args...)); err == nil && wantFailure {
			ts.Fatalf("unexpected success")
		} else if !wantFailure {
			ts.Check(err)
		}
	}
}

func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	err := bounded(ts, args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(bounded(ts, []string{"bash", "-c", "until " + args[0] + "; do sleep 0.02; done 2>/dev/null"}))
}

func needs(ts *testscript.TestScript, _ bool, names []string) {
	need(testOf(ts), names)
}

func serveBucket(ts *testscript.TestScript, _ bool, args []string) {
	t := testOf(ts)
	server := buckettest.Start(t)
	for key, object := range hostTree(t, ts.MkAbs(args[0])) {
		if object.mode.IsRegular() {
			server.Put(t, key, []byte(object.content))
		}
	}
	ts.Setenv("AWS_ENDPOINT_URL", server.Endpoint)
	ts.Setenv("AWS_ACCESS_KEY_ID", buckettest.AccessKey)
	ts.Setenv("AWS_SECRET_ACCESS_KEY", buckettest.SecretKey)
}
