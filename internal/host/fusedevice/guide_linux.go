package fusedevice

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// busyRequests is how many requests between two of the supervisor's looks call for a companion.
	busyRequests = 3
	// The guide looks where the callers are after a pause, which doubles for as long as they stay there.
	shortestPause = 2 * time.Millisecond
	longestPause  = 8 * time.Millisecond
	// quietLooks is how many looks in a row may find no caller before it stops.
	quietLooks = 10
	// maxCallers is how many threads may take turns on one core between two looks.
	maxCallers = 6

	// Each answer by a companion earns a credit. The costs are as many answers as it takes to make up for
	// a caller's wait for the supervisor, and for a move to another core.
	stallCost   = 100
	moveCost    = 20
	firstCredit = 2 * stallCost
	fullCredit  = 10 * stallCost
	// Once a companion has failed to pay, there is none for a rest, which doubles each time.
	shortestRest = 20 * time.Millisecond
	longestRest  = 320 * time.Millisecond
)

// guide keeps a [companion] on the core from which the requests are coming, while there is one such
// core and that pays. Companions on several would all be woken by each request.
type guide struct {
	readers *readers
	// procDir leads to a /proc that knows threads by the ids that requests give them.
	procDir func() string
	// engaged is set while the guide runs or rests. Whoever has set it owns rest.
	engaged atomic.Bool
	rest    time.Duration
	credit  atomic.Int64
	// present is the companion that is answering, or nil.
	present atomic.Pointer[companion]

	mutex sync.Mutex // guards callers
	// callers has the threads that have made a request since the last look, up to one too many.
	callers []uint32
}

func (g *guide) noteCaller(thread uint32) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if len(g.callers) <= maxCallers && !slices.Contains(g.callers, thread) {
		g.callers = append(g.callers, thread)
	}
}

func (g *guide) takeCallers() []uint32 {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	callers := g.callers
	g.callers = nil
	return callers
}

// engage starts the guide, unless it runs or rests. Nothing waits for its end, as /proc may hold it up.
func (g *guide) engage() {
	if !mayLeaveIdlePolicy() || g.engaged.Swap(true) {
		return
	}
	go func() {
		defer g.engaged.Store(false)
		if !g.follow() {
			g.rest = min(max(2*g.rest, shortestRest), longestRest)
			time.Sleep(g.rest)
		}
		g.takeCallers()
	}()
}

// follow returns true when the mount has fallen quiet, and false as soon as a companion does not pay.
func (g *guide) follow() (paid bool) {
	var placed *companion
	defer func() { placed.dismiss() }()
	g.credit.Store(firstCredit)
	pause := shortestPause
	for quiet := 0; quiet < quietLooks && !g.readers.ended.Load(); time.Sleep(pause) {
		pause = min(2*pause, longestPause)
		credit := g.credit.Load()
		if credit < 0 {
			return false
		}
		if credit > fullCredit {
			g.credit.Add(fullCredit - credit)
			g.rest = 0
		}
		core, cores := g.findCallers()
		if cores == 0 {
			quiet++
			continue
		}
		quiet = 0
		if cores == 1 && placed != nil && placed.core == core && !placed.dismissed.Load() {
			continue
		}
		g.credit.Add(-moveCost)
		placed.dismiss()
		placed, pause = nil, shortestPause
		if cores == 1 {
			placed = g.place(core)
		}
	}
	return true
}

// findCallers counts, up to two, the cores of those who have made a request since the last look.
func (g *guide) findCallers() (first, count int) {
	const several = 2
	callers := g.takeCallers()
	if len(callers) > maxCallers {
		return 0, several
	}
	for _, thread := range callers {
		core, found := coreOf(g.procDir(), thread)
		switch {
		case !found:
		case count == 0:
			first, count = core, 1
		case core != first:
			return 0, several
		}
	}
	return first, count
}

// place starts a companion, or returns nil.
func (g *guide) place(core int) *companion {
	dismissal, err := newBell()
	if err != nil {
		return nil
	}
	added := &companion{core: core, dismissal: dismissal}
	if !g.readers.add(func() { g.accompany(added) }) {
		added.end()
		return nil
	}
	return added
}

// accompany is the life of a companion. An ordinary reader follows it.
func (g *guide) accompany(added *companion) {
	defer g.readers.add(g.readers.answerAll)
	defer added.end()
	pinned := added.onCore(func() {
		// The supervisor looks after one. If the one before has yet to end, the guide tries again.
		if !g.present.CompareAndSwap(nil, added) {
			added.dismissed.Store(true)
			return
		}
		defer g.present.Store(nil)
		g.readers.answerAs(added)
	})
	if !pinned {
		g.credit.Add(-fullCredit)
	}
}
