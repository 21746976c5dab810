package sqlfs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

const (
	// MaxListedChanges is how many of a command's changes are listed. All can be undone.
	MaxListedChanges = 10_000
	// maxLoggedScript is how much of a script the log keeps.
	maxLoggedScript = 8 << 10
	// maxComparedSize is the size of the largest file whose content a diff shows.
	maxComparedSize = 16 << 20
	// maxCachedOutcome is how many changed rows can be compared in a few tens of milliseconds.
	maxCachedOutcome = 20_000
)

// Invocation says what a command is, for the log.
type Invocation struct {
	Script, Dir, Backend string
}

// recording gathers what one command changes, so that it can be listed and undone.
type recording struct {
	view       *FS
	invocation Invocation
	started    time.Time
	onFailure  func(error)

	// These are guarded by [Store.lock]. The id is given at the first change.
	id       int64
	finished bool
	// changedRows counts its changes to inodes and entries, roughly.
	changedRows int
}

// Record starts a command: until it finishes, what is written through f, or any view made from
// the same call of [Store.FS], is its work. If a commit loses changes of its own, all its later
// ones fail, and onFailure is called, with the store locked.
func (internals) Record(f *FS, invocation Invocation, onFailure func(error)) *recording {
	s := f.store
	s.awaitMounts()
	invocation.Script = shortScript(invocation.Script)
	r := &recording{view: f.Batched(), invocation: invocation, started: time.Now(), onFailure: onFailure}
	s.lock.Lock()
	defer s.lock.Unlock()
	if current := s.batch; current != nil && slices.Contains(current.writers, f.writer) {
		_ = s.commit() // what came before is not this command's work, nor its failure
	}
	f.writer.recording, f.writer.failure = r, nil
	return r
}

func shortScript(script string) string {
	if len(script) > maxLoggedScript {
		return strings.ToValidUTF8(script[:maxLoggedScript], "") + "…"
	}
	return script
}

// FS returns the batched view that the command works in.
func (r *recording) FS() *FS { return r.view }

// Register adds the command to the log as running, though it may have changed nothing yet, and
// returns its id. Any goroutine may call it.
func (r *recording) Register() (int64, error) {
	var id int64
	err := r.view.write(func(t *transaction) error {
		if r.finished && r.id == 0 {
			return errFinished
		}
		id = t.register(r)
		return nil
	})
	return id, cmp.Or(err, r.view.Flush())
}

var errFinished = errors.New("the command has finished")

// Continue starts a command that takes over from the one which f works for. It does so in one step,
// so every write through f is the work of one or the other. Both are then in the log, and the caller
// finishes both. describe is given the first's id, and returns what to put before the second's script.
func (internals) Continue(f *FS, describe func(id int64) string) (next *recording, id int64, err error) {
	var first *recording
	err = f.write(func(t *transaction) error {
		first = f.writer.recording
		next = &recording{view: first.view, invocation: first.invocation, started: time.Now(), onFailure: first.onFailure}
		next.invocation.Script = describe(t.register(first)) + first.invocation.Script
		id = t.register(next)
		f.writer.recording = next
		return nil
	})
	if err = cmp.Or(err, f.Flush()); err != nil && next != nil {
		next.release()
	}
	return next, id, err
}

// register returns a command's id. At first it adds the command to the log, so that one which is
// killed can be undone.
func (t *transaction) register(r *recording) int64 {
	if r.id == 0 {
		t.numberCommand(r)
		t.exec("INSERT INTO commands VALUES(?, ?, 0, NULL, NULL, 1, 0, 0, 0, ?, ?, ?)",
			r.id, r.started.UnixNano(), r.invocation.Backend, r.invocation.Dir, r.invocation.Script)
		t.batch.state.kept[r.id] = true
		t.store.side.StartCommand(r.id)
	}
	return r.id
}

// numberCommand gives a command its id, and counts the space of its line in the log.
func (t *transaction) numberCommand(r *recording) {
	r.id = t.batch.state.nextCommand
	t.batch.state.nextCommand++
	t.batch.registered = append(t.batch.registered, r)
	t.charge(commandCost + int64(len(r.invocation.Dir)+len(r.invocation.Script)))
}

