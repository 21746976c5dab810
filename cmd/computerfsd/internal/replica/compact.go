package replica

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"
)

const (
	// levelLimit files of a level are merged into one of the next, or from topLevel, a snapshot.
	levelLimit = 64
	topLevel   = 2
	// slackBytes is how far past twice the workspace's size a replica grows before a snapshot.
	slackBytes = 32 << 20
)

// keepCompacting bounds what a restore must fetch, and what the bucket holds.
func (h *Holding) keepCompacting() {
	for swept := false; ; {
		select {
		case <-h.work.ctx.Done():
			return
		case <-h.compactDue:
		}
		var err error
		if !swept {
			err = h.lease.bucket.removePrefixesBelow(h.work.ctx, h.lease.name, h.prefix)
			swept = err == nil
		}
		for more := true; more && err == nil; {
			more, err = h.compactOnce(h.work.ctx)
		}
		if err != nil && h.work.ctx.Err() == nil {
			h.logger.Warn("cannot compact the replica", "error", err)
		}
	}
}

func (b *Bucket) removePrefixesBelow(ctx context.Context, name string, limit uint64) error {
	root := b.root + name + "/"
	var old []string
	err := b.eachKey(ctx, root, func(key string, _ int64) {
		dir, _, _ := strings.Cut(key, "/")
		if prefix, err := strconv.ParseUint(dir, 16, 64); err == nil && prefix < limit && strings.HasSuffix(key, ".ltx") {
			old = append(old, root+key)
		}
	})
	if err != nil {
		return err
	}
	return b.remove(ctx, old)
}

// compactOnce deletes the files that are not needed, and then makes one that replaces several, if
// that is due. It reports whether it made one.
func (h *Holding) compactOnce(ctx context.Context) (made bool, err error) {
	h.files.addedFiles.Store(0)
	h.files.addedBytes.Store(0)
	all, err := h.files.list(ctx)
	if err != nil {
		return false, err
	}
	needed, spare := sortOut(all)
	if len(spare) > 0 {
		if err := h.lease.confirm(ctx); err != nil {
			return false, err
		}
		if err := h.files.DeleteLTXFiles(ctx, spare); err != nil {
			return false, err
		}
	}
	var stored int64
	counts := map[int]int{}
	for _, info := range needed {
		stored += info.Size
		counts[info.Level]++
	}
	// A snapshot alone may be larger than the file, if the workspace has shrunk since.
	if counts[topLevel] >= levelLimit || len(needed) > 1 && stored > 2*h.localSize()+slackBytes {
		_, err := h.db.Snapshot(ctx)
		return true, err
	}
	for level := range topLevel {
		if counts[level] >= levelLimit {
			_, err := litestream.NewCompactor(h.files, h.logger).Compact(ctx, level+1)
			return true, err
		}
	}
	h.files.addedFiles.Add(int64(counts[0]))
	return false, nil
}

// sortOut finds the files whose commits are all in one other file, of their level or a higher one.
func sortOut(all []*ltx.FileInfo) (needed, spare []*ltx.FileInfo) {
	for _, info := range all {
		if slices.ContainsFunc(all, func(other *ltx.FileInfo) bool {
			return other != info && other.Level >= info.Level && other.MinTXID <= info.MinTXID && other.MaxTXID >= info.MaxTXID
		}) {
			spare = append(spare, info)
		} else {
			needed = append(needed, info)
		}
	}
	return needed, spare
}

// localSize is no less than the size of the workspace.
func (h *Holding) localSize() int64 {
	size := h.db.SyncDiagnostic().LastSyncedWALOffset
	if info, err := os.Stat(h.local.path()); err == nil {
		size += info.Size()
	}
	return size
}
