package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/internal/pure/wording"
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
	programs := "It has GNU-style coreutils, grep, rg, sed, awk, jq, sqlite3, find, diff, patch, tar and git, " +
		"and python3 with pip for pure-Python packages if the host has installed it, " +
		"but no native programs such as node or gcc."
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
	lasting := "Each call starts afresh in " + start + ": only files persist, and background processes end with the call."
	if s.options.KeepBackground {
		lasting = "Each call starts afresh in " + start + ", but a background process continues as a job."
	}
	if s.options.Session != "" {
		lasting = "The first call starts in " + start + ". The directory, variables and functions carry over to the " +
			"next, and a background process continues as a job."
	}
	return define(s, Tool{
		Name: "bash", OpenWorld: s.options.Network,
		Description: "Run a bash script, and get its output, its status and the files that it changed. " +
			programs + " " + lasting,
		OutputSchema: answering(scriptFields()...),
	}, []parameter{
		required("command", "string", "The script."),
		optional("timeout", "number", "Seconds after which it is stopped. With none, a script that still runs after "+
			"50 seconds goes on as a job, for up to 10 minutes."),
		optional("background", "boolean", "Start it as a job, and answer at once. It has no time limit but timeout."),
	}, s.runBash)
}

func scriptFields() []parameter {
	return append(changeFields(), optional("output", "string", ""), optional("exitCode", "integer", ""),
		optional("job", "integer", "The script's own job."), optional("running", "boolean", ""),
		optional("leftJob", "integer", "The job of what the script left running."))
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

func (s toolSet) runBash(ctx context.Context, arguments bashArguments) (answer, error) {
	if arguments.Timeout < 0 {
		return answer{}, errors.New("timeout must be a positive number of seconds")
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
	ran := s.describeOutput(output)
	if err == nil && result.Running {
		s.caller.rememberSlowCall(s.workspace, result.Job)
		ran.fields["job"], ran.fields["running"] = result.Job, true
		ran.note(fmt.Sprintf("Still running, as job %d, for up to 10 minutes in all. %s",
			result.Job, howToFollow(result.Job)))
		return ran, nil
	}
	ran.failed = err != nil || result.ExitCode > 1 || result.ExitCode == 1 && !endsWithQuestion(arguments.Command)
	if err == nil {
		ran.fields["exitCode"] = result.ExitCode
	}
	switch {
	case err != nil:
		ran.note(s.advise(err))
	case result.ExitCode == computerfs.StatusTimeout && time.Since(started) >= request.Timeout: // not the script's own 124
		ran.note("exit status 124: timed out. Do less at once, or pass a longer timeout.")
	case result.ExitCode != 0:
		ran.body = endLine(ran.body) + fmt.Sprintf("[exit status %d]\n", result.ExitCode)
	case ran.body == "":
		ran.body = "[no output]\n"
	}
	s.addEffects(&ran, result)
	return ran, nil
}

func (s toolSet) startJob(ctx context.Context, request computerfs.Request) (answer, error) {
	job, err := s.workspace.StartJob(ctx, request)
	if err != nil {
		return answer{}, err
	}
	s.caller.remember(computerfs.Result{Job: job.ID()})
	started := answer{fields: fields{"job": job.ID(), "running": true}}
	started.note(fmt.Sprintf("Started job %d. %s", job.ID(), howToFollow(job.ID())))
	return started, nil
}

// describeOutput starts an answer with what a script printed.
func (s toolSet) describeOutput(output *capture.Buffer) answer {
	var printed answer
	var text strings.Builder
	for line := range strings.Lines(withoutTerminalCodes(output.String())) {
		// The shell's own hint is for its operator, who can pass a flag.
		if !strings.HasSuffix(line, "hint: "+wording.NativeHint+"\n") {
			text.WriteString(line)
		} else if s.caller.isFirstHint() {
			printed.note("This shell runs no native programs, and none can be installed. Use the commands that it has, " +
				"or tell the user that the task needs computerfs's Linux backend.")
		}
	}
	// A byte that cannot be shown takes three.
	kept := capture.New(outputRoom)
	_, _ = kept.Write([]byte(visible(text.String())))
	printed.body, printed.fields = endLine(kept.String()), fields{"output": kept.String()}
	if output.Cut() || kept.Cut() {
		printed.note("The output was truncated. Send it to a file, then read or grep that.")
	}
	return printed
}

// addEffects adds what a script that has ended changed, and what it left running.
func (s toolSet) addEffects(to *answer, result computerfs.Result) {
	s.addChanges(to, result)
	if result.Job != 0 {
		to.fields["leftJob"] = result.Job
		to.note(fmt.Sprintf("What it left running is job %d. %s", result.Job, howToFollow(result.Job)))
	}
}

func howToFollow(id int64) string {
	return fmt.Sprintf(`Call job(id: %d, wait: 30) for its output, or with action "kill" to stop it.`, id)
}
