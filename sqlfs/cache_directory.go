package sqlfs

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// directory is what the cache knows of a directory's entries.
type directory struct {
	// single holds the names that have been looked up or set, with the zero entry for a free one.
	// It overrides sorted.
	single map[string]entry
	// complete says that the directory has been listed whole, or made, so that any other name is free.
	complete bool
	// sorted is that listing, in the order of the names.
	sorted []namedEntry
	bytes  int
}

type namedEntry struct {
	name string
	entry
}

const cachedNameBytes = 64

// Listings cache rows that may never be used, and a server has many stores open. So they stop
// when those of all the process's stores have added maxListedInProcess.
const maxListedInProcess = 4 * cacheLimit

var listedInProcess atomic.Int64

func (c *cache) takesListings() bool {
	return !c.isFull() && listedInProcess.Load() < maxListedInProcess
}

func (c *cache) countListed(bytes int) {
	c.listedBytes += bytes
	listedInProcess.Add(int64(bytes))
}

// directory returns the record of a directory, which it adds if there is none.
func (c *cache) directory(dir Ino) *directory {
	d := c.directories[dir]
	if d == nil {
		d = &directory{}
		c.directories[dir] = d
		c.count(d, cachedRowBytes)
	}
	return d
}

func (c *cache) count(d *directory, bytes int) {
	d.bytes += bytes
	c.bytes += bytes
}

func (c *cache) forgetDirectory(dir Ino) {
	if d := c.directories[dir]; d != nil {
		c.bytes -= d.bytes
		delete(c.directories, dir)
	}
}

func (t *transaction) cachedEntry(name entryName) (found entry, known bool) {
	if t.lockCache() {
		if d := t.store.cache.directories[name.Dir]; d != nil {
			found, known = d.find(name.Name)
		}
		t.usedCache = t.usedCache || known
		t.store.cache.mutex.Unlock()
	}
	return found, known
}

func (t *transaction) cacheEntry(name entryName, found entry) {
	if t.lockCache() {
		d := t.store.cache.directory(name.Dir)
		if d.single == nil {
			d.single = map[string]entry{}
		}
		d.single[name.Name] = found
		t.store.cache.count(d, cachedNameBytes+len(name.Name))
		t.store.cache.mutex.Unlock()
	}
}

// cacheNewDirectory notes that a directory has no entry but those that are cached from now on.
func (t *transaction) cacheNewDirectory(dir Ino) { t.cacheListing(dir, nil) }

// searchNames returns where a name is, or would be.
func searchNames(sorted []namedEntry, name string) (at int, found bool) {
	return slices.BinarySearchFunc(sorted, name, func(candidate namedEntry, name string) int {
		return strings.Compare(candidate.name, name)
	})
}

func (d *directory) find(name string) (found entry, known bool) {
	if found, known = d.single[name]; known {
		return found, true
	}
	if at, listed := searchNames(d.sorted, name); listed {
		return d.sorted[at].entry, true
	}
	return entry{}, d.complete
}

// merge moves the single entries of a complete directory into its listing.
func (d *directory) merge() {
	rest := d.sorted
	merged := make([]namedEntry, 0, len(rest)+len(d.single))
	for _, name := range slices.Sorted(maps.Keys(d.single)) {
		at, found := searchNames(rest, name)
		merged = append(merged, rest[:at]...)
		if found {
			at++
		}
		rest = rest[at:]
		if current := d.single[name]; current.ino != 0 {
			merged = append(merged, namedEntry{name, current})
		}
	}
	d.sorted = append(merged, rest...)
	d.single = nil
}

// cachedListing is [transaction.list] for a directory whose entries and files are all cached.
func (t *transaction) cachedListing(dir Ino, after string, limit int) (entries []Entry, known bool) {
	if !t.lockCache() {
		return nil, false
	}
	cache := &t.store.cache
	defer cache.mutex.Unlock()
	listed := cache.directories[dir]
	if listed == nil || !listed.complete {
		return nil, false
	}
	if len(listed.single) > 0 {
		if len(listed.sorted)/16 > limit { // a merge for each page would take quadratic time
			return nil, false
		}
		listed.merge()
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
	if len(sorted) > 0 && !cache.takesListings() {
		return
	}
	cache.forgetDirectory(dir)
	d := cache.directory(dir)
	d.complete, d.sorted = true, sorted
	for _, named := range sorted {
		cache.count(d, cachedNameBytes+len(named.name))
	}
}

// cacheListedInodes adds the files that the cache lacks.
func (t *transaction) cacheListedInodes(nodes []*inode) {
	if !t.lockCache() {
		return
	}
	cache := &t.store.cache
	defer cache.mutex.Unlock()
	if !cache.takesListings() {
		return
	}
	added := 0
	for _, node := range nodes {
		if _, known := cache.inodes[node.id]; !known {
			cache.inodes[node.id] = node
			added += node.cachedBytes()
		}
	}
	cache.bytes += added
	cache.countListed(added)
}
