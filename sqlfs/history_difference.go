package sqlfs

import (
	"context"
	"errors"
	"slices"

	"github.com/computerfs/computerfs/internal/wiring"
)

// Difference is a changed path, with the file before and after. One of them may be nil.
type Difference struct {
	Change
	Before, After *Version
}

// Version is a file at one time.
type Version struct {
	Attr
	// Content is a regular file's bytes, or a symlink's target. It is nil past 16 MiB.
	Content []byte
	// OnHost marks an ignored file that a run showed from the host, and whose content was never stored.
	OnHost bool
}

// DiffCommand calls visit with each listed change of a command, in path order, and returns the
// command. With id 0 it takes the latest that changed something.
func (s *Store) DiffCommand(ctx context.Context, id int64, visit func(Difference) error) (Command, error) {
	logged, changes, err := internals{}.CommandChanges(ctx, s.FS(), id)
	if err != nil {
		return logged, err
	}
	return logged, changes.visit(visit)
}

// CommandChanges is [Store.DiffCommand] for a caller that loads only some of the files.
func (internals) CommandChanges(ctx context.Context, f *FS, id int64) (Command, *changeSet, error) {
	s := f.store
	if err := s.concludeKilled(ctx); err != nil {
		return Command{}, nil, err
	}
	var logged Command
	var changes []change
	err := s.scan(ctx, func(t *transaction) (err error) {
		if id == 0 {
			if id = t.number("SELECT max(id) FROM commands WHERE changes != 0 AND NOT incidental"); id == 0 {
				id = t.number("SELECT max(id) FROM commands WHERE changes != 0")
			}
		}
		if id == 0 {
			return nil
		}
		logged, err = t.keptCommand(id)
		changes = t.changesOf(id)
		return err
	})
	if err != nil && !errors.Is(err, ErrNoChange) {
		return logged, nil, err
	}
	states := func(t *transaction) (before, after *past, err error) {
		_, err = t.keptCommand(id)
		return pastOf(beforeOwner(id), afterOwner(id)), pastOf(afterOwner(id)), err
	}
	return logged, &changeSet{s.FS().Batched().WithContext(ctx), changes, states}, nil
}

// DiffSnapshots calls visit with each path that differs between two snapshots, in path order.
// An empty name stands for the present.
func (s *Store) DiffSnapshots(ctx context.Context, from, to string, visit func(Difference) error) error {
	changes, err := internals{}.SnapshotChanges(ctx, s.FS(), from, to)
	if err != nil {
		return err
	}
	return changes.visit(visit)
}

// SnapshotChanges is [Store.DiffSnapshots] for a caller that loads only some of the files.
func (internals) SnapshotChanges(ctx context.Context, f *FS, from, to string) (*changeSet, error) {
	s := f.store
	states := func(t *transaction) (before, after *past, err error) {
		if before, err = t.namedPast(from); err == nil && to != "" {
			after, err = t.namedPast(to)
		}
		return before, after, err
	}
	s.awaitMounts()
	var changes []change
	err := s.scan(ctx, func(t *transaction) error {
		before, after, err := states(t)
		if err != nil {
			return err
		}
		// The rows that may differ were saved from the earlier state until the later one.
		earlier, later := before.owners, []int64(nil)
		if after != nil {
			later = after.owners
		}
		if len(later) > len(earlier) {
			earlier, later = later, earlier
		}
		changes = t.compare(before, after, slices.Clip(earlier[:len(earlier)-len(later)]))
		return nil
	})
	return &changeSet{s.FS().Batched().WithContext(ctx), changes, states}, err
}

// changeSet is what differs between two states. It loads one change at a time, so that no transaction
// spans its caller's work.
type changeSet struct {
	view    *FS
	changes []change
	states  func(*transaction) (before, after *past, err error)
}

// List returns the changed paths, in order.
func (c *changeSet) List() []wiring.ChangedPath {
	list := make([]wiring.ChangedPath, len(c.changes))
	for i, changed := range c.changes {
		list[i] = wiring.ChangedPath{Path: changed.path, Before: uint64(changed.before), After: uint64(changed.after)}
	}
	return list
}

// Load returns a file of the earlier state and one of the later, by number. 0 gives nil.
func (c *changeSet) Load(before, after uint64) (was, is *Version, err error) {
	err = c.view.read(func(t *transaction) error {
		earlier, later, err := c.states(t)
		if err == nil {
			was, is = t.versionOf(earlier, Ino(before)), t.versionOf(later, Ino(after))
		}
		return err
	})
	return was, is, err
}

func (c *changeSet) visit(visit func(Difference) error) error {
	for _, changed := range c.changes {
		before, after, err := c.Load(uint64(changed.before), uint64(changed.after))
		if err == nil {
			err = visit(Difference{changed.public(), before, after})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) versionOf(at *past, ino Ino) (version *Version) {
	t.in(at, func() {
		node := t.storedInode(ino)
		if node == nil || node.has(markWhiteout) {
			return
		}
		version = &Version{Attr: node.attr(), OnHost: node.lacksContent()}
		if node.mode.IsSymlink() || node.mode.IsRegular() && node.size <= maxComparedSize && !version.OnHost {
			version.Content = t.readAll(node)
		}
	})
	return version
}
