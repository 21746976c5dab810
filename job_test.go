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
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

// place is a workspace, and the backend to try in it.
type place struct {
	*testing.T
	w       *computerfs.Workspace
	backend string
}

// everywhere runs a test in each place that a script can run.
func everywhere(t *testing.T, test func(place)) {
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) { test(place{t, w, computerfs.ShellBackend}) })
	t.Run("linux", func(t *testing.T) {
		t.Parallel()
		w := open(t, computerfs.Options{})
		if err := w.CheckRequest(t.Context(), computerfs.Request{Backend: computerfs.LinuxBackend}); err != nil {
			storetest.Lacks(t, "the Linux backend: "+err.Error())
		}
		test(place{t, w, computerfs.LinuxBackend})
	})
}

func (p place) exec(request computerfs.Request) computerfs.Result {
	p.Helper()
	request.Backend = p.backend
	result, err := p.w.Exec(p.Context(), request)
	ok(p, err)
	return result
}

// run runs a script in the session "s".
func (p place) run(script string) computerfs.Result {
	p.Helper()
	return p.exec(computerfs.Request{Script: script, Session: "s"})
}

func (p place) want(script, want string) {
	p.Helper()
	if result := p.run(script); result.Stdout != want {
		p.Errorf("%s\ngot %q, want %q\nstderr: %s", script, result.Stdout, want, result.Stderr)
	}
}

func (p place) start(request computerfs.Request) *computerfs.BackgroundJob {
	p.Helper()
	request.Backend = p.backend
	job, err := p.w.StartJob(p.Context(), request)
	ok(p, err)
	return job
}

func (p place) jobOf(result computerfs.Result) *computerfs.BackgroundJob {
	p.Helper()
	job, err := p.w.FindJob(result.Job)
	if err != nil {
		p.Fatalf("%v: %+v", err, result)
	}
	return job
}

func (p place) wait(job *computerfs.BackgroundJob) computerfs.Result {
	p.Helper()
	result, err := job.Wait(p.Context())
	ok(p, err)
	return result
}

// readUntil returns a job's output once it has the given text.
func (p place) readUntil(job *computerfs.BackgroundJob, text string) string {
	p.Helper()
	var all string
	for from := int64(0); !strings.Contains(all, text); {
		output, err := job.Read(p.Context(), from, time.Minute)
		ok(p, err)
		if len(output.Chunks) == 0 {
			p.Fatalf("no %q in %q: %+v", text, all, job.Status())
		}
		all += output.Text()
		from = output.Next
	}
	return all
}

func (p place) logged(id int64) sqlfs.Command {
	p.Helper()
	commands, err := p.w.Log(p.Context(), 0, 1000)
	ok(p, err)
	for _, command := range commands {
		if command.ID == id {
			return command
		}
	}
	p.Fatalf("command %d is not in the log", id)
	return sqlfs.Command{}
}

func (p place) touch(name string) {
	p.Helper()
	ok(p, p.w.FS().WriteFile(name, nil, 0o644))
}

// await is a script that waits for a file.
func await(name string) string { return "until [ -e " + name + " ]; do sleep 0.01; done; " }

func pathsOf(changes []sqlfs.Change) string {
	var paths []string
	for _, change := range changes {
		paths = append(paths, strings.TrimPrefix(change.Path, "/workspace/"))
	}
	return strings.Join(paths, " ")
}

func TestAJobIsInTheLogFromItsStartAndIsUndoneOnceEnded(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		job := p.start(computerfs.Request{Script: "cat > fed; echo out; sleep 0.05; echo err >&2; exit 3"})
		if p.logged(job.ID()).State != sqlfs.Running || !p.w.HasRunningJobs() {
			p.Fatalf("not running: %+v", job.Status())
		}
		if _, err := p.w.Undo(p.Context(), job.ID(), false); err == nil {
			p.Error("a running job was undone")
		}
		ok(p, job.Feed(p.Context(), []byte("one ")))
		ok(p, job.Feed(p.Context(), []byte("two")))
		job.CloseInput()
		ok(p, p.w.WaitForJobs(p.Context()))
		status := job.Status()
		if status.State != sqlfs.Finished || status.Result.ExitCode != 3 || pathsOf(status.Result.Changes) != "fed" {
			p.Errorf("%+v", status)
		}
		output, err := job.Read(p.Context(), 1, 0)
		ok(p, err)
		if got := fmt.Sprint(output); got != "{[{1 false [117 116 10]} {4 true [101 114 114 10]}] 0 8 true}" {
			p.Error(got)
		}
		if err := job.Feed(p.Context(), []byte("late")); !errors.Is(err, computerfs.ErrInputClosed) {
			p.Error(err)
		}
		p.want("cat fed", "one two")
		_, err = p.w.Undo(p.Context(), job.ID(), false)
		ok(p, err)
		p.want("ls", "")
	})
}

