package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/internal/pure/strictjson"
)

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

var pathParameter = required("path", "string", "The file. A relative path starts at /workspace.")

// define completes a tool whose arguments decode into A.
func define[A any](tool Tool, parameters []parameter, run func(context.Context, A) (Output, error)) Tool {
	schema := struct {
		Type       string               `json:"type"`
		Properties map[string]parameter `json:"properties"`
		Required   []string             `json:"required"`
		Additional bool                 `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]parameter{}, Required: []string{}}
	for _, p := range parameters {
		schema.Properties[p.name] = p
		if p.required {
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
	return strictjson.Decode(encoded, arguments)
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
