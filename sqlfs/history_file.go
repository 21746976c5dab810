package sqlfs

import (
	"context"
	"math"
)

// FileHistory calls visit with each kept command that changed the file at a path, the latest first,
// until it returns false or the file was new. It follows renames. It passes over an undo together with
// what that took back. The path is absolute and has no symlinks. A version is nil if there was no file.
func (internals) FileHistory(ctx context.Context, f *FS, name string,
	visit func(logged Command, before, after *Version) (more bool, err error),
) error {
	if err := f.store.concludeKilled(ctx); err != nil {
		return err
	}
	view, cancelled := f.store.FS().Batched().WithContext(ctx), map[int64]bool{}
	for id := int64(math.MaxInt64); ; {
		var step fileStep
		err := view.read(func(t *transaction) error {
			step = t.stepBack(name, id)
			return nil
		})
		if err != nil || step.logged.ID == 0 {
			return err
		}
		id = step.logged.ID
		if cancelled[id] {
			continue
		}
		if step.logged.Undoes != 0 {
			cancelled[step.logged.Undoes] = true
			continue
		}
		more, err := visit(step.logged, step.before, step.after)
		if err != nil || !more || step.before == nil {
			return err
		}
		name = step.formerPath
	}
}

// fileStep is what one command did to a file.
type fileStep struct {
	logged        Command
	before, after *Version
	formerPath    string
}

// stepBack finds the latest command before the given one that changed a path.
func (t *transaction) stepBack(name string, before int64) (step fileStep) {
	var id int64
	changed := change{path: name}
	for row := range t.rows(`SELECT id, before, after FROM commands CROSS JOIN changes ON command = id AND path = +?
		WHERE id < +? ORDER BY id DESC LIMIT 1`, name, before) {
		id, changed.before, changed.after = row.ColumnInt64(0), Ino(row.ColumnInt64(1)), Ino(row.ColumnInt64(2))
	}
	if id == 0 {
		return step
	}
	if changed.after != 0 && changed.after != changed.before {
		for row := range t.rows("SELECT path FROM changes WHERE command = ? AND before = ? LIMIT 1", id, changed.after) {
			changed.path, changed.before = row.ColumnText(0), changed.after
		}
	}
	step.logged, _ = t.command(id)
	step.before = t.versionOf(pastOf(beforeOwner(id), afterOwner(id)), changed.before)
	step.after = t.versionOf(pastOf(afterOwner(id)), changed.after)
	step.formerPath = changed.path
	return step
}
