package jq

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
)

// machine is the state of a running program.
type machine struct {
	env      *command.Env
	options  *options
	inputs   *inputs
	builtins library
	patterns map[patternKey]*pattern
	// weight sums the sizes of the calls in progress.
	weight int
	ticks  uint
	// verdict is the status that -e asks for.
	verdict int
}

func jq(env *command.Env) error { return withinLimits(func() error { return run(env) }) }

func run(env *command.Env) error {
	o, err := parseOptions(env)
	if err != nil {
		return err
	}
	m := &machine{env: env, options: o, inputs: newInputs(env, o), builtins: builtins(), verdict: statusNoResult}
	defer m.inputs.close()
	program, err := m.compile(o.program)
	if err != nil {
		env.Warnf("error: %v\njq: 1 compile error", err)
		return command.Exit(statusCompile)
	}
	o.printer.spill = env.Stdout.Bytes
	if o.colour && !o.monochrome {
		var ok bool
		if o.printer.colours, ok = newPalette(env.Getenv("JQ_COLORS")); !ok {
			fmt.Fprintln(env.Stderr(), "Failed to set $JQ_COLORS")
		}
	}
	if err := m.processAll(program); err != nil {
		return err
	}
	if m.inputs.failed {
		env.Status = statusSystem
	} else if o.exitStatus && env.Status == 0 {
		env.Status = m.verdict
	}
	return nil
}

func (m *machine) processAll(program *filter) error {
	show := m.show
	if m.options.nullInput {
		return m.settle(program.each(nil, nil, nil, show))
	}
	for {
		input, err := m.inputs.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			m.env.Warnf("parse error: %v", err)
			return command.Exit(statusError)
		}
		if err := m.settle(program.each(nil, input, nil, show)); err != nil {
			return err
		}
	}
}

// settle reports how the program ended for one input, which sets the status until the next.
// It returns an error that is to end the command.
func (m *machine) settle(err error) error {
	m.env.Status = 0
	failed, ok := err.(*failure) //nolint:errorlint // failures are never wrapped
	if !ok {
		return err
	}
	place := "<unknown>"
	if m.inputs.name != nil {
		place = fmt.Sprintf("%s:%d", m.inputs.name, m.inputs.lineNumber())
	}
	if kindOf(failed.value) == stringKind {
		m.env.Warnf("error (at %s): %v", place, failed)
	} else {
		m.env.Warnf("error (at %s) (not a string): %v", place, failed)
	}
	m.env.Status = statusError
	return nil
}

// show prints a result.
func (m *machine) show(v value, _ *trail) error {
	o, p := m.options, &m.options.printer
	p.out = p.out[:0]
	if text, ok := v.(string); !ok || !o.rawOutput {
		if o.sequence {
			p.out = append(p.out, recordSeparator)
		}
		p.value(v, 0)
	} else if o.terminator == "\x00" && strings.Contains(text, o.terminator) {
		return failf("Cannot dump a string containing NUL with --raw-output0 option")
	} else if p.ascii {
		p.quoted(text)
	} else {
		m.env.Stdout.Text(text)
	}
	p.text(o.terminator)
	m.env.Stdout.Bytes(p.out)
	if o.unbuffered {
		m.env.Stdout.Flush()
	}
	m.verdict = statusFalse * countTrue(!truthy(v))
	return nil
}

// tick notices an interrupt. Every loop calls it.
func (m *machine) tick() {
	if m.ticks++; m.ticks%32 == 0 {
		m.env.CheckInterrupt()
	}
}
