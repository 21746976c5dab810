// Package codec knows the formats of compressed streams.
package codec

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// maxWindow bounds the memory that a stream's header can ask for.
const maxWindow = 128 << 20

// Format is a way to compress a stream.
type Format int

// The formats. Bzip2 can only be read.
const (
	Plain Format = iota
	Gzip
	Bzip2
	Xz
	Zstd
)

var facts = [...]struct {
	name, magic string
	// The first suffix is that of a compressed file. The others stand for it after ".tar".
	suffixes []string
}{
	Plain: {name: "plain"},
	Gzip:  {"gzip", "\x1f\x8b", []string{".gz", ".tgz", ".taz"}},
	Bzip2: {"bzip2", "BZh", []string{".bz2", ".tbz2", ".tbz"}},
	Xz:    {"xz", "\xfd7zXZ\x00", []string{".xz", ".txz"}},
	Zstd:  {"zstd", "\x28\xb5\x2f\xfd", []string{".zst", ".tzst"}},
}

func (f Format) String() string { return facts[f].name }

// Suffix returns what the format adds to a file's name.
func (f Format) Suffix() string { return facts[f].suffixes[0] }

// ByName returns the format that a file's suffix promises, and the name of its content.
func ByName(name string) (format Format, content string) {
	for format, fact := range facts {
		for i, suffix := range fact.suffixes {
			stem, ok := strings.CutSuffix(name, suffix)
			if ok && i == 0 {
				return Format(format), stem
			}
			if ok {
				return Format(format), stem + ".tar"
			}
		}
	}
	return Plain, name
}

// Detect returns the format that a stream starts with, and consumes nothing.
func Detect(stream *bufio.Reader) (Format, error) {
	start, err := stream.Peek(len(facts[Xz].magic))
	if err != nil && !errors.Is(err, io.EOF) {
		return Plain, err
	}
	for format, fact := range facts {
		if fact.magic != "" && strings.HasPrefix(string(start), fact.magic) {
			return Format(format), nil
		}
	}
	return Plain, nil
}

// Expand returns the content of a stream in any of the formats.
func Expand(stream io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(stream, 64<<10)
	format, err := Detect(buffered)
	if err != nil {
		return nil, err
	}
	return format.NewReader(buffered)
}

// NewReader returns the content of a stream, which may be several joined together.
// It starts no goroutine, and needs no closing.
func (f Format) NewReader(stream io.Reader) (io.Reader, error) {
	switch f {
	case Gzip:
		return gzip.NewReader(stream)
	case Bzip2:
		return bzip2.NewReader(stream), nil
	case Xz:
		return xz.NewReader(stream)
	case Zstd:
		return zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}
	return stream, nil
}

// NewWriter compresses to a stream, which closing leaves open. The level is on the scale of the
// format's own tool, and 0 is its default. Only the caller's goroutine writes to the stream.
func (f Format) NewWriter(ctx context.Context, stream io.Writer, level int) (io.WriteCloser, error) {
	switch f {
	case Gzip:
		if level == 0 {
			level = 6
		}
		return gzip.NewWriterLevel(stream, level)
	case Bzip2:
		return nil, errors.New("compressing with bzip2 is not supported")
	case Xz:
		return newXzWriter(ctx, stream, level)
	case Zstd:
		speed := zstd.SpeedDefault
		if level > 0 {
			speed = zstd.EncoderLevelFromZstd(level)
		}
		return zstd.NewWriter(stream,
			zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(speed), zstd.WithZeroFrames(true))
	}
	return plainWriter{stream}, nil
}

type plainWriter struct{ io.Writer }

func (plainWriter) Close() error { return nil }
