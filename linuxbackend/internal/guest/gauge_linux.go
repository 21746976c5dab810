package guest

import "time"

// usage is how much of something each command has.
type usage map[uint64]int64

func (u usage) total() (total int64) {
	for _, part := range u {
		total += part
	}
	return total
}

// gauge decides which command has taken the machine past a limit. It is the one that has grown most
// since the machine last had room to spare. That spares a large server that was there first, and a
// small command that happens to take the last byte.
type gauge struct {
	limit int64
	// fastest is about the most that commands can take in a second.
	fastest int64
	total   int64
	// calm is the latest usage that left room to spare.
	calm usage
}

// isTight reports whether a total leaves no room to spare.
func (g *gauge) isTight(total int64) bool { return total > g.limit-g.limit/8 }

// read takes a measurement. If it is past the limit, it returns the command that has grown most,
// and otherwise 0.
func (g *gauge) read(now usage, total int64) (culprit uint64) {
	g.total = total
	if !g.isTight(total) {
		g.calm = now
	}
	if total <= g.limit {
		return 0
	}
	var growth int64
	for id, part := range now {
		grown := part - g.calm[id]
		if culprit == 0 || grown > growth || (grown == growth && id > culprit) {
			culprit = id
			growth = grown
		}
	}
	return culprit
}

// safeTime is how long it would take to reach the limit.
func (g *gauge) safeTime() time.Duration {
	seconds := float64(g.limit-g.total) / float64(g.fastest)
	return time.Duration(min(seconds, 1) * float64(time.Second))
}
