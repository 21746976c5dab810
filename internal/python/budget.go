package python

import (
	"errors"
	"sync/atomic"

	"github.com/computerfs/computerfs/internal/python/emscripten"
)

// Budget is the memory that one script's interpreters may hold between them.
type Budget struct{ limit, held, refusals atomic.Int64 }

// ErrOverBudget is the error of an interpreter that has no room to start.
var ErrOverBudget = errors.New("exceeded the limit on memory")

// Limit returns the most that one interpreter can have.
func (b *Budget) Limit() int64 { return min(b.limit.Load(), emscripten.MaxMemory) }

// Take reports whether an interpreter that has some bytes may have more, and if so counts them.
func (b *Budget) Take(has, more int64) bool {
	if b.held.Add(more) <= b.limit.Load() && has+more <= b.Limit() {
		return true
	}
	b.held.Add(-more)
	b.refusals.Add(1)
	return false
}

// Return gives bytes back.
func (b *Budget) Return(bytes int64) { b.held.Add(-bytes) }
