package side

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/internal/pure/diff"
)

const (
	// SmallFile is the size up to which a file is best read whole.
	SmallFile = 256 << 10
	// blockSize is the run of zeros that is left as a hole.
	blockSize  = 64 << 10
	bufferSize = 16 * blockSize
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// WriteAt takes a file's content in order, without its holes.
type WriteAt = func(data []byte, offset int64) (int, error)

// Content is a regular file's bytes or a symlink's target.
type Content struct {
	Data []byte
	// Stream, if set, stands for Data. It returns the file's size.
	Stream func(write WriteAt) (int64, error)
}

func (c Content) writeTo(write WriteAt) (size int64, err error) {
	if c.Stream != nil {
		return c.Stream(write)
	}
	return int64(len(c.Data)), writeSparse(write, c.Data, 0)
}

// Digest stands for a file's content. Holes make no difference to it.
type Digest struct {
	Size int64
	// Sum is never 0.
	Sum    uint64
	Binary bool
}

// DigestOf returns the digest of content that is in memory.
func DigestOf(data []byte) Digest {
	digest := Digest{Sum: 1}
	digest.add(data, 0)
	return digest
}

// add takes the bytes from an offset that starts a block.
func (d *Digest) add(data []byte, offset int64) {
	d.Binary = d.Binary || offset > d.Size || offset == 0 && diff.IsBinary(data)
	d.Size = offset + int64(len(data))
	for start := 0; start < len(data); start += blockSize {
		block := data[start:min(start+blockSize, len(data))]
		if !isZero(block) {
			d.Sum += 2 * xxh3.HashSeed(block, uint64(offset)+uint64(start))
		}
	}
}

// ReadError is a failure to read the file that is being copied, as against one to write the copy.
type ReadError struct{ Err error }

func (e ReadError) Error() string { return e.Err.Error() }
func (e ReadError) Unwrap() error { return e.Err }

// openFile is a regular file that is being read.
type openFile struct {
	file interface {
		io.ReaderAt
		io.Seeker
		io.Closer
	}
	// seekData is the side's own way to seek past a hole.
	seekData int
}

// Load returns a file's whole content, which is empty for a special file.
func Load(from Side, file *File) ([]byte, error) {
	if file.Mode.IsSymlink() {
		target, err := from.readlink(file)
		if err != nil {
			return nil, ReadError{err}
		}
		return []byte(target), nil
	}
	if !file.Mode.IsRegular() {
		return nil, nil
	}
	opened, err := from.open(file)
	if err != nil {
		return nil, ReadError{err}
	}
	defer opened.file.Close()
	// The byte to spare shows whether the file has grown.
	data := make([]byte, file.Size+1)
	count, err := opened.file.ReadAt(data, 0)
	if err == nil {
		data, err = io.ReadAll(io.NewSectionReader(opened.file, 0, 1<<62))
		count = len(data)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, ReadError{err}
	}
	return data[:count], nil
}

// Read passes a file's content to write, unless that is nil, and returns its digest.
func Read(from Side, file *File, write WriteAt) (Digest, error) {
	if !file.Mode.IsRegular() {
		data, err := Load(from, file)
		return DigestOf(data), err
	}
	opened, err := from.open(file)
	if err != nil {
		return Digest{}, ReadError{err}
	}
	defer opened.file.Close()
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	digest := DigestOf(nil)
	for offset := int64(0); ; offset += bufferSize {
		if file.HasHoles {
			offset, err = opened.skipHole(offset)
			if err != nil {
				return Digest{}, ReadError{err}
			}
		}
		count, err := opened.file.ReadAt(buffer[:], offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return Digest{}, ReadError{err}
		}
		digest.add(buffer[:count], offset)
		if write != nil {
			if err := writeSparse(write, buffer[:count], offset); err != nil {
				return Digest{}, err
			}
		}
		if count < bufferSize {
			return digest, nil
		}
	}
}

// skipHole returns the start of the block that has the next data, or else the file's end.
func (f openFile) skipHole(offset int64) (int64, error) {
	data, err := f.file.Seek(offset, f.seekData)
	if errors.Is(err, syscall.ENXIO) {
		return f.file.Seek(0, io.SeekEnd)
	}
	if errors.Is(err, syscall.EINVAL) { // the filesystem cannot tell
		return offset, nil
	}
	return max(offset, data-data%blockSize), err
}

// Copy returns a file's content as a stream, and stores its digest once that has been read.
func Copy(from Side, file *File, digest *Digest) Content {
	return Content{Stream: func(write WriteAt) (size int64, err error) {
		*digest, err = Read(from, file, write)
		return digest.Size, err
	}}
}

// Streamed returns the content that a reader gives.
func Streamed(from io.Reader) Content {
	return Content{Stream: func(write WriteAt) (size int64, err error) {
		buffer := buffers.Get().(*[bufferSize]byte)
		defer buffers.Put(buffer)
		for {
			count, err := from.Read(buffer[:])
			if err != nil && !errors.Is(err, io.EOF) {
				return 0, err
			}
			if err := writeSparse(write, buffer[:count], size); err != nil {
				return 0, err
			}
			size += int64(count)
			if err != nil {
				return size, nil
			}
		}
	}}
}

var zeros [blockSize]byte

func isZero(block []byte) bool { return bytes.Equal(block, zeros[:len(block)]) }

// writeSparse writes data at offset, but for its blocks of zeros.
func writeSparse(write WriteAt, data []byte, offset int64) error {
	var end int
	for start := 0; start < len(data); start = end + blockSize {
		for end = start; end < len(data) && !bytes.HasPrefix(data[end:], zeros[:]); {
			end = min(end+blockSize, len(data))
		}
		if end == start {
			continue
		}
		if _, err := write(data[start:end], offset+int64(start)); err != nil {
			return err
		}
	}
	return nil
}
