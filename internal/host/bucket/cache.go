package bucket

import (
	"context"
	"slices"
	"sync"
)

// The bounds of a blockCache.
const (
	cacheBytes  = 48 << 20
	cacheBlocks = 1024
)

// blockKey holds the version, so that the bytes of two never mix.
type blockKey struct {
	source     *source
	path, etag string
	index      int64
}

type block struct {
	*sharedFetch // its result is data or err
	key          blockKey
	length       int64
	data         []byte
	err          error
}

// blockCache keeps the blocks that were used last, and those on their way.
type blockCache struct {
	mutex  sync.Mutex // guards the fields below
	blocks []*block   // the latest used is last
	bytes  int64
}

// get returns a block, and starts to fetch it if it is not there.
func (c *blockCache) get(ctx context.Context, key blockKey, length int64, fetch func(*block)) *block {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	found := c.take(key)
	if found == nil {
		found = &block{key: key, length: length, sharedFetch: newSharedFetch()}
		go fetch(found)
	}
	found.join(ctx)
	c.blocks, c.bytes = append(c.blocks, found), c.bytes+length
	for c.bytes > cacheBytes || len(c.blocks) > cacheBlocks {
		c.take(c.blocks[0].key)
	}
	return found
}

func (c *blockCache) take(key blockKey) *block {
	for i, candidate := range slices.Backward(c.blocks) {
		if candidate.key == key {
			c.blocks, c.bytes = slices.Delete(c.blocks, i, i+1), c.bytes-candidate.length
			return candidate
		}
	}
	return nil
}

func (c *blockCache) drop(key blockKey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.take(key)
}
