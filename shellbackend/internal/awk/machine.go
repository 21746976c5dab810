package awk

import (
	"errors"
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// maxStringBytes bounds a string or record, so that a runaway program fails before the process does.
const maxStringBytes = 512 << 20

// machine is the state of a running program.
type machine struct {
	// csv is --csv, and csvWarnings holds those that have been given of it.
	csv         bool
	csvWarnings map[string]bool

	env *command.Env
	// bytes is set when a character is a byte, as in the C locale.
	bytes, ignoreCase bool

	specials
	globals   map[string]*cell
	functions map[string]*function
	actions   actions

	record  record
	input   mainInput
	streams streams
	editor  *inPlaceEditor

	// frame holds the running function's variables, and stack is free space for the next frames.
	frame, stack []cell
	depth        int
	returned     value
	// position is the running statement's, or nil.
	position *syntax.Position
	ticks    uint

	// scratch is a stack of texts being built: each user appends, then cuts it back.
	scratch []byte
	// arguments is a stack of printf's arguments, used likewise.
	arguments []value
	digits    []byte
	parts     []string
	appender  appender
	// converting is set while CONVFMT or OFMT is being applied.
	converting bool
	patterns   map[string]*pattern
	// warned holds the warnings about patterns, each of which is given once.
	warned []string
	random random
}

// actions holds the compiled parts of a program.
type actions struct {
	begin, end, beginFile, endFile, rules action
	// readsInput is false for a program with only BEGIN actions.
	readsInput bool
}

// fatal is the panic that ends a program.
type fatal struct{ err error }

func newMachine(env *command.Env, in *invocation) *machine {
	m := &machine{
		env: env, bytes: in.bytes || env.ByteLocale(),
		globals: map[string]*cell{}, functions: map[string]*function{}, patterns: map[string]*pattern{},
	}
	m.random.seed = 1
	m.defineSpecials(in.operands)
	if in.csv {
		m.csv, m.csvWarnings = true, map[string]bool{}
		m.record.nextSplitter = &splitter{mode: asCSV}
		m.processInfo.set("CSV", integerValue(1))
	}
	if in.inPlace {
		m.editor = &inPlaceEditor{}
	}
	return m
}

func (m *machine) run(program *syntax.Program, assignments []string) error {
	err := m.guard(func() {
		m.compile(program)
		for _, assignment := range assignments {
			name, text, _ := cutAssignment(assignment)
			m.assignOperand(name, text)
		}
		if m.perform(m.actions.begin) != exitFlow && m.actions.readsInput {
			m.readRecords()
		}
		m.finishEditing()
		m.perform(m.actions.end)
		m.finishEditing()
	})
	m.position = nil
	closeErr := m.guard(m.closeStreams)
	if err == nil {
		return closeErr
	}
	return err
}

// guard returns the fatal error that ends work, if any.
func (m *machine) guard(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fatal:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// perform runs an action. A next or exit inside a function leaves it by a panic, which ends here.
func (m *machine) perform(act action) (result flow) {
	frame, stack, depth, scratch, arguments := m.frame, m.stack, m.depth, len(m.scratch), len(m.arguments)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case flow:
			m.frame, m.stack, m.depth = frame, stack, depth
			m.scratch, m.arguments, result = m.scratch[:scratch], m.arguments[:arguments], cause
		default:
			panic(cause)
		}
	}()
	return act()
}

func (m *machine) readRecords() {
	loop := func() flow {
		for {
			text, ok := m.nextRecord()
			if !ok {
				return exitFlow
			}
			m.setRecord(text)
			if result := m.actions.rules(); result > nextFlow {
				return result
			}
			m.tick()
		}
	}
	for result := normalFlow; result != exitFlow; result = m.perform(loop) {
		m.input.skipFile = result == nextFileFlow
	}
}

// tick notices an interrupt. Every loop calls it.
func (m *machine) tick() {
	if m.ticks++; m.ticks%16 == 0 {
		m.env.CheckInterrupt()
	}
}

// whereabouts opens a message with where the program and its input are.
func (m *machine) whereabouts() string {
	place := ""
	if m.position != nil {
		place = m.position.String() + ": "
	}
	if records := toInt(m.fileRecords.toNumber()); records > 0 {
		place += fmt.Sprintf("(FILENAME=%s FNR=%d) ", m.fileName.text, records)
	}
	return place
}

func (m *machine) fatalf(format string, args ...any) {
	cause := command.Errorf(format, args...)
	panic(fatal{errors.New(m.whereabouts() + "fatal: " + cause.Error())})
}

func (m *machine) warnf(format string, args ...any) {
	m.env.Warnf("%swarning: %s", m.whereabouts(), fmt.Sprintf(format, args...))
}

func (m *machine) checkSize(bytes int) {
	if bytes > maxStringBytes {
		m.fatalf("string is longer than the limit of %d MiB", maxStringBytes>>20)
	}
}

// takeScratch returns what was appended to the scratch stack since start, and removes it.
func (m *machine) takeScratch(start int) string {
	text := string(m.scratch[start:])
	m.scratch = m.scratch[:start]
	return text
}
