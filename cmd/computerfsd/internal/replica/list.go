package replica

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"
)

// leaseReads is how many leases a listing reads at once.
const leaseReads = 16

// Exists reports whether the bucket has a workspace.
func (b *Bucket) Exists(ctx context.Context, name string) (bool, error) {
	found, err := b.readRecord(ctx, name)
	return found.Prefix != 0, err
}

// Names returns, in order, the first count names that have a prefix and come after another. Some may
// be no workspace's, as those that were deleted: see [Bucket.Written].
func (b *Bucket) Names(ctx context.Context, prefix, after string, count int) ([]string, error) {
	if after > prefix && !strings.HasPrefix(after, prefix) {
		return nil, nil
	}
	names, err := retry(ctx, b, func() (names []string, err error) {
		options := minio.ListObjectsOptions{Prefix: b.root + prefix, StartAfter: b.root + after, MaxKeys: count + 1}
		if after < prefix {
			options.StartAfter = ""
		}
		for object := range b.client.ListObjectsIter(ctx, b.name, options) {
			if object.Err != nil {
				return nil, object.Err
			}
			name, isFolder := strings.CutSuffix(strings.TrimPrefix(object.Key, b.root), "/")
			if isFolder && name > after {
				names = append(names, name)
			}
			if len(names) == count {
				break
			}
		}
		return names, ctx.Err() // a listing that is stopped just ends
	})
	if err != nil {
		return nil, err
	}
	if len(names) == count {
		names = append(names, sortedLater(names[count-1], prefix, after)...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(count, len(names))], nil
}

// sortedLater returns the names that come before last, but that a bucket would list after it. It
// sorts "a/" after "a-b/" and "a.b/".
func sortedLater(last, prefix, after string) (names []string) {
	for end := max(1, len(prefix)); end < len(last); end++ {
		if last[end] < '/' && last[:end] > after {
			names = append(names, last[:end])
		}
	}
	return names
}

// Written returns when each name's lease was last written, or the zero time if it has no workspace.
func (b *Bucket) Written(ctx context.Context, names []string) ([]time.Time, error) {
	times := make([]time.Time, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(leaseReads)
	for i, name := range names {
		group.Go(func() error {
			found, err := b.readRecord(ctx, name)
			if errors.Is(err, errNotALease) { // whoever opens it is told, and the others are still listed
				times[i] = found.written
				return nil
			}
			if found.Prefix != 0 {
				times[i] = found.written
			}
			return err
		})
	}
	return times, group.Wait()
}
