package computerfs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

// BackgroundJob is a command that outlives the call that started it. It lives in the process that
// opened the workspace, until [Workspace.Close]. Once it has ended it is undone like any other command.
type BackgroundJob struct {
	// start has the fields that never change.
	start  JobStatus
	output outputLog
	input  *inputQueue
	stop   context.CancelCauseFunc

	mutex     sync.Mutex // guards bookmarks
	bookmarks map[string]int64

	// These are set before done is closed.
	result   Result
	err      error
	duration time.Duration
	done     chan struct{}
}

// JobStatus describes a job at one moment.
type JobStatus struct {
	// ID is that of the job's line in the log.
	ID                       int64
	Script, Backend, Session string
	// LeftBy is the command that left this job running, or 0 if the job is the script itself.
	LeftBy   int64
	Started  time.Time
	Duration time.Duration
	// State is as the log has it. A job that Kill ended has finished, with StatusKilled. One is
	// [sqlfs.Killed] if its end could not be logged, as when its worker died.
	State sqlfs.CommandState
	// OutputSize counts all that it has printed, kept or not.
	OutputSize int64
	// Result and Err are what [BackgroundJob.Wait] returns, once it is not running.
	Result Result
	Err    error
}

// StartJob starts a script, and returns once it is in the log. The end of ctx matters only until then.
//
// The job ends when the script and all that it left running have. It starts from the state of the
// Request's session, and leaves that as it was. With no Stdin its input is what it is fed. Its
// output is kept for [BackgroundJob.Read], so the Request may name no Stdout or Stderr.
func (w *Workspace) StartJob(ctx context.Context, request Request) (*BackgroundJob, error) {
	if request.Stdout != nil || request.Stderr != nil || request.DetachAfter != 0 {
		return nil, &RequestError{errors.New("a job takes no Stdout, Stderr or DetachAfter")}
	}
	s, err := w.supervise(ctx, request, awaitLeftovers)
	if err != nil {
		return nil, err
	}
	return s.startJob()
}

// ID returns the id of the job's line in the log.
func (j *BackgroundJob) ID() int64 { return j.start.ID }

// Done is closed when the job has ended, and its changes are on the disk.
func (j *BackgroundJob) Done() <-chan struct{} { return j.done }

func (j *BackgroundJob) ended() bool { return isClosed(j.done) }

// Status describes the job.
func (j *BackgroundJob) Status() JobStatus {
	status := j.start
	status.State = sqlfs.Running
	status.Duration = time.Since(status.Started)
	if j.ended() {
		status.State = sqlfs.Finished
		if j.result.ID == 0 {
			status.State = sqlfs.Killed
		}
		status.Duration = j.duration
		status.Result = j.result
		status.Result.ID = status.ID
		status.Err = j.err
	}
	status.OutputSize = j.output.length()
	return status
}

// Wait returns what the job did once it has ended, with no output. The end of ctx ends only the wait.
func (j *BackgroundJob) Wait(ctx context.Context) (Result, error) {
	select {
	case <-j.done:
		status := j.Status()
		return status.Result, status.Err
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	}
}

// Read returns what the job has printed from an offset on. If there is nothing and the job runs, it
// waits for up to the given time. An offset outside the output is a [*RequestError].
func (j *BackgroundJob) Read(ctx context.Context, from int64, wait time.Duration) (JobOutput, error) {
	if size := j.output.length(); from < 0 || from > size {
		err := fmt.Errorf("job %d has printed %d bytes, so it has no offset %d", j.ID(), size, from)
		return JobOutput{}, &RequestError{err}
	}
	output, err := j.output.read(ctx, from, wait)
	if output.Ended {
		<-j.done // it follows at once, and then Status agrees
	}
	return output, err
}

// Bookmark returns the offset that SetBookmark last stored for a reader, or 0. It serves a reader
// who keeps nothing between calls.
func (j *BackgroundJob) Bookmark(reader string) int64 {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.bookmarks[reader]
}

// SetBookmark stores how far a reader has read. Past MaxSessions readers, the others start again from 0.
func (j *BackgroundJob) SetBookmark(reader string, offset int64) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.bookmarks == nil || len(j.bookmarks) > MaxSessions {
		j.bookmarks = map[string]int64{}
	}
	j.bookmarks[reader] = offset
}

// Feed adds all of data to the job's input, or none. It waits while MaxJobInput bytes would be unread.
func (j *BackgroundJob) Feed(ctx context.Context, data []byte) error { return j.input.write(ctx, data) }

// CloseInput ends the job's input, after what it has been fed.
func (j *BackgroundJob) CloseInput() { j.input.close() }

var errJobKilled = errors.New("the job was killed")

// Kill ends the job and all its processes, unless it has ended, and returns when it has.
func (j *BackgroundJob) Kill() {
	if !j.ended() {
		j.stop(errJobKilled)
	}
	<-j.done
}

func (j *BackgroundJob) end(result Result, err error) {
	if !errors.Is(err, errJobKilled) {
		j.err = err
	}
	if result.Changes == nil {
		result.Changes = []sqlfs.Change{}
	}
	j.result = result
	j.duration = time.Since(j.start.Started)
	j.input.discard()
	j.output.end()
	close(j.done)
}
