package server

import (
	"bytes"
	"io"
	"sync"
)

// recordedBody keeps what a handler reads before it knows who owns the workspace.
type recordedBody struct {
	io.ReadCloser
	read    []byte
	stopped bool
}

func (b *recordedBody) Read(p []byte) (int, error) {
	count, err := b.ReadCloser.Read(p)
	if !b.stopped {
		b.read = append(b.read, p[:count]...)
	}
	return count, err
}

func (b *recordedBody) stopRecording() { b.read, b.stopped = nil, true }

func (b *recordedBody) replay() io.Reader {
	return io.MultiReader(bytes.NewReader(b.read), b.ReadCloser)
}

// offeredBody is a body that can be taken back until its first read.
type offeredBody struct {
	reader    io.Reader
	decide    sync.Once
	withdrawn bool
}

func (b *offeredBody) Read(p []byte) (int, error) {
	b.decide.Do(func() {})
	if b.withdrawn {
		return 0, errWithdrawn
	}
	return b.reader.Read(p)
}

func (b *offeredBody) withdraw() bool {
	b.decide.Do(func() { b.withdrawn = true })
	return b.withdrawn
}
