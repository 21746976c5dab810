package computerfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/computerfs/computerfs/internal/host/worker"
	"github.com/computerfs/computerfs/shellbackend"
)

// supervisor is the owner of a task that may outlive its call. At any moment the task's work is that
// of one party, who gets its output and hears of its end: first the caller, and then perhaps a job.
//
//	StartJob      the script becomes a job at once
//	DetachAfter   it becomes one when that time has passed
//	handOver      the script's command ends, and what it left running becomes a job
type supervisor struct {
	workspace *Workspace
	// pool is nil if the task runs in this process.
	pool  *Pool
	task  task
	began time.Time
	// ctx ends with the caller's, until unlink is called.
	ctx    context.Context
	stop   context.CancelCauseFunc
	unlink func() bool

	// session is nil if the task leaves no state. sessionAtStart is a copy of it.
	session        *namedSession
	sessionAtStart namedSession

	// control is set before running is closed.
	control control
	running chan struct{}
	// admitted is closed when the task has a place among the jobs.
	admitted chan struct{}
	// leave gives back the place that Options.AdmitJob gave. The job table's mutex guards it.
	leave func()
	// answer and answerErr are set before answered is closed.
	answer    Result
	answerErr error
	answered  chan struct{}

	// mutex guards the fields below, and the closing of admitted and answered. It is taken before the
	// mutex of any table.
	mutex sync.Mutex
	// job is nil while the work is the caller's.
	job            *BackgroundJob
	stdout, stderr io.Writer
}

// supervise prepares a task. The caller goes on with call or startJob.
func (w *Workspace) supervise(ctx context.Context, request Request, rule leftoverRule) (*supervisor, error) {
	request.Backend = cmp.Or(request.Backend, ShellBackend)
	if err := w.checkSupport(request); err != nil {
		return nil, err
	}
	s := &supervisor{
		workspace: w, began: time.Now(), stdout: request.Stdout, stderr: request.Stderr, leave: func() {},
		running: make(chan struct{}), admitted: make(chan struct{}), answered: make(chan struct{}),
	}
	if w.inWorkers(request.Backend) {
		s.pool = w.options.Workers
	}
	s.task = task{Request: request, taskPlan: taskPlan{Leftovers: rule}, owner: s}
	s.task.Stdout = supervisedStream{s, &s.stdout}
	s.task.Stderr = supervisedStream{s, &s.stderr}
	if request.Stdout != nil && reflect.ValueOf(request.Stdout).Comparable() && request.Stdout == request.Stderr {
		s.task.Stderr = s.task.Stdout // so that the backend can tell, and keep them in order
	}
	if request.Session != "" {
		s.joinSession()
	}
	s.ctx, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	s.unlink = context.AfterFunc(ctx, func() { s.stop(context.Cause(ctx)) })
	if ctx.Err() != nil {
		s.stop(context.Cause(ctx))
	}
	return s, nil
}

func (w *Workspace) checkSupport(request Request) error {
	backend, err := w.backend(request.Backend)
	if err != nil {
		return err
	}
	if len(request.Session) > maxSessionName {
		return &RequestError{fmt.Errorf("a session's name may have up to %d bytes", maxSessionName)}
	}
	if request.Backend == LinuxBackend && strings.ContainsRune(request.Script, 0) {
		return &RequestError{errors.New("the script holds a NUL byte, which bash cannot be given")}
	}
	if _, ok := backend.(SessionBackend); !ok && (request.Session != "" || request.KeepBackground) {
		return &RequestError{fmt.Errorf("the backend %q has no sessions, and leaves nothing running", request.Backend)}
	}
	return nil
}

func (s *supervisor) joinSession() {
	t := &s.task
	s.session, s.sessionAtStart = s.workspace.sessions.open(sessionKey{t.Session, t.Backend})
	t.InSession = true
	t.State = s.sessionAtStart.state
	if t.Dir == "" && s.sessionAtStart.dir != "" {
		t.Dir = s.sessionAtStart.dir
		t.DirCarried = true
	}
}

// supervisedStream writes to whoever the work belongs to.
type supervisedStream struct {
	supervisor *supervisor
	target     *io.Writer
}

func (w supervisedStream) Write(data []byte) (int, error) {
	w.supervisor.mutex.Lock()
	defer w.supervisor.mutex.Unlock()
	return (*w.target).Write(data)
}

func (s *supervisor) launch() {
	w := s.workspace
	s.task.FirstPID = w.pids.add(s)
	go func() {
		defer s.stop(nil)
		ended, err := w.run(s.ctx, s.task, s.admitted)
		w.pids.remove(s.task.FirstPID)
		s.finish(ended, err)
	}()
}

// call runs the task as Exec does.
func (s *supervisor) call() (Result, error) {
	s.launch()
	if s.task.DetachAfter > 0 {
		select {
		case <-s.answered:
		case <-time.After(s.task.DetachAfter):
			s.detach()
		}
	}
	<-s.answered
	return s.answer, s.answerErr
}

