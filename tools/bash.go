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

const maxTimeout = 24 * time.Hour

type bashArguments struct {
	Command string  `json:"command"`
	Timeout float64 `json:"timeout"`
}

func (s toolSet) bash() Tool {
	programs := "It has GNU-style coreutils, grep, rg, sed, awk, jq, find, diff, patch, tar and git, " +
		"but no native programs such as python or node."
	if s.options.Backend != "" && s.options.Backend != computerfs.ShellBackend {
		programs = "It has the programs of the " + s.options.Backend + " backend."
	}
	return define(Tool{
		Name: "bash", OpenWorld: s.options.Network,
		Description: "Run a bash script in /workspace, and get its output, its status and the files that it changed. " +
			programs + " Files last between calls; variables, the directory and background jobs do not.",
	}, []parameter{
		required("command", "string", "The script."),
		optional("timeout", "number", "Seconds after which it is stopped. The default is 120."),
	}, s.runBash)
}

func (s toolSet) runBash(ctx context.Context, arguments bashArguments) (Output, error) {
	timeout := defaultTimeout
	if arguments.Timeout < 0 {
		return Output{}, errors.New("timeout must be a positive number of seconds")
	}
	if arguments.Timeout > 0 {
		timeout = max(time.Millisecond, time.Duration(min(arguments.Timeout, maxTimeout.Seconds())*float64(time.Second)))
	}
	output, started := capture.New(maxText-changesRoom-500), time.Now() // the rest is for the notes
	result, err := s.workspace.Exec(ctx, computerfs.Request{
		Script: arguments.Command, Timeout: timeout, Backend: s.options.Backend, Stdout: output, Stderr: output,
	})
	s.caller.remember(result)
	text := output.String()
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if output.Cut() {
		text += "[The output was truncated. Send it to a file, then read or grep that.]\n"
	}
	switch {
	case err != nil:
		text += "[" + advise(err) + "]\n"
	case result.ExitCode == computerfs.StatusTimeout && time.Since(started) >= timeout: // not the script's own 124
		text += "[exit status 124: timed out. Do less at once, or pass a longer timeout.]\n"
	case result.ExitCode != 0:
		text += fmt.Sprintf("[exit status %d]\n", result.ExitCode)
	case text == "":
		text = "[no output]\n"
	}
	text += s.describeChanges(result)
	return Output{Text: text, IsError: err != nil || result.ExitCode != 0}, nil
}
