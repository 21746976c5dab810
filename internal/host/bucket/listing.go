package bucket

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

// maxListed bounds the entries that one attachment remembers, beyond its latest listing.
const maxListed = 500_000

// listing is a directory as it was when first visited.
type listing struct {
	*sharedFetch // its result is the fields below
	entries      []sqlfs.Entry
	etags        map[string]string
	err          error
}

func (l *listing) find(name string) (sqlfs.Attr, bool) {
	i, found := slices.BinarySearchFunc(l.entries, name, func(entry sqlfs.Entry, name string) int {
		return strings.Compare(entry.Name, name)
	})
	if !found {
		return sqlfs.Attr{}, false
	}
	return l.entries[i].Attr, true
}

func split(path string) (dir, name string) {
	slash := strings.LastIndexByte(path, '/')
	return path[:max(slash, 0)], path[slash+1:]
}

func (s *source) Stat(ctx context.Context, path string) (sqlfs.Attr, error) {
	attr, _, err := s.describe(ctx, path)
	return attr, err
}

func (s *source) describe(ctx context.Context, path string) (attr sqlfs.Attr, etag string, err error) {
	dir, name := split(path)
	listed, err := s.listing(ctx, dir)
	if err != nil {
		return attr, "", err
	}
	attr, found := listed.find(name)
	if !found {
		return attr, "", syscall.ENOENT
	}
	return attr, listed.etags[name], nil
}

func (s *source) List(ctx context.Context, path string) ([]sqlfs.Entry, error) {
	listed, err := s.listing(ctx, path)
	if err != nil {
		return nil, err
	}
	return listed.entries, nil
}

func (s *source) listing(ctx context.Context, dir string) (*listing, error) {
	for {
		listed := s.requestListing(ctx, dir)
		if err := listed.await(ctx); err != nil {
			return nil, err
		}
		if !errors.Is(listed.err, errAbandoned) {
			return listed, listed.err
		}
	}
}

func (s *source) requestListing(ctx context.Context, dir string) *listing {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	listed := s.listings[dir]
	if listed == nil {
		if s.listed > maxListed {
			s.listings = map[string]*listing{}
			s.listed = 0
		}
		listed = &listing{sharedFetch: newSharedFetch(), etags: map[string]string{}}
		s.listings[dir] = listed
		go s.fill(listed, dir)
	}
	listed.join(ctx)
	return listed
}

func (s *source) fill(listed *listing, dir string) {
	defer close(listed.done)
	if listed.err = s.explain(s.fetchListing(listed, dir)); listed.err != nil {
		s.forget(dir)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.listed += len(listed.entries)
}

func (s *source) forget(dir string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.listings, dir)
}

func (s *source) fetchListing(listed *listing, dir string) error {
	transfer, err := s.startTransfer(listed.sharedFetch)
	if err != nil {
		return err
	}
	defer transfer.stop()
	prefix := s.prefix
	if dir != "" {
		prefix += dir + "/"
	}
	found := map[string]sqlfs.Attr{}
	err = transfer.eachKey(prefix, func(object keyInfo) {
		if object.Key != prefix { // a marker that stands for the directory itself
			s.addKey(found, listed, prefix, object)
		}
	})
	for _, name := range slices.Sorted(maps.Keys(found)) {
		listed.entries = append(listed.entries, sqlfs.Entry{Name: name, Attr: found[name]})
	}
	return err
}

func (s *source) addKey(found map[string]sqlfs.Attr, listed *listing, prefix string, object keyInfo) {
	name, isDir := strings.CutSuffix(strings.TrimPrefix(object.Key, prefix), "/")
	if name == "" || name == "." || name == ".." || len(name) > sqlfs.MaxName || strings.ContainsAny(name, "/\x00") {
		s.buckets.warn(fmt.Sprintf("%s: skipped the key %q, which is not a valid path", s.url, object.Key))
		return
	}
	if other, taken := found[name]; taken && other.Mode.IsDir() != isDir {
		s.buckets.warn(fmt.Sprintf("%s: skipped the key %q, as a directory has its name", s.url, prefix+name))
	}
	if isDir {
		found[name] = sqlfs.Attr{Mode: sqlfs.TypeDir | 0o555}
	} else if !found[name].Mode.IsDir() {
		found[name] = sqlfs.Attr{Mode: sqlfs.TypeRegular | 0o444, Size: object.Size, Mtime: object.LastModified}
		listed.etags[name] = object.ETag
	}
}
