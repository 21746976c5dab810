package command

import (
	"fmt"
	"io"
	"sync"

	"github.com/computerfs/computerfs/sqlfs"
)

const bufferSize = 64 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Output is a buffered stream whose writes need no checking: one that fails ends the command,
// silently for a closed pipe and with "write error" otherwise. It belongs to the command's own
// goroutine. Hand other goroutines [Output.Direct].
type Output struct {
	env    *Env
	writer io.Writer
	buffer []byte
	err    error
}

// NewOutput buffers another stream, such as a file named by an option. The caller flushes it.
func (env *Env) NewOutput(writer io.Writer) *Output { return &Output{env: env, writer: writer} }

// File returns the file that the stream goes to, or nil.
func (o *Output) File() *sqlfs.File { return fileOf(o.writer) }

// Direct flushes, and returns the plain stream, which returns its errors.
func (o *Output) Direct() io.Writer {
	o.Flush()
	return o.writer
}

// Write makes o an io.Writer. It never returns an error.
func (o *Output) Write(p []byte) (int, error) {
	o.Bytes(p)
	return len(p), nil
}

// Bytes writes p.
func (o *Output) Bytes(p []byte) {
	if len(p) > cap(o.buffer)-len(o.buffer) {
		o.makeRoom()
		if len(p) >= bufferSize {
			_, o.err = o.writer.Write(p)
			o.Flush()
			return
		}
	}
	o.buffer = append(o.buffer, p...)
}

// Text writes s.
func (o *Output) Text(s string) {
	for len(s) > cap(o.buffer)-len(o.buffer) {
		room := cap(o.buffer) - len(o.buffer)
		o.buffer, s = append(o.buffer, s[:room]...), s[room:]
		o.makeRoom()
	}
	o.buffer = append(o.buffer, s...)
}

// Byte writes c.
func (o *Output) Byte(c byte) {
	if len(o.buffer) == cap(o.buffer) {
		o.makeRoom()
	}
	o.buffer = append(o.buffer, c)
}

// Line writes s and a newline.
func (o *Output) Line(s string) {
	o.Text(s)
	o.Byte('\n')
}

// Printf writes as fmt.Printf does.
func (o *Output) Printf(format string, args ...any) { _, _ = fmt.Fprintf(o, format, args...) }

// Flush writes out what is buffered.
func (o *Output) Flush() {
	o.drain()
	o.env.CheckInterrupt()
	if o.err != nil {
		panic(stop{Errorf("write error: %w", o.err)})
	}
}

func (o *Output) makeRoom() {
	if o.buffer == nil {
		o.buffer = buffers.Get().(*[bufferSize]byte)[:0]
	}
	o.Flush()
}

// drain is Flush without the ending: a failure waits for the next Flush.
func (o *Output) drain() {
	if len(o.buffer) > 0 && o.err == nil {
		_, o.err = o.writer.Write(o.buffer)
	}
	o.discard()
}

func (o *Output) discard() { o.buffer = o.buffer[:0] }

func (o *Output) release() {
	if o.buffer != nil {
		buffers.Put((*[bufferSize]byte)(o.buffer[:bufferSize]))
		o.buffer = nil
	}
}
