package awk

import (
	"errors"
	"io"
	"strings"
	"unsafe"
)

const blockSize = 64 << 10

// recordEnd is what RS asks for: a byte, a pattern, or blank lines.
type recordEnd struct {
	separator  byte
	pattern    *pattern
	paragraphs bool
}

func (m *machine) chooseRecordEnd() {
	switch text := m.toString(m.recordSeparator.value); {
	case text == "":
		m.input.recordEnd = recordEnd{pattern: m.pattern("\n\n+"), paragraphs: true}
	case len(text) == 1 && m.recordSeparator.kind != regexKind:
		m.input.recordEnd = recordEnd{separator: text[0]}
	default:
		m.input.recordEnd = recordEnd{pattern: m.pattern(text)}
	}
}

// reader cuts a stream into records. Unlike command.Lines, its separator may change at any record,
// and a record stays valid: it is part of a block that is only ever appended to.
type reader struct {
	source io.Reader
	size   int64 // of a file, when it was opened
	block  []byte
	// text is the block as a string, and text[start:] is unread.
	text  string
	start int
	err   error
}

// failure returns the error that ended the stream, or nil at its end.
func (r *reader) failure() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

func (r *reader) fill(m *machine) {
	if len(r.block) == cap(r.block) {
		// One byte that was read stays, so that ^ in RS matches only at the start of the stream.
		kept := r.block[max(r.start-1, 0):]
		m.checkSize(len(kept))
		// The room is a number of the store's chunks, which are quickest to read whole.
		room := (1 + len(kept)/blockSize) * blockSize
		r.block = append(make([]byte, 0, len(kept)+room), kept...)
		r.start = min(r.start, 1)
	}
	var n int
	n, r.err = r.source.Read(r.block[len(r.block):cap(r.block)])
	r.block = r.block[:len(r.block)+n]
	r.text = unsafe.String(unsafe.SliceData(r.block), len(r.block))
}

// read returns the next record, and sets RT.
func (m *machine) read(r *reader) (record string, ok bool) {
	if m.csv {
		return m.readCSV(r)
	}
	end := &m.input.recordEnd
	if end.pattern != nil {
		return m.readToPattern(r, end)
	}
	for searched := 0; ; r.fill(m) {
		rest := r.text[r.start:]
		if i := strings.IndexByte(rest[searched:], end.separator); i >= 0 {
			return m.cut(r, searched+i, 1)
		}
		if r.err != nil {
			return m.cut(r, len(rest), 0)
		}
		searched = len(rest)
	}
}

// cut takes a record and its terminator, of the given lengths, from what is unread.
func (m *machine) cut(r *reader, length, terminator int) (record string, ok bool) {
	if length+terminator == 0 {
		return "", false
	}
	taken := r.text[r.start : r.start+length+terminator]
	r.start += len(taken)
	m.terminator.value = stringValue(taken[length:])
	return taken[:length], true
}

func (m *machine) readToPattern(r *reader, end *recordEnd) (record string, ok bool) {
	for {
		if end.paragraphs {
			r.start = len(r.text) - len(strings.TrimLeft(r.text[r.start:], "\n"))
		}
		// A match that reaches the end of what has been read might go on.
		rest := r.text[r.start:]
		if from, to := m.findTerminator(r, end.pattern); from >= 0 && (to < len(r.text) || r.err != nil) {
			return m.cut(r, from-r.start, to-from)
		}
		if r.err != nil && end.paragraphs && strings.HasSuffix(rest, "\n") {
			return m.cut(r, len(rest)-1, 1)
		}
		if r.err != nil {
			return m.cut(r, len(rest), 0)
		}
		// A long record is searched again only when it has doubled.
		for r.fill(m); len(rest) > blockSize && len(r.text)-r.start < 2*len(rest) && r.err == nil; {
			r.fill(m)
		}
	}
}

func (m *machine) findTerminator(r *reader, p *pattern) (from, to int) {
	for at := r.start; at < len(r.text); at = to + 1 {
		if from, to = m.compiled(p).LocateString(r.text, at); from < 0 || from < to {
			return from, to
		}
	}
	return -1, -1
}
