package sqlfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

// historyModel holds plain copies of what history should be able to bring back.
type historyModel struct {
	*testing.T
	random       *rand.Rand
	store, other *sqlfs.Store
	snapshots    map[string]tree
	// stack holds the commands that must be undoable in turn, with the tree before each.
	stack []pastCommand
	all   []pastCommand
}

type pastCommand struct {
	sqlfs.Command
	before, after tree
}

func TestHistoryAgreesWithPlainCopies(t *testing.T) {
	for seed := range storetest.Seeds(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "w.db")
			m := &historyModel{
				T: t, random: rand.New(rand.NewPCG(seed, 2)), snapshots: map[string]tree{},
				store: storetest.Open(t, path), other: storetest.Open(t, path),
			}
			steps := []func(){
				m.command, m.command, m.command, m.command, m.undoLatest, m.undoLatest, m.undoAny, m.writeOutside,
				m.undoInParts, m.undoInParts, m.snapshot, m.restore, m.deleteSnapshot, m.compareSnapshots,
			}
			for range 80 {
				steps[m.random.IntN(len(steps))]()
			}
			storetest.Check(t, m.store)
			m.dropEverything()
		})
	}
}

func (m *historyModel) scribble(files *sqlfs.FS) {
	for range 1 + m.random.IntN(12) {
		_ = randomOperation(m.random, "", false).apply(files) // many are refused, which is part of the mix
	}
}

func (m *historyModel) record(do func() sqlfs.Command) pastCommand {
	before := treeOf(m, m.store.FS())
	done := pastCommand{Command: do(), before: before}
	done.after = treeOf(m, m.other.FS())
	if want := before.changes(done.after); !slices.Equal(done.Changes, want) {
		m.Fatalf("%q changed %v, want %v", done.Script, done.Changes, want)
	}
	if done.ChangeCount > 0 {
		m.all = append(m.all, done)
	}
	return done
}

func (m *historyModel) push(done pastCommand) {
	if done.ChangeCount > 0 {
		m.stack = append(m.stack, done)
	}
}

func (m *historyModel) command() {
	m.push(m.record(func() sqlfs.Command { return run(m, m.store, m.scribble) }))
}

func (m *historyModel) writeOutside() {
	m.scribble(m.other.FS())
	m.stack = nil
}

func (m *historyModel) undoLatest() {
	if len(m.stack) == 0 {
		return
	}
	latest := m.stack[len(m.stack)-1]
	m.stack = m.stack[:len(m.stack)-1]
	undo := m.record(func() sqlfs.Command { return get(m.other.Undo(m.Context(), latest.ID, false)) })
	wantTree(m, m.store.FS(), latest.before)
	if m.random.IntN(3) == 0 {
		get(m.store.Undo(m.Context(), undo.ID, false))
		wantTree(m, m.store.FS(), latest.after)
		m.stack = append(m.stack, latest)
	}
}

// undoInParts takes back some paths of a new command one by one, and then the rest.
func (m *historyModel) undoInParts() {
	directories := map[sqlfs.Ino]string{}
	for name := range treeOf(m, m.store.FS()) {
		if attr := get(m.store.FS().Lstat(name)); attr.Mode.IsDir() {
			directories[attr.Ino] = name
		}
	}
	target := m.record(func() sqlfs.Command { return run(m, m.store, m.scribble) })
	var parts []pastCommand
	for _, changed := range target.Changes {
		if m.random.IntN(2) == 0 {
			continue
		}
		before := treeOf(m, m.store.FS())
		undo, err := m.store.UndoPaths(m.Context(), target.ID, []string{changed.Path}, false)
		// It may have gone with an earlier part, or lie in a directory that moved.
		if errors.Is(err, sqlfs.ErrNoChange) || errors.Is(err, sqlfs.ErrNothingToUndo) || errors.Is(err, fs.ErrInvalid) {
			continue
		}
		ok(m, err)
		storetest.Check(m, m.store)
		after := treeOf(m, m.store.FS())
		_, exists := after[changed.Path]
		// A file in a directory that moved has its own changes undone, and stays in that directory.
		if exists && changed.Kind == sqlfs.Added {
			dir := filepath.Dir(changed.Path)
			former, wasThere := directories[get(m.store.FS().Lstat(dir)).Ino]
			exists = !wasThere || former == dir
		}
		if exists != (changed.Kind != sqlfs.Added) {
			m.Fatalf("after an undo of %v among %v, it exists: %v", changed, target.Changes, exists)
		}
		if undo.ChangeCount > 0 {
			parts = append(parts, pastCommand{undo, before, after})
		}
	}
	if len(parts) > 0 && m.random.IntN(3) == 0 {
		last := parts[len(parts)-1]
		get(m.store.Undo(m.Context(), last.ID, false))
		wantTree(m, m.store.FS(), last.before)
	}
	if _, err := m.store.Undo(m.Context(), target.ID, false); !errors.Is(err, sqlfs.ErrNothingToUndo) && target.ChangeCount > 0 {
		ok(m, err)
	}
	wantTree(m, m.store.FS(), target.before)
}

