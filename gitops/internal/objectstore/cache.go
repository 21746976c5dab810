package objectstore

import "sync"

// generationBytes is the size of each of a cache's two generations.
const generationBytes = 16 << 20

// cache keeps what was used lately. When the young generation fills, the old one is dropped.
type cache[K comparable, V any] struct {
	lock       sync.Mutex // guards all below
	young, old map[K]V
	youngBytes int
}

func (c *cache[K, V]) get(key K) (V, bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	value, ok := c.young[key]
	if !ok {
		value, ok = c.old[key]
	}
	return value, ok
}

func (c *cache[K, V]) put(key K, value V, bytes int) {
	if bytes > generationBytes {
		return
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.young == nil || c.youngBytes > generationBytes {
		c.old, c.young, c.youngBytes = c.young, map[K]V{}, 0
	}
	c.young[key] = value
	c.youngBytes += bytes + 64
}

func (c *cache[K, V]) clear() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.young, c.old = nil, nil
}
