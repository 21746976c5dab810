package tools

import (
	"slices"
	"sync"

	"github.com/computerfs/computerfs"
)

// caller remembers what one caller has changed, so that its undo never takes back another's work.
type caller struct {
	mutex sync.Mutex // guards ids
	// ids has those of the calls that changed something, as they ended.
	ids []int64
}

// unknownID stands for a call that was killed before it could give its id.
const unknownID = 0

func (c *caller) remember(result computerfs.Result) {
	if result.ChangeCount == 0 {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.ids = append(c.ids, result.ID)
}

// latest returns the ids that follow the last unknown one, and reports whether there is one.
func (c *caller) latest() (ids []int64, afterUnknown bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	last := c.lastUnknown()
	return slices.Clone(c.ids[last+1:]), last >= 0
}

// passUnknown lets undo walk back past the last unknown id.
func (c *caller) passUnknown() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if last := c.lastUnknown(); last >= 0 {
		c.ids = slices.Delete(c.ids, last, last+1)
	}
}

func (c *caller) lastUnknown() int {
	for i, id := range slices.Backward(c.ids) {
		if id == unknownID {
			return i
		}
	}
	return -1
}
