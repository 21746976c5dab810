package computerfs

import (
	"maps"
	"slices"
	"sync"
)

// pidsPerTask is the range of process ids that each supervised task has to itself.
const pidsPerTask = 1_000_000

// pidTable lets kill, in one embedded shell, reach a process of another: the id tells whose it is.
// No range is given twice, so a stale id reaches nothing.
type pidTable struct {
	mutex  sync.Mutex // guards the fields below
	owners map[int]*supervisor
	last   int
}

// add returns the first id of a new range.
func (t *pidTable) add(s *supervisor) int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.owners == nil {
		t.owners = map[int]*supervisor{}
	}
	t.last++
	t.owners[t.last] = s
	return t.last * pidsPerTask
}

func (t *pidTable) remove(pid int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	delete(t.owners, pid/pidsPerTask)
}

// find returns nil if the id's task has ended.
func (t *pidTable) find(pid int) *supervisor {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.owners[pid/pidsPerTask]
}

func (t *pidTable) all() []*supervisor {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Collect(maps.Values(t.owners))
}
