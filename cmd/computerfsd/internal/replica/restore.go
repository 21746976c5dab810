package replica

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/benbjohnson/litestream"

	"github.com/computerfs/computerfs/sqlfs"
)

// restoreAttempts allows for an owner that deletes files as they are being fetched.
const restoreAttempts = 3

// Restore fetches a workspace, with every answered write, as an ordinary file. It takes no lease.
// The file must not exist, and appears only when it is whole.
func (b *Bucket) Restore(ctx context.Context, name, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".computerfs-*.partial")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fetched := filepath.Join(scratch, "workspace.db")
	for range restoreAttempts {
		var found record
		if found, err = b.readRecord(ctx, name); err != nil {
			return err
		}
		if found.Prefix == 0 {
			return fmt.Errorf("%s: %w", name, ErrMissing)
		}
		if err = b.fetch(ctx, name, found, fetched); err == nil || errors.Is(err, errArchived) {
			break
		}
	}
	if err != nil {
		return err
	}
	store, err := sqlfs.Open(fetched, sqlfs.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	if err := store.Close(); err != nil {
		return err
	}
	return os.Rename(fetched, path)
}

// fetch writes the latest state of the prefix that a record names.
func (b *Bucket) fetch(ctx context.Context, name string, found record, path string) (err error) {
	source := b.files(name, found.Prefix)
	if source.frozen, err = source.list(ctx); err != nil {
		return err
	}
	plan, err := litestream.CalcRestorePlan(ctx, source, 0, time.Time{}, b.config.Logger)
	if errors.Is(err, litestream.ErrTxNotAvailable) || err == nil && plan[len(plan)-1].MaxTXID < found.Position {
		err = errors.New("files are missing")
	} else if err == nil {
		err = source.apply(ctx, plan, path)
	}
	if err != nil {
		return fmt.Errorf("cannot restore from s3://%s/%s: %w", b.name, source.prefix, err)
	}
	return nil
}
