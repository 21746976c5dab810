package replica

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"

	"github.com/computerfs/computerfs/internal/host/sidefile"
)

// Workspace is what replication needs of an open workspace.
type Workspace interface {
	SetSetting(name, value string) error
	Close() error
}

// Opener opens a workspace's file. It may create one only if mustExist is false.
type Opener func(mustExist bool) (Workspace, error)

// Holding is a workspace that this server owns and replicates.
type Holding struct {
	lease     *lease
	local     localCopy
	workspace Workspace
	side      *sidefile.File
	logger    *slog.Logger
	life      Life
	prefix    uint64
	files     *files
	db        *litestream.DB

	// uploads takes requests for an upload, each with a place for the outcome. Of the others,
	// each holds at most one call for work in the background.
	uploads               chan chan error
	uploadDue, compactDue chan struct{}
	// uploaded is the last position that is in the bucket.
	uploaded atomic.Uint64
	// tornCommits is how many of the workspace's have been made good.
	tornCommits uint32
	// failing says that the latest upload failed.
	failing atomic.Bool
	// behindSince is when the first upload began that has not succeeded since, or nil.
	behindSince atomic.Pointer[time.Time]
	// creating says that there was no file to open.
	creating bool
	// named says that the lease names the prefix.
	named atomic.Bool
	// displaced says that, at the close, the path no longer held the file that was opened.
	displaced bool

	// The lease is renewed until all other work has stopped.
	work, renewal task
}

// task is goroutines that are stopped together.
type task struct {
	ctx    context.Context
	cancel context.CancelFunc
	sync.WaitGroup
}

func (t *task) stop() {
	t.cancel()
	t.Wait()
}

// Take makes this server the owner of a workspace, whose file is to be at path. It fails with an
// [*OwnedError], or unless it may create one, with [ErrMissing]. A file that the bucket does not
// know, and never has, becomes the workspace. A server must not take a workspace that it holds.
func (b *Bucket) Take(name, path string, create bool, open Opener) (*Holding, error) {
	local := localCopy(path)
	claimed, found, err := b.claim(context.Background(), name, local, create)
	if errors.Is(err, ErrMissing) && found.Deleted != 0 {
		err = cmp.Or(local.discard(b.config.Logger), err)
	}
	if err != nil {
		return nil, err
	}
	h := &Holding{
		lease: claimed, local: local, logger: b.config.Logger.With("workspace", name), prefix: claimed.epoch,
		life:    Life(found.Deleted),
		uploads: make(chan chan error), uploadDue: make(chan struct{}, 1), compactDue: make(chan struct{}, 1),
	}
	h.work.ctx, h.work.cancel = context.WithCancel(claimed.ctx)
	h.renewal.ctx, h.renewal.cancel = context.WithCancel(claimed.ctx)
	h.renewal.Go(h.keepRenewing)
	if err := h.start(found, open); err != nil {
		err = claimed.explain(err)
		stopped, stop := context.WithCancel(context.Background())
		stop()
		_ = h.closeFile(stopped) // the first error is the one to tell
		if h.creating {
			_ = local.remove() // else it would become the workspace, when its caller was told of none
		}
		h.renewal.stop()
		// If this fails too, the lease runs out.
		_ = claimed.release(func(r *record) { r.Clean = found.Clean && h.db == nil })
		return nil, err
	}
	h.work.Go(h.keepUploading)
	h.work.Go(h.keepCompacting)
	return h, nil
}

func (h *Holding) start(found record, open Opener) error {
	started := time.Now()
	restored, err := h.bringUpToDate(found)
	if err != nil {
		return err
	}
	before, _ := os.Stat(h.local.path()) // if it is missing, open fails or makes it
	h.creating = before == nil
	// Opening may write, as in an upgrade, and all of that must stay in the WAL to be uploaded.
	if err := h.takeCheckpoints(); err != nil {
		return err
	}
	if h.workspace, err = open(found.Prefix != 0); err != nil {
		h.workspace = nil
		return err
	}
	// The write gives the WAL a header.
	if err := h.touch(); err != nil {
		return err
	}
	h.tornCommits = h.side.TornCommits.Load()
	if found.Clean {
		err = h.resume(found, before.Size())
	} else {
		err = h.beginPrefix()
	}
	if err == nil {
		h.named.Store(true)
		if found.isKnown() {
			poke(h.compactDue)
		}
		h.logger.Info("took the workspace", "epoch", h.lease.epoch, "restored", restored, "resumed", found.Clean,
			"duration", time.Since(started))
	}
	return err
}

func (h *Holding) takeCheckpoints() error {
	path, err := filepath.EvalSymlinks(h.local.path())
	if errors.Is(err, fs.ErrNotExist) {
		path, err = h.local.path(), nil
	}
	if err != nil {
		return err
	}
	h.side, err = sidefile.Open(path)
	if err != nil {
		return err
	}
	return h.side.TakeCheckpoints()
}

