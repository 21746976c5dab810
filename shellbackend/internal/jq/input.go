package jq

import (
	"errors"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// files reads the operands as one stream. It reports those that cannot be read, and goes on.
type files struct {
	env     *command.Env
	waiting []string
	current *command.Input
	// name is the file that was last read from, or nil.
	name   value
	failed bool
	// onOpen is called before the first read of each file.
	onOpen func()
}

func (f *files) Read(p []byte) (int, error) {
	for f.current != nil || f.openNext() {
		n, err := f.current.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			f.env.Warnf("error: %s", wording.Reason(err))
			f.failed = true
		}
		if err != nil {
			f.close()
		}
		if n > 0 {
			return n, nil
		}
	}
	return 0, io.EOF
}

func (f *files) openNext() bool {
	for f.current == nil && len(f.waiting) > 0 {
		name := f.waiting[0]
		var err error
		if f.current, err = f.env.Open(name); err != nil {
			f.env.Warnf("error: Could not open file %s: %s", name, wording.Reason(err))
			f.failed = true
		}
		f.name, f.waiting = validText(name), f.waiting[1:]
		if name == "-" {
			f.name = "<stdin>"
		}
		f.onOpen()
	}
	return f.current != nil
}

func (f *files) close() {
	if f.current != nil {
		f.current.Close()
		f.current = nil
	}
}

// inputs gives the program's inputs, in the form that the options ask for.
type inputs struct {
	files
	options *options
	decoder decoder
	lines   *command.Lines
	// rawLines counts the lines read for -R, and linesBefore those of the earlier files.
	rawLines, linesBefore int
	started, ended        bool
}

func newInputs(env *command.Env, o *options) *inputs {
	in := &inputs{files: files{env: env, waiting: o.files}, options: o}
	if len(o.files) == 0 {
		in.waiting = []string{"-"}
	}
	in.onOpen = func() { in.linesBefore = in.rawLines + in.decoder.lines }
	in.decoder = decoder{scanner: scanner{source: &in.files, sequence: o.sequence}, streaming: o.stream}
	in.lines = command.NewLines(&in.files, '\n')
	return in
}

// lineNumber counts the lines of the current file as jq does, which reads a whole one at a time.
func (in *inputs) lineNumber() int {
	const jqBufferSize = 4095
	d := &in.decoder
	rest := d.text[d.at:min(d.at+jqBufferSize, len(d.text))]
	return in.rawLines + d.lines - in.linesBefore + countTrue(strings.Contains(rest, "\n"))
}

// next returns the next input, or io.EOF.
func (in *inputs) next() (value, error) {
	switch {
	case in.ended:
		return nil, io.EOF
	case in.options.slurp:
		defer func() { in.ended = true }()
		return in.slurp()
	case !in.options.rawInput:
		return in.decode()
	case !in.nextLine():
		return nil, io.EOF
	}
	return validText(string(in.lines.Bytes())), nil
}

func (in *inputs) nextLine() bool {
	more := in.lines.Next()
	in.rawLines += countTrue(in.lines.Terminated())
	return more
}

func (in *inputs) decode() (value, error) {
	if !in.started {
		in.started = true
		in.decoder.skipByteOrderMark()
	}
	for {
		v, err := in.decoder.next()
		if err == nil || errors.Is(err, io.EOF) {
			return v, err
		}
		if !in.options.sequence {
			in.ended = true
			if in.options.streamErrors {
				return arrayOf(err.Error(), in.decoder.path()), nil
			}
			return nil, err
		}
		in.env.Warnf("ignoring parse error: %v", err)
		in.decoder.resynchronize()
	}
}

func (in *inputs) slurp() (value, error) {
	if !in.options.rawInput {
		return readAll(in.decode)
	}
	var text strings.Builder
	for in.nextLine() {
		text.Write(in.lines.Bytes())
		text.WriteString("\n"[:countTrue(in.lines.Terminated())])
		checkBytes(text.Len())
	}
	return validText(text.String()), nil
}

func readAll(next func() (value, error)) (value, error) {
	all := &array{}
	for {
		v, err := next()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		all.items = append(all.items, v)
	}
}

// readText returns a whole file.
func readText(env *command.Env, name string) (string, error) {
	input, err := env.Open(name)
	var text strings.Builder
	if err == nil {
		defer input.Close()
		_, err = io.Copy(&text, io.LimitReader(input, maxStringBytes+1))
		checkBytes(text.Len())
	}
	if err != nil {
		return "", command.Errorf("Could not open %s: %w", name, err)
	}
	return text.String(), nil
}

// readValues returns an array of the values in a file.
func readValues(env *command.Env, name string) (value, error) {
	text, err := readText(env, name)
	if err != nil {
		return nil, err
	}
	d := decoder{scanner: scanner{text: text}}
	d.skipByteOrderMark()
	return readAll(d.next)
}