// undoAny undoes an old command: it does all or nothing, and touches only that command's files.
func (m *historyModel) undoAny() {
	if len(m.all) == 0 {
		return
	}
	target, force, now := m.all[m.random.IntN(len(m.all))], m.random.IntN(2) == 0, treeOf(m, m.store.FS())
	undo, err := m.store.Undo(m.Context(), target.ID, force)
	if err != nil {
		if _, conflict := errors.AsType[*sqlfs.ConflictError](err); !conflict && !slices.ContainsFunc(
			get(m.store.Log(m.Context(), 0, 0)), func(c sqlfs.Command) bool { return c.ID == target.ID && c.UndoneBy != 0 }) {
			m.Fatal(err)
		}
		wantTree(m, m.store.FS(), now)
		return
	}
	m.stack = nil
	storetest.Check(m, m.store)
	after := treeOf(m, m.store.FS())
	for _, changed := range target.Changes {
		if _, exists := after[changed.Path]; force && exists != (changed.Kind != sqlfs.Added) {
			m.Fatalf("after a forced undo of %v, %v exists: %v", target.Changes, changed, exists)
		}
	}
	if undo.ChangeCount > 0 && m.random.IntN(2) == 0 {
		get(m.store.Undo(m.Context(), undo.ID, false))
		wantTree(m, m.store.FS(), now)
	}
}

func (m *historyModel) anySnapshot() (string, bool) {
	names := slices.Sorted(maps.Keys(m.snapshots))
	if len(names) == 0 {
		return "", false
	}
	return names[m.random.IntN(len(names))], true
}

func (m *historyModel) snapshot() {
	name := fmt.Sprint("s", m.random.Uint32())
	ok(m, m.other.CreateSnapshot(m.Context(), name))
	m.snapshots[name] = treeOf(m, m.store.FS())
}

func (m *historyModel) restore() {
	if name, found := m.anySnapshot(); found {
		m.push(m.record(func() sqlfs.Command { return get(m.store.RestoreSnapshot(m.Context(), name)) }))
		wantTree(m, m.other.FS(), m.snapshots[name])
	}
}

func (m *historyModel) deleteSnapshot() {
	if name, found := m.anySnapshot(); found && m.random.IntN(2) == 0 {
		ok(m, m.store.DeleteSnapshot(m.Context(), name))
		delete(m.snapshots, name)
	}
}

func (m *historyModel) compareSnapshots() {
	from, found := m.anySnapshot()
	if !found {
		return
	}
	wantTree(m, get(m.store.SnapshotFS(from)), m.snapshots[from])
	to, _ := m.anySnapshot()
	for name, after := range map[string]tree{to: m.snapshots[to], "": treeOf(m, m.store.FS())} {
		var got []sqlfs.Change
		ok(m, m.store.DiffSnapshots(m.Context(), from, name, func(d sqlfs.Difference) error {
			got = append(got, d.Change)
			return nil
		}))
		if want := m.snapshots[from].changes(after); !slices.Equal(got, want) {
			m.Fatalf("from %s to %q: %v, want %v", from, name, got, want)
		}
	}
}

func (m *historyModel) dropEverything() {
	for name := range m.snapshots {
		ok(m, m.store.DeleteSnapshot(m.Context(), name))
	}
	for _, entry := range get(m.store.FS().ReadDir(".")) {
		ok(m, m.store.FS().RemoveAll(entry.Name))
	}
	ok(m, m.store.DropHistory(m.Context()))
	if got, want := get(m.store.FS().Usage()), get(storetest.New(m).FS().Usage()); got != want {
		m.Fatalf("usage is %+v, want that of a new workspace, %+v", got, want)
	}
}
