package computerfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/host/worker"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// MaxPoolJobs is how many jobs may run at once in one Pool. Each has a worker of its own.
const MaxPoolJobs = 128

// Pool is a set of worker processes that run scripts. Any number of workspaces may share one.
// A worker is this same program, started again: this package takes it over before main runs.
type Pool struct {
	workers worker.Pool
	// turns has a place for each worker. A script's time starts when it has one.
	turns chan struct{}
	// jobs has a place for each job, which needs no turn.
	jobs chan struct{}
}

// NewPool returns a pool that runs up to size calls at once. More wait their turn. Jobs do not count.
func NewPool(size int) *Pool {
	return &Pool{turns: make(chan struct{}, max(size, 1)), jobs: make(chan struct{}, MaxPoolJobs)}
}

// Close stops the workers.
func (p *Pool) Close() { p.workers.Close() }

// admit takes a place for a job, and release gives it back. A nil pool has no limit.
func (p *Pool) admit() error {
	if p == nil {
		return nil
	}
	select {
	case p.jobs <- struct{}{}:
		return nil
	default:
		return fmt.Errorf("%w: %d in all workspaces", ErrTooManyJobs, MaxPoolJobs)
	}
}

func (p *Pool) release() {
	if p != nil {
		<-p.jobs
	}
}

// takeTurn waits for a turn, which lasts until end is called or the task is admitted as a job.
func (p *Pool) takeTurn(ctx context.Context, admitted <-chan struct{}) (end func(), err error) {
	select {
	case p.turns <- struct{}{}:
	case <-admitted:
		return func() {}, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if admitted == nil {
		return func() { <-p.turns }, nil
	}
	ended := make(chan struct{})
	go func() {
		select {
		case <-admitted:
		case <-ended:
		}
		<-p.turns
	}()
	return func() { close(ended) }, nil
}

func (p *Pool) run(ctx context.Context, w *Workspace, t task, admitted <-chan struct{}) (report, error) {
	// A worker opens the workspace by its name.
	if err := lowlevel.FS.Displaced(w.store.FS()); err != nil {
		return failedRun(err)
	}
	endTurn, err := p.takeTurn(ctx, admitted)
	if err != nil {
		return report{Result: Result{ExitCode: command.StatusInterrupted}}, err
	}
	defer endTurn()
	// The worker keeps the time itself. This is for one that cannot.
	limit, cancel := context.WithCancel(ctx)
	defer cancel()
	liftLimit := func() bool { return false }
	if t.Timeout != 0 {
		liftLimit = time.AfterFunc(t.Timeout+time.Second, cancel).Stop
		defer liftLimit()
	}
	streams := worker.Streams{Stdin: t.Stdin, Stdout: t.Stdout, Stderr: t.Stderr}
	if t.owner != nil {
		streams.Connect = func(line *worker.Line) { w.serveTask(line, t.owner, liftLimit) }
	}
	ended, err := w.readAnswer(p.workers.Run(limit, w.Path(), w.jobOf(t), streams))
	died, dead := errors.AsType[*worker.DiedError](err)
	if dead {
		ended.ChangeCount = -1
	}
	switch {
	case err != nil && ctx.Err() != nil:
		if ended.ExitCode != StatusKilled {
			ended.ExitCode = command.StatusInterrupted
		}
		return ended, context.Cause(ctx)
	case err != nil && limit.Err() != nil:
		reportTimeout(t.Stderr, t.Timeout)
		ended.ExitCode = StatusTimeout
		return ended, nil
	case dead && died.OutOfMemory:
		fmt.Fprintln(t.Stderr, "computerfs: the script was stopped at its memory limit")
		ended.ExitCode = StatusKilled
		return ended, nil
	}
	return ended, err
}

// serveTask passes a worker's questions to the task's owner. Leftovers have no time limit.
func (w *Workspace) serveTask(line *worker.Line, owner owner, liftLimit func() bool) {
	listen(line, func(asked question) (reply, error) {
		switch asked.Method {
		case methodAdmit:
			return reply{}, owner.admit()
		case methodHandOver:
			liftLimit()
			ended, err := w.readResult(asked.Ended)
			owner.handOver(ended, asked.JobID)
			return reply{}, err
		case methodList:
			return reply{Processes: owner.otherProcesses()}, nil
		default:
			return reply{Found: owner.signal(asked.PID, asked.Signal)}, nil
		}
	})
	owner.started(remoteControl{line})
}

func (w *Workspace) jobOf(t task) workerJob {
	return workerJob{
		Settings: workerSettings{
			w.Path(), w.options.GitIdentity, w.options.AllowHosts, w.options.Limits, w.options.Buckets,
			w.options.GitCredentials, w.options.Secrets, w.options.GitSSH, string(w.runtimes),
		},
		Script: t.Script, Dir: t.Dir, Env: t.Env, Timeout: t.Timeout,
		HasStdin: t.Stdin != nil, HasOwner: t.owner != nil, Plan: t.taskPlan,
	}
}

// readAnswer reads a worker's last word, which is nil if it died. A failure of the pool's goes first.
func (w *Workspace) readAnswer(answer any, poolErr error) (report, error) {
	if answer == nil {
		return failedRun(poolErr)
	}
	ended, err := w.readResult(answer.(workerResult))
	return ended, cmp.Or(poolErr, err)
}

func (w *Workspace) readResult(answer workerResult) (report, error) {
	result := report{answer.Result, sessionState{answer.State, answer.Dir}}
	for i := 0; w.options.Warn != nil && i < len(answer.Warnings); i++ {
		w.options.Warn(answer.Warnings[i])
	}
	err := &sqlfs.Failure{Code: answer.Errno, Reason: answer.Error}
	switch {
	case answer.BadRequest:
		return result, &RequestError{err}
	case answer.Error != "":
		return result, err
	}
	return result, nil
}
