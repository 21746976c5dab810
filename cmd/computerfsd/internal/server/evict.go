package server

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// evictInterval is how often the directory is measured while no workspace closes.
	evictInterval = time.Minute
	// evictRest is how many times as long as it took to measure the directory the evictor then rests.
	evictRest = 20
)

// storedFile is a workspace's file in the directory.
type storedFile struct {
	name     string
	modified time.Time
	bytes    int64
}

// measureDir returns the workspaces' files, and the size of all that is in the directory.
func measureDir(dir string) (files []storedFile, total int64, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil { // it has been removed
			continue
		}
		total += info.Size()
		if name, isWorkspace := nameOfFile(entry.Name()); isWorkspace {
			files = append(files, storedFile{name, info.ModTime(), info.Size()})
		}
	}
	return files, total, err
}

// startEvicting keeps the directory to its size, if it holds only copies.
func (s *Server) startEvicting() (stop func()) {
	if s.config.Replicas == nil || s.config.MaxDir == 0 {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ctx.Err() == nil {
			rest, err := s.evict(ctx)
			if err != nil && ctx.Err() == nil {
				s.config.Logger.Warn("cannot evict", "error", err)
			}
			select {
			case <-time.After(rest):
			case <-ctx.Done():
			}
			select {
			case <-s.workspaces.closed:
			case <-time.After(evictInterval):
			case <-ctx.Done():
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// evict removes the copies that were used longest ago. Each is written as it is handed back.
func (s *Server) evict(ctx context.Context) (rest time.Duration, err error) {
	started := time.Now()
	files, total, err := measureDir(s.config.Dir)
	rest = evictRest * time.Since(started)
	if err != nil {
		return rest, err
	}
	slices.SortFunc(files, func(a, b storedFile) int {
		return cmp.Or(a.modified.Compare(b.modified), strings.Compare(a.name, b.name))
	})
	for _, file := range files {
		if total <= s.config.MaxDir {
			break
		}
		evicted, err := s.workspaces.evict(ctx, file.name)
		if err != nil {
			return rest, err
		}
		if evicted {
			total -= file.bytes
			s.metrics.evictions.Inc()
		}
	}
	return rest, nil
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
