package computerfs

import (
	"context"
	"encoding/gob"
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
	gob.RegisterName("computerfs.job", workerJob{})
	gob.RegisterName("computerfs.result", workerResult{})
	gob.RegisterName("computerfs.question", question{})
	gob.RegisterName("computerfs.reply", reply{})
	if worker.IsWorker() {
		worker.Serve(&workerState{})
		os.Exit(0)
	}
}

// These cross to a worker and back.
type (
	workerJob struct {
		Settings           workerSettings
		Script, Dir        string
		Env                map[string]string
		Timeout            time.Duration
		HasStdin, HasOwner bool
		Plan               taskPlan
	}
	// workerSettings is the part of Options that a script's run depends on.
	workerSettings struct {
		Path        string
		GitIdentity Identity
		AllowHosts  []string
		Limits      Limits
		Buckets     BucketAccess
		Credentials GitCredentials
		Secrets     []Secret
		SSH         GitSSH
		Runtimes    string
	}
	workerResult struct {
		Result     Result
		State      []byte
		Dir        string
		Warnings   []string
		Error      string
		Errno      syscall.Errno
		BadRequest bool
	}
)

// workerState keeps a worker's last workspace open, since the next job is likely to be for it.
type workerState struct {
	settings  workerSettings
	workspace *Workspace
	warnings  chan string
}

func (s *workerState) Run(ctx context.Context, job any, streams worker.Streams, line *worker.Line) any {
	return s.describe(s.run(ctx, job.(workerJob), streams, line))
}

func (s *workerState) describe(ended report, err error) workerResult {
	answer := workerResult{Result: ended.Result, State: ended.state, Dir: ended.dir}
	for len(s.warnings) > 0 {
		answer.Warnings = append(answer.Warnings, <-s.warnings)
	}
	if err != nil {
		_, answer.BadRequest = errors.AsType[*RequestError](err)
		answer.Error, answer.Errno = err.Error(), sqlfs.Errno(err)
	}
	return answer
}

func (s *workerState) run(ctx context.Context, job workerJob, streams worker.Streams, line *worker.Line,
) (report, error) {
	if s.workspace == nil || !reflect.DeepEqual(job.Settings, s.settings) {
		if err := s.open(job.Settings); err != nil {
			return failedRun(err)
		}
	}
	request := Request{
		Script: job.Script, Dir: job.Dir, Env: job.Env, Timeout: job.Timeout,
		Stdout: streams.Stdout, Stderr: streams.Stderr, Backend: ShellBackend,
	}
	if job.HasStdin {
		request.Stdin = streams.Stdin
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
	s.workspace, err = Open(settings.Path, &Options{
		MustExist: true, GitIdentity: settings.GitIdentity, AllowHosts: settings.AllowHosts, Limits: settings.Limits,
		Buckets: settings.Buckets, GitCredentials: settings.Credentials, Secrets: settings.Secrets, WatchHeap: true,
		GitSSH: settings.SSH, Runtimes: Runtimes{Dir: settings.Runtimes},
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
