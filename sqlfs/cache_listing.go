package sqlfs

import (
	"slices"
	"strings"
)

// directory is the cached listing of a directory. Any name that is neither in it nor among the
// cache's entries is free.
type directory struct {
	// sorted is in the order of the names. The cache's entries override it.
	sorted []namedEntry
	// changed holds the names that have been set since sorted was made.
	changed []string
}

type namedEntry struct {
	name string
	entry
}

const cachedNameBytes = 48

// searchNames returns where a name is, or would be.
func searchNames(sorted []namedEntry, name string) (at int, found bool) {
	return slices.BinarySearchFunc(sorted, name, func(candidate namedEntry, name string) int {
		return strings.Compare(candidate.name, name)
	})
}

func (d *directory) find(name string) entry {
	if at, found := searchNames(d.sorted, name); found {
		return d.sorted[at].entry
	}
	return entry{}
}

// mergeChanges brings the listing of dir up to date with the cache's entries.
func (d *directory) mergeChanges(dir Ino, entries map[entryName]entry) {
	slices.Sort(d.changed)
	rest := d.sorted
	merged := make([]namedEntry, 0, len(rest)+len(d.changed))
	for _, name := range slices.Compact(d.changed) {
		at, found := searchNames(rest, name)
		merged = append(merged, rest[:at]...)
		if found {
			at++
		}
		rest = rest[at:]
		if current := entries[entryName{dir, name}]; current.ino != 0 {
			merged = append(merged, namedEntry{name, current})
		}
	}
	d.sorted = append(merged, rest...)
	d.changed = nil
}

// cachedListing is [transaction.list] for a directory whose entries and files are all cached.
func (t *transaction) cachedListing(dir Ino, after string, limit int) (entries []Entry, known bool) {
	if !t.lockCache() {
		return nil, false
	}
	cache := &t.store.cache
	defer cache.mutex.Unlock()
	listed := cache.directories[dir]
	if listed == nil {
		return nil, false
	}
	if len(listed.changed) > 0 {
		if len(listed.sorted)/16 > limit { // a merge for each page would take quadratic time
			return nil, false
		}
		listed.mergeChanges(dir, cache.entries)
	}
	start, found := searchNames(listed.sorted, after)
	if found {
		start++
	}
	wanted := listed.sorted[start:]
	wanted = wanted[:min(limit, len(wanted))]
	entries = slices.Grow(entries, len(wanted))[:len(wanted)]
	for i, named := range wanted {
		node := cache.inodes[named.ino]
		if node == nil {
			return nil, false
		}
		entries[i].Name = named.name
		entries[i].Attr = node.attr()
	}
	t.usedCache = true
	return entries, true
}

// cacheListing notes that a directory has these entries and no other.
func (t *transaction) cacheListing(dir Ino, sorted []namedEntry) {
	if !t.lockCache() {
		return
	}
	cache := &t.store.cache
	defer cache.mutex.Unlock()
	if len(sorted) > 0 && cache.isFull() {
		return
	}
	cache.directories[dir] = &directory{sorted: sorted}
	cache.bytes += cachedRowBytes / 2
	for _, named := range sorted {
		cache.bytes += cachedNameBytes + len(named.name)
	}
}

// cacheListedInodes adds the files that the cache lacks.
func (t *transaction) cacheListedInodes(nodes []*inode) {
	if !t.lockCache() {
		return
	}
	cache := &t.store.cache
	defer cache.mutex.Unlock()
	if cache.isFull() {
		return
	}
	for _, node := range nodes {
		if _, known := cache.inodes[node.id]; !known {
			cache.inodes[node.id] = node
			cache.bytes += node.cachedBytes()
		}
	}
}
