package objectstore

import (
	"cmp"
	"io"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

const (
	// Objects outside these sizes get no new delta. Making one takes about six times the size in memory.
	minDeltaSize = 48
	maxDeltaSize = 32 << 20
)

// Item is an object to pack.
type Item struct {
	ID   object.ID
	Type object.Type
	// Name and Path are hashes of where a tree has it, which bring the versions of a file together.
	Name, Path uint32
}

// Contents says what goes into a pack, and how.
type Contents struct {
	// Items come oldest first.
	Items []Item
	// Bases are objects that the receiver has. They stay out of the pack, but deltas may stand on them.
	Bases []Item
	// Window is how many bases are tried for an object, and Depth how long a chain of deltas may be.
	// If either is 0, no delta is made.
	Window, Depth int
	// Fresh compresses everything again, where otherwise what a pack holds is copied as it is.
	Fresh bool
	// ByName has each delta name its base, for a receiver that takes no offsets.
	ByName bool
	// Borrowed has a repack take in the items that only an alternate has.
	Borrowed bool
}

// member is an item on its way into the pack.
type member struct {
	Item
	// stored is the intact entry that a pack has for it, which ends at storedEnd. It may be nil.
	stored    *packEntry
	storedEnd int64
	// dependants are stored as deltas on it, and are copied after it. height is their longest chain.
	dependants []*member
	dependent  bool
	height     int

	// outside marks one of Contents.Bases. offset is 0 until it is written.
	outside bool
	offset  int64
	depth   int
}

// packer writes objects with deltas. It writes each as soon as it has chosen its base, and so holds
// only the few that it may yet try as bases.
type packer struct {
	Contents
	store *Store
	out   *entryWriter
	// doubted reports whether a stored entry must be hashed before it is believed.
	doubted func(id object.ID) bool
	members map[object.ID]*member
	finder  baseFinder
}

func (s *Store) pack(out *entryWriter, contents Contents, doubted func(object.ID) bool) {
	p := &packer{Contents: contents, store: s, out: out, doubted: doubted, members: map[object.ID]*member{}}
	p.finder = baseFinder{store: s, window: p.Window, maxDepth: p.Depth, alike: map[uint32]*member{}}
	all := p.plan()
	roots := slices.DeleteFunc(slices.Clone(all), func(m *member) bool { return m.dependent })
	for i, m := range roots {
		hasKin := i > 0 && m.isKin(roots[i-1]) || i+1 < len(roots) && m.isKin(roots[i+1])
		if m.outside {
			p.finder.remember(m, nil)
		} else {
			p.write(m, hasKin)
		}
		p.copyDependants(m)
	}
	// Stored deltas that stand on each other in a ring have no root.
	for _, m := range all {
		if !m.outside && m.offset == 0 {
			p.writeWhole(m, s.OpenSound(m.ID))
			p.copyDependants(m)
		}
	}
}

func (m *member) isKin(other *member) bool { return m.Type == other.Type && m.Name == other.Name }

// plan returns the members in the order of writing, having linked those whose deltas can be copied.
func (p *packer) plan() (all []*member) {
	for i, item := range slices.Concat(p.Items, p.Bases) {
		if p.members[item.ID] == nil {
			m := &member{Item: item, outside: i >= len(p.Items)}
			p.members[item.ID], all = m, append(all, m)
		}
	}
	// The newest version is read most, so it comes first and is stored whole.
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b *member) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
	})
	for versions := range runs(all) {
		// After a version that the receiver has, each stands on the one before it.
		if versions[0].outside {
			slices.Reverse(versions[1:])
		}
	}
	for _, m := range all {
		if !m.outside && !p.Fresh {
			p.findStored(m)
		}
	}
	for _, m := range all {
		if !m.dependent {
			m.measure()
		}
	}
	return all
}

// runs yields the stretches of sorted members that share a path.
func runs(all []*member) func(yield func([]*member) bool) {
	return func(yield func([]*member) bool) {
		for start, end := 0, 0; start < len(all); start = end {
			for end < len(all) && all[end].isKin(all[start]) && all[end].Path == all[start].Path {
				end++
			}
			if !yield(all[start:end]) {
				return
			}
		}
	}
}

