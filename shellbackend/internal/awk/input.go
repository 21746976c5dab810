package awk

import (
	"errors"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// mainInput walks through the files of ARGV.
type mainInput struct {
	recordEnd recordEnd
	// operand is the index in ARGV of the last one that was taken.
	operand int
	// reader is nil between files.
	reader             *reader
	file               *command.Input
	sawFile, exhausted bool
	// skipFile is set by nextfile.
	skipFile bool
	// standard is shared by every way to read the standard input.
	standard *reader
	// spare is the unused end of an earlier file's block.
	spare []byte
}

func (m *machine) nextRecord() (text string, ok bool) {
	for in := &m.input; in.reader != nil || m.openNextFile(); m.closeFile() {
		if in.skipFile {
			continue
		}
		if text, ok = m.read(in.reader); ok {
			countRecord(m.records)
			countRecord(m.fileRecords)
			return text, true
		}
		if err := in.reader.failure(); err != nil {
			m.fatalf("error reading input file `%s': %w", m.fileName.text, err)
		}
	}
	return "", false
}

func countRecord(counter *cell) {
	if counter.kind != numberKind {
		counter.value = numberValue(counter.toNumber())
	}
	counter.number++
}

func (m *machine) openNextFile() bool {
	in := &m.input
	for !in.exhausted && in.operand+1 < toInt(m.argumentCount.toNumber()) {
		in.operand++
		m.tick()
		found := m.operandList.find(integerKey(in.operand))
		if found == nil || m.toString(found.value) == "" {
			continue
		}
		m.argumentAt.value = integerValue(in.operand)
		operand := m.toString(found.value)
		if name, text, ok := cutAssignment(operand); ok {
			m.assignOperand(name, text)
		} else if m.openFile(operand) {
			return true
		}
	}
	if !in.sawFile {
		return m.openFile("-")
	}
	in.exhausted = true
	return false
}

// openFile starts on an operand, and reports whether it is to be read.
func (m *machine) openFile(name string) bool {
	in := &m.input
	m.finishEditing()
	source, file, err := m.openReader(name)
	in.sawFile, in.skipFile, in.reader, in.file = true, false, source, file
	m.fileName.value, m.fileRecords.value, m.errno.value = stringValue(name), numberValue(0), stringValue("")
	if err != nil {
		m.setErrno(err)
	} else if file != nil {
		if source.size < int64(cap(in.spare)) {
			source.block, in.spare = in.spare, nil
		}
		m.startEditing(name, file)
	}
	if in.skipFile = m.performForFile(m.actions.beginFile) == nextFileFlow; err == nil || in.skipFile {
		return err == nil
	}
	if !errors.Is(err, syscall.EISDIR) {
		m.fatalf("cannot open file `%s' for reading: %w", name, err)
	}
	m.warnf("command line argument `%s' is a directory: skipped", name)
	return false
}

func (m *machine) performForFile(act action) flow {
	result := m.perform(act)
	if result == exitFlow {
		panic(result)
	}
	return result
}

func (m *machine) closeFile() {
	in := &m.input
	if in.file != nil {
		in.file.Close()
		if unused := in.reader.block[len(in.reader.block):]; cap(unused) > cap(in.spare) {
			in.spare = unused
		}
	}
	in.reader, in.file = nil, nil
	m.performForFile(m.actions.endFile)
}

func (m *machine) setErrno(err error) { m.errno.value = stringValue(wording.Reason(err)) }

// openReader opens a file to read records from. For the standard input there is no file to close.
func (m *machine) openReader(name string) (*reader, *command.Input, error) {
	if name == "-" || name == "/dev/stdin" {
		if m.input.standard == nil {
			m.input.standard = &reader{source: standardInput{m}}
		}
		return m.input.standard, nil, nil
	}
	file, err := m.env.Open(name)
	if err != nil {
		return nil, nil, err
	}
	attributes, err := file.File.Stat()
	if err == nil && attributes.Mode.IsDir() {
		file.Close()
		return nil, nil, syscall.EISDIR
	}
	return &reader{source: file, size: attributes.Size}, file, nil
}

// standardInput does not flush the output while a pipe is open, so that, as in gawk, what the
// pipe's command prints at the end comes first.
type standardInput struct{ m *machine }

func (s standardInput) Read(p []byte) (int, error) {
	if s.m.streams.outputPipes > 0 {
		return s.m.env.Stdin.Direct().Read(p)
	}
	return s.m.env.Stdin.Read(p)
}

func (c *compiler) getline(e *syntax.Getline) func() float64 {
	m, target := c.machine, constant(place{})
	if e.Target != nil {
		target = c.place(e.Target)
	}
	if e.Source == nil {
		return func() float64 {
			text, ok := m.nextRecord()
			if ok {
				m.store(target(), inputValue(text))
			}
			return truthNumber(ok)
		}
	}
	name, redirect := c.text(e.Source), e.Redirect
	return func() float64 {
		source, err := m.redirectedInput(redirect, name())
		if err == nil {
			if text, ok := m.read(source); ok {
				m.store(target(), inputValue(text))
				return 1
			}
			err = source.failure()
		}
		if err == nil {
			return 0
		}
		m.setErrno(err)
		return -1
	}
}
