// Package worker runs jobs in a pool of child processes, so that one which runs away takes only
// its own process down. A child is this same program, started under another name.
package worker

import (
	"encoding/gob"
	"io"
	"sync"
	"sync/atomic"
)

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

// message crosses the link as part of one gob stream, which keeps text that is not UTF-8 as it is.
type message struct {
	Kind kind
	// Data is a chunk of input or output.
	Data []byte
	// Value is a job, a result, a question or an answer. Its type must be registered with package gob.
	Value any
}

// link is one end of the pipes between the pool and a worker.
type link struct {
	decoder *gob.Decoder
	encoder *gob.Encoder // it keeps messages whole
}

func newLink(reader io.Reader, writer io.Writer) *link {
	return &link{gob.NewDecoder(reader), gob.NewEncoder(writer)}
}

func (l *link) send(sent message) error { return l.encoder.Encode(&sent) }

func (l *link) receive() (message, error) {
	var received message
	err := l.decoder.Decode(&received)
	return received, err
}

// jobLink keeps one job's late messages from the next job.
type jobLink struct {
	link  *link
	ended atomic.Bool
	mutex sync.Mutex // held through a send
}

func (l *jobLink) send(sent message) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.ended.Load() {
		return io.ErrClosedPipe
	}
	return l.link.send(sent)
}

func (l *jobLink) end() {
	l.ended.Store(true)
	_ = l.send(message{Kind: kindCancel}) // sends nothing, and waits for a send that is under way
}

// Streams are a job's input and output. Stdin is nil if there is no input.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Connect, which the pool's caller may set, is given the job's line before any output.
	Connect func(*Line)
}