func TestAJobThatEndsAtOnceIsStillAJob(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		for range computerfs.MaxEndedJobs + 5 {
			job := p.start(computerfs.Request{Script: "echo hi"})
			p.readUntil(job, "hi\n")
			if result := p.wait(job); result.ID == 0 || p.logged(result.ID).State != sqlfs.Finished {
				p.Fatalf("%+v", result)
			}
		}
		if count := len(p.w.Jobs()); count != computerfs.MaxEndedJobs {
			p.Errorf("%d jobs are remembered", count)
		}
	})
}

func TestKillingAJobKeepsWhatItWrote(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		job := p.start(computerfs.Request{Script: "echo x > f; (sleep 600 &); echo ready; sleep 600"})
		p.readUntil(job, "ready")
		job.Kill()
		logged := p.logged(job.ID())
		if p.wait(job).ExitCode != computerfs.StatusKilled || logged.Status != computerfs.StatusKilled ||
			pathsOf(logged.Changes) != "f" || p.w.HasRunningJobs() {
			p.Errorf("%+v\n%+v", job.Status(), logged)
		}
	})
}

func TestAJobLastsAsLongAsWhatItLeftRunning(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		job := p.start(computerfs.Request{Script: "{ sleep 0.4; echo x > late; } &"})
		if result := p.wait(job); pathsOf(result.Changes) != "late" || result.Job != 0 {
			p.Errorf("%+v", result)
		}
		job = p.start(computerfs.Request{Script: "sleep 600 &", Timeout: 200 * time.Millisecond})
		if result := p.wait(job); result.ExitCode != computerfs.StatusTimeout {
			p.Errorf("%+v", result)
		}
	})
}

func TestWhatACallLeavesRunningIsAJobWithItsOwnChanges(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		call := p.exec(computerfs.Request{
			Script:         "echo x > early; { " + await("/tmp/go") + "echo y > late; echo served; } & echo started",
			KeepBackground: true,
		})
		job := p.jobOf(call)
		if call.Stdout != "started\n" || call.Running || pathsOf(call.Changes) != "early" || job.Status().LeftBy != call.ID {
			p.Errorf("%+v\n%+v", call, job.Status())
		}
		_, err := p.w.Undo(p.Context(), call.ID, false)
		ok(p, err)
		p.touch("/tmp/go")
		if output := p.readUntil(job, "\n"); output != "served\n" {
			p.Errorf("%q", output)
		}
		if result := p.wait(job); pathsOf(result.Changes) != "late" || result.ID <= call.ID {
			p.Errorf("%+v", result)
		}
		_, err = p.w.Undo(p.Context(), job.ID(), false)
		ok(p, err)
		p.want("ls", "")
	})
}

func TestNoWriteFallsBetweenACallAndItsJob(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		call := p.run("{ i=0; until [ -e /tmp/stop ]; do : > f$((i++)); done; } & " + await("f3"))
		p.touch("/tmp/stop")
		result := p.wait(p.jobOf(call))
		p.want("find . -type f | wc -l", fmt.Sprintln(call.ChangeCount+result.ChangeCount))
		for _, id := range []int64{result.ID, call.ID} {
			_, err := p.w.Undo(p.Context(), id, false)
			if !errors.Is(err, sqlfs.ErrNoChange) {
				ok(p, err)
			}
		}
		p.want("ls", "")
	})
}

