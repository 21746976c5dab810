package command

import (
	"bytes"
	"errors"
	"io"
)

// Lines splits a stream into lines of any length, without copying them.
type Lines struct {
	reader    io.Reader
	delimiter byte
	buffer    []byte
	// buffer[start:end] is unread, and buffer[start:searched] holds no delimiter.
	start, searched, end int
	line                 []byte
	terminated           bool
	err                  error
}

// NewLines reads lines that end in delimiter, which is usually '\n'.
func NewLines(reader io.Reader, delimiter byte) *Lines {
	return &Lines{reader: reader, delimiter: delimiter}
}

// Reset starts on another stream, and keeps the buffer.
func (l *Lines) Reset(reader io.Reader) {
	*l = Lines{reader: reader, delimiter: l.delimiter, buffer: l.buffer}
}

// Next moves to the next line, and reports whether there is one.
func (l *Lines) Next() bool {
	for {
		if i := bytes.IndexByte(l.buffer[l.searched:l.end], l.delimiter); i >= 0 {
			l.line, l.terminated = l.buffer[l.start:l.searched+i], true
			l.searched += i + 1
			l.start = l.searched
			return true
		}
		l.searched = l.end
		if l.err != nil {
			l.line, l.terminated = l.buffer[l.start:l.end], false
			l.start = l.end
			return len(l.line) > 0
		}
		l.fill()
	}
}

func (l *Lines) fill() {
	if l.start > 0 {
		l.end = copy(l.buffer, l.buffer[l.start:l.end])
		l.start, l.searched = 0, l.end
	}
	if len(l.buffer)-l.end < bufferSize/2 {
		grown := make([]byte, max(bufferSize, 2*len(l.buffer)))
		copy(grown, l.buffer[:l.end])
		l.buffer = grown
	}
	var n int
	n, l.err = l.reader.Read(l.buffer[l.end:])
	l.end += n
}

// Bytes returns the line without its delimiter. It is valid until Next is called.
func (l *Lines) Bytes() []byte { return l.line }

// Terminated reports whether the line had a delimiter. Only the last one can lack it.
func (l *Lines) Terminated() bool { return l.terminated }

// Buffered returns how many bytes have been read past the current line, for a command that must
// leave a shared file just after it.
func (l *Lines) Buffered() int { return l.end - l.start }

// Err returns the error that ended the lines, or nil at the end of the stream.
func (l *Lines) Err() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}
