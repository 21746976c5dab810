package computerfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// task is a Request as it is run, in this process or in a worker.
type task struct {
	Request
	taskPlan
	// owner is nil if nothing can outlive the call.
	owner owner
}

// taskPlan is what a session and its jobs add to a Request.
type taskPlan struct {
	InSession bool
	// State is the session's, and DirCarried says that Dir is too.
	State      []byte
	DirCarried bool
	Leftovers  leftoverRule
	// FirstPID keeps the embedded shell's process ids apart from those of other tasks.
	FirstPID int
}

// leftoverRule says what becomes of the processes that a script leaves running.
type leftoverRule int

const (
	killLeftovers leftoverRule = iota
	// awaitLeftovers keeps them in the script's own command, which ends with the last of them.
	awaitLeftovers
	// handOverLeftovers ends the script's command, and makes them a job.
	handOverLeftovers
)

// report is how a command ended. The state is nil if it left none.
type report struct {
	Result
	sessionState
}

// owner is what a running task asks of the Workspace that started it.
type owner interface {
	// started is called before the script runs.
	started(control control)
	// admit reserves a place among the jobs. Asking again takes no second place.
	admit() error
	// handOver says that the script's command has ended, and that the rest of the task is a job.
	handOver(ended report, jobID int64)
	// signal reaches a process of any of the workspace's embedded shells.
	signal(pid, number int) bool
	// otherProcesses lists those of all but the task's own.
	otherProcesses() []shellbackend.Process
}

// control is what an owner asks of a running task.
type control interface {
	// register puts the command in the log, as a job, and returns its id.
	register() (int64, error)
	// signal reaches one of the task's own processes, and reports whether there is such a process.
	signal(pid, number int) bool
	processes() []shellbackend.Process
}

// run runs a task to its end. If it hands a job over, the report is that job's.
func (w *Workspace) run(ctx context.Context, t task, admitted <-chan struct{}) (report, error) {
	if w.inWorkers(t.Backend) {
		return w.options.Workers.run(ctx, w, t, admitted)
	}
	return w.runHere(ctx, t)
}

func (w *Workspace) inWorkers(backend string) bool {
	return w.options.Workers != nil && backend == ShellBackend && w.options.Backends[ShellBackend] == nil
}

func failedRun(err error) (report, error) {
	return report{Result: Result{ExitCode: StatusFailure}}, err
}

// localRun is a task that runs in this process.
type localRun struct {
	task
	command *loggedCommand
	isJob   atomic.Bool
	// shell is set once an embedded shell has started.
	shell atomic.Pointer[shellbackend.Call]
}

func (w *Workspace) runHere(ctx context.Context, t task) (report, error) {
	backend, err := w.backend(t.Backend)
	if err != nil {
		return failedRun(err)
	}
	environ, err := environOf(t.Env)
	if err != nil {
		return failedRun(err)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &localRun{task: t}
	job := Job{Script: t.Script, Environ: environ, Stdin: t.Stdin, InSession: t.InSession, run: r}
	locate := enter
	if t.DirCarried {
		job.SessionDir = t.Dir
		locate = enterNearest
	}
	r.command, err = w.begin(sqlfs.Invocation{Script: t.Script, Dir: t.Dir, Backend: t.Backend}, locate, stop)
	if err != nil {
		return failedRun(err)
	}
	defer watchForStop(ctx, r.command.view, stop)()
	if t.owner != nil {
		t.owner.started(r)
	}
	job.FS = w.observed(ctx, r.command.view)
	job.Stdout = afterCommit(job.FS, t.Stdout)
	job.Stderr = afterCommit(job.FS, t.Stderr)
	outcome, err := r.runScript(ctx, backend, job)
	if outcome.Leftovers != nil {
		return r.handOver(ctx, outcome)
	}
	return r.finish(r.command, outcome, err)
}

// enterNearest is enter, but for a directory that is missing it takes the nearest one above.
func enterNearest(files *sqlfs.FS, dir string) (*sqlfs.FS, error) {
	view, err := enter(files, dir)
	if err != nil && dir != path.Dir(dir) {
		return enterNearest(files, path.Dir(dir))
	}
	return view, err
}

func (r *localRun) register() (int64, error) {
	r.isJob.Store(true)
	return r.command.recording.Register()
}

func (r *localRun) signal(pid, number int) bool {
	shell := r.shell.Load()
	return shell != nil && shell.Signal(pid, number)
}

func (r *localRun) processes() []shellbackend.Process {
	if shell := r.shell.Load(); shell != nil {
		return shell.Processes()
	}
	return nil
}

var errTimeout = errors.New("exceeded the time limit")

// runScript returns Leftovers only if they are to be handed over.
func (r *localRun) runScript(ctx context.Context, backend Backend, job Job) (Outcome, error) {
	if r.Timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Timeout, errTimeout)
		defer cancel()
	}
	outcome, err := r.callBackend(ctx, backend, job)
	if err == nil {
		return outcome, nil
	}
	if errors.Is(context.Cause(ctx), errTimeout) {
		reportTimeout(job.Stderr, r.Timeout)
		return Outcome{Status: StatusTimeout}, nil
	}
	return r.interpretFailure(ctx, err)
}