func (p *packer) findStored(m *member) {
	place, ok := p.store.findPacked(m.ID, false)
	if !ok || p.doubted(m.ID) {
		return
	}
	entry, end, ok := place.intact()
	if !ok {
		return
	}
	if entry.base.pack != nil {
		base := p.members[entry.BaseID]
		if base == nil {
			return
		}
		base.dependants, m.dependent = append(base.dependants, m), true
	}
	m.stored, m.storedEnd = &entry, end
}

// measure sets the height of a member that is no dependant.
func (m *member) measure() {
	for level := m.dependants; len(level) > 0; m.height++ {
		var next []*member
		for _, dependant := range level {
			next = append(next, dependant.dependants...)
		}
		level = next
	}
}

// write writes a member as a new delta if a good base turns up, and otherwise whole.
func (p *packer) write(m *member, hasKin bool) {
	seeks := p.Window > 0 && p.Depth > 0 && (m.Type == object.TypeBlob || m.Type == object.TypeTree)
	if m.stored != nil {
		seeks = seeks && m.stored.Size <= maxDeltaSize
		// One that was packed with care, and has no other version here, is not even inflated.
		if !seeks || !hasKin && !m.stored.isHasty() {
			p.copyStored(m, nil)
			return
		}
	}
	content := p.store.OpenSound(m.ID)
	if !seeks || content.Size < minDeltaSize || content.Size > maxDeltaSize {
		p.writeWhole(m, content)
		return
	}
	data := fatal.Must(readWhole(content, content.Size))
	base, delta := p.finder.find(m, data)
	switch {
	case base != nil:
		p.begin(m, base, int64(len(delta)))
		checkPackWrite(0, compress(p.out, loaded{data: delta}.reader()))
	case m.stored != nil && !m.stored.isHasty():
		p.copyStored(m, nil)
	default:
		p.writeWhole(m, loaded{content.Type, data}.reader())
	}
	p.finder.remember(m, data)
}

// isHasty reports whether the entry's zlib header names the fastest level, at which a Batch writes.
func (e packEntry) isHasty() bool {
	var header [2]byte
	_, err := io.ReadFull(&e.content, header[:])
	return err == nil && header[1]>>6 == 0
}

func (p *packer) writeWhole(m *member, content *Reader) {
	defer content.Close()
	m.Type = content.Type
	p.begin(m, nil, content.Size)
	checkPackWrite(0, compress(p.out, content))
}

func (p *packer) copyStored(m, base *member) {
	if base == nil {
		m.Type = m.stored.Type
	}
	p.begin(m, base, m.stored.Size)
	for at := m.stored.content; at.offset < m.storedEnd; {
		block := fatal.Must(at.rest())
		block = block[:min(int64(len(block)), m.storedEnd-at.offset)]
		checkPackWrite(p.out.Write(block))
		at.offset += int64(len(block))
	}
}

func (p *packer) copyDependants(root *member) {
	for stack := []*member{root}; len(stack) > 0; {
		base := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, m := range base.dependants {
			if m.offset == 0 {
				p.copyStored(m, base)
				stack = append(stack, m)
			}
		}
	}
}

// begin writes the header of a member's entry, which is a delta unless base is nil.
func (p *packer) begin(m, base *member, size int64) {
	m.offset = p.out.begin(m.ID)
	header := encodeEntryHeader(m.Type, size)
	if base != nil {
		m.depth = base.depth + 1
		header = appendDistance(encodeEntryHeader(OffsetDelta, size), m.offset-base.offset)
		if base.outside || p.ByName {
			header = append(encodeEntryHeader(ReferenceDelta, size), base.ID[:]...)
		}
	}
	checkPackWrite(p.out.Write(header))
}

// appendDistance is the reverse of how ReadEntryHeader reads a BaseDistance.
func appendDistance(header []byte, distance int64) []byte {
	digits := []byte{byte(distance & 0x7f)}
	for distance >>= 7; distance > 0; distance >>= 7 {
		distance--
		digits = append(digits, 0x80|byte(distance&0x7f))
	}
	slices.Reverse(digits)
	return append(header, digits...)
}
