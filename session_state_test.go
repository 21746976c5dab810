package computerfs_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
)

func TestWhatASessionCarriesToItsNextCall(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		for _, row := range []struct{ first, second, want string }{
			{"mkdir d; cd d", "pwd; cd - > /dev/null; pwd", "/workspace/d\n/workspace\n"},
			{"mkdir real; ln -s real link; cd link", "pwd", "/workspace/link\n"},
			{"mkdir $'n\\xff\\n'; cd $'n\\xff\\n'", "pwd", "/workspace/n\xff\n\n"},
			{"export A=$'a \"b\"\\n$c\\xff'", `printenv A`, "a \"b\"\n$c\xff\n"},
			{"cd /usr/bin", "pwd; ls bash", "/usr/bin\nbash\n"},
			{"plain=1", `echo $plain; printenv plain`, "1\n"},
			{"a=(x 'y z'); declare -A m=(['k k']=v); declare -i n=1", `n+=1; echo "${a[1]}" "${m[k k]}" $n`, "y z v 2\n"},
			{"unset HOME", "echo ${HOME-unset}", "unset\n"},
			{"PATH=/workspace/bin:$PATH", "echo ${PATH%%:*}", "/workspace/bin\n"},
			{"f() { cat <<E\n$1\nE\n}", "f x", "x\n"},
			{"f() { echo in; }; export -f f", "bash -c f", "in\n"},
			{"shopt -s extglob\nf() { case $1 in @(a|b)) echo yes;; esac; }", "shopt -s extglob; f a", "yes\n"},
			{"f() { exit 3; }; x=out; f", "echo $x", "out\n"},
			{"umask 077", "umask", "0077\n"},
			{"set -e; x=1; false", "false; echo $x", "1\n"},
			{"trap 'echo bye' EXIT; x=1", "echo $x", "1\n"},
			{"true", "echo $SHLVL $?", "1 0\n"},
		} {
			p.w.ForgetSession("s")
			p.run(row.first)
			p.run("true")
			p.want(row.second, row.want)
		}
	})
}

func TestSessionsAreApart(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		p.run("cd /tmp; export X=1")
		for _, session := range []string{"", "other"} {
			if result := p.exec(computerfs.Request{Script: "echo $PWD $X", Session: session}); result.Stdout != "/workspace\n" {
				p.Errorf("%q: %+v", session, result)
			}
		}
		if dir, known := p.w.SessionDir("s", p.backend); dir != "/tmp" || !known {
			p.Error(dir, known)
		}
	})
}

func TestARequestsDirAndEnvAreLaidOverItsSession(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		p.run("mkdir d; cd /tmp; export X=old Y=kept")
		result := p.exec(computerfs.Request{
			Script: "echo $PWD $X $Y", Session: "s", Dir: "d", Env: map[string]string{"X": "new"},
		})
		if result.Stdout != "/workspace/d new kept\n" {
			p.Errorf("%+v", result)
		}
	})
}

func TestASessionWhoseDirectoryHasGoneMovesUp(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		p.run("mkdir -p a/b/c; cd a/b/c; x=kept")
		exec(p, p.w, "rm -r a/b; touch a/b")
		if result := p.run("echo $PWD $x"); result.Stdout != "/workspace/a kept\n" || !strings.Contains(result.Stderr, "is gone") {
			p.Errorf("%+v", result)
		}
		p.run("mkdir d; cd d; rmdir ../d")
		p.want("pwd", "/workspace/a\n")
	})
}

func TestCallsOfOneSessionRunAtOnceAndTheLastToFinishCounts(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		p.run("x=first")
		var slow sync.WaitGroup
		slow.Go(func() { p.want("touch started; "+await("go")+"echo $x; x=slow", "first\n") })
		p.want(await("started")+"echo $x; x=quick", "first\n")
		p.want("echo $x", "quick\n")
		p.touch("go")
		slow.Wait()
		p.want("echo $x", "slow\n")
	})
}

func TestAJobDoesNotMoveASessionThatHasMovedOn(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		p.run("x=first")
		job := p.start(computerfs.Request{Script: "echo $x; x=job", Session: "s"})
		p.readUntil(job, "first")
		p.wait(job)
		p.want("echo $x", "first\n")
		slow := p.exec(computerfs.Request{Script: await("go") + "x=slow", Session: "s", DetachAfter: time.Millisecond})
		p.run("x=later")
		p.touch("go")
		p.wait(p.jobOf(slow))
		p.want("echo $x", "later\n")
	})
}

func TestASessionSurvivesATimeoutAndTooLargeAState(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		p.run("x=kept")
		p.exec(computerfs.Request{Script: "x=lost; sleep 600", Session: "s", Timeout: 50 * time.Millisecond})
		if result := p.run("x=lost; big=$(seq 300000)"); !strings.Contains(result.Stderr, "limit") {
			p.Errorf("%+v", result)
		}
		p.want("echo $x ${#big}", "kept 0\n")
	})
}

func TestTheSessionUnusedLongestIsForgottenFirst(t *testing.T) {
	t.Parallel()
	p := place{t, open(t, computerfs.Options{}), computerfs.ShellBackend}
	for i := range computerfs.MaxSessions {
		p.run("true")
		p.exec(computerfs.Request{Script: "true", Session: fmt.Sprint(i)})
	}
	for name, want := range map[string]bool{"s": true, "0": false, "1": true} {
		if _, known := p.w.SessionDir(name, ""); known != want {
			t.Errorf("%s is known: %v", name, known)
		}
	}
}

func TestABackendWithNoSessionsRunsJobsAndRefusesASession(t *testing.T) {
	t.Parallel()
	backend := computerfs.BackendFunc(func(ctx context.Context, job computerfs.Job) (int, error) {
		fmt.Fprint(job.Stdout, job.Script)
		<-ctx.Done()
		return 0, ctx.Err()
	})
	p := place{t, open(t, computerfs.Options{Backends: map[string]computerfs.Backend{"mine": backend}}), "mine"}
	job := p.start(computerfs.Request{Script: "ready"})
	p.readUntil(job, "ready")
	job.Kill()
	_, err := p.w.Exec(t.Context(), computerfs.Request{Backend: "mine", Session: "s"})
	if _, ok := errors.AsType[*computerfs.RequestError](err); !ok {
		t.Error(err)
	}
}

func BenchmarkSession(b *testing.B) {
	for name, options := range map[string]computerfs.Options{"here": {}, "workers": {Workers: pool(b)}} {
		b.Run(name, func(b *testing.B) {
			w := open(b, options)
			reportRatio(b, "x-plain", func() {
				_, err := w.Exec(b.Context(), computerfs.Request{Script: "echo hi", Session: "s", DetachAfter: time.Minute})
				ok(b, err)
			}, func() { exec(b, w, "echo hi") })
		})
	}
}
