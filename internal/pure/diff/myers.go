package diff

import "math"

// search is Myers's linear-space algorithm: it looks from both corners of a box for the middle
// of a shortest path, and splits the box there. A point is (x, y), and its diagonal is x-y.
type search struct {
	*matcher
	a, b candidates
	// forward and backward hold the furthest x on each diagonal, from index origin.
	forward, backward []int
	origin            int
	// costLimit is the number of edits after which the best point so far will do.
	costLimit int
	// takesLongRuns lets a costly search split at a long run of equal lines, as git's does.
	takesLongRuns bool
}

// box is a part of the problem. If exact is set, its path must be a shortest one.
type box struct {
	span
	exact bool
}

func (b box) splitAt(x, y int, lowExact, highExact bool) (low, high box) {
	return box{span{b.aStart, x, b.bStart, y}, lowExact}, box{span{x, b.aEnd, y, b.bEnd}, highExact}
}

// frontier is the range of diagonals that one direction has reached, around its first.
type frontier struct{ low, middle, high int }

const (
	longRun      = 20
	longRunsFrom = 256
)

func newSearch(m *matcher, a, b candidates) *search {
	diagonals := len(a.classes) + len(b.classes) + 3
	return &search{
		matcher: m, a: a, b: b, origin: len(b.classes) + 1,
		forward: make([]int, diagonals), backward: make([]int, diagonals),
	}
}

func (s *search) run() {
	pending := []box{{span{0, len(s.a.classes), 0, len(s.b.classes)}, s.minimal}}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		next.span = next.trimmed(s.a.classes, s.b.classes)
		if !next.oneSided() {
			low, high := s.split(next)
			pending = append(pending, high, low)
			continue
		}
		for _, place := range s.a.places[next.aStart:next.aEnd] {
			s.a.side.changed[place] = true
		}
		for _, place := range s.b.places[next.bStart:next.bEnd] {
			s.b.side.changed[place] = true
		}
	}
}

// widen moves a frontier out by one edit, and fences it with a value that is never chosen.
func (s *search) widen(f *frontier, in box, reach []int, fence int) {
	if f.low > in.aStart-in.bEnd {
		f.low--
		reach[s.origin+f.low-1] = fence
	} else {
		f.low++
	}
	if f.high < in.aEnd-in.bStart {
		f.high++
		reach[s.origin+f.high+1] = fence
	} else {
		f.high--
	}
}

func (s *search) split(in box) (low, high box) {
	a, b, forward, backward, origin := s.a.classes, s.b.classes, s.forward, s.backward, s.origin
	first, last := in.aStart-in.bStart, in.aEnd-in.bEnd
	ahead, behind := frontier{first, first, first}, frontier{last, last, last}
	forward[origin+first], backward[origin+last] = in.aStart, in.aEnd
	odd := (first-last)&1 != 0
	for cost := 1; cost%32 != 0 || s.ctx.Err() == nil; cost++ {
		sawLongRun := false
		s.widen(&ahead, in, forward, -1)
		for d := ahead.high; d >= ahead.low; d -= 2 {
			from := max(forward[origin+d-1]+1, forward[origin+d+1])
			x := from
			for x < in.aEnd && x-d < in.bEnd && a[x] == b[x-d] {
				x++
			}
			sawLongRun = sawLongRun || x-from > longRun
			forward[origin+d] = x
			if odd && behind.low <= d && d <= behind.high && backward[origin+d] <= x {
				return in.splitAt(x, x-d, true, true)
			}
		}
		s.widen(&behind, in, backward, math.MaxInt)
		for d := behind.high; d >= behind.low; d -= 2 {
			from := min(backward[origin+d-1], backward[origin+d+1]-1)
			x := from
			for x > in.aStart && x-d > in.bStart && a[x-1] == b[x-d-1] {
				x--
			}
			sawLongRun = sawLongRun || from-x > longRun
			backward[origin+d] = x
			if !odd && ahead.low <= d && d <= ahead.high && x <= forward[origin+d] {
				return in.splitAt(x, x-d, true, true)
			}
		}
		if in.exact {
			continue
		}
		if s.takesLongRuns && sawLongRun && cost > longRunsFrom {
			if x, y, ok := s.afterLongRun(in, ahead, cost); ok {
				return in.splitAt(x, y, true, false)
			}
			if x, y, ok := s.beforeLongRun(in, behind, cost); ok {
				return in.splitAt(x, y, false, true)
			}
		}
		if cost >= s.costLimit {
			return s.splitAtFurthest(in, ahead, behind)
		}
	}
	return box{}, box{}
}

func (s *search) isLongRun(x, y int) bool {
	return [longRun]int32(s.a.classes[x:]) == [longRun]int32(s.b.classes[y:])
}

// afterLongRun finds a forward point that has come far for its cost, and ends a long run.
func (s *search) afterLongRun(in box, f frontier, cost int) (bestX, bestY int, ok bool) {
	best := 4 * cost
	for d := f.high; d >= f.low; d -= 2 {
		x := s.forward[s.origin+d]
		y := x - d
		progress := x - in.aStart + y - in.bStart - max(d-f.middle, f.middle-d)
		if progress > best && in.aStart+longRun <= x && x < in.aEnd && in.bStart+longRun <= y && y < in.bEnd &&
			s.isLongRun(x-longRun, y-longRun) {
			best, bestX, bestY, ok = progress, x, y, true
		}
	}
	return bestX, bestY, ok
}

// beforeLongRun is afterLongRun for the backward direction.
func (s *search) beforeLongRun(in box, f frontier, cost int) (bestX, bestY int, ok bool) {
	best := 4 * cost
	for d := f.high; d >= f.low; d -= 2 {
		x := s.backward[s.origin+d]
		y := x - d
		progress := in.aEnd - x + in.bEnd - y - max(d-f.middle, f.middle-d)
		if progress > best && in.aStart < x && x <= in.aEnd-longRun && in.bStart < y && y <= in.bEnd-longRun &&
			s.isLongRun(x, y) {
			best, bestX, bestY, ok = progress, x, y, true
		}
	}
	return bestX, bestY, ok
}

// splitAtFurthest gives up on a shortest path, and splits where either direction got furthest.
func (s *search) splitAtFurthest(in box, ahead, behind frontier) (low, high box) {
	aheadSum, aheadX := -1, 0
	for d := ahead.high; d >= ahead.low; d -= 2 {
		if x := min(s.forward[s.origin+d], in.aEnd, in.bEnd+d); 2*x-d > aheadSum {
			aheadSum, aheadX = 2*x-d, x
		}
	}
	behindSum, behindX := math.MaxInt, 0
	for d := behind.high; d >= behind.low; d -= 2 {
		if x := max(s.backward[s.origin+d], in.aStart, in.bStart+d); 2*x-d < behindSum {
			behindSum, behindX = 2*x-d, x
		}
	}
	if in.aEnd+in.bEnd-behindSum < aheadSum-in.aStart-in.bStart {
		return in.splitAt(aheadX, aheadSum-aheadX, true, false)
	}
	return in.splitAt(behindX, behindSum-behindX, false, true)
}
