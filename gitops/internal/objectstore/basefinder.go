package objectstore

import (
	"bytes"
	"hash/crc32"
	"math"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// maxRecentBytes bounds the content that is held to be tried as a base.
const maxRecentBytes = 2 * maxDeltaSize

// baseFinder chooses the base of each new delta from what has been written: the latest objects of
// the same name, and one of any name that looks alike.
type baseFinder struct {
	store            *Store
	window, maxDepth int
	// recent holds objects of one name, the latest last.
	recent []candidate
	// anchor began the latest chain. When that is as deep as it may be, the next starts from here.
	anchor candidate
	// alike holds the latest object with each fingerprint.
	alike map[uint32]*member
}

// candidate is a possible base. Its data is nil until it is needed.
type candidate struct {
	*member
	data []byte
}

// find returns a base and the delta from it, or nil if the object is better stored whole.
func (f *baseFinder) find(m *member, data []byte) (base *member, best []byte) {
	candidates := []candidate{}
	for _, recent := range slices.Backward(f.recent) {
		if recent.isKin(m) {
			candidates = append(candidates, recent)
		}
	}
	if len(candidates) > 0 && !f.hasRoom(candidates[0].member, m) {
		candidates = []candidate{f.anchor}
	}
	for _, mark := range fingerprints(data) {
		other := f.alike[mark]
		if other != nil && !slices.ContainsFunc(candidates, func(c candidate) bool { return c.member == other }) {
			candidates = append(candidates, candidate{member: other})
		}
	}
	limit := len(data) / 2
	for _, next := range candidates {
		if next.Type != m.Type || !f.hasRoom(next.member, m) {
			continue
		}
		source := f.content(next)
		if len(source) < minDeltaSize || len(source) < len(data)-limit {
			continue
		}
		if delta := packfile.DiffDelta(source, data); len(delta) < limit {
			base, best, limit = next.member, delta, len(delta)
		}
		if limit < len(data)/16 {
			break
		}
	}
	return base, best
}

func (f *baseFinder) hasRoom(base, m *member) bool { return base.depth+1+m.height <= f.maxDepth }

func (f *baseFinder) content(c candidate) []byte {
	if c.data != nil || !f.store.Has(c.ID) {
		return c.data
	}
	if _, size := f.store.Info(c.ID); size > maxDeltaSize {
		return nil
	}
	return f.store.readSound(c.ID).data
}

// remember makes a member that has been written, or that the receiver has, a candidate.
func (f *baseFinder) remember(m *member, data []byte) {
	if len(f.recent) > 0 && !f.recent[0].isKin(m) {
		f.recent = nil
	}
	if len(f.recent) == 0 || m.depth <= f.recent[len(f.recent)-1].depth {
		f.anchor = candidate{m, data}
	}
	f.recent = append(f.recent, candidate{m, data})
	held := 0
	for _, recent := range f.recent {
		held += len(recent.data)
	}
	for len(f.recent) > max(f.window, 1) || held > maxRecentBytes {
		held -= len(f.recent[0].data)
		f.recent = slices.Delete(f.recent, 0, 1)
	}
	for _, mark := range fingerprints(data) {
		f.alike[mark] = m
	}
}

// fingerprints returns the least and the greatest hash of the lines that are not tiny. Two objects that share
// most of their lines are likely to share one of these.
func fingerprints(data []byte) []uint32 {
	least, greatest := uint32(math.MaxUint32), uint32(0)
	table := crc32.MakeTable(crc32.Castagnoli)
	for line := range bytes.Lines(data) {
		if len(line) >= 4 {
			sum := crc32.Checksum(line, table)
			least, greatest = min(least, sum), max(greatest, sum)
		}
	}
	if least > greatest {
		return nil
	}
	return []uint32{least, greatest}
}