func TestLeftoversOutliveTheCallsContextAndTimeLimit(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		ctx, cancel := context.WithCancel(p.Context())
		call, err := p.w.Exec(ctx, computerfs.Request{
			Script: "{ sleep 4.2; echo alive; } &", Backend: p.backend, KeepBackground: true, Timeout: 3 * time.Second,
		})
		cancel()
		ok(p, err)
		p.readUntil(p.jobOf(call), "alive")
	})
}

func TestAPlainCallLeavesNothingRunningAndSaysSo(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		for _, script := range []string{"sleep 600 &", "(sleep 600 &)", "sleep 600 & disown", "bash -c 'sleep 600 &'"} {
			result := p.exec(computerfs.Request{Script: script})
			if result.Stderr == "" || result.Job != 0 || p.w.HasRunningJobs() {
				p.Errorf("%s: %+v", script, result)
			}
		}
	})
}

func TestASlowCallBecomesAJob(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		call := p.exec(computerfs.Request{
			Script:  "echo one; echo x > a; " + await("/tmp/go") + "echo two; echo y > b; cd /tmp; sleep 600 &",
			Session: "s", DetachAfter: 20 * time.Millisecond,
		})
		job := p.jobOf(call)
		if !call.Running || call.ID != job.ID() || p.logged(call.ID).State != sqlfs.Running {
			p.Fatalf("%+v", call)
		}
		p.touch("/tmp/go")
		result := p.wait(job)
		if all := call.Stdout + p.readUntil(job, "two\n"); all != "one\ntwo\n" || pathsOf(result.Changes) != "a b" {
			p.Errorf("%q, %+v", all, result)
		}
		p.want("pwd", "/tmp\n")
		p.jobOf(result).Kill()
		if quick := p.exec(computerfs.Request{Script: "echo hi", DetachAfter: time.Hour}); quick.Job != 0 {
			p.Errorf("%+v", quick)
		}
	})
}

func TestKillReachesTheJobOfAnEarlierCall(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		first := p.jobOf(p.run("sleep 600 & first=$!"))
		second := p.jobOf(p.run("sleep 600 & echo $! > pid"))
		p.want("kill -0 $first && kill $first && echo sent", "sent\n")
		p.wait(first)
		if second.Status().State != sqlfs.Running {
			p.Errorf("%+v", second.Status())
		}
		p.want("kill $(cat pid) && echo sent", "sent\n")
		p.wait(second)
		if result := p.run("kill $first"); !strings.Contains(result.Stderr, "No such process") {
			p.Errorf("%+v", result)
		}
	})
}

func TestPsAndPkillSeeTheJobOfAnEarlierCall(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		job := p.jobOf(p.run("sleep 601 & first=$!"))
		p.want(`until pgrep -x sleep >pids; do :; done; [ $(<pids) = $first ] && ps -o args= -p $first`, "sleep 601\n")
		p.want("pkill -cf 'sleep 601'", "1\n")
		p.wait(job)
		p.want("pgrep -c sleep || :", "0\n")
	})
}

func TestAJobsOutputIsBoundedAndSaysWhatWasDropped(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		job := p.start(computerfs.Request{Script: "head -c 3000000 /dev/zero; echo end"})
		p.wait(job)
		output, err := job.Read(p.Context(), 0, 0)
		ok(p, err)
		text := output.Text()
		if len(text) > computerfs.MaxJobOutput || output.Dropped+int64(len(text)) != 3000004 || !strings.HasSuffix(text, "end\n") {
			p.Errorf("%d kept, %d dropped", len(text), output.Dropped)
		}
		for _, from := range []int64{-1, output.Next + 1} {
			if _, err := job.Read(p.Context(), from, 0); err == nil {
				p.Errorf("offset %d was read", from)
			}
		}
	})
}

func TestJobsAreLimitedAndLeaveRoomForCalls(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		for i := range computerfs.MaxJobs {
			if i%2 == 0 {
				p.start(computerfs.Request{Script: "sleep 600"})
			} else {
				p.jobOf(p.run("sleep 600 &"))
			}
		}
		_, err := p.w.StartJob(p.Context(), computerfs.Request{Script: "touch ran", Backend: p.backend})
		if !errors.Is(err, computerfs.ErrTooManyJobs) {
			p.Error(err)
		}
		if result := p.run("sleep 600 &"); result.Job != 0 || !strings.Contains(result.Stderr, "limit") {
			p.Errorf("%+v", result)
		}
		slow := p.exec(computerfs.Request{Script: "sleep 0.1; ls; echo done", DetachAfter: time.Millisecond})
		if slow.Running || slow.Stdout != "done\n" {
			p.Errorf("%+v", slow)
		}
		p.w.Jobs()[0].Kill()
		p.start(computerfs.Request{Script: "true"})
	})
}

