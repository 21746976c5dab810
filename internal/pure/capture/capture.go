// Package capture keeps the two ends of a stream of any length.
package capture

import (
	"fmt"
	"sync"
	"unicode/utf8"
)

// Buffer is an io.Writer that keeps up to a limit: a quarter from the start, and the rest from
// the end, where a failure shows. It is safe for concurrent use.
type Buffer struct {
	headLimit, tailLimit int

	mutex      sync.Mutex // guards the fields below
	head, tail []byte     // the tail grows to twice its limit between trims
	total      int64
}

// New returns a buffer that keeps limit bytes.
func New(limit int) *Buffer {
	limit = max(limit, 0)
	return &Buffer{headLimit: limit / 4, tailLimit: limit - limit/4}
}

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.total += int64(len(p))
	split := min(len(p), b.headLimit-len(b.head))
	b.head = append(b.head, p[:split]...)
	b.tail = append(b.tail, p[max(split, len(p)-b.tailLimit):]...)
	if len(b.tail) > 2*b.tailLimit {
		b.tail = b.tail[:copy(b.tail, b.tail[len(b.tail)-b.tailLimit:])]
	}
	return len(p), nil
}

// Cut reports whether more was written than is kept.
func (b *Buffer) Cut() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.total > int64(b.headLimit+b.tailLimit)
}

// String returns what is kept, with a line in place of what is not. No character is cut in two.
func (b *Buffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	limit := b.headLimit + b.tailLimit
	if b.total <= int64(limit) {
		return string(b.head) + string(b.tail)
	}
	const noteRoom = 128 // the note counts towards the limit
	head, tail := b.head, b.tail[len(b.tail)-max(0, b.tailLimit-noteRoom):]
	for range utf8.UTFMax - 1 {
		if last, size := utf8.DecodeLastRune(head); last == utf8.RuneError && size == 1 {
			head = head[:len(head)-1]
		}
		if len(tail) > 0 && !utf8.RuneStart(tail[0]) {
			tail = tail[1:]
		}
	}
	return fmt.Sprintf("%s\n[%d bytes cut here, past the output limit of %d]\n%s",
		head, b.total-int64(len(head)+len(tail)), limit, tail)
}
