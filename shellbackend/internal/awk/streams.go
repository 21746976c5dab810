package awk

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"syscall"

	"github.com/computerfs/computerfs/command"
)

// streams are the files and pipes that redirections have opened.
type streams struct {
	open                map[streamKey]*stream
	opened, outputPipes int
}

type direction int

const (
	toFile direction = iota
	toPipe
	fromFile
	fromPipe
)

type streamKey struct {
	direction direction
	name      string
}

type stream struct {
	streamKey
	serial int
	// An output has a writer, and a buffer too unless it is one of the command's own streams.
	writer io.Writer
	buffer *bufio.Writer
	reader *reader
	// finish closes the file, or waits for the command and returns its status.
	finish func() (status int, err error)
}

func (s *streams) add(opened *stream) *stream {
	if s.open == nil {
		s.open = map[streamKey]*stream{}
	}
	s.opened++
	opened.serial, s.open[opened.streamKey] = s.opened, opened
	return opened
}

func (s *streams) newestFirst() []*stream {
	return slices.SortedFunc(maps.Values(s.open), func(a, b *stream) int { return cmp.Compare(b.serial, a.serial) })
}

func nothingToClose() (int, error) { return 0, nil }

func newOutput(k streamKey, writer io.Writer, finish func() (int, error)) *stream {
	const bufferSize = 16 << 10
	buffer := bufio.NewWriterSize(writer, bufferSize)
	return &stream{streamKey: k, writer: buffer, buffer: buffer, finish: finish}
}

// output returns the stream of a redirection of print, and opens it if need be.
func (m *machine) output(redirect, name string) *stream {
	k := streamKey{toFile, name}
	if redirect == "|" {
		k.direction = toPipe
	}
	if found := m.streams.open[k]; found != nil {
		return found
	}
	switch {
	case name == "":
		m.fatalf("expression for `%s' redirection has null string value", redirect)
	case redirect == "|":
		return m.streams.add(m.startReader(k))
	case name == "/dev/stdout" || name == "/dev/fd/1" || name == "-":
		return m.streams.add(&stream{streamKey: k, writer: m.env.Stdout, finish: nothingToClose})
	case name == "/dev/stderr" || name == "/dev/fd/2":
		return m.streams.add(&stream{streamKey: k, writer: standardError{m.env}, finish: nothingToClose})
	}
	flags := syscall.O_TRUNC
	if redirect == ">>" {
		flags = syscall.O_APPEND
	}
	file, err := m.env.FS.OpenFile(name, flags|syscall.O_WRONLY|syscall.O_CREAT, 0o666)
	if err != nil {
		m.fatalf("cannot redirect to `%s': %w", name, err)
	}
	return m.streams.add(newOutput(k, file, func() (int, error) { return 0, file.Close() }))
}

type standardError struct{ env *command.Env }

func (s standardError) Write(p []byte) (int, error) { return s.env.Stderr().Write(p) }

func (m *machine) write(to *stream, text []byte) {
	if _, err := to.writer.Write(text); err != nil {
		_, _ = m.drop(to) // the failed write is the one to report
		m.fatalf("print to \"%s\" failed: %w", to.name, err)
	}
}

// redirectedInput returns the reader of a redirection of getline, and opens it if need be.
func (m *machine) redirectedInput(redirect, name string) (*reader, error) {
	k := streamKey{fromFile, name}
	if redirect == "|" {
		k.direction = fromPipe
	}
	if found := m.streams.open[k]; found != nil {
		return found.reader, nil
	}
	if name == "" {
		m.fatalf("expression for `%s' redirection has null string value", redirect)
	} else if redirect == "|" {
		return m.streams.add(m.startWriter(k)).reader, nil
	}
	source, file, err := m.openReader(name)
	if err != nil {
		return nil, err
	}
	opened := &stream{streamKey: k, reader: source, finish: nothingToClose}
	if file != nil {
		opened.finish = func() (int, error) { file.Close(); return 0, nil }
	}
	return m.streams.add(opened).reader, nil
}

func (s *stream) flush() error {
	if s.buffer == nil {
		return nil
	}
	return s.buffer.Flush()
}

// flushNamed is fflush. The empty name stands for every output.
func (m *machine) flushNamed(name string) int {
	m.env.Stdout.Flush()
	found := name == "" || name == "/dev/stdout" || name == "/dev/stderr"
	for _, s := range m.streams.open {
		if s.writer != nil && (name == "" || name == s.name) {
			found = true
			if s.flush() != nil {
				m.fatalf("fflush: cannot flush `%s': %w", s.name, s.flush())
			}
		}
	}
	if !found {
		m.warnf("fflush: `%s' is not an open file, pipe or co-process", name)
		return -1
	}
	return 0
}

// drop closes a stream without flushing it.
func (m *machine) drop(s *stream) (status int, err error) {
	if m.streams.open[s.streamKey] != s {
		return 0, nil
	}
	delete(m.streams.open, s.streamKey)
	return s.finish()
}

func (m *machine) close(s *stream) int {
	err := s.flush()
	status, closeErr := m.drop(s)
	if err = cmp.Or(err, closeErr); err != nil && !errors.Is(err, syscall.EPIPE) {
		m.fatalf("flush to \"%s\" failed: %w", s.name, err)
	}
	return status
}

// closeNamed is the function close.
func (m *machine) closeNamed(name string) int {
	for direction := range fromPipe + 1 {
		if found := m.streams.open[streamKey{direction, name}]; found != nil {
			if direction == toPipe {
				m.env.Stdout.Flush()
			}
			return m.close(found)
		}
	}
	m.errno.value = stringValue("close of redirection that was never opened")
	return -1
}

func (m *machine) closeStreams() {
	for _, s := range m.streams.newestFirst() {
		m.close(s)
	}
}

// release lets go of whatever is still open when the program has failed or was interrupted.
func (m *machine) release() {
	for _, s := range m.streams.newestFirst() {
		_ = s.flush() // the first failure has been reported
		_, _ = m.drop(s)
	}
	if m.input.file != nil {
		m.input.file.Close()
	}
	m.abandonEditing()
}
