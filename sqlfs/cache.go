package sqlfs

import "sync"

// The cache starts afresh when it holds about this much.
const cacheLimit = 32 << 20

const cachedRowBytes = 256

// cache holds rows as they were at one version of the workspace, and the open batch's changes
// to them. Nothing in it changes while readers share it, but for [inode.block] and
// [inode.chunks]. Entries are in cache_directory.go, and content has a cache of its own.
type cache struct {
	mutex       sync.Mutex // guards the fields below
	version     uint64
	inodes      map[Ino]*inode // nil for one that is gone
	directories map[Ino]*directory
	bytes       int
	// listedBytes is this cache's part of [listedInProcess].
	listedBytes int
	// state belongs to whoever holds the batch.
	state *state
}

func (c *cache) reset(version uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.clear(version)
}

func (c *cache) clear(version uint64) {
	c.countListed(-c.listedBytes)
	c.version, c.bytes, c.state = version, 0, nil
	c.inodes, c.directories = map[Ino]*inode{}, map[Ino]*directory{}
}

func (c *cache) isFull() bool { return c.bytes > cacheLimit }

// enter makes the cache one of the given version. No batch may have rows in it.
func (c *cache) enter(version uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.version != version || c.isFull() {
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
		if node == nil {
			t.store.cache.forgetDirectory(ino)
		}
		t.store.cache.bytes += node.cachedBytes()
		t.store.cache.mutex.Unlock()
	}
}

// cachedBytes is what the cache counts for an inode, which may be nil.
func (n *inode) cachedBytes() int {
	if n == nil {
		return cachedRowBytes
	}
	return cachedRowBytes + len(n.data) + len(n.xattrs)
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
