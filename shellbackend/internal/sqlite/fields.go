package sqlite

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// fieldReader reads the file of an .import. It is as lenient as the real shell's, as encoding/csv is not.
type fieldReader struct {
	name        string
	column, row byte
	// quotes is set for CSV, and not for ascii mode.
	quotes bool

	shell  *shell
	reader *bufio.Reader
	line   int
	ended  bool
	err    error

	field []byte
	// size counts the bytes of the present record, and reserved the memory that has been claimed for one.
	size, reserved int
}

func (f *fieldReader) start(s *shell, reader *bufio.Reader) {
	const byteOrderMark = "\uFEFF"
	f.shell, f.reader, f.line = s, reader, 1
	// This waits for input. What writes it may need the database, on which no lock has been taken yet.
	if start, _ := reader.Peek(len(byteOrderMark)); f.quotes && string(start) == byteOrderMark {
		_, _ = reader.Discard(len(byteOrderMark)) // they are in the buffer
	}
}

func (f *fieldReader) release() { f.shell.process.Release(f.reserved) }

// next returns a byte, or false at the end.
func (f *fieldReader) next() (byte, bool) {
	const step, copies = 64 << 10, 4
	if f.reader.Buffered() == 0 {
		f.shell.env.CheckInterrupt()
	}
	c, err := f.reader.ReadByte()
	if err != nil {
		f.ended = true
		if !errors.Is(err, io.EOF) {
			f.err = err
		}
		return 0, false
	}
	if c == f.row {
		f.line++
	}
	f.size++
	if f.size*copies > f.reserved {
		f.reserved += step
		f.shell.reserve(step)
	}
	return c, true
}

// readRecord returns up to most fields, and how many there were.
func (f *fieldReader) readRecord(most int) (record []string, count int) {
	f.size = 0
	for {
		found, more := f.readField()
		if !found && count > 0 {
			return record, count + 1 // a separator that ends the file is followed by NULL
		}
		if !found {
			return nil, 0
		}
		count++
		if count <= most {
			record = append(record, string(beforeNUL(f.field)))
		}
		if !more {
			return record, count
		}
	}
}

// readField reports whether there was a field, and whether its record goes on.
func (f *fieldReader) readField() (found, more bool) {
	f.field = f.field[:0]
	c, ok := f.next()
	if !ok {
		return false, false
	}
	if c == '"' && f.quotes {
		return true, f.readQuoted()
	}
	for ok && c != f.column && c != f.row {
		f.field = append(f.field, c)
		c, ok = f.next()
	}
	if ok && c == f.row && f.quotes {
		f.field = bytes.TrimSuffix(f.field, []byte("\r"))
	}
	return true, ok && c == f.column
}

func (f *fieldReader) readQuoted() (more bool) {
	firstLine := f.line
	// closing is where in the field a quote stands that may turn out to end it, or -1.
	closing := -1
	for {
		c, ok := f.next()
		afterQuote := closing >= 0 && closing == len(f.field)-1
		afterReturn := closing >= 0 && string(f.field[closing:]) == "\"\r"
		switch {
		case afterQuote && (!ok || c == f.column || c == f.row), afterReturn && ok && c == f.row:
			f.field = f.field[:closing]
			return ok && c == f.column
		case !ok:
			f.shell.complain(`%s:%d: unterminated "-quoted field`, f.name, firstLine)
			return false
		case afterQuote && c == '"':
			closing = -1
			continue
		case c == '"':
			closing = len(f.field)
		case afterQuote && c != '\r':
			f.shell.complain(`%s:%d: unescaped " character`, f.name, f.line)
			closing = -1
		case !afterQuote:
			closing = -1
		}
		f.field = append(f.field, c)
	}
}
