package sqlfs

import (
	"bytes"
	"sync"
)

const (
	// The content cache starts afresh when the chunks that it knows of come to this much.
	contentLimit = 64 << 20
	// maxCachedFile keeps one large file from displacing many small ones.
	maxCachedFile = contentLimit / 8
)

// chunkName identifies a chunk's content. An id alone does not: that of a deleted chunk is given again.
type chunkName struct{ id, checksum int64 }

// contentCache holds chunks that have been verified, for all the stores of a process. Chunks never
// change, so no commit makes it stale.
//
// A chunk is kept when it is read a second time, and counts towards the limit from the first. So
// nothing is copied for a process that reads its files once, or reads more than would fit.
type contentCache struct {
	mutex  sync.Mutex // guards the fields below
	stores map[*Store]*storeContent
	bytes  int
}

// storeContent is one store's part of the content cache.
type storeContent struct {
	chunks map[chunkName][]byte // nil for one that has been read once
	// bytes counts all the chunks, and keptBytes those that are not nil.
	bytes, keptBytes int
}

var cachedContent contentCache

// get returns a chunk, which must not be changed, or nil.
func (c *contentCache) get(s *Store, name chunkName) []byte {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if content := c.stores[s]; content != nil {
		return content.chunks[name]
	}
	return nil
}

// isWarm reports whether a chunk of the store is likely enough to be here to repay a query for its name.
func (c *contentCache) isWarm(s *Store) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	content := c.stores[s]
	return content != nil && content.keptBytes > content.bytes/4
}

// offer tells the cache of a chunk that has just been read and verified.
func (c *contentCache) offer(s *Store, name chunkName, data []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	cost := len(data) + cachedRowBytes
	if c.stores == nil || c.bytes+cost > contentLimit {
		c.stores = map[*Store]*storeContent{}
		c.bytes = 0
	}
	content := c.stores[s]
	if content == nil {
		content = &storeContent{chunks: map[chunkName][]byte{}}
		c.stores[s] = content
	}
	kept, readBefore := content.chunks[name]
	switch {
	case !readBefore:
		content.chunks[name] = nil
		content.bytes += cost
		c.bytes += cost
	case kept == nil:
		content.chunks[name] = bytes.Clone(data)
		content.keptBytes += cost
	}
}

func (c *contentCache) forget(s *Store) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if content := c.stores[s]; content != nil {
		c.bytes -= content.bytes
		delete(c.stores, s)
	}
}

// DropCachedContent frees the content that is cached for the view's store, for a process that is
// short of memory.
func (internals) DropCachedContent(f *FS) { cachedContent.forget(f.store) }
