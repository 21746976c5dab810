package server

import (
	"context"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs/internal/host/hostfile"
)

// copies keeps the directory to its size, when it holds only copies. Whoever closes a workspace then
// evicts, and a request that needs its place waits for that, so eviction cannot fall behind.
type copies struct {
	limit   int64
	evicted atomic.Int64

	mutex sync.Mutex // guards the fields below
	total int64
	known map[string]storedFile
	// queue has the files that were used longest ago first. Each is written as it is handed back. An
	// entry that differs from the known one is out of date.
	queue []storedFile
}

// newCopies returns nil if nothing is to be evicted.
func newCopies(config Config) *copies {
	if config.Replicas == nil || config.MaxDir == 0 {
		return nil
	}
	return &copies{limit: config.MaxDir, known: map[string]storedFile{}}
}

func (c *copies) reset(files []storedFile, total int64) {
	slices.SortFunc(files, func(a, b storedFile) int { return a.modified.Compare(b.modified) })
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.queue = files
	c.total = total
	clear(c.known)
	for _, file := range files {
		c.known[file.name] = file
	}
}

func (c *copies) add(file storedFile) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.total += file.bytes - c.known[file.name].bytes
	c.known[file.name] = file
	c.queue = append(c.queue, file)
}

// next takes a file to evict out of the count, if the directory is past its size.
func (c *copies) next() (storedFile, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.total > c.limit && len(c.queue) > 0 {
		file := c.queue[0]
		c.queue = c.queue[1:]
		if c.known[file.name] == file {
			c.total -= file.bytes
			delete(c.known, file.name)
			return file, true
		}
	}
	return storedFile{}, false
}

// keep counts a file that could not be evicted again. It is not tried until it closes, or is measured.
func (c *copies) keep(file storedFile) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if _, counted := c.known[file.name]; !counted {
		c.total += file.bytes
		c.known[file.name] = file
	}
}

// forget takes a file that has been deleted out of the count.
func (c *copies) forget(name string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.total -= c.known[name].bytes
	delete(c.known, name)
}

// startMeasuring counts the directory now, and from time to time, which finds what open workspaces take.
func (r *registry) startMeasuring() (stop func()) {
	if r.copies == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var measuring sync.WaitGroup
	measure := func() {
		files, total, err := r.dir.measure()
		if err != nil {
			r.config.Logger.Warn("cannot measure the directory", "error", err)
			return
		}
		r.copies.reset(files, total)
	}
	measure()
	measuring.Go(func() {
		for {
			r.trim(ctx)
			select {
			case <-time.After(measureInterval):
				measure()
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		measuring.Wait()
	}
}

// countClosed makes room for a workspace that has been handed back.
func (r *registry) countClosed(name string) {
	if r.copies == nil {
		return
	}
	info, err := os.Stat(r.config.pathOf(name))
	if err != nil { // it may have been deleted
		return
	}
	r.copies.add(storedFile{name, info.ModTime(), info.Size()})
	r.trim(context.Background())
}

// trim evicts until the directory has its size, or no more can go.
func (r *registry) trim(ctx context.Context) {
	for file, found := r.copies.next(); found; file, found = r.copies.next() {
		evicted, err := r.evict(ctx, file.name)
		if evicted {
			r.copies.evicted.Add(1)
		} else if hostfile.Exists(r.config.pathOf(file.name)) {
			r.copies.keep(file)
		}
		if err != nil {
			r.config.Logger.Warn("cannot evict", "workspace", file.name, "error", err)
			return
		}
	}
}

// evict passes over a workspace that is open.
func (r *registry) evict(ctx context.Context, name string) (bool, error) {
	guard := r.guardIfFree(name)
	if guard == nil {
		return false, nil
	}
	defer r.unguard(guard, nil)
	return r.config.Replicas.Evict(ctx, name, r.config.pathOf(name))
}
