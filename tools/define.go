package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// parameter is a property of a tool's arguments, or of its structured answer.
type parameter struct {
	name, kind, description string
	required                bool
	// items has the properties of an array's objects. An array with none holds strings.
	items []parameter
}

func required(name, kind, description string) parameter {
	return parameter{name: name, kind: kind, description: description, required: true}
}

func optional(name, kind, description string) parameter {
	return parameter{name: name, kind: kind, description: description}
}

func listOf(name, description string, items ...parameter) parameter {
	return parameter{name: name, kind: "array", description: description, items: items}
}

var pathParameter = required("path", "string", "The file. A relative path starts at /workspace.")

// schema is as much of JSON Schema as the tools use.
type schema struct {
	Type        any               `json:"type"`
	Description string            `json:"description,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
	Additional  *bool             `json:"additionalProperties,omitempty"`
}

// objectSchema describes an object. A strict one is as OpenAI's strict mode wants it: it has every
// property and no other, and null stands for one that is not given.
func objectSchema(parameters []parameter, strict bool) *schema {
	object := &schema{Type: "object", Properties: map[string]schema{}}
	if strict {
		object.Additional = new(false)
	}
	for _, p := range parameters {
		property := schema{Type: p.kind, Description: p.description}
		if strict && !p.required {
			property.Type = []string{p.kind, "null"}
		}
		if p.items != nil {
			property.Items = objectSchema(p.items, strict)
		} else if p.kind == "array" {
			property.Items = &schema{Type: "string"}
		}
		object.Properties[p.name] = property
		if strict {
			object.Required = append(object.Required, p.name)
		}
	}
	return object
}

// answering returns the schema of a structured answer with those fields, beside the two that any may have.
func answering(fields ...parameter) json.RawMessage {
	fields = append(fields, optional(noteField, "string", ""), optional(errorField, "string", ""))
	encoded, _ := json.Marshal(objectSchema(fields, false)) // it has only plain fields
	return encoded
}

// define completes a tool whose arguments decode into A.
func define[A any](s toolSet, tool Tool, parameters []parameter, run func(context.Context, A) (answer, error)) Tool {
	tool.Schema, _ = json.Marshal(objectSchema(parameters, true)) // it has only plain fields
	tool.Call = func(ctx context.Context, encoded json.RawMessage) Output {
		var arguments A
		if err := decode(encoded, parameters, &arguments); err != nil {
			return failure(fmt.Sprintf("Invalid arguments: %v. Call %s.", err, usage(tool, parameters)))
		}
		result, err := run(ctx, arguments)
		if err != nil {
			return failure(s.advise(err))
		}
		return result.output()
	}
	return tool
}

func usage(tool Tool, parameters []parameter) string {
	return tool.Name + "(" + listParameters(parameters) + ")"
}

func listParameters(parameters []parameter) string {
	var list []string
	for _, p := range parameters {
		kind := p.kind
		if p.items != nil {
			kind = "[{" + listParameters(p.items) + "}]"
		}
		if p.required {
			list = append(list, p.name+": "+kind)
		} else {
			list = append(list, p.name+"?: "+kind)
		}
	}
	return strings.Join(list, ", ")
}
