package jq

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
)

// addEnvironment adds the builtins that reach beyond their input.
func (l library) addEnvironment() {
	l["env/0"] = func(c *compiler, _ []*filter) *filter { return constant(c.environment()) }
	l["inputs/0"] = func(c *compiler, _ []*filter) *filter { return &filter{each: c.eachInput} }
	l["halt_error/1"] = func(c *compiler, arguments []*filter) *filter {
		return combine(identity(), arguments[0], c.haltWithError)
	}
	l.plain("halt", func(value) (value, error) { return nil, command.Exit(0) })
	l.method("input", func(m *machine, _ value) (value, error) {
		v, err := m.inputs.next()
		if errors.Is(err, io.EOF) {
			return nil, failf("break")
		}
		if err != nil {
			return nil, failf("%v", err)
		}
		return v, nil
	})
	l.method("input_filename", func(m *machine, _ value) (value, error) { return m.inputs.name, nil })
	l.method("input_line_number", func(m *machine, _ value) (value, error) {
		return float64(m.inputs.lineNumber()), nil
	})
	l.method("debug", func(m *machine, in value) (value, error) {
		fmt.Fprintln(m.env.Stderr(), toJSON(arrayOf("DEBUG:", in)))
		return in, nil
	})
	l.method("stderr", func(m *machine, in value) (value, error) {
		fmt.Fprint(m.env.Stderr(), toText(in))
		return in, nil
	})
	l.method("modulemeta", (*machine).moduleMeta)
	l.method("get_search_list", func(m *machine, _ value) (value, error) {
		return arrayFrom(m.searchList(), boxed), nil
	})
	l.method("get_prog_origin", func(m *machine, _ value) (value, error) { return m.env.FS.Getwd() })
	l.plain("get_jq_origin", func(value) (value, error) { return programOrigin, nil })
}

func (m *machine) environment() value {
	variables := &object{}
	for _, pair := range m.env.Shell.Environ() {
		name, text, _ := strings.Cut(validText(pair), "=")
		variables.set(name, text)
	}
	return variables
}

func (m *machine) eachInput(_ *scope, _ value, at *trail, out emit) error {
	for {
		v, err := m.inputs.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return failf("%v", err)
		}
		if err := out(v, at); err != nil {
			return err
		}
	}
}

func (m *machine) haltWithError(in, _, status value) (value, error) {
	code, ok := asNumber(status)
	if !ok {
		return nil, wrongType(in, "halt_error/1: number required")
	}
	if text, ok := in.(string); ok {
		fmt.Fprint(m.env.Stderr(), text)
	} else if in != nil {
		fmt.Fprintln(m.env.Stderr(), toJSON(in))
	}
	return nil, command.Exit(toInt(code) & 0xff)
}
