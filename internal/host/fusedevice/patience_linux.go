package fusedevice

import "time"

const (
	// spinTime covers a caller's waking, a little work of its own, and its next request.
	spinTime = 200 * time.Microsecond
	// maxCredit is how many spins in a row may find nothing.
	maxCredit = 4
	// With no credit, one wait in this many spins, to learn whether it pays again.
	probeEvery = 32
)

// patience spins only while that pays. It does not when requests are rare, or when every core is
// busy, so that the caller is waiting for the one that spins.
type patience struct{ credit, skipped int }

// spin calls done again and again for a moment, and returns its last report.
func (p *patience) spin(done func() bool) bool {
	if p.credit == 0 {
		if p.skipped++; p.skipped%probeEvery != 0 {
			return false
		}
	}
	for started := time.Now(); time.Since(started) < spinTime; {
		if done() {
			p.credit = min(p.credit+1, maxCredit)
			return true
		}
	}
	p.credit = max(p.credit-1, 0)
	return false
}
