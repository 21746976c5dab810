package sqlfs

import (
	"context"
	"io/fs"
)

// maxNamedLosses bounds [Diagnosis.Losses].
const maxNamedLosses = 1000

// Diagnosis says what is wrong with a workspace, and what that costs.
type Diagnosis struct {
	// Faults has a sentence for each fault, up to 20 of a kind. A sound workspace has none.
	Faults []string
	// Losses holds the first 1,000 of the LossCount that an export of "/" would report.
	Losses    []Loss
	LossCount int
	// Snapshots names those that keep old rows or content which cannot be read. A snapshot also
	// shares the loss of any file that has not changed since it was made.
	Snapshots []string
	// History says that the log, or what undo keeps, cannot all be read.
	History bool
	// OnlyContent says that each fault is changed bytes in a file's content. Deleting all that
	// refers to them leaves a sound workspace.
	OnlyContent bool
}

// assessment works out what a workspace's faults cost.
type assessment struct {
	*Diagnosis
	t      *transaction
	buffer []byte
	// chunks remembers how reading each one went, since many files may share it.
	chunks map[int64]error
}

func (t *transaction) assess(ctx context.Context, diagnosis *Diagnosis) error {
	a := &assessment{Diagnosis: diagnosis, t: t, buffer: make([]byte, chunkSize), chunks: map[int64]error{}}
	walk := newSalvage(t.view.WithContext(ctx), t.run, a)
	if err := walk.reach("/", foundName{ino: rootIno}); err != nil {
		return err
	}
	a.assessSnapshots()
	a.History = !t.survives(a.readHistory)
	return ctx.Err()
}

func (a *assessment) Leave(string, Attr, bool) error { return nil }

func (a *assessment) Lose(loss Loss) {
	a.LossCount++
	if len(a.Losses) < maxNamedLosses {
		a.Losses = append(a.Losses, loss)
	}
}

// Enter reads all that an export of the file would, but leaves an attached bucket alone.
func (a *assessment) Enter(path string, attr Attr, attrLost bool) error {
	if attrLost {
		return nil
	}
	var attached bool
	err := a.t.run(func(t *transaction) error {
		node := t.mustInode(attr.Ino)
		attached = node.isAttachment()
		for found := range t.verifiedExtents(node) {
			a.readChunk(found.chunk)
		}
		node.verifiedData()
		return nil
	})
	if err != nil {
		a.Lose(Loss{path, reasonOf(err)})
	}
	if attached {
		return fs.SkipDir
	}
	return nil
}

func (a *assessment) readChunk(id int64) {
	if id == 0 {
		return
	}
	err, known := a.chunks[id]
	if !known {
		err = a.t.run(func(t *transaction) error {
			t.salvageChunk(id, a.buffer)
			return nil
		})
		a.chunks[id] = err
	}
	must(err)
}

func (a *assessment) assessSnapshots() {
	var names []string
	a.t.survives(func() { // if the list itself is damaged, a fault says so
		for row := range a.t.rows("SELECT name FROM snapshots ORDER BY id") {
			names = append(names, row.ColumnText(0))
		}
	})
	for _, name := range names {
		if !a.t.survives(func() { a.readSnapshot(name) }) {
			a.Snapshots = append(a.Snapshots, name)
		}
	}
}

// readSnapshot reads the saved rows that restoring a snapshot would.
func (a *assessment) readSnapshot(name string) {
	then, err := a.t.namedPast(name)
	must(err)
	a.readSaved(then)
}

func (a *assessment) readHistory() {
	a.t.logBytes()
	a.readSaved(pastOf(textOwner))
	for _, id := range a.t.numbers("SELECT id FROM commands WHERE kept = 1") {
		a.readSaved(pastOf(beforeOwner(id)))
		a.readSaved(pastOf(afterOwner(id)))
	}
}

func (a *assessment) readSaved(then *past) {
	t := a.t
	t.savedEntries(then.owners...)
	for _, saved := range t.allSavedInodes(then.owners...) {
		if saved.id >= then.limit {
			continue
		}
		saved.verifiedData()
		for _, position := range t.savedPositions(saved.id, then.owners) {
			t.in(then, func() {
				chunk, _ := t.pastChunk(saved.id, position)
				a.readChunk(chunk)
			})
		}
	}
}
