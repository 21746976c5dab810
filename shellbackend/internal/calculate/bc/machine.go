// Package bc runs GNU bc's language: it parses a line to a tree, runs that, and reads the next.
package bc

import (
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/calculate/decimal"
)

// Machine holds the variables and functions that outlast a file.
type Machine struct {
	// Stdin is shared by the program and by read().
	Stdin *command.Lines

	env                          *command.Env
	slots                        map[string]*slot
	functions                    map[string]*function
	scale, inputBase, outputBase int
	lineLength, column           int

	// These describe the running call. Its constants are read in callBase.
	function                 *function
	callBase, depth, address int
	result                   decimal.Number
}

// abandoned is the panic that follows a runtime error.
type abandoned struct{}

// New returns a machine that breaks its output at lineLength, unless that is 0.
func New(env *command.Env, lineLength int) *Machine {
	return &Machine{
		Stdin: command.NewLines(env.Stdin, '\n'), env: env, slots: map[string]*slot{}, functions: map[string]*function{},
		inputBase: 10, outputBase: 10, lineLength: lineLength,
	}
}

// Run runs a program. A mistake in it is reported and costs one line, but does not change the
// status. After quit or halt the error is command.Exit(0).
func (m *Machine) Run(name string, lines *command.Lines) error {
	faulty := false
	p := &parser{machine: m, lexer: lexer{lines: lines, line: 1, complain: func(line int, message string) {
		fmt.Fprintf(m.env.Stderr(), "%s %d: %s\n", name, line, message)
		faulty = true
	}}}
	for ; p.peek().kind != endOfInput; faulty = false {
		if halted := m.runLine(p, &faulty); halted {
			return command.Exit(0)
		}
	}
	return lines.Err()
}

func (m *Machine) runLine(p *parser, faulty *bool) (halted bool) {
	defer func() {
		switch cause := recover().(type) {
		case nil, abandoned:
		case flow:
			halted = true
		case syntaxError:
			p.lexer.complain(p.peek().line, string(cause))
			for !p.accept("\n") && p.peek().kind != endOfInput {
				p.advance()
			}
		default:
			panic(cause)
		}
	}()
	statements := p.line()
	if !*faulty {
		statements.run(m)
	}
	return false
}

func (m *Machine) constantBase() int {
	if m.function != nil {
		return m.callBase
	}
	return m.inputBase
}

func (m *Machine) tell(severity, message string) {
	name := "(main)"
	if m.function != nil {
		name = m.function.name
	}
	fmt.Fprintf(m.env.Stderr(), "Runtime %s (func=%s, adr=%d): %s\n", severity, name, m.address, message)
}

func (m *Machine) fail(format string, args ...any) {
	m.tell("error", fmt.Sprintf(format, args...))
	panic(abandoned{})
}

func (m *Machine) check(err error) {
	if err != nil {
		m.fail("%v", err)
	}
}

func (m *Machine) write(text string) {
	for _, c := range []byte(text) {
		m.column++
		if c == '\n' {
			m.column = 0
		} else if m.column == m.lineLength-1 {
			m.env.Stdout.Text("\\\n")
			m.column = 1
		}
		m.env.Stdout.Byte(c)
	}
}