// Finish ends the command and returns its entry in the log. If it changed anything, that is on
// the disk, and every mount shows it.
func (r *recording) Finish(status int) (Command, error) {
	s, duration := r.view.store, time.Since(r.started)
	defer r.release()
	id, outcome, err := r.outcome()
	if err != nil {
		return Command{}, err
	}
	var logged Command
	err = r.view.write(func(t *transaction) error {
		logged = t.finish(r, outcome, status, duration)
		if t.batch.watched { // the command may have read what a killed writer never announced
			s.announced.Store(t.number("SELECT max(id) FROM journal"))
		}
		return nil
	})
	defer s.settle()
	if id != 0 {
		if err == nil {
			err = r.view.Sync()
		}
		logged.Kept = logged.Kept && r.stillKept(id)
		return logged, err
	}
	// With a full host disk or a stopped writer, the files must still be readable.
	if err = cmp.Or(err, r.view.Flush()); err != nil {
		s.warn("the command changed nothing, and is not in the log: " + err.Error())
		return Command{}, nil
	}
	return logged, nil
}

// outcome commits, and works out what the command has changed. The id is 0 if it has written nothing.
func (r *recording) outcome() (id int64, found outcome, err error) {
	if err := r.view.Flush(); err != nil {
		return 0, found, err
	}
	s := r.view.store
	s.lock.RLock()
	id = r.id
	changed := r.changedRows
	s.lock.RUnlock()
	if id == 0 {
		return 0, found, nil
	}
	compare := func(t *transaction) error {
		found = t.outcomeOf(id)
		return nil
	}
	// The cache has most of what a command has just changed. But a read holds up this process's writers.
	if changed <= maxCachedOutcome {
		err = s.FS().Batched().read(compare)
	} else {
		err = s.scan(context.Background(), compare)
	}
	return id, found, err
}

func (t *transaction) countChangedRows(count int) {
	if r := t.writer.recording; r != nil {
		r.changedRows += count
	}
}

// stillKept looks again once the command has ended, since the commit that ended it may have deleted
// its history to stay within the cap. If that cannot be read, no undo is promised.
func (r *recording) stillKept(id int64) bool {
	var kept bool
	err := r.view.read(func(t *transaction) error {
		kept = t.number("SELECT kept FROM commands WHERE id = ?", id) == 1
		return nil
	})
	return err == nil && kept
}

func (r *recording) release() {
	s := r.view.store
	s.lock.Lock()
	defer s.lock.Unlock()
	r.finished = true
	if r.id != 0 && !s.closed {
		s.side.EndCommand(r.id)
	}
}

func (t *transaction) finish(r *recording, outcome outcome, status int, duration time.Duration) Command {
	r.finished = true
	if r.id == 0 {
		return t.logUnchanged(r, status, duration)
	}
	t.flushRows()
	delete(t.batch.state.kept, r.id)
	t.exec("UPDATE commands SET duration = ?, status = ? WHERE id = ?", int64(duration), int64(status), r.id)
	t.conclude(r.id, outcome)
	t.trimByCount(r.id)
	logged, _ := t.command(r.id)
	logged.Changes = publicChanges(outcome.listed())
	return logged
}

// logUnchanged adds a command that wrote nothing. Its line is written once, and enters no index.
func (t *transaction) logUnchanged(r *recording, status int, duration time.Duration) Command {
	t.numberCommand(r)
	t.exec("INSERT INTO commands VALUES(?, ?, ?, ?, 0, 0, 0, 0, 0, ?, ?, ?)", r.id, r.started.UnixNano(),
		int64(duration), int64(status), r.invocation.Backend, r.invocation.Dir, r.invocation.Script)
	t.trimByCount(r.id)
	return Command{
		ID: r.id, Invocation: r.invocation, Started: r.started, Duration: duration, State: Finished, Status: status,
	}
}
