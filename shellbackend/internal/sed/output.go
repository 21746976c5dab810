package sed

import (
	"fmt"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// sink is an output. A line that had no delimiter gets one only if more is written.
type sink struct {
	*command.Output
	file          *sqlfs.File // to close
	delimiter     byte
	owesDelimiter bool
	eager         bool
}

func (s *sink) endLine() {
	if s.owesDelimiter {
		s.Byte(s.delimiter)
		s.owesDelimiter = false
	}
}

func (s *sink) printLine(line space) {
	s.endLine()
	s.Bytes(line.text)
	s.owesDelimiter = !line.terminated
	if line.terminated {
		s.Byte(s.delimiter)
	}
	if s.eager {
		s.Flush()
	}
}

// printText prints text that is empty or ends in a newline, which becomes the delimiter.
func (s *sink) printText(text string) {
	if text != "" {
		s.endLine()
		s.Text(text[:len(text)-1])
		s.Byte(s.delimiter)
	}
}

// list prints text unambiguously, in lines of at most width.
func (s *sink) list(text []byte, width int) {
	s.endLine()
	column := 0
	for _, c := range text {
		shown := string(rune(c))
		if i := strings.IndexByte("\\\a\b\f\n\r\t\v", c); i >= 0 {
			shown = `\` + `\abfnrtv`[i:i+1]
		} else if c < ' ' || c > '~' {
			shown = fmt.Sprintf(`\%03o`, c)
		}
		if column += len(shown); width > 0 && column >= width {
			s.printText("\\\n")
			column = len(shown)
		}
		s.Text(shown)
	}
	s.printText("$\n")
}

// openSinks makes each file that the script writes to, even if it never does.
func (e *editor) openSinks() {
	e.sinks = map[string]*sink{"/dev/stdout": e.stdout}
	for _, in := range e.script {
		if in.verb != 'w' && in.verb != 'W' && in.verb != 's' || in.text == "" || e.sinks[in.text] != nil {
			continue
		}
		opened := &sink{delimiter: e.delimiter, eager: true} // r may read it back
		if in.text == "/dev/stderr" {
			opened.Output = e.env.NewOutput(e.env.Stderr())
		} else if file, err := e.env.FS.Create(in.text); err == nil {
			opened.Output, opened.file = e.env.NewOutput(file), file
		} else {
			panic(abort{command.Errorf("couldn't open file %s: %w", in.text, err)})
		}
		e.sinks[in.text] = opened
	}
}

// reader is a file that R takes lines from.
type reader struct {
	file  *command.Input
	lines *command.Lines
}

// openExtra opens a file for r or R. One that cannot be opened counts as empty, and is nil.
func (e *editor) openExtra(name string) *command.Input {
	if name == "/dev/stdin" {
		name = "-"
	}
	file, _ := e.env.Open(name)
	return file
}

func (e *editor) copyFile(name string) {
	if file := e.openExtra(name); file != nil {
		defer file.Close()
		if _, err := io.Copy(e.output, file); err != nil {
			panic(abort{command.Errorf("read error on %s: %w", name, err)})
		}
	}
}

func (e *editor) queueLine(name string) {
	if e.readers == nil {
		e.readers = map[string]*reader{}
	}
	r := e.readers[name]
	if r == nil {
		file := e.openExtra(name)
		if file == nil {
			return
		}
		r = &reader{file, command.NewLines(file, e.delimiter)}
		e.readers[name] = r
	}
	if r.lines.Next() {
		text := string(r.lines.Bytes())
		if r.lines.Terminated() {
			text += string(rune(e.delimiter))
		}
		e.appends = append(e.appends, &instruction{verb: 'a', text: text})
	}
}

func (e *editor) closeReaders() {
	for name, r := range e.readers {
		if r.file != e.env.Stdin {
			r.file.Close()
			delete(e.readers, name)
		}
	}
}

// closeFiles runs however the script ends. A rewrite that is still open has failed.
func (e *editor) closeFiles() {
	if e.rewrite != nil {
		e.abandonRewrite()
	}
	if e.file != nil {
		e.file.Close()
	}
	e.closeReaders()
	for _, s := range e.sinks {
		if s.file == nil {
			continue
		}
		if err := s.file.Close(); err != nil {
			e.env.Warnf("couldn't close %s: %s", s.file.Name(), wording.Reason(err))
			e.env.Status = statusFailure
		}
	}
}
