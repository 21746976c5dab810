package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/sqlfs"
)

// lull is how long a job that has printed something must be quiet for a wait to end early.
// Answering at the first byte would cost a model a call for each line of a build.
const lull = time.Second

type jobArguments struct {
	ID     int64   `json:"id"`
	Action string  `json:"action"`
	Input  *string `json:"input"`
	Wait   float64 `json:"wait"`
}

func (s toolSet) job() Tool {
	return define(s, Tool{
		Name: "job", OpenWorld: s.options.Network,
		Description: "List, read, send input to or kill the commands that keep running after a bash call. " +
			"With an id, it gives " +
			"the job's new output and its state, and once it has ended, its status and the files that it changed.",
		OutputSchema: answering(append(scriptFields(), listOf("jobs", "",
			optional("id", "integer", ""), optional("state", "string", ""), optional("command", "string", "")))...),
	}, []parameter{
		optional("id", "integer", "The job. With none, the jobs are listed."),
		optional("action", "string", `"output" (the default), "input" or "kill".`),
		optional("input", "string", "Text for the standard input of a job started with background. "+
			"End a line with a newline. An empty string closes the input."),
		optional("wait", "number", "Seconds to wait, up to 50, for the job to end, or to print something and pause."),
	}, s.runJob)
}

func (s toolSet) runJob(ctx context.Context, arguments jobArguments) (answer, error) {
	if arguments.Action == "" && arguments.Input != nil {
		arguments.Action = "input"
	}
	if err := arguments.check(); err != nil {
		return answer{}, err
	}
	if arguments.ID == 0 {
		return s.listJobs(), nil
	}
	job, err := s.workspace.FindJob(arguments.ID)
	if err != nil {
		return answer{}, fmt.Errorf("%w. Call job with no id for a list. Jobs end when the workspace is closed", err)
	}
	deadline := time.Now().Add(seconds(arguments.Wait, patience))
	switch arguments.Action {
	case "kill":
		job.Kill()
	case "input":
		if err := feed(ctx, job, *arguments.Input); err != nil {
			return answer{}, err
		}
	}
	return s.readJob(ctx, job, deadline)
}

func (a jobArguments) check() error {
	switch {
	case a.Action != "" && a.Action != "output" && a.Action != "input" && a.Action != "kill":
		return fmt.Errorf(`there is no action %.100q: choose "output", "input" or "kill"`, a.Action)
	case a.ID == 0 && a.Action != "":
		return fmt.Errorf("the action %q needs an id. Call job with no arguments for a list", a.Action)
	case a.Action == "input" && a.Input == nil:
		return errors.New(`the action "input" needs input: some text, or an empty string to close it`)
	case a.Action != "input" && a.Input != nil && *a.Input != "":
		return fmt.Errorf("the action %q takes no input", a.Action)
	case a.Wait < 0:
		return errors.New("wait must be a positive number of seconds")
	}
	return nil
}

func feed(ctx context.Context, job *computerfs.BackgroundJob, input string) error {
	if input == "" {
		job.CloseInput()
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience,
		errors.New("nothing was sent, as the job has not read its earlier input"))
	defer cancel()
	err := job.Feed(ctx, []byte(input))
	if errors.Is(err, computerfs.ErrInputClosed) {
		return fmt.Errorf("%w. Only a running job that was started with background takes input", err)
	}
	return err
}

// readJob gives what the job has printed since this session last looked, and then its state.
func (s toolSet) readJob(ctx context.Context, job *computerfs.BackgroundJob, deadline time.Time) (answer, error) {
	kept := capture.New(outputRoom)
	from := job.Bookmark(s.options.Session)
	wait := time.Until(deadline)
	var output computerfs.JobOutput
	for {
		var err error
		output, err = job.Read(ctx, from, wait)
		if err != nil {
			return answer{}, err
		}
		if output.Dropped > 0 {
			fmt.Fprintf(kept, "[%d bytes of earlier output were dropped.]\n", output.Dropped)
		}
		fmt.Fprint(kept, output.Text())
		from = output.Next
		wait = min(lull, time.Until(deadline))
		if output.Ended || len(output.Chunks) == 0 || wait <= 0 {
			break
		}
	}
	job.SetBookmark(s.options.Session, from)
	read := s.describeOutput(kept)
	if read.body == "" {
		read.body = "[no new output]\n"
	}
	status := job.Status()
	read.fields["job"], read.fields["running"] = status.ID, !output.Ended
	if !output.Ended { // if it has ended since, it may have printed more
		read.note(fmt.Sprintf("Job %d is running, for %v so far.", status.ID, status.Duration.Round(time.Second)))
		return read, nil
	}
	if status.Err == nil {
		read.fields["exitCode"] = status.Result.ExitCode
	}
	read.note(fmt.Sprintf("Job %d has ended: %s.", status.ID, s.describeEnd(status)))
	s.addEffects(&read, status.Result)
	return read, nil
}

func (s toolSet) describeEnd(status computerfs.JobStatus) string {
	if status.Err != nil {
		return s.advise(status.Err)
	}
	if status.Result.ExitCode == computerfs.StatusKilled {
		return fmt.Sprint("killed, exit status ", status.Result.ExitCode)
	}
	return fmt.Sprint("exit status ", status.Result.ExitCode)
}

func (s toolSet) listJobs() answer {
	var text strings.Builder
	jobs := []fields{}
	for _, job := range s.workspace.Jobs() {
		status := job.Status()
		state := fmt.Sprint("running for ", status.Duration.Round(time.Second))
		if status.State != sqlfs.Running {
			state = "ended, " + s.describeEnd(status)
		}
		origin := ""
		if status.LeftBy != 0 {
			origin = "left by "
		}
		fmt.Fprintf(&text, "job %d (%s): %s%.120q\n", status.ID, state, origin, status.Script)
		command := visible(fmt.Sprintf("%s%.120s", origin, status.Script))
		jobs = append(jobs, fields{"id": status.ID, "state": visible(state), "command": command})
	}
	return answer{body: cmp.Or(text.String(), "There are no jobs."), fields: fields{"jobs": jobs}}
}
