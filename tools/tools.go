// Package tools gives a model a workspace: bash, read, write, edit, grep, glob and undo.
// Hand each [Tool]'s name, description and schema to a model, and its arguments to Call;
// or serve them all with [NewMCPServer].
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs"

	"github.com/computerfs/computerfs/internal/capture"
	"github.com/computerfs/computerfs/internal/wording"
)

const (
	// maxText bounds what one call puts in a model's context.
	maxText        = 50_000
	defaultTimeout = 2 * time.Minute
	// replacement stands for bytes that are not UTF-8.
	replacement = "\uFFFD"
)

// Tool is one thing that a model can do.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// ReadOnly says that it changes nothing, and OpenWorld that it may reach the network.
	ReadOnly, OpenWorld bool
	// Call takes the arguments as a JSON object. It is safe for concurrent use.
	Call func(ctx context.Context, arguments json.RawMessage) Output
}

// Output is what a model is told.
type Output struct {
	Text string
	// Image is set, with its MIMEType, when read is given one.
	Image    []byte
	MIMEType string
	// IsError says that the call failed. Text then says what to do next.
	IsError bool
}

// Options adjust the tools.
type Options struct {
	// Backend runs the bash tool's scripts. The default is the embedded shell.
	Backend string
	// Network says that those scripts may reach some host, which the hints then tell.
	Network bool
}

// New returns the tools of a workspace.
func New(workspace *computerfs.Workspace, options Options) []Tool {
	set := toolSet{workspace, options}
	return []Tool{set.bash(), set.read(), set.write(), set.edit(), set.grep(), set.glob(), set.undo()}
}

type toolSet struct {
	workspace *computerfs.Workspace
	options   Options
}

// parameter is a property of a tool's arguments.
type parameter struct {
	name        string
	Type        string `json:"type"`
	Description string `json:"description"`
	required    bool
}

func required(name, kind, description string) parameter {
	return parameter{name, kind, description, true}
}
func optional(name, kind, description string) parameter {
	return parameter{name, kind, description, false}
}

// define completes a tool whose arguments decode into A.
func define[A any](tool Tool, parameters []parameter, run func(context.Context, A) (Output, error)) Tool {
	schema := struct {
		Type       string               `json:"type"`
		Properties map[string]parameter `json:"properties"`
		Required   []string             `json:"required"`
		Additional bool                 `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]parameter{}, Required: []string{}}
	for _, p := range parameters {
		if schema.Properties[p.name] = p; p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	tool.Schema, _ = json.Marshal(schema) // it has only plain fields
	tool.Call = func(ctx context.Context, encoded json.RawMessage) Output {
		var arguments A
		if err := decode(encoded, &arguments, schema.Required); err != nil {
			text := fmt.Sprintf("Invalid arguments: %v. Call %s.", err, usage(tool, parameters))
			return Output{IsError: true, Text: fit(text)}
		}
		output, err := run(ctx, arguments)
		if err != nil {
			return Output{IsError: true, Text: fit(advise(err))}
		}
		output.Text = fit(output.Text)
		return output
	}
	return tool
}

// fit makes text UTF-8, which may lengthen it, and holds it to maxText.
func fit(text string) string {
	kept := capture.New(maxText)
	_, _ = kept.Write([]byte(strings.ToValidUTF8(text, replacement)))
	return kept.String()
}

func decode[A any](encoded json.RawMessage, arguments *A, required []string) error {
	if len(encoded) == 0 {
		encoded = json.RawMessage("{}")
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &given); err != nil {
		return errors.New("they must be a JSON object")
	}
	for _, name := range required {
		if value := given[name]; value == nil || string(value) == "null" {
			return fmt.Errorf("%s is missing", name)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(arguments)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a %s", wrong.Field, wrong.Value)
	}
	return err
}

func usage(tool Tool, parameters []parameter) string {
	var list []string
	for _, p := range parameters {
		if p.required {
			list = append(list, p.name+": "+p.Type)
		} else {
			list = append(list, p.name+"?: "+p.Type)
		}
	}
	return tool.Name + "(" + strings.Join(list, ", ") + ")"
}

// advise words an error, and says what to do about it.
func advise(err error) string {
	text := wording.Describe(err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return text + ". Relative paths start at /workspace; use glob to find the file."
	case errors.Is(err, syscall.EISDIR):
		return text + ". Name a file in it; glob, or ls in bash, lists them."
	case errors.Is(err, syscall.ENOTDIR):
		return text + ". A part of the path is a file."
	case errors.Is(err, syscall.ENOSPC):
		return text + ". The workspace is full; remove files that are not needed."
	case errors.Is(err, syscall.EROFS):
		return text + ". Copy the file elsewhere in /workspace to change it."
	}
	return text
}
