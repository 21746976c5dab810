package computerfs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/worker"
	"github.com/computerfs/computerfs/sqlfs"
)

// statusKilled is what bash gives for a process that the system killed.
const statusKilled = 128 + 9

// Pool is a set of worker processes that run scripts. Any number of workspaces may share one.
// A worker is this same program, started again: this package takes it over before main runs.
type Pool struct{ workers *worker.Pool }

// NewPool returns a pool that runs up to size scripts at once. More wait their turn.
func NewPool(size int) *Pool { return &Pool{worker.NewPool(max(size, 1))} }

// Close stops the workers.
func (p *Pool) Close() { p.workers.Close() }

func (p *Pool) forget(path string) { p.workers.Forget(path) }

func init() {
	if worker.IsWorker() {
		worker.Serve(&workerState{})
		os.Exit(0)
	}
}

// Text crosses to a worker and back as bytes, which JSON does not take for UTF-8.
type (
	workerJob struct {
		Settings    workerSettings
		Script, Dir []byte
		Env         [][2][]byte
		Timeout     time.Duration
		HasStdin    bool
	}
	// workerSettings is the part of Options that a script's run depends on.
	workerSettings struct {
		Path        []byte
		GitIdentity Identity
		AllowHosts  []string
		Limits      Limits
		Buckets     BucketAccess
		Credentials GitCredentials
	}
	workerResult struct {
		ID                    int64
		ExitCode, ChangeCount int
		Paths                 [][]byte
		Kinds                 []sqlfs.ChangeKind
		Warnings              []string
		Error                 string
		Errno                 syscall.Errno
		BadRequest            bool
	}
)

func (p *Pool) exec(ctx context.Context, w *Workspace, request Request) (Result, error) {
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
	encoded, err := json.Marshal(job)
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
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
		if result, failure = w.decodeResult(encoded); err == nil {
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

func (w *Workspace) decodeResult(encoded []byte) (Result, error) {
	var answer workerResult
	if err := json.Unmarshal(encoded, &answer); err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	result := Result{ID: answer.ID, ExitCode: answer.ExitCode, ChangeCount: answer.ChangeCount}
	for i, path := range answer.Paths {
		result.Changes = append(result.Changes, sqlfs.Change{Path: string(path), Kind: answer.Kinds[i]})
	}
	for i := 0; w.options.Warn != nil && i < len(answer.Warnings); i++ {
		w.options.Warn(answer.Warnings[i])
	}
	switch failure := (&sqlfs.Failure{Code: answer.Errno, Reason: answer.Error}); {
	case answer.BadRequest:
		return result, &RequestError{failure}
	case answer.Error != "":
		return result, failure
	}
	return result, nil
}

// workerState keeps a worker's last workspace open, since the next job is likely to be for it.
type workerState struct {
	settings  workerSettings
	workspace *Workspace
	warnings  chan string
}

func (s *workerState) Run(ctx context.Context, encoded []byte, streams worker.Streams) []byte {
	result, err := s.exec(ctx, encoded, streams)
	answer := workerResult{ID: result.ID, ExitCode: result.ExitCode, ChangeCount: result.ChangeCount}
	for _, changed := range result.Changes {
		answer.Paths, answer.Kinds = append(answer.Paths, []byte(changed.Path)), append(answer.Kinds, changed.Kind)
	}
	for len(s.warnings) > 0 {
		answer.Warnings = append(answer.Warnings, <-s.warnings)
	}
	if err != nil {
		_, answer.BadRequest = errors.AsType[*RequestError](err)
		answer.Error, answer.Errno = err.Error(), sqlfs.Errno(err)
	}
	encoded, _ = json.Marshal(answer) // it has only plain fields
	return encoded
}

func (s *workerState) exec(ctx context.Context, encoded []byte, streams worker.Streams) (Result, error) {
	var job workerJob
	err := json.Unmarshal(encoded, &job)
	if err == nil && (s.workspace == nil || !reflect.DeepEqual(job.Settings, s.settings)) {
		err = s.open(job.Settings)
	}
	if err != nil {
		return Result{ExitCode: StatusFailure}, err
	}
	request := Request{
		Script: string(job.Script), Dir: string(job.Dir), Env: map[string]string{}, Timeout: job.Timeout,
		Stdout: streams.Stdout, Stderr: streams.Stderr, Backend: ShellBackend,
	}
	if job.HasStdin {
		request.Stdin = streams.Stdin
	}
	for _, pair := range job.Env {
		request.Env[string(pair[0])] = string(pair[1])
	}
	return s.workspace.execHere(ctx, request)
}

func (s *workerState) open(settings workerSettings) (err error) {
	s.Forget()
	warnings := make(chan string, 16)
	s.settings, s.warnings = settings, warnings
	s.workspace, err = Open(string(settings.Path), &Options{
		MustExist: true, GitIdentity: settings.GitIdentity, AllowHosts: settings.AllowHosts, Limits: settings.Limits,
		Buckets: settings.Buckets, GitCredentials: settings.Credentials, WatchHeap: true,
		Warn: func(message string) {
			select {
			case warnings <- message:
			default:
			}
		},
	})
	return err
}

func (s *workerState) Forget() {
	if s.workspace != nil {
		_ = s.workspace.Close() // each job has saved its own work
		s.workspace = nil
	}
}
