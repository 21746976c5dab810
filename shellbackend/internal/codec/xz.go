package codec

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/ulikunitz/xz"
)

// xzWriter compresses on another goroutine, which it leaves behind when its context ends: the
// encoder takes in megabytes at no cost, and then works through them in one call.
type xzWriter struct {
	context context.Context
	stream  io.Writer
	encoder *xz.Writer
	// encoded and encoder belong to the goroutine until it is done, and for good once err is set.
	encoded bytes.Buffer
	err     error
}

func newXzWriter(ctx context.Context, stream io.Writer, level int) (io.WriteCloser, error) {
	// A level chooses the dictionary, in MiB, as in xz.
	dictionary := [...]int{8, 1, 2, 4, 4, 8, 8, 16, 32, 64}[min(level, 9)]
	w := &xzWriter{context: ctx, stream: stream}
	w.encoder, w.err = xz.WriterConfig{DictCap: dictionary << 20}.NewWriter(&w.encoded)
	return w, w.err
}

func (w *xzWriter) Write(p []byte) (int, error) {
	own := bytes.Clone(p)
	if err := w.step(func() error { _, err := w.encoder.Write(own); return err }); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *xzWriter) Close() error { return w.step(w.encoder.Close) }

func (w *xzWriter) step(work func() error) error {
	if w.err != nil {
		return w.err
	}
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil { // it must fail the command, not the process
				done <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		done <- work()
	}()
	select {
	case w.err = <-done:
	case <-w.context.Done():
		w.err = w.context.Err()
	}
	if w.err == nil {
		_, w.err = w.encoded.WriteTo(w.stream)
	}
	return w.err
}
