package archive

import (
	"errors"
	"io"
	"sync"

	"github.com/computerfs/computerfs/command"
)

// chunkSize is the store's, in which it is quickest to write.
const chunkSize = 64 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// readError marks a failure of the source of a copy, such as a damaged stream.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// copyContent is io.Copy in whole chunks, which notices an interrupt even while it discards.
func copyContent(env *command.Env, to io.Writer, from io.Reader) (copied int64, err error) {
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	for {
		env.CheckInterrupt()
		filled, failure := 0, error(nil)
		for failure == nil && filled < len(chunk) {
			n, err := from.Read(chunk[filled:])
			filled, failure = filled+n, err
		}
		if _, err := to.Write(chunk[:filled]); err != nil {
			return copied, err
		}
		copied += int64(filled)
		if errors.Is(failure, io.EOF) {
			return copied, nil
		}
		if failure != nil {
			return copied, readError{failure}
		}
	}
}

// counter counts the bytes that pass to a stream.
type counter struct {
	io.Writer
	count int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.count += int64(n)
	return n, err
}
