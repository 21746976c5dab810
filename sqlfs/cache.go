package sqlfs

import "sync"

// The cache starts afresh when it holds about this much.
const cacheLimit = 32 << 20

const cachedRowBytes = 256

// cache holds rows as they were at one version of the workspace, and the open batch's changes
// to them. Nothing in it changes while readers share it, but for [inode.block].
type cache struct {
	mutex   sync.Mutex // guards the fields below
	version uint64
	inodes  map[Ino]*inode      // nil for one that is gone
	entries map[entryName]entry // the zero entry for a free name
	// complete holds the directories whose entries are all here, so that any other name is free.
	complete map[Ino]bool
	bytes    int
	// state belongs to whoever holds the batch.
	state *state
}

func (c *cache) reset(version uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.clear(version)
}

func (c *cache) clear(version uint64) {
	c.version, c.bytes, c.state = version, 0, nil
	c.inodes, c.entries, c.complete = map[Ino]*inode{}, map[entryName]entry{}, map[Ino]bool{}
}

// enter makes the cache one of the given version. No batch may have rows in it.
func (c *cache) enter(version uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.version != version || c.bytes > cacheLimit {
		c.clear(version)
	}
}

// lockCache reports whether the transaction may use the cache, and if so locks it.
func (t *transaction) lockCache() bool {
	if !t.cached && t.batch == nil {
		return false
	}
	cache := &t.store.cache
	cache.mutex.Lock()
	if t.batch != nil || cache.version == t.version && t.store.side.Version.Load() == t.version {
		return true
	}
	cache.mutex.Unlock()
	return false
}

func (t *transaction) cachedInode(ino Ino) (node *inode, known bool) {
	if t.lockCache() {
		node, known = t.store.cache.inodes[ino]
		t.usedCache = t.usedCache || known
		t.store.cache.mutex.Unlock()
	}
	return node, known
}

func (t *transaction) cacheInode(ino Ino, node *inode) {
	if t.lockCache() {
		t.store.cache.inodes[ino] = node
		t.store.cache.bytes += cachedRowBytes
		if node != nil {
			t.store.cache.bytes += len(node.data) + len(node.xattrs)
		}
		t.store.cache.mutex.Unlock()
	}
}

func (t *transaction) cachedEntry(name entryName) (found entry, known bool) {
	if t.lockCache() {
		found, known = t.store.cache.entries[name]
		known = known || t.store.cache.complete[name.Dir]
		t.usedCache = t.usedCache || known
		t.store.cache.mutex.Unlock()
	}
	return found, known
}

func (t *transaction) cacheEntry(name entryName, found entry) {
	if t.lockCache() {
		t.store.cache.entries[name] = found
		t.store.cache.bytes += cachedRowBytes/2 + len(name.Name)
		t.store.cache.mutex.Unlock()
	}
}

// cacheNewDirectory notes that a directory has no entry but those that are cached from now on.
func (t *transaction) cacheNewDirectory(dir Ino) {
	if t.lockCache() {
		t.store.cache.complete[dir] = true
		t.store.cache.mutex.Unlock()
	}
}

func (t *transaction) cacheBlock(node *inode, current *block) {
	if t.lockCache() {
		node.block.Store(current)
		growth := max(0, cap(current.data)-node.blockBytes)
		node.blockBytes += growth
		t.store.cache.bytes += growth
		t.store.cache.mutex.Unlock()
	}
}
