// Package tools gives a model a workspace: bash, job, read, write, edit, grep, glob and undo.
// Hand each [Tool]'s name, description and schema to a model, and its arguments to Call;
// or serve them all with [NewMCPServer].
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

const (
	// maxText bounds what one call puts in a model's context.
	maxText        = 50_000
	defaultTimeout = 2 * time.Minute
)

// Tool is one thing that a model can do.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments, in the form of OpenAI's strict mode: an argument that
	// is not needed may be null. Call also lets it be left out.
	Schema json.RawMessage
	// OutputSchema, unless it is nil, is that of [Output.Structured].
	OutputSchema json.RawMessage
	// ReadOnly says that it changes nothing, and OpenWorld that it may reach the network.
	ReadOnly, OpenWorld bool
	// Call takes the arguments as a JSON object. It is safe for concurrent use.
	Call func(ctx context.Context, arguments json.RawMessage) Output
}

// Output is what a model is told.
type Output struct {
	Text string
	// Structured says the same as Text, as a JSON object. It is nil beside an image.
	Structured map[string]any
	// Image is set, with its MIMEType, when read is given one.
	Image    []byte
	MIMEType string
	// IsError says that the call failed. Text then says what to do next.
	IsError bool
}

// Options adjust the tools.
type Options struct {
	// ReadOnly gives only the tools that change nothing: read, grep and glob.
	ReadOnly bool
	// Backend runs the bash tool's scripts. The default is the embedded shell.
	Backend string
	// Network says that those scripts may reach some host, which the hints then tell.
	Network bool
	// Shared says that the calls come from callers that cannot be told apart, so undo needs an id.
	Shared bool
	// Session names the session of the bash tool's calls: see [computerfs.Request]. With none, only
	// files last from one call to the next.
	Session string
	// KeepBackground lets what a call leaves running go on as a job, even with no session.
	KeepBackground bool
	// Dir and Env are what the session starts with, or with no session, each call.
	Dir string
	Env map[string]string
}

// New returns the tools of a workspace, for one caller: with no id, their undo takes back only what
// they changed. Give each agent a set of its own.
func New(workspace *computerfs.Workspace, options Options) []Tool {
	set := toolSet{workspace, options, &caller{}}
	if options.ReadOnly {
		return []Tool{set.read(), set.grep(), set.glob()}
	}
	return []Tool{set.bash(), set.job(), set.read(), set.write(), set.edit(), set.grep(), set.glob(), set.undo()}
}

type toolSet struct {
	workspace *computerfs.Workspace
	options   Options
	caller    *caller
}

// advise words an error, and says what to do about it.
func (s toolSet) advise(err error) string {
	missing, isMissing := errors.AsType[missingError](err)
	if isMissing {
		err = missing.error
	}
	text := wording.Describe(err)
	switch {
	case isMissing && len(missing.near) > 0:
		return text + ". Did you mean " + strings.Join(missing.near, " or ") + "?"
	case isMissing:
		return text + ". Relative paths start at /workspace; use glob to find the file."
	case errors.Is(err, syscall.EISDIR):
		return text + ". Name a file in it; glob lists them."
	case errors.Is(err, syscall.ENOTDIR):
		return text + ". A part of the path is a file."
	case errors.Is(err, syscall.ENOSPC):
		return text + ". The workspace is full; remove files that are not needed."
	case errors.Is(err, computerfs.ErrTooManyJobs):
		return text + ". Use job to list them, and to kill one."
	case errors.Is(err, syscall.EROFS):
		return text + ". Copy the file elsewhere in /workspace to change it."
	}
	return text
}
