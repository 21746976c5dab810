package replica

import (
	"context"
	"os"
	"time"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"
)

const (
	// uploadInterval is how often the work of a script that is still running is uploaded.
	// It leaves half of a second for the upload itself.
	uploadInterval = 500 * time.Millisecond
	// walLimit is the size past which the WAL is folded into the file.
	walLimit = 16 << 20
)

// Ready returns an error if a request that began now would probably not be committed, so that it
// can be refused before it has changed anything. While all is well it asks the bucket nothing.
func (h *Holding) Ready(ctx context.Context) error {
	if h.failing.Load() {
		if err := h.awaitUpload(ctx); err != nil {
			return err
		}
	} else if !h.lease.overdue() {
		return context.Cause(h.lease.ctx)
	}
	return h.lease.confirm(ctx)
}

// Commit returns nil if all that was committed to the file before the call is in the bucket, where
// every later owner will find it. With Async it confirms the lease alone.
func (h *Holding) Commit(ctx context.Context) error {
	if !h.lease.bucket.config.Async {
		return h.CommitNow(ctx)
	}
	defer poke(h.uploadDue)
	return h.lease.confirm(ctx)
}

// CommitNow is Commit for what must not be lost, even with Async.
func (h *Holding) CommitNow(ctx context.Context) error {
	if err := h.awaitUpload(ctx); err != nil {
		return err
	}
	return h.lease.confirm(ctx)
}

// Lag returns for how long commits have been on their way to the bucket.
func (h *Holding) Lag() time.Duration {
	since := h.behindSince.Load()
	if since == nil {
		return 0
	}
	return time.Since(*since)
}

// Behind reports whether the file has commits that could not be uploaded.
func (h *Holding) Behind() bool { return h.failing.Load() }

func poke(due chan<- struct{}) {
	select {
	case due <- struct{}{}:
	default:
	}
}

func (h *Holding) awaitUpload(ctx context.Context) error {
	outcome := make(chan error, 1)
	select {
	case h.uploads <- outcome:
	case <-ctx.Done():
		return h.lease.explain(ctx.Err())
	case <-h.lease.ctx.Done():
		return context.Cause(h.lease.ctx)
	}
	select {
	case err := <-outcome:
		return h.lease.explain(err)
	case <-ctx.Done():
		return h.lease.explain(ctx.Err())
	}
}

// keepUploading serves all who are waiting with one upload.
func (h *Holding) keepUploading() {
	ticker := time.NewTicker(uploadInterval)
	defer ticker.Stop()
	var seen time.Time
	for {
		var waiting []chan error
		select {
		case <-h.work.ctx.Done():
			return
		case outcome := <-h.uploads:
			waiting = append(waiting, outcome)
		case <-h.uploadDue:
		case <-ticker.C:
			if h.lastWritten().Equal(seen) && !h.failing.Load() {
				continue
			}
		}
		for more := true; more; {
			select {
			case outcome := <-h.uploads:
				waiting = append(waiting, outcome)
			default:
				more = false
			}
		}
		seen = h.lastWritten()
		h.behindSince.CompareAndSwap(nil, new(time.Now()))
		err := h.mendTornCommits()
		if err == nil {
			err = h.upload(h.lease.ctx)
		}
		if err == nil {
			h.behindSince.Store(nil)
		}
		if wasFailing := h.failing.Swap(err != nil); err != nil && !wasFailing {
			h.logger.Warn("cannot upload", "error", err)
		}
		for _, outcome := range waiting {
			outcome <- err
		}
		h.checkpointIfDue()
		if h.files.addedFiles.Load() >= levelLimit || h.files.addedBytes.Load() >= slackBytes {
			poke(h.compactDue)
		}
	}
}

func (h *Holding) lastWritten() time.Time {
	info, err := os.Stat(h.local.wal())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// upload sends the commits that the bucket lacks. Only one call runs at a time.
func (h *Holding) upload(ctx context.Context) error {
	before := h.position()
	// After a failure Litestream would ask the lowest level, which compaction may have emptied.
	h.db.Replica.SetPos(ltx.Pos{TXID: before})
	if err := h.db.SyncAndWait(ctx); err != nil {
		return err
	}
	after := h.db.Replica.Pos().TXID
	h.uploaded.Store(uint64(after))
	for sent := max(before, 1); sent < after; sent++ { // Litestream needs only the latest
		_ = os.Remove(h.db.LTXPath(0, sent, sent)) // a leftover goes with the directory
	}
	return nil
}

// mendTornCommits has the next upload hold every page, if a worker has died as it committed.
// Litestream may have read that commit, and would then miss those that are written over it.
func (h *Holding) mendTornCommits() error {
	torn := h.side.TornCommits.Load()
	if torn == h.tornCommits {
		return nil
	}
	if err := h.touch(); err != nil {
		return err
	}
	if err := h.upload(h.lease.ctx); err != nil {
		return err
	}
	if err := h.local.resumeAt(h.db, h.position(), h.localSize(), true); err != nil {
		return err
	}
	h.tornCommits = torn
	return nil
}

// checkpointIfDue holds our own writers off, since Litestream does not queue with them, and a busy
// script would starve it.
func (h *Holding) checkpointIfDue() {
	if h.db.SyncDiagnostic().LastSyncedWALOffset < walLimit {
		return
	}
	unlock, err := h.side.LockWriter(h.work.ctx)
	if err == nil {
		defer unlock()
		defer h.side.ShowProgress()()
		err = h.db.Checkpoint(h.lease.ctx, litestream.CheckpointModePassive)
	}
	if err != nil && h.work.ctx.Err() == nil {
		h.logger.Warn("cannot checkpoint", "error", err)
	}
}
