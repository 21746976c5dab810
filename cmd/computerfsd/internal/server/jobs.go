package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// jobBody describes a job, with the names that the log has.
type jobBody struct {
	ID          int64              `json:"id"`
	Time        time.Time          `json:"time"`
	Script      string             `json:"script"`
	Backend     string             `json:"backend"`
	Session     string             `json:"session,omitempty"`
	LeftBy      int64              `json:"leftBy,omitempty"`
	State       sqlfs.CommandState `json:"state"`
	ExitCode    *int               `json:"exitCode"`
	DurationMs  float64            `json:"durationMs"`
	OutputSize  *int64             `json:"outputSize,omitempty"`
	Changes     []sqlfs.Change     `json:"changes,omitzero"`
	ChangeCount int                `json:"changeCount"`
	CannotUndo  bool               `json:"cannotUndo,omitempty"`
	Job         int64              `json:"job,omitempty"`
	Error       string             `json:"error,omitempty"`
}

func milliseconds(duration time.Duration) float64 { return float64(duration.Microseconds()) / 1000 }

func describeJob(job *computerfs.BackgroundJob) jobBody {
	status := job.Status()
	body := jobBody{
		ID: status.ID, Time: status.Started.UTC(), Script: status.Script, Backend: status.Backend,
		Session: status.Session, LeftBy: status.LeftBy, State: status.State, DurationMs: milliseconds(status.Duration),
		OutputSize: &status.OutputSize, Changes: append([]sqlfs.Change{}, status.Result.Changes...),
		ChangeCount: status.Result.ChangeCount, CannotUndo: status.Result.CannotUndo, Job: status.Result.Job,
	}
	if status.State == sqlfs.Finished {
		body.ExitCode = &status.Result.ExitCode
	}
	if status.Err != nil {
		body.Error = wording.Describe(status.Err)
	}
	return body
}

func describeLogged(logged sqlfs.Command) jobBody {
	body := jobBody{
		ID: logged.ID, Time: logged.Started.UTC(), Script: logged.Script, Backend: logged.Backend, State: logged.State,
		DurationMs: milliseconds(logged.Duration), Changes: append([]sqlfs.Change{}, logged.Changes...),
		ChangeCount: logged.ChangeCount, CannotUndo: logged.CannotUndo(),
	}
	if logged.State == sqlfs.Finished {
		body.ExitCode = &logged.Status
	}
	return body
}

// findJob returns the job that the path names. If that is nil, the job ran before the workspace was
// last opened, or many jobs ago, and all that is known of it is its entry in the log.
func (c *call) findJob() (*computerfs.BackgroundJob, sqlfs.Command, error) {
	id, err := strconv.ParseInt(c.request.PathValue("id"), 10, 64)
	if err != nil || id < 1 {
		return nil, sqlfs.Command{}, refusal(http.StatusBadRequest, "a job's id must be a positive integer")
	}
	workspace, err := c.open()
	if err != nil {
		return nil, sqlfs.Command{}, err
	}
	if job, err := workspace.FindJob(id); err == nil {
		return job, sqlfs.Command{}, nil
	}
	logged, found, err := lowlevel.FS.LogEntry(c.context(), workspace.FS(), id)
	if err != nil {
		return nil, sqlfs.Command{}, err
	}
	if !found {
		return nil, sqlfs.Command{}, refusal(http.StatusNotFound, "there is no job %d", id)
	}
	if logged.State == sqlfs.Running {
		return nil, sqlfs.Command{}, refusal(http.StatusNotFound, "the command %d is running, but not as a job here", id)
	}
	return nil, logged, nil
}

func (s *Server) startJob(c *call) error {
	request, err := readRequest(c, 0)
	if err != nil {
		return err
	}
	workspace, err := c.open()
	if err != nil {
		return err
	}
	leave, err := c.held.running.admitCall()
	if err != nil {
		return err
	}
	lost := c.enterSession(request.Session, request.Backend)
	job, err := workspace.StartJob(c.context(), request)
	leave()
	if err != nil {
		return err
	}
	return answer(c.response, http.StatusOK, struct {
		ID          int64 `json:"id"`
		SessionLost bool  `json:"sessionLost,omitempty"`
	}{job.ID(), lost})
}

func (s *Server) listJobs(c *call) error {
	return answerWith(c, http.StatusOK, func(w *computerfs.Workspace) ([]jobBody, error) {
		jobs := []jobBody{}
		for _, job := range w.Jobs() {
			body := describeJob(job)
			body.Changes = nil // each may have thousands
			jobs = append(jobs, body)
		}
		return jobs, nil
	})
}

func (s *Server) showJob(c *call) error {
	job, logged, err := c.findJob()
	if err != nil {
		return err
	}
	if job == nil {
		return answer(c.response, http.StatusOK, describeLogged(logged))
	}
	return answer(c.response, http.StatusOK, describeJob(job))
}

func (s *Server) killJob(c *call) error {
	job, logged, err := c.findJob()
	if err != nil {
		return err
	}
	if job == nil {
		return answer(c.response, http.StatusOK, describeLogged(logged))
	}
	job.Kill()
	job.SetBookmark(httpReader, job.Status().OutputSize) // nobody is waiting for it
	return answer(c.response, http.StatusOK, describeJob(job))
}

func (s *Server) feedJob(c *call) error {
	closing, err := c.flag("close")
	if err != nil {
		return err
	}
	input, err := c.readBody()
	if err != nil {
		return err
	}
	job, _, err := c.findJob()
	if err != nil {
		return err
	}
	if job == nil {
		return computerfs.ErrInputClosed
	}
	ctx, cancel := context.WithTimeoutCause(c.context(), s.config.Stall,
		refusal(http.StatusTooManyRequests, "nothing was sent, as the job has not read its earlier input"))
	defer cancel()
	if len(input) > 0 || !closing {
		if err := job.Feed(ctx, input); err != nil {
			return err
		}
	}
	if closing {
		job.CloseInput()
	}
	return answer(c.response, http.StatusOK, struct{}{})
}
