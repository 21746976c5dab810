package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/capture"
)

const (
	maxTimeout = 24 * time.Hour
	// slowCallTimeout stops a call that names no timeout.
	slowCallTimeout = 10 * time.Minute
	// outputRoom is what a script's output may take of an answer. The rest is for the notes.
	outputRoom = maxText - changesRoom - 1000
)

// patience is the longest that a call waits unless it is told to, since MCP clients give up at 60 seconds.
var patience = 50 * time.Second

type bashArguments struct {
	Command    string  `json:"command"`
	Timeout    float64 `json:"timeout"`
	Background bool    `json:"background"`
}

func (s toolSet) bash() Tool {
	programs := "It has GNU-style coreutils, grep, rg, sed, awk, jq, find, diff, patch, tar and git, " +
		"but no native programs such as python or node."
	if s.options.Backend == computerfs.LinuxBackend {
		programs = "It runs on Linux, with the native programs that are installed there. The system is read-only " +
			"and there is no sudo: install packages in the project or in your home directory."
	} else if s.options.Backend != "" && s.options.Backend != computerfs.ShellBackend {
		programs = "It has the programs of the " + s.options.Backend + " backend."
	}
	start := "/workspace"
	if s.options.Dir != "" {
		start = s.options.Dir
	}
	lasting := "Each call starts afresh in " + start + ": only files last, and what & starts ends with the call."
	if s.options.KeepBackground {
		lasting = "Each call starts afresh in " + start + ", but what & starts goes on as a job."
	}
	if s.options.Session != "" {
		lasting = "The first call starts in " + start + ". The directory, variables and functions carry over to the " +
			"next, and what & starts goes on as a job."
	}
	return define(Tool{
		Name: "bash", OpenWorld: s.options.Network,
		Description: "Run a bash script, and get its output, its status and the files that it changed. " +
			programs + " " + lasting,
	}, []parameter{
		required("command", "string", "The script."),
		optional("timeout", "number", "Seconds after which it is stopped. With none, a script that still runs after "+
			"50 seconds goes on as a job, for up to 10 minutes."),
		optional("background", "boolean", "Start it as a job, and answer at once. It has no time limit but timeout."),
	}, s.runBash)
}

func seconds(count float64, most time.Duration) time.Duration {
	return max(time.Millisecond, time.Duration(min(count, most.Seconds())*float64(time.Second)))
}

func (s toolSet) request(script string) computerfs.Request {
	request := computerfs.Request{Script: script, Backend: s.options.Backend, Session: s.options.Session}
	request.KeepBackground = s.options.KeepBackground
	// Later calls must not lay these over what the session has made of them.
	if _, begun := s.workspace.SessionDir(request.Session, request.Backend); !begun {
		request.Dir = s.options.Dir
		request.Env = s.options.Env
	}
	return request
}

func (s toolSet) runBash(ctx context.Context, arguments bashArguments) (Output, error) {
	if arguments.Timeout < 0 {
		return Output{}, errors.New("timeout must be a positive number of seconds")
	}
	request := s.request(arguments.Command)
	if arguments.Timeout > 0 {
		request.Timeout = seconds(arguments.Timeout, maxTimeout)
	}
	if arguments.Background {
		return s.startJob(ctx, request)
	}
	if request.Timeout == 0 {
		request.Timeout = slowCallTimeout
		request.DetachAfter = patience
	}
	output := capture.New(outputRoom)
	request.Stdout = output
	request.Stderr = output
	started := time.Now()
	result, err := s.workspace.Exec(ctx, request)
	s.caller.remember(result)
	text := describeOutput(output)
	switch {
	case err != nil:
		text += "[" + advise(err) + "]\n"
	case result.Running:
		s.caller.rememberSlowCall(s.workspace, result.Job)
		text += fmt.Sprintf("[Still running, as job %d, for up to 10 minutes in all. %s]\n",
			result.Job, howToFollow(result.Job))
		return Output{Text: text}, nil
	case result.ExitCode == computerfs.StatusTimeout && time.Since(started) >= request.Timeout: // not the script's own 124
		text += "[exit status 124: timed out. Do less at once, or pass a longer timeout.]\n"
	case result.ExitCode != 0:
		text += fmt.Sprintf("[exit status %d]\n", result.ExitCode)
	case text == "":
		text = "[no output]\n"
	}
	text += s.describeChanges(result) + describeLeftovers(result)
	return Output{Text: text, IsError: err != nil || result.ExitCode != 0}, nil
}

func (s toolSet) startJob(ctx context.Context, request computerfs.Request) (Output, error) {
	job, err := s.workspace.StartJob(ctx, request)
	if err != nil {
		return Output{}, err
	}
	s.caller.remember(computerfs.Result{Job: job.ID()})
	return Output{Text: fmt.Sprintf("[Started job %d. %s]\n", job.ID(), howToFollow(job.ID()))}, nil
}

func describeOutput(output *capture.Buffer) string {
	text := output.String()
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if output.Cut() {
		text += "[The output was truncated. Send it to a file, then read or grep that.]\n"
	}
	return text
}

func describeLeftovers(result computerfs.Result) string {
	if result.Job == 0 {
		return ""
	}
	return fmt.Sprintf("[What it left running is job %d. %s]\n", result.Job, howToFollow(result.Job))
}

func howToFollow(id int64) string {
	return fmt.Sprintf(`Call job(id: %d, wait: 30) for its output, or with action "kill" to stop it.`, id)
}