func reportTimeout(stderr io.Writer, timeout time.Duration) {
	fmt.Fprintf(stderr, "computerfs: the script was stopped at its time limit of %v\n", timeout)
}

func (r *localRun) interpretFailure(ctx context.Context, err error) (Outcome, error) {
	if ctx.Err() == nil {
		return Outcome{Status: StatusFailure}, err
	}
	if errors.Is(context.Cause(ctx), errStopRequested) {
		if r.Stderr != nil {
			fmt.Fprintln(r.Stderr, "computerfs:", errStopRequested)
		}
		return Outcome{Status: StatusKilled}, nil
	}
	if r.isJob.Load() {
		return Outcome{Status: StatusKilled}, context.Cause(ctx)
	}
	return Outcome{Status: command.StatusInterrupted}, context.Cause(ctx)
}

func (r *localRun) callBackend(ctx context.Context, backend Backend, job Job) (Outcome, error) {
	sessions, ok := backend.(SessionBackend)
	if !ok || r.Leftovers == killLeftovers {
		status, err := backend.Run(ctx, job)
		return Outcome{Status: status}, err
	}
	outcome, err := sessions.RunInSession(ctx, job, r.State)
	leftovers := outcome.Leftovers
	if leftovers == nil {
		return outcome, err
	}
	outcome.Leftovers = nil
	if err != nil {
		kill(ctx, leftovers)
		return outcome, err
	}
	if r.Leftovers == awaitLeftovers {
		_, err = leftovers.Wait(ctx)
		return outcome, err
	}
	if err := r.owner.admit(); err != nil {
		kill(ctx, leftovers)
		fmt.Fprintf(job.Stderr, "computerfs: what the script left running was killed: %v\n", err)
		return outcome, nil
	}
	outcome.Leftovers = leftovers
	return outcome, nil
}

func kill(ctx context.Context, leftovers Leftovers) {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	_, _ = leftovers.Wait(ctx) // it can only say that they were killed
}

// handOver ends the script's command, and waits for its leftovers as a command of their own.
func (r *localRun) handOver(ctx context.Context, outcome Outcome) (report, error) {
	successor, jobID, err := r.command.handOver()
	if err != nil {
		kill(ctx, outcome.Leftovers)
		return r.finish(r.command, Outcome{Status: StatusFailure}, err)
	}
	r.isJob.Store(true)
	ended, err := r.finish(r.command, outcome, nil)
	if err != nil {
		kill(ctx, outcome.Leftovers)
		_, _ = successor.finish(StatusKilled) // the first failure is the one to tell
		return ended, err
	}
	r.owner.handOver(ended, jobID)
	status, err := outcome.Leftovers.Wait(ctx)
	outcome = Outcome{Status: status}
	if err != nil {
		outcome, err = r.interpretFailure(ctx, err)
	}
	return r.finish(successor, outcome, err)
}

func (r *localRun) finish(logged *loggedCommand, outcome Outcome, cause error) (report, error) {
	result, err := logged.finish(outcome.Status)
	if err != nil {
		return report{Result: result}, err
	}
	if result.CannotUndo {
		reportCannotUndo(r.Stderr, result.ID)
	}
	return report{result, sessionState{outcome.State, outcome.Dir}}, cause
}