// bringUpToDate makes the local file equal the replica, if there is one.
func (h *Holding) bringUpToDate(found record) (restored bool, err error) {
	if found.Prefix == 0 && found.Deleted != 0 {
		if err := h.local.discard(h.lease.bucket.config.Logger); err != nil {
			return false, err
		}
	}
	if found.Prefix == 0 || h.local.isCurrent(found) {
		return false, h.local.prepare()
	}
	if err := h.local.setAside(h.logger); err != nil {
		return false, err
	}
	fetched := filepath.Join(h.local.scratch(), "restored.db")
	for range restoreAttempts {
		if err = h.local.prepare(); err == nil {
			err = h.lease.bucket.fetch(h.lease.ctx, h.lease.name, found, fetched)
		}
		if err == nil {
			return true, h.local.replace(fetched)
		}
		if errors.Is(err, errArchived) {
			break
		}
	}
	return false, err
}

// attach readies Litestream, with none of its timers: uploads and checkpoints are asked for.
func (h *Holding) attach() error {
	h.files = h.lease.bucket.files(h.lease.name, h.prefix)
	h.files.scratch = h.local.scratch()
	db := litestream.NewDB(h.local.path())
	db.SetMetaPath(h.local.scratch())
	db.MonitorInterval, db.CheckpointInterval, db.ShutdownSyncTimeout = 0, 0, 0
	db.MinCheckpointPageN, db.TruncatePageN = math.MaxInt32, math.MaxInt32
	db.Replica = litestream.NewReplicaWithClient(db, h.files)
	db.Replica.MonitorEnabled = false
	db.SetLogger(h.logger)
	h.db = db
	return db.Open()
}

// resume carries on in the prefix that was handed back. The file had the given size then.
func (h *Holding) resume(found record, size int64) error {
	h.prefix = found.Prefix
	h.uploaded.Store(uint64(found.Position))
	if err := h.attach(); err != nil {
		return err
	}
	if err := h.local.resumeAt(h.db, found.Position, size, false); err != nil {
		return err
	}
	// Litestream opens the file now, before any script: should that fail, it drops our locks.
	return h.db.Sync(h.lease.ctx)
}

// beginPrefix uploads a snapshot under a new prefix, and then has the lease name it.
func (h *Holding) beginPrefix() error {
	if err := h.attach(); err != nil {
		return err
	}
	if err := h.upload(h.lease.ctx); err != nil {
		return err
	}
	return h.lease.update(func(r *record) { r.Prefix, r.Position = h.prefix, h.position() })
}

// touch makes a commit.
func (h *Holding) touch() error { return h.workspace.SetSetting("replica.nonce", rand.Text()) }

func (h *Holding) position() ltx.TXID { return ltx.TXID(h.uploaded.Load()) }

func (h *Holding) keepRenewing() {
	ticker := time.NewTicker(h.lease.bucket.config.Lease / 3)
	defer ticker.Stop()
	for {
		select {
		case <-h.renewal.ctx.Done():
			return
		case <-ticker.C:
		}
		err := h.lease.update(func(r *record) {
			if h.named.Load() {
				r.Position = h.position()
			}
		})
		if err != nil {
			h.logger.Warn("cannot renew the lease", "error", err)
		}
	}
}

// Context ends when the workspace has been lost or handed back.
func (h *Holding) Context() context.Context { return h.lease.ctx }

// Close uploads what is left, closes the workspace and hands it back. Nothing may be using it.
func (h *Holding) Close() error {
	h.work.stop()
	// The commit finds a torn one, and keeps the last position from being the first snapshot's.
	err := h.touch()
	h.displaced = errors.Is(err, syscall.ESTALE)
	err = errors.Join(err, h.lease.ctx.Err())
	if err == nil {
		err = h.mendTornCommits()
	}
	err = errors.Join(err, h.closeFile(h.lease.ctx))
	h.renewal.stop()
	clean := err == nil
	err = errors.Join(err, h.lease.release(func(r *record) { r.Position, r.Clean = h.position(), clean }))
	if errors.Is(context.Cause(h.lease.ctx), ErrLost) {
		h.clearUpAfterLoss()
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(h.local.markCurrent(h.lease.record), os.RemoveAll(h.local.scratch()))
}

// closeFile closes Litestream last, since that drops all of this process's locks on the file.
func (h *Holding) closeFile(ctx context.Context) (err error) {
	if h.workspace != nil {
		err = h.workspace.Close()
	}
	if h.side != nil {
		h.side.Close()
	}
	if h.db == nil {
		return err
	}
	if err == nil {
		err = h.upload(ctx)
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	_ = h.db.Close(stopped) // it would upload once more, and says only that it was stopped
	if last, positionErr := h.db.Pos(); err == nil && (positionErr != nil || last.TXID != h.position()) {
		err = errors.New("the workspace's file changed as it was being closed")
	}
	if h.displaced {
		return errors.Join(err, h.local.disown())
	}
	return errors.Join(err, h.local.foldWAL())
}
