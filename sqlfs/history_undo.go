package sqlfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// The reasons, beside a [ConflictError], why a command cannot be undone.
var (
	ErrNothingToUndo = errors.New("there is nothing to undo")
	ErrNoChange      = errors.New("changed nothing")
	ErrNotKept       = errors.New("no longer kept: its history was deleted to make room, or by gc --history")
)

// ConflictError says that others have changed a command's paths since it did.
type ConflictError struct {
	ID    int64
	Paths []string
}

func (e *ConflictError) Error() string {
	const shown = 10
	paths := strings.Join(e.Paths[:min(len(e.Paths), shown)], ", ")
	if len(e.Paths) > shown {
		paths += fmt.Sprintf(" and %d more", len(e.Paths)-shown)
	}
	return fmt.Sprintf("cannot undo command %d, as these paths have changed since: %s", e.ID, paths)
}

// Undo takes back one command's changes, all or none, and returns the undo's own entry in the log.
// With id 0 it takes the latest command that changed something and is not undone. With force it
// overwrites what others have done to the same paths.
func (s *Store) Undo(ctx context.Context, id int64, force bool) (Command, error) {
	return s.undo(ctx, undoRequest{id: id, force: force})
}

// UndoPaths is Undo for a command's changes at and below some paths, which start at /workspace if relative.
// The rest can be undone later. A rename is taken back whole, by either of its names.
func (s *Store) UndoPaths(ctx context.Context, id int64, paths []string, force bool) (Command, error) {
	if len(paths) == 0 {
		return Command{}, refuse(fs.ErrInvalid, "no path was given to undo")
	}
	return s.undo(ctx, undoRequest{id: id, paths: paths, force: force})
}

// undoRequest says what to undo. With id 0 it is the latest command, among those given if that is not nil.
type undoRequest struct {
	id    int64
	among []int64
	paths []string
	force bool
}

// script returns the undo's line for the log.
func (r undoRequest) script(id int64) string {
	script := fmt.Sprint("undo ", id)
	if len(r.paths) > 0 {
		script += " -- " + strings.Join(r.paths, " ")
	}
	return shortScript(script)
}

// UndoLatestOf is Undo with id 0, or UndoPaths, but it chooses only among the given commands, and never forces.
// It lets each of several users of a workspace walk back through its own changes.
func (internals) UndoLatestOf(ctx context.Context, f *FS, ids []int64, paths ...string) (Command, error) {
	return f.store.undo(ctx, undoRequest{among: append([]int64{}, ids...), paths: paths})
}

// latestToUndo returns the command that an undo with no id takes, or 0. With among, it keeps to those.
func (t *transaction) latestToUndo(among []int64) int64 {
	const undoneByDefault = "changes != 0 AND NOT incidental AND undoes = 0 AND undone_by = 0"
	if among == nil {
		return t.number("SELECT max(id) FROM commands WHERE " + undoneByDefault)
	}
	for _, id := range slices.Backward(slices.Sorted(slices.Values(among))) {
		if t.number("SELECT 1 FROM commands WHERE id = ? AND "+undoneByDefault, id) != 0 {
			return id
		}
	}
	return 0
}

func (s *Store) undo(ctx context.Context, request undoRequest) (Command, error) {
	if err := s.concludeKilled(ctx); err != nil {
		return Command{}, err
	}
	paths, err := internals{}.HistoryPaths(s.FS(), request.paths)
	if err != nil {
		return Command{}, err
	}
	request.paths = paths
	left := &leftAlone{entries: map[entryName]bool{}, inodes: map[Ino]bool{}}
	for {
		var passedOver []int64
		logged, err := s.recordAlone(ctx, "undo", func(t *transaction, r *recording) error {
			chosen := request.id
			if chosen == 0 {
				chosen = t.latestToUndo(request.among)
				passedOver = t.cacheFillersAfter(chosen, request.among)
			}
			target, err := t.undoTarget(chosen)
			if err != nil {
				return err
			}
			r.invocation.Script = request.script(target.ID)
			return t.undo(target, request, left)
		})
		logged.PassedOver = passedOver
		if errors.Is(err, ErrNothingToUndo) && passedOver != nil {
			return Command{}, fmt.Errorf("%w (%s)", err, logged.PassedOverNote())
		}
		if !errors.Is(err, errLeaveMore) {
			return logged, err
		}
	}
}

