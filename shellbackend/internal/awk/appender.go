package awk

import "strings"

// appender remembers the last few long texts that were built by appending, and the room after them.
type appender struct {
	recent [8]strings.Builder
	oldest int
}

// join returns head followed by tail. If head is a recent result, it is not copied.
func (a *appender) join(head string, tail []byte) string {
	const worthKeeping = 512
	if len(head) < worthKeeping {
		return head + string(tail)
	}
	for i := range a.recent {
		// Strings that share their bytes are compared without reading them.
		if builder := &a.recent[i]; builder.String() == head {
			builder.Write(tail)
			return builder.String()
		}
	}
	builder := &a.recent[a.oldest]
	a.oldest = (a.oldest + 1) % len(a.recent)
	builder.Reset()
	builder.Grow(len(head) + len(tail))
	builder.WriteString(head)
	builder.Write(tail)
	return builder.String()
}
