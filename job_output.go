package computerfs

import (
	"context"
	"sync"
	"time"
)

// MaxJobOutput is how many bytes of a job's latest output are kept.
const MaxJobOutput = 1 << 20

const (
	// maxChunk is the step by which old output is dropped.
	maxChunk = 16 << 10
	// maxChunks bounds the memory of a job that changes stream at every byte.
	maxChunks = 16 << 10
)

// JobOutput is a part of what a job has printed. Offsets count the bytes of both streams together.
type JobOutput struct {
	// Chunks are in the order in which they were printed.
	Chunks []OutputChunk
	// Dropped counts the bytes between the offset that was asked for and the first chunk, which are
	// no longer kept.
	Dropped int64
	// Next is the offset at which to read on.
	Next int64
	// Ended says that the job has ended, and that nothing follows.
	Ended bool
}

// OutputChunk is a run of bytes from one stream. It may begin or end inside a character.
// Data must not be changed.
type OutputChunk struct {
	Offset int64
	Stderr bool
	Data   []byte
}

// Text joins the chunks of both streams.
func (o JobOutput) Text() string {
	var text []byte
	for _, chunk := range o.Chunks {
		text = append(text, chunk.Data...)
	}
	return string(text)
}

// outputLog keeps the latest output of a job. It never holds the job up.
type outputLog struct {
	mutex  sync.Mutex // guards the fields below
	chunks []OutputChunk
	size   int64
	ended  bool
	// changed, unless it is nil, is closed at the next write or at the end.
	changed chan struct{}
}

// logWriter is one stream of an outputLog.
type logWriter struct {
	log    *outputLog
	stderr bool
}

func (w logWriter) Write(data []byte) (int, error) {
	l := w.log
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for rest := data; len(rest) > 0; {
		last := l.openChunk(w.stderr)
		count := min(len(rest), maxChunk-len(last.Data))
		last.Data = append(last.Data, rest[:count]...)
		l.size += int64(count)
		rest = rest[count:]
		l.trim()
	}
	l.wake()
	return len(data), nil
}

// openChunk returns a last chunk that is of the given stream, and has room.
func (l *outputLog) openChunk(stderr bool) *OutputChunk {
	last := len(l.chunks) - 1
	if last < 0 || l.chunks[last].Stderr != stderr || len(l.chunks[last].Data) == maxChunk {
		l.chunks = append(l.chunks, OutputChunk{Offset: l.size, Stderr: stderr})
	}
	return &l.chunks[len(l.chunks)-1]
}

func (l *outputLog) trim() {
	for len(l.chunks) > maxChunks || l.size-l.chunks[0].Offset > MaxJobOutput {
		l.chunks[0] = OutputChunk{}
		l.chunks = l.chunks[1:]
	}
}

func (l *outputLog) wake() {
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

func (l *outputLog) end() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.ended = true
	l.wake()
}

func (l *outputLog) length() int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.size
}

// since returns the output from an offset, which is within the log, and a channel that is closed
// when there is more to say.
func (l *outputLog) since(from int64) (JobOutput, <-chan struct{}) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	output := JobOutput{Next: l.size, Ended: l.ended}
	for _, chunk := range l.chunks {
		skipped := max(0, from-chunk.Offset)
		size := int64(len(chunk.Data))
		if skipped < size {
			chunk.Offset += skipped
			chunk.Data = chunk.Data[skipped:size:size]
			output.Chunks = append(output.Chunks, chunk)
		}
	}
	if len(output.Chunks) > 0 {
		output.Dropped = output.Chunks[0].Offset - from
	}
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return output, l.changed
}

func (l *outputLog) read(ctx context.Context, from int64, wait time.Duration) (JobOutput, error) {
	output, changed := l.since(from)
	if len(output.Chunks) > 0 || output.Ended || wait <= 0 {
		return output, nil
	}
	select {
	case <-changed:
	case <-time.After(wait):
	case <-ctx.Done():
		return output, context.Cause(ctx)
	}
	output, _ = l.since(from)
	return output, nil
}
