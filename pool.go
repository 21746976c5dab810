package computerfs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/host/worker"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// statusKilled is what bash gives for a process that the system killed.
const statusKilled = 128 + 9

// Pool is a set of worker processes that run scripts. Any number of workspaces may share one.
// A worker is this same program, started again: this package takes it over before main runs.
type Pool struct {
	workers worker.Pool
	// turns has a place for each worker. A script's time starts when it has one.
	turns chan struct{}
}

// NewPool returns a pool that runs up to size scripts at once. More wait their turn.
func NewPool(size int) *Pool { return &Pool{turns: make(chan struct{}, max(size, 1))} }

// Close stops the workers.
func (p *Pool) Close() { p.workers.Close() }

func (p *Pool) exec(ctx context.Context, w *Workspace, request Request) (Result, error) {
	// A worker opens the workspace by its name.
	if err := lowlevel.FS.Displaced(w.store.FS()); err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	encoded, err := w.encodeJob(request)
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return Result{ExitCode: command.StatusInterrupted}, context.Cause(ctx)
	}
	// The worker keeps the time itself. This is for one that cannot.
	limit := ctx
	if request.Timeout != 0 {
		var cancel context.CancelFunc
		limit, cancel = context.WithTimeout(ctx, request.Timeout+time.Second)
		defer cancel()
	}
	streams := worker.Streams{Stdin: request.Stdin, Stdout: request.Stdout, Stderr: request.Stderr}
	encoded, err = p.workers.Run(limit, w.Path(), encoded, streams)
	result := Result{ExitCode: StatusFailure}
	if encoded != nil {
		var failure error
		result, failure = w.decodeResult(encoded)
		if err == nil {
			err = failure
		}
	}
	died, dead := errors.AsType[*worker.DiedError](err)
	if dead {
		result.ChangeCount = -1
	}
	switch {
	case err != nil && ctx.Err() != nil:
		result.ExitCode = command.StatusInterrupted
		return result, context.Cause(ctx)
	case err != nil && limit.Err() != nil:
		reportTimeout(request.Stderr, request.Timeout)
		result.ExitCode = StatusTimeout
		return result, nil
	case dead && died.OutOfMemory:
		fmt.Fprintln(request.Stderr, "computerfs: the script was stopped at its memory limit")
		result.ExitCode = statusKilled
		return result, nil
	}
	return result, err
}

func (w *Workspace) encodeJob(request Request) ([]byte, error) {
	job := workerJob{
		Settings: workerSettings{
			[]byte(w.Path()), w.options.GitIdentity, w.options.AllowHosts, w.options.Limits, w.options.Buckets,
			w.options.GitCredentials,
		},
		Script: []byte(request.Script), Dir: []byte(request.Dir), Timeout: request.Timeout,
		HasStdin: request.Stdin != nil,
	}
	for name, value := range request.Env {
		job.Env = append(job.Env, [2][]byte{[]byte(name), []byte(value)})
	}
	return json.Marshal(job)
}

func (w *Workspace) decodeResult(encoded []byte) (Result, error) {
	var answer workerResult
	if err := json.Unmarshal(encoded, &answer); err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	result := Result{
		ID: answer.ID, ExitCode: answer.ExitCode, ChangeCount: answer.ChangeCount, CannotUndo: answer.CannotUndo,
	}
	for i, path := range answer.Paths {
		result.Changes = append(result.Changes, sqlfs.Change{Path: string(path), Kind: answer.Kinds[i]})
	}
	for i := 0; w.options.Warn != nil && i < len(answer.Warnings); i++ {
		w.options.Warn(answer.Warnings[i])
	}
	failure := (&sqlfs.Failure{Code: answer.Errno, Reason: answer.Error})
	switch {
	case answer.BadRequest:
		return result, &RequestError{failure}
	case answer.Error != "":
		return result, failure
	}
	return result, nil
}