func TestCloseKillsJobsAndKeepsTheirWork(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		w, err := computerfs.Open(p.w.Path(), &computerfs.Options{Workers: pool(p)})
		ok(p, err)
		job := place{p.T, w, p.backend}.start(computerfs.Request{Script: "echo x > f; echo ready; cat"})
		p.readUntil(job, "ready")
		ok(p, w.Close())
		if logged := p.logged(job.ID()); logged.Status != computerfs.StatusKilled || pathsOf(logged.Changes) != "f" {
			p.Errorf("%+v", logged)
		}
		if _, err := w.StartJob(p.Context(), computerfs.Request{Script: "true"}); err == nil {
			p.Error("a closed workspace started a job")
		}
	})
}

func TestABadRequestStartsNoJob(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		for _, request := range []computerfs.Request{
			{Dir: "missing", Backend: p.backend}, {Backend: "none"}, {Env: map[string]string{"a=b": ""}},
			{Stdout: &strings.Builder{}}, {Session: strings.Repeat("n", 1000)},
		} {
			_, err := p.w.StartJob(p.Context(), request)
			if _, ok := errors.AsType[*computerfs.RequestError](err); !ok {
				p.Errorf("%+v: %v", request, err)
			}
		}
		if _, err := p.w.FindJob(1); !errors.Is(err, computerfs.ErrNoJob) || p.w.HasRunningJobs() {
			p.Error(err)
		}
	})
}

func TestFeedingWaitsForAJobThatDoesNotRead(t *testing.T) {
	t.Parallel()
	p := place{t, open(t, computerfs.Options{}), computerfs.ShellBackend}
	job := p.start(computerfs.Request{Script: await("go") + "wc -c"})
	ok(t, job.Feed(t.Context(), make([]byte, computerfs.MaxJobInput)))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := job.Feed(ctx, []byte("refused")); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	p.touch("go")
	ok(t, job.Feed(t.Context(), []byte("x")))
	job.CloseInput()
	p.readUntil(job, fmt.Sprintln(computerfs.MaxJobInput+1))
}

func TestAJobThatPassesALimitEndsAlone(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		p := place{t, w, computerfs.ShellBackend}
		bystander := p.jobOf(p.run("sleep 600 &"))
		job := p.jobOf(p.run("f() { f; }; { " + await("go") + "f; } &"))
		p.touch("go")
		p.readUntil(job, "limit")
		if result := p.wait(job); result.ExitCode != computerfs.StatusFailure || bystander.Status().State != sqlfs.Running {
			t.Errorf("%+v\n%+v", result, bystander.Status())
		}
	})
}

func TestASlowCallThatIsWaitingForAWorkerGetsOneAsAJob(t *testing.T) {
	t.Parallel()
	workers := computerfs.NewPool(1)
	t.Cleanup(workers.Close)
	p := place{t, open(t, computerfs.Options{Workers: workers}), computerfs.ShellBackend}
	var holder sync.WaitGroup
	defer holder.Wait()
	holder.Go(func() { p.run("touch started; " + await("go")) })
	p.wait(p.start(computerfs.Request{Script: await("started")}))
	call := p.exec(computerfs.Request{Script: "sleep 3; touch go", DetachAfter: time.Millisecond})
	if result := p.wait(p.jobOf(call)); pathsOf(result.Changes) != "go" {
		t.Errorf("%+v", result)
	}
}

func TestTwoStreamsToOnePlaceStayInOrder(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		var both strings.Builder
		p.exec(computerfs.Request{
			Script: "for i in {1..200}; do echo out; echo err >&2; done", Session: "s", Stdout: &both, Stderr: &both,
		})
		if both.String() != strings.Repeat("out\nerr\n", 200) {
			p.Errorf("%q", &both)
		}
	})
}
