package replica

import (
	"cmp"
	"context"
	"errors"
)

// Deletion is a workspace that no longer exists, but whose files may.
type Deletion struct {
	bucket *Bucket
	name   string
	local  localCopy
	epoch  uint64
}

// Life tells the workspaces that have had one name apart.
type Life uint64

// Life returns that of a name's workspace, or if there is none, of the next.
func (b *Bucket) Life(ctx context.Context, name string) (Life, error) {
	found, err := b.readRecord(ctx, name)
	return Life(found.Deleted), err
}

// Life returns that of the workspace that is held.
func (h *Holding) Life() Life { return h.life }

// Delete ends a workspace for every server. It fails with an [*OwnedError] or [ErrMissing]. However
// late it runs, it leaves a later life alone. If this server holds the workspace, it must close that
// holding, and then call [Deletion.Finish].
func (b *Bucket) Delete(ctx context.Context, name, path string, life Life) (Deletion, error) {
	deletion := Deletion{bucket: b, name: name, local: localCopy(path)}
	found, next, err := b.succeed(ctx, name, func(next *record) error {
		if Life(next.Deleted) != life || !deletion.local.hasWorkspace(*next) {
			return ErrMissing
		}
		*next = record{Epoch: next.Epoch, Deleted: next.Epoch, etag: next.etag}
		return nil
	})
	if errors.Is(err, ErrMissing) && found.Deleted != 0 {
		// An earlier deletion may have been cut short.
		err = cmp.Or(b.removePrefixesBelow(ctx, name, found.Deleted), err)
	}
	deletion.epoch = next.Epoch
	return deletion, err
}

// Finish removes the workspace's files, here and in the bucket.
func (d Deletion) Finish(ctx context.Context) error {
	return errors.Join(d.local.remove(), d.bucket.removePrefixesBelow(ctx, d.name, d.epoch))
}

// Abandon stops the uploads of a workspace that this server has deleted.
func (h *Holding) Abandon() { h.lease.end(ErrLost) }

// clearUpAfterLoss removes what is left of a workspace that was deleted under its owner, who may
// have uploaded more since. If that fails, the next owner of the name does it.
func (h *Holding) clearUpAfterLoss() {
	ctx := context.Background()
	bucket := h.lease.bucket
	found, err := bucket.readRecord(ctx, h.lease.name)
	if err != nil || found.Deleted < h.lease.epoch {
		h.logger.Warn("lost the workspace to another server", "epoch", h.lease.epoch)
		return
	}
	err = errors.Join(h.local.discard(h.logger), bucket.removePrefixesBelow(ctx, h.lease.name, found.Deleted))
	if err != nil {
		h.logger.Warn("cannot remove what is left of a deleted workspace", "error", err)
	}
}

// Evict removes this server's copy of a workspace that it does not hold, and reports whether it did.
// It keeps a file that has anything which the bucket may lack.
func (b *Bucket) Evict(ctx context.Context, name, path string) (bool, error) {
	local := localCopy(path)
	if !local.isOnlyACopy() {
		return false, nil
	}
	found, err := b.readRecord(ctx, name)
	if errors.Is(err, errNotALease) {
		return false, nil
	}
	if err != nil || !found.isKnown() {
		return false, err
	}
	return true, local.remove()
}