// recordAlone runs a command of the store's own in one transaction.
func (s *Store) recordAlone(ctx context.Context, backend string,
	do func(*transaction, *recording) error,
) (Command, error) {
	r := internals{}.Record(s.FS(), Invocation{Dir: "/", Backend: backend}, nil)
	defer r.release()
	var logged Command
	err := r.view.WithContext(ctx).alone(func(t *transaction) error {
		if err := do(t, r); err != nil {
			return err
		}
		t.flushRows()
		logged = t.finish(r, t.outcomeOf(t.stamp()), 0, time.Since(r.started))
		return nil
	})
	logged.Kept = logged.Kept && r.stillKept(logged.ID)
	return logged, err
}

func (t *transaction) undoTarget(id int64) (Command, error) {
	if id == 0 {
		return Command{}, ErrNothingToUndo
	}
	target, err := t.keptCommand(id)
	if err == nil && target.UndoneBy != 0 {
		err = refuse(ErrNothingToUndo, "command %d is already undone: undo %d to bring it back", id, target.UndoneBy)
	}
	return target, err
}

// leftAlone holds the rows under /tmp and in caches that others have changed. They are no reason to refuse,
// and stay as they are.
type leftAlone struct {
	entries map[entryName]bool
	inodes  map[Ino]bool
}

// errLeaveMore asks for the undo to be rolled back and tried again, with more rows left alone.
var errLeaveMore = errors.New("more rows must be left alone")

// undoing is one attempt to undo a command.
type undoing struct {
	reversal
	target       Command
	listed       []change
	before, live *tree
	left         *leftAlone
	conflicts    map[string]bool
	leftMore     bool
	// A partial undo leaves the command's layers of a base in place, and notes the paths that it took.
	layers, takenPaths []string

	// These index listed, and are made when first needed.
	listedByInode map[Ino][]string
	listedByName  map[formerName]string
}

func (t *transaction) undo(target Command, request undoRequest, left *leftAlone) error {
	owner := beforeOwner(target.ID)
	u := &undoing{
		reversal: reversal{t: t, past: pastOf(owner), inodes: t.allSavedInodes(owner), entries: t.savedEntries(owner)},
		target:   target, before: t.tree(pastOf(owner)), live: t.tree(nil), left: left, conflicts: map[string]bool{},
	}
	u.listed = t.changesOf(target.ID)
	u.passOverTaken()
	partial := false
	if len(request.paths) > 0 {
		var err error
		if partial, err = u.keepOnly(request.paths); err != nil {
			return err
		}
	}
	u.keepWritesToOrphans()
	if request.force {
		if err := u.prepareForce(); err != nil {
			return err
		}
	} else {
		u.findConflicts()
	}
	if len(u.conflicts) > 0 {
		return u.refusal()
	}
	u.inodes = slices.DeleteFunc(u.inodes, func(saved savedInode) bool { return left.inodes[saved.id] })
	u.entries = slices.DeleteFunc(u.entries, func(saved savedEntry) bool { return left.entries[saved.entryName] })
	u.leftMore = false
	if err := u.apply(request.force); err != nil {
		return err
	}
	t.noteUndone(target.ID, partial)
	return t.notePartlyUndone(u.layers, u.takenPaths)
}

