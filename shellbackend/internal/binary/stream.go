package binary

import (
	"bufio"
	"errors"
	"io"
	"math"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

// readFull fills block, unless the input ends, which is not an error.
func readFull(input io.Reader, block []byte) (int, error) {
	n, err := io.ReadFull(input, block)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}

// skip passes over up to count bytes, by seeking if it can, and returns how many.
func skip(input *command.Input, count int64) (int64, error) {
	start, end, seekable := input.Remainder()
	if !seekable {
		return io.Copy(io.Discard, io.LimitReader(input, count))
	}
	count = min(count, end-start)
	_, err := input.File.Seek(count, io.SeekCurrent)
	return count, err
}

// joinedFiles reads files as one stream. One that fails is reported and passed over.
type joinedFiles struct {
	env     *command.Env
	names   []string
	current *command.Input
	// anyOpened stays false if every file fails to open.
	anyOpened bool
}

func joinFiles(env *command.Env, names []string) *joinedFiles {
	j := &joinedFiles{env: env, names: arguments.OrStdin(names)}
	j.next(nil)
	return j
}

// next leaves the current file, which ended with err, for the next that opens.
func (j *joinedFiles) next(err error) {
	if err != nil && !errors.Is(err, io.EOF) {
		j.env.Fail(err)
	}
	for j.close(); j.current == nil && len(j.names) > 0; j.names = j.names[1:] {
		if j.current, err = j.env.Open(j.names[0]); err != nil {
			j.env.Fail(err)
		}
		j.anyOpened = j.anyOpened || err == nil
	}
}

func (j *joinedFiles) close() {
	if j.current != nil {
		j.current.Close()
		j.current = nil
	}
}

func (j *joinedFiles) Read(p []byte) (int, error) {
	for j.current != nil {
		n, err := j.current.Read(p)
		if err != nil {
			j.next(err)
		}
		if n > 0 {
			return n, nil
		}
	}
	return 0, io.EOF
}

// skip returns how many bytes it passed over.
func (j *joinedFiles) skip(count int64) (skipped int64) {
	for j.current != nil && skipped < count {
		n, err := skip(j.current, count-skipped)
		if skipped += n; skipped < count {
			j.next(err)
		}
	}
	return skipped
}

// noLimit is the length of a dump that goes on to the end.
const noLimit = math.MaxInt64

// limited buffers reader, and takes no more than limit bytes from it.
func limited(reader io.Reader, limit int64) *bufio.Reader {
	return bufio.NewReaderSize(io.LimitReader(reader, limit), int(min(limit, blockSize)))
}
