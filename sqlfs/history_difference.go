package sqlfs

import (
	"context"
	"errors"
	"slices"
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
}

// DiffCommand calls visit with each listed change of a command, in path order, and returns the
// command. With id 0 it takes the latest that changed something.
func (s *Store) DiffCommand(ctx context.Context, id int64, visit func(Difference) error) (Command, error) {
	if err := s.concludeKilled(ctx); err != nil {
		return Command{}, err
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
		return logged, err
	}
	return logged, s.visitChanges(ctx, changes, visit, func(t *transaction) (before, after *past, err error) {
		_, err = t.keptCommand(id)
		return pastOf(beforeOwner(id), afterOwner(id)), pastOf(afterOwner(id)), err
	})
}

// DiffSnapshots calls visit with each path that differs between two snapshots, in path order.
// An empty name stands for the present.
func (s *Store) DiffSnapshots(ctx context.Context, from, to string, visit func(Difference) error) error {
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
	if err != nil {
		return err
	}
	return s.visitChanges(ctx, changes, visit, states)
}

// visitChanges loads one change at a time, so that no transaction spans a visit.
func (s *Store) visitChanges(ctx context.Context, changes []change, visit func(Difference) error,
	states func(*transaction) (before, after *past, err error),
) error {
	view := s.FS().Batched().WithContext(ctx)
	for _, changed := range changes {
		difference := Difference{Change: changed.public()}
		err := view.read(func(t *transaction) error {
			before, after, err := states(t)
			if err == nil {
				difference.Before, difference.After = t.versionOf(before, changed.before), t.versionOf(after, changed.after)
			}
			return err
		})
		if err == nil {
			err = visit(difference)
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
		if node == nil {
			return
		}
		version = &Version{Attr: node.attr()}
		if node.mode.IsSymlink() || node.mode.IsRegular() && node.size <= maxComparedSize {
			version.Content = t.readAll(node)
		}
	})
	return version
}