// detach makes the script a job. If it cannot be one, it goes on as a call.
func (s *supervisor) detach() {
	if s.admit() != nil {
		return
	}
	id, err := s.register()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err != nil || isClosed(s.answered) {
		return
	}
	s.becomeJob(s.newJob(), id)
	s.reply(Result{ID: id, Job: id, Running: true}, nil)
}

func (s *supervisor) startJob() (*BackgroundJob, error) {
	defer s.unlink()
	if err := s.admit(); err != nil {
		s.stop(nil)
		return nil, err
	}
	job := s.newJob()
	if s.task.Stdin == nil {
		job.input = newInputQueue()
		s.task.Stdin = job.input
	}
	s.session = nil
	s.stdout = logWriter{&job.output, false}
	s.stderr = logWriter{&job.output, true}
	s.launch()
	id, err := s.register()
	s.mutex.Lock()
	if err == nil && !isClosed(s.answered) {
		s.becomeJob(job, id)
		s.reply(Result{}, nil)
		s.mutex.Unlock()
		return job, nil
	}
	s.mutex.Unlock()
	// The script has ended already, or never began, or cannot be logged.
	if !errors.Is(err, worker.ErrEnded) { // stopping it then would hide why it ended
		s.stop(err)
	}
	<-s.answered
	if s.answer.ID == 0 {
		job.input.discard()
		return nil, cmp.Or(s.answerErr, err, errNotLogged)
	}
	job.start.ID = s.answer.ID
	s.workspace.jobs.retire(job, s.answer, s.answerErr, nil)
	return job, nil
}

// register waits for the script to start, and returns its id.
func (s *supervisor) register() (int64, error) {
	select {
	case <-s.running:
		return s.control.register()
	case <-s.answered:
		return 0, errNotLogged
	}
}

func (s *supervisor) newJob() *BackgroundJob {
	job := &BackgroundJob{
		start: JobStatus{Script: s.task.Script, Backend: s.task.Backend, Session: s.task.Session, Started: s.began},
		input: newInputQueue(), stop: s.stop, done: make(chan struct{}),
	}
	job.input.close()
	return job
}

// becomeJob gives the work to a job. The caller holds the mutex.
func (s *supervisor) becomeJob(job *BackgroundJob, id int64) {
	job.start.ID = id
	s.job = job
	s.stdout = logWriter{&job.output, false}
	s.stderr = logWriter{&job.output, true}
	s.workspace.jobs.add(job)
}

// reply ends the call. The caller holds the mutex.
func (s *supervisor) reply(result Result, err error) {
	s.unlink()
	s.answer = result
	s.answerErr = err
	close(s.answered)
}

func (s *supervisor) started(control control) {
	s.control = control
	close(s.running)
}

func (s *supervisor) admit() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if isClosed(s.admitted) {
		return nil
	}
	if isClosed(s.answered) {
		return errNotLogged
	}
	if err := s.workspace.jobs.admit(s); err != nil {
		return err
	}
	close(s.admitted)
	return nil
}

func (s *supervisor) handOver(ended report, jobID int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	previous := s.job
	if previous == nil && isClosed(s.answered) || previous != nil && previous.ended() {
		return // its worker died as it spoke
	}
	s.keepState(ended)
	job := s.newJob()
	job.start.LeftBy = ended.ID
	job.start.Started = time.Now()
	s.becomeJob(job, jobID)
	ended.Job = jobID
	if previous == nil {
		s.reply(ended.Result, nil)
		return
	}
	s.workspace.jobs.retire(previous, ended.Result, nil, nil)
}

func (s *supervisor) finish(ended report, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.keepState(ended)
	if s.job != nil {
		s.workspace.observe(s.ctx, "job", s.job.start.Started, err, slog.String("script", s.task.Script),
			slog.String("backend", s.task.Backend), slog.Int64("id", s.job.ID()), slog.Int("status", ended.ExitCode))
	}
	s.workspace.jobs.retire(s.job, ended.Result, err, s)
	if s.job == nil {
		s.reply(ended.Result, err)
	}
}

// keepState stores what the script left. One that has become a job yields to any call that has
// changed the session meanwhile, whose caller has moved on. The caller holds the mutex.
func (s *supervisor) keepState(ended report) {
	if s.session == nil {
		return
	}
	var since *namedSession
	if s.job != nil {
		since = &s.sessionAtStart
	}
	if err := s.workspace.sessions.store(s.session, ended.sessionState, since); err != nil {
		fmt.Fprintln(s.stderr, "computerfs:", err)
	}
}

func (s *supervisor) signal(pid, number int) bool {
	target := s.workspace.pids.find(pid)
	return target != nil && isClosed(target.running) && target.control.signal(pid, number)
}

func (s *supervisor) otherProcesses() (all []shellbackend.Process) {
	for _, other := range s.workspace.pids.all() {
		if other != s && isClosed(other.running) {
			all = append(all, other.control.processes()...)
		}
	}
	return all
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
