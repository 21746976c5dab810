// Package worker runs jobs in a pool of child processes, so that one which runs away takes only
// its own process down. A child is this same program, started under another name.
package worker

import (
	"bufio"
	"encoding/binary"
	"io"
	"sync"
	"sync/atomic"
)

// A message is a kind, a four-byte length and that many bytes.
type kind byte

const (
	// From the pool.
	kindJob    kind = iota
	kindInput       // answers kindRead; empty at the end of the input
	kindCancel      // the job is to stop
	kindForget      // let go of what is kept for a key; answered by kindDone
	// From the worker.
	kindRead // asks for input
	kindStdout
	kindStderr
	kindDone
	kindSpent // as kindDone, from a worker that must be stopped
	// From either; see [Line].
	kindQuestion
	kindAnswer
)

const maxChunk = 256 << 10

type message struct {
	kind kind
	data []byte
}

// link is one end of the pipes between the pool and a worker.
type link struct {
	reader *bufio.Reader

	mutex  sync.Mutex // keeps messages whole
	writer *bufio.Writer
}

func newLink(reader io.Reader, writer io.Writer) *link {
	return &link{reader: bufio.NewReader(reader), writer: bufio.NewWriter(writer)}
}

func (l *link) send(kind kind, data []byte) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	// Flush reports the errors of these two.
	_, _ = l.writer.Write(binary.BigEndian.AppendUint32([]byte{byte(kind)}, uint32(len(data))))
	_, _ = l.writer.Write(data)
	return l.writer.Flush()
}

func (l *link) receive() (message, error) {
	var header [5]byte
	if _, err := io.ReadFull(l.reader, header[:]); err != nil {
		return message{}, err
	}
	data := make([]byte, binary.BigEndian.Uint32(header[1:]))
	_, err := io.ReadFull(l.reader, data)
	return message{kind(header[0]), data}, err
}

// jobLink keeps one job's late messages from the next job.
type jobLink struct {
	link  *link
	ended atomic.Bool
	mutex sync.Mutex // held through a send
}

func (l *jobLink) send(kind kind, data []byte) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.ended.Load() {
		return io.ErrClosedPipe
	}
	return l.link.send(kind, data)
}

func (l *jobLink) end() {
	l.ended.Store(true)
	_ = l.send(kindCancel, nil) // sends nothing, and waits for a send that is under way
}

// Streams are a job's input and output. Stdin is nil if there is no input.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Connect, which the pool's caller may set, is given the job's line before any output.
	Connect func(*Line)
}
