package computerfs

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/worker"
	"github.com/computerfs/computerfs/sqlfs"
)

// A worker of a [Pool] is this same program, taken over here.
func init() {
	if worker.IsWorker() {
		worker.Serve(&workerState{})
		os.Exit(0)
	}
}

// Text crosses to a worker and back as bytes, which JSON does not take for UTF-8.
type (
	workerJob struct {
		Settings           workerSettings
		Script, Dir        []byte
		Env                [][2][]byte
		Timeout            time.Duration
		HasStdin, HasOwner bool
		Plan               taskPlan
	}
	// workerSettings is the part of Options that a script's run depends on.
	workerSettings struct {
		Path        []byte
		GitIdentity Identity
		AllowHosts  []string
		Limits      Limits
		Buckets     BucketAccess
		Credentials GitCredentials
		Secrets     []Secret
		SSH         GitSSH
		Runtimes    []byte
	}
	workerResult struct {
		ID                    int64
		ExitCode, ChangeCount int
		CannotUndo            bool
		Paths                 [][]byte
		Kinds                 []sqlfs.ChangeKind
		Warnings              []string
		Error                 string
		Errno                 syscall.Errno
		BadRequest            bool
		State, Dir            []byte
	}
)

// workerState keeps a worker's last workspace open, since the next job is likely to be for it.
type workerState struct {
	settings  workerSettings
	workspace *Workspace
	warnings  chan string
}

func (s *workerState) Run(ctx context.Context, encoded []byte, streams worker.Streams, line *worker.Line) []byte {
	encoded, _ = json.Marshal(s.describe(s.run(ctx, encoded, streams, line))) // it has only plain fields
	return encoded
}

func (s *workerState) describe(result report, err error) *workerResult {
	answer := &workerResult{
		ID: result.ID, ExitCode: result.ExitCode, ChangeCount: result.ChangeCount, CannotUndo: result.CannotUndo,
		State: result.state, Dir: []byte(result.dir),
	}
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
	return answer
}

func (s *workerState) run(ctx context.Context, encoded []byte, streams worker.Streams, line *worker.Line,
) (report, error) {
	var job workerJob
	err := json.Unmarshal(encoded, &job)
	if err == nil && (s.workspace == nil || !reflect.DeepEqual(job.Settings, s.settings)) {
		err = s.open(job.Settings)
	}
	if err != nil {
		return failedRun(err)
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
	t := task{Request: request, taskPlan: job.Plan}
	if job.HasOwner {
		t.owner = remoteOwner{line, s}
	}
	return s.workspace.runHere(ctx, t)
}

func (s *workerState) open(settings workerSettings) (err error) {
	s.Forget()
	warnings := make(chan string, 16)
	s.settings, s.warnings = settings, warnings
	s.workspace, err = Open(string(settings.Path), &Options{
		MustExist: true, GitIdentity: settings.GitIdentity, AllowHosts: settings.AllowHosts, Limits: settings.Limits,
		Buckets: settings.Buckets, GitCredentials: settings.Credentials, Secrets: settings.Secrets, WatchHeap: true,
		GitSSH: settings.SSH, Runtimes: Runtimes{Dir: string(settings.Runtimes)},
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
