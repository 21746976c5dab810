package sqlfs

import (
	"context"
	"fmt"
)

// SearchLog returns the ids of the commands that have a text in their script or in a path that they
// changed, the latest first. The case of ASCII letters does not count.
func (internals) SearchLog(ctx context.Context, f *FS, text string, onlyWithChanges bool) (ids []int64, err error) {
	err = f.store.scan(ctx, func(t *transaction) error {
		for row := range t.rows(`SELECT id FROM commands WHERE (NOT ?2 OR changes IS NOT 0)
			AND (?1 = '' OR instr(lower(script), lower(?1))
				OR EXISTS (SELECT 1 FROM changes WHERE command = id AND instr(lower(path), lower(?1))))
			ORDER BY id DESC`, text, onlyWithChanges) {
			ids = append(ids, row.ColumnInt64(0))
		}
		return nil
	})
	return ids, err
}

// ChangedSince returns the commands after the given one that changed a path, or what is below it, and
// whose changes stand, the latest first. The path is absolute and clean.
func (internals) ChangedSince(ctx context.Context, f *FS, id int64, name string) (ids []int64, err error) {
	err = f.store.scan(ctx, func(t *transaction) error {
		// "0" is the byte after "/". An undo of a later command only cancels it.
		for row := range t.rows(`SELECT id FROM commands WHERE id > +?1 AND undone_by = 0 AND undoes <= +?1
			AND (EXISTS (SELECT 1 FROM changes WHERE command = id AND path = +?2)
				OR EXISTS (SELECT 1 FROM changes WHERE command = id AND path > ?2 || '/' AND path < ?2 || '0'))
			ORDER BY id DESC`, id, name) {
			ids = append(ids, row.ColumnInt64(0))
		}
		return nil
	})
	return ids, err
}

// Revision returns a text that is different after any commit, and after a command has been killed.
// It takes the same time at any size.
func (internals) Revision(ctx context.Context, f *FS) (revision string, err error) {
	s := f.store
	if err := s.concludeKilled(ctx); err != nil {
		return "", err
	}
	// It is read first, so that a commit which comes meanwhile shows in the next revision.
	version := s.side.Version.Load()
	err = s.scan(ctx, func(t *transaction) error {
		// The side file's count starts again once the workspace has had no user.
		counters := t.loadCounters()
		revision = fmt.Sprint(version, "-", counters.nextCommand, "-", counters.nextSnapshot)
		return nil
	})
	return revision, err
}
