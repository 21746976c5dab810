package follow

import (
	"hash/maphash"

	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// maxHelpers is how many helpers are listed between two changes.
	maxHelpers = 20
	// maxRemembered bounds the memory of a run that only reads.
	maxRemembered = 10_000
)

// readers decides which of the commands that changed nothing are in the log. An agent runs `git status`
// for its status line many times a minute, which would drown the rest. So a shell call is listed unless
// it has been since the last change, and a helper, which is started with no shell, only the first time.
type readers struct {
	seed           maphash.Seed
	calls, helpers map[outcome]bool
	// helpersInRow counts those listed since the last change.
	helpersInRow int
}

type outcome struct {
	name   uint64
	status int
}

func newReaders() readers {
	return readers{seed: maphash.MakeSeed(), calls: map[outcome]bool{}, helpers: map[outcome]bool{}}
}

func (r *readers) outcomeOf(e *entry) outcome {
	return outcome{maphash.String(r.seed, e.name), max(e.status, 0)} // one that is unknown makes no difference
}

func (r *readers) admits(e *entry) bool {
	switch {
	case e.unlisted:
		return false
	case e.isHelper:
		return r.helpersInRow < maxHelpers && !r.helpers[r.outcomeOf(e)]
	}
	return !r.calls[r.outcomeOf(e)]
}

// note follows the end of an entry. One that is not in the log has no id.
func (r *readers) note(e *entry, logged sqlfs.Command) {
	if logged.ID == 0 {
		return
	}
	if logged.ChangeCount != 0 {
		clear(r.calls)
		r.helpersInRow = 0
		return
	}
	seen := r.calls
	if e.isHelper {
		seen = r.helpers
		r.helpersInRow++
	}
	if len(seen) >= maxRemembered {
		clear(seen)
	}
	seen[r.outcomeOf(e)] = true
}