// noteUndone links the running undo with its target in the log.
func (t *transaction) noteUndone(id int64, partial bool) {
	if partial {
		t.exec("UPDATE commands SET undoes = ? WHERE id = ?", -id, t.stamp())
		return
	}
	t.exec("UPDATE commands SET undoes = ? WHERE id = ?", id, t.stamp())
	// Undoing an undo brings its command back, and so on down the chain. A part does not make it undone.
	for by := t.stamp(); id != 0; {
		t.exec("UPDATE commands SET undone_by = ? WHERE id = ?", by, id)
		next := t.number("SELECT undoes FROM commands WHERE id = ?", id)
		switch {
		case by != 0:
			by, id = 0, max(next, -next)
		case next < 0:
			return
		default:
			by, id = id, next
		}
	}
}

// keepWritesToOrphans finds the files that the command only removed, and that a program has gone on
// writing to. Each gets its name back as it stands, as if it had never been removed.
func (u *undoing) keepWritesToOrphans() {
	u.inodes = slices.DeleteFunc(u.inodes, func(saved savedInode) bool {
		// A row is saved at the command's first change to it. With no links, that was the removal.
		if saved.mode == 0 || saved.links != 0 || saved.claim != claimFull {
			return false
		}
		node := u.t.storedInode(saved.id)
		if node == nil || node.links != 0 || node.ctime == saved.ctime {
			return false
		}
		u.claim(node) // so that those writes are in the way of undoing an earlier command
		return true
	})
}

// ended returns when the command ended, as times are stored.
func (u *undoing) ended() int64 {
	if u.target.State == Killed {
		return math.MaxInt64
	}
	return u.target.Started.Add(u.target.Duration).UnixNano()
}

func (u *undoing) apply(force bool) error {
	t := u.t
	// A directory's times come back unless someone has changed it since the command ended.
	untouched := map[Ino]bool{}
	for _, saved := range u.inodes {
		node := t.storedInode(saved.id)
		untouched[saved.id] = node == nil || !node.mode.IsDir() || node.mtime <= u.ended()
	}
	homes := u.directoryHomes()
	u.restoreInodes()
	failed := u.restoreEntries()
	if force {
		u.forcePaths()
		u.emptyStranded()
	} else {
		for _, saved := range failed {
			u.conflictAt(cmp.Or(u.before.path(saved.entryName), u.listedPath(saved)), saved.entryName)
		}
		u.dropStrandedMirrors()
		for _, dir := range u.stranded() {
			u.conflictIn(dir, homes[dir.id])
		}
	}
	u.checkShape(force)
	if len(u.conflicts) > 0 {
		return u.refusal()
	}
	if u.leftMore {
		return errLeaveMore
	}
	u.restoreTimes(func(saved savedInode) bool { return untouched[saved.id] })
	u.retireLoose()
	u.restoreWriters()
	return nil
}

func (u *undoing) refusal() error {
	return &ConflictError{u.target.ID, slices.Sorted(maps.Keys(u.conflicts))}
}

// restoreWriters gives each row its earlier writer, so that the command before can be undone next.
// The undo's own history expects those writers in turn.
func (u *undoing) restoreWriters() {
	t, owner := u.t, u.t.historyOwner()
	for _, saved := range u.inodes {
		if node := t.storedInode(saved.id); node != nil && node.links > 0 && saved.mode != 0 && saved.claim != claimTimes {
			node.writer = saved.writer
			t.markDirty(node)
			t.restamp(owner, node.id, saved.writer)
		}
	}
	for _, saved := range u.entries {
		if live := t.entry(saved.entryName); live.ino != 0 && live.ino == saved.ino {
			// A file that was moved away and back has only its writer to restore, and so has undoing this.
			if owner != 0 && live.writer != t.stamp() {
				t.insertSavedEntry(owner, saved.entryName, live, saved.writer)
			}
			t.putEntry(saved.entryName, live, saved.entry)
			t.exec("UPDATE saved_entries SET stamp = ? WHERE owner = ? AND parent = ? AND name = ?",
				saved.writer, owner, saved.Dir, saved.Name)
		}
	}
}
