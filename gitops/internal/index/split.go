package index

import (
	"encoding/binary"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/object"
)

const (
	splitExtension  = "link"
	sparseExtension = "sdir"
)

// findExtension returns the content of the extension of that name.
func findExtension(data []byte, name string) (content []byte, found bool) {
	for len(data) >= 8 {
		end := 8 + int(binary.BigEndian.Uint32(data[4:]))
		if end > len(data) {
			break
		}
		if string(data[:4]) == name {
			return data[8:end], true
		}
		data = data[end:]
	}
	return nil, false
}

// Join returns a split index as one file, and any other as it is. A split index lists how it differs
// from a shared one, which read gives by its name in the git directory.
func Join(data []byte, read func(name string) ([]byte, error)) ([]byte, error) {
	own, extensions, err := decodeEntries(data)
	link, isSplit := findExtension(extensions, splitExtension)
	if err != nil || !isSplit {
		return data, err
	}
	var id object.ID
	if copy(id[:], link) < len(id) {
		return nil, errCorrupt
	}
	var shared []Entry
	if !id.IsZero() {
		file, err := read("sharedindex." + id.String())
		if err != nil {
			return nil, err
		}
		if shared, _, err = decodeEntries(file); err != nil {
			return nil, err
		}
	}
	joined := &Index{}
	if joined.Entries, err = joinEntries(shared, own, link[len(id):]); err != nil {
		return nil, err
	}
	if resolved, found := findExtension(extensions, resolvedExtension); found {
		if joined.Resolved, err = decodeResolved(resolved); err != nil {
			return nil, err
		}
	}
	return joined.Encode(), nil
}

// joinEntries applies two bitmaps, of the shared entries that are deleted and that are replaced. The
// replacements come first in own, and have no paths. The rest of own is added.
func joinEntries(shared, own []Entry, bitmaps []byte) (entries []*Entry, err error) {
	deleted, replaced := make([]bool, len(shared)), make([]bool, len(shared))
	if len(bitmaps) > 0 {
		if bitmaps, err = decodeBitmap(bitmaps, deleted); err != nil {
			return nil, err
		}
		if _, err = decodeBitmap(bitmaps, replaced); err != nil {
			return nil, err
		}
	}
	var kept []*Entry
	for i := range shared {
		if replaced[i] {
			if len(own) == 0 {
				return nil, errCorrupt
			}
			own[0].Path = shared[i].Path
			shared[i], own = own[0], own[1:]
		}
		if !deleted[i] {
			kept = append(kept, &shared[i])
		}
	}
	for i := range own {
		entries = append(entries, &own[i])
	}
	// Of two entries for one path, the added one is first, and stays.
	entries = append(entries, kept...)
	slices.SortStableFunc(entries, Compare)
	return slices.CompactFunc(entries, func(a, b *Entry) bool { return Compare(a, b) == 0 }), nil
}

// decodeBitmap fills bits from an EWAH bitmap, and returns what follows it. Each of its markers has a
// bit, a count of words that are all that bit, and a count of the plain words that come next.
func decodeBitmap(data []byte, bits []bool) (rest []byte, err error) {
	const headerSize, trailerSize, wordBits = 8, 4, 64
	if len(data) < headerSize {
		return nil, errCorrupt
	}
	end := headerSize + 8*int(binary.BigEndian.Uint32(data[4:]))
	if end+trailerSize > len(data) {
		return nil, errCorrupt
	}
	at, plain := 0, 0
	for bytes := range slices.Chunk(data[headerSize:end], 8) {
		word := binary.BigEndian.Uint64(bytes)
		if plain > 0 {
			plain--
			for shift := 0; shift < wordBits && at < len(bits); shift++ {
				bits[at] = word>>shift&1 != 0
				at++
			}
			continue
		}
		for stop := min(at+wordBits*int(uint32(word>>1)), len(bits)); at < stop; at++ {
			bits[at] = word&1 != 0
		}
		plain = int(word >> 33)
	}
	return data[end+trailerSize:], nil
}

// IsSparse reports whether an index file has entries for directories, which [Decode] refuses.
func IsSparse(data []byte) bool {
	_, extensions, _ := decodeEntries(data)
	_, found := findExtension(extensions, sparseExtension)
	return found
}

// PathsIn returns the paths of an index file that is not split, in order. It also reads a sparse
// index, in which a directory that is not checked out is one path, ending in a slash.
func PathsIn(data []byte) (paths []string, err error) {
	entries, _, err := decodeEntries(data)
	for i := range entries {
		paths = append(paths, entries[i].Path)
	}
	return slices.Compact(paths), err
}
