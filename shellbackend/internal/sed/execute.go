package sed

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// maxSpace bounds the pattern and hold spaces, which a loop can double without end.
const maxSpace = 1 << 30

// space is the pattern space or the hold space.
type space struct {
	text []byte
	// terminated is false for a last line that had no delimiter, and is printed with none.
	terminated bool
}

// editor runs a script.
type editor struct {
	*settings
	input
	env    *command.Env
	script []instruction

	pattern, hold space
	scratch       []byte
	offsets       [20]int
	lastPattern   *regex.Regexp
	replaced      bool           // since the line was read, or t or T was run
	appends       []*instruction // the a and r commands that wait for the end of the cycle

	output, stdout *sink
	sinks          map[string]*sink
	readers        map[string]*reader
}

// abort is the panic that ends the run with an error.
type abort struct{ err error }

// catchAbort is deferred to turn an abort into its error.
func catchAbort(err *error) {
	if cause := recover(); cause != nil {
		ended, ours := cause.(abort)
		if !ours {
			panic(cause)
		}
		*err = ended.err
	}
}

// outcome is how a cycle ended.
type outcome int

const (
	goOn outcome = iota
	nextCycle
	quit
)

func edit(env *command.Env, s *settings, script []instruction, names []string) (err error) {
	e := &editor{settings: s, env: env, script: script, hold: space{terminated: true}}
	e.names, e.lines = names, command.NewLines(nil, s.delimiter)
	e.stdout = &sink{Output: env.Stdout, delimiter: s.delimiter, eager: s.unbuffered}
	e.output = e.stdout
	defer e.closeFiles()
	defer catchAbort(&err)
	e.openSinks()
	e.resetRanges()
	for e.read(false) && e.cycle() != quit {
		e.flushAppends()
	}
	e.giveBackInput()
	e.finishFile()
	return nil
}

func (e *editor) cycle() outcome {
	for next := 0; next < len(e.script); {
		in := &e.script[next]
		next++
		e.env.CheckInterrupt()
		if selected := (in.first == nil || e.selects(in)) != in.negated; !selected {
			if in.verb == '{' {
				next = in.number
			}
			continue
		}
		switch in.verb {
		case '{':
		case 's':
			e.runSubstitution(in)
		case 'b', 't', 'T':
			if in.verb == 'b' || e.replaced == (in.verb == 't') {
				next = in.number
			}
			e.replaced = e.replaced && in.verb == 'b'
		case 'D':
			_, rest, found := bytes.Cut(e.pattern.text, []byte{e.delimiter})
			if !found {
				return nextCycle
			}
			e.pattern.text, next = rest, 0
		default:
			if result := e.run(in); result != goOn {
				return result
			}
		}
	}
	e.autoprint()
	return nextCycle
}

func (e *editor) autoprint() {
	if !e.quiet {
		e.output.printLine(e.pattern)
	}
}

func (e *editor) runSubstitution(in *instruction) {
	if !e.substitute(in.substitution) {
		return
	}
	e.checkSize(e.pattern.text)
	s := in.substitution
	e.replaced = true
	if s.printsCommand {
		e.output.printLine(e.pattern)
	}
	if s.evaluates {
		e.evaluatePattern()
	}
	if s.prints && !s.printsCommand {
		e.output.printLine(e.pattern)
	}
	if in.text != "" {
		e.sinks[in.text].printLine(e.pattern)
	}
}

// run runs the commands that do not jump.
func (e *editor) run(in *instruction) outcome {
	switch in.verb {
	case 'd':
		return nextCycle
	case 'c':
		if in.state != rangeOpen {
			e.output.printText(in.text)
		}
		return nextCycle
	case 'n':
		e.autoprint()
		if e.atLastLine() || !e.read(false) {
			return nextCycle
		}
	case 'N':
		if e.atLastLine() || !e.read(true) {
			if !e.posix {
				e.autoprint()
			}
			return nextCycle
		}
	case 'q', 'Q':
		if in.verb == 'q' {
			e.autoprint()
			e.output.endLine()
			e.flushAppends()
		}
		if e.env.Status == 0 {
			e.env.Status = in.number & 0xff
		}
		return quit
	case 'g', 'G', 'h', 'H', 'x', 'y', 'z':
		e.changeSpaces(in)
	case 'e':
		e.evaluate(in.text)
	default:
		e.write(in)
	}
	return goOn
}

func (e *editor) changeSpaces(in *instruction) {
	to, from := &e.pattern, &e.hold
	if in.verb == 'h' || in.verb == 'H' {
		to, from = from, to
	}
	switch in.verb {
	case 'g', 'h':
		*to = space{append(to.text[:0], from.text...), from.terminated}
	case 'G', 'H':
		*to = space{append(append(to.text, e.delimiter), from.text...), from.terminated}
		e.checkSize(to.text)
	case 'x':
		*to, *from = *from, *to
	case 'y':
		e.translate(in.translation)
	case 'z':
		to.text = to.text[:0]
	}
}

// write runs the commands that only make output.
func (e *editor) write(in *instruction) {
	switch in.verb {
	case 'p':
		e.output.printLine(e.pattern)
	case 'P':
		e.output.printLine(e.firstLine())
	case 'w':
		e.sinks[in.text].printLine(e.pattern)
	case 'W':
		e.sinks[in.text].printLine(e.firstLine())
	case 'i':
		e.output.printText(in.text)
	case '=':
		e.output.printText(strconv.Itoa(e.line) + "\n")
	case 'F':
		e.output.printText(e.name + "\n")
	case 'l':
		e.output.list(e.pattern.text, in.number)
	case 'R':
		e.queueLine(in.text)
	case 'a', 'r':
		if in.verb == 'r' && in.startsAtZero() && in.last == nil {
			e.copyFile(in.text)
		} else {
			e.appends = append(e.appends, in)
		}
	}
}

func (e *editor) firstLine() space {
	line, _, found := bytes.Cut(e.pattern.text, []byte{e.delimiter})
	return space{line, found || e.pattern.terminated}
}

func (e *editor) flushAppends() {
	for _, in := range e.appends {
		e.output.endLine()
		if in.verb == 'r' {
			e.copyFile(in.text)
		} else {
			e.output.Text(in.text)
		}
	}
	e.appends = e.appends[:0]
}

// use returns a pattern, or for an empty one the last that was used.
func (e *editor) use(pattern *regex.Regexp) *regex.Regexp {
	if pattern != nil {
		e.lastPattern = pattern
	} else if e.lastPattern == nil {
		e.env.Warnf("-e expression #%d, char 0: no previous regular expression", len(e.sources))
		panic(abort{command.Exit(statusBadUsage)})
	}
	return e.lastPattern
}

func (e *editor) checkSearch(pattern *regex.Regexp) {
	if err := pattern.Err(); err != nil {
		panic(abort{err})
	}
}

func (e *editor) checkSize(text []byte) {
	if len(text) > maxSpace {
		panic(abort{errors.New("the pattern or hold space exceeded its limit of 1 GiB")})
	}
}
