package objectstore

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
)

var (
	inflaters = sync.Pool{New: func() any { return &inflater{source: bufio.NewReaderSize(nil, 4096)} }}
	// New objects are compressed for speed, and those that are repacked or sent for size.
	fastDeflaters  = sync.Pool{New: func() any { return newDeflater(zlib.BestSpeed) }}
	tightDeflaters = sync.Pool{New: func() any { return newDeflater(7) }}
)

func newDeflater(level int) *zlib.Writer {
	writer, _ := zlib.NewWriterLevel(nil, level) // only a bad level fails
	return writer
}

// inflater is a reusable zlib reader.
type inflater struct {
	io.Reader
	source *bufio.Reader
}

func inflate(source io.Reader) (*inflater, error) {
	i := inflaters.Get().(*inflater)
	i.source.Reset(source)
	if used, ok := i.Reader.(zlib.Resetter); ok {
		return i, used.Reset(i.source, nil)
	}
	var err error
	i.Reader, err = zlib.NewReader(i.source)
	return i, err
}

func (i *inflater) release() {
	i.source.Reset(nil)
	inflaters.Put(i)
}

// deflate compresses to a stream whatever fill writes.
func deflate(deflaters *sync.Pool, to io.Writer, fill func(writer io.Writer) error) error {
	writer := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(writer)
	writer.Reset(to)
	if err := fill(writer); err != nil {
		return err
	}
	return writer.Close()
}

// compress writes content as small as is worth the time.
func compress(to io.Writer, content *Reader) error {
	return deflate(&tightDeflaters, to, func(compressor io.Writer) error {
		_, err := io.Copy(compressor, content.Reader)
		return err
	})
}

// readWhole reads a stream that claims to hold size bytes, up to its checksum. It allocates as
// the bytes arrive, since the claim may be false.
func readWhole(reader io.Reader, size int64) ([]byte, error) {
	if size > MaxLoaded {
		return nil, fmt.Errorf("its %d bytes exceed the limit of %d for an object in memory", size, MaxLoaded)
	}
	data := make([]byte, 0, min(size+1, 16<<20))
	for {
		n, err := reader.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch left := int(size) - len(data); {
		case left < 0, left > 0 && errors.Is(err, io.EOF):
			return nil, errors.New("its size is not as recorded")
		case errors.Is(err, io.EOF):
			return data, nil
		case err != nil:
			return nil, err
		case len(data) == cap(data):
			data = slices.Grow(data, min(left+1, 4*len(data)))
		}
	}
}
