package sqlfs

import (
	"cmp"
	"slices"
	"time"
)

// This file serves commands that are only observed, through a mount. What one is called may come to
// light after it has begun, and that it has ended may come to light while a request is waiting.

// PassFile makes the later changes to an open file those of another view of its store.
func (internals) PassFile(f *File, to *FS) { f.successor.Store(to) }

func (f *File) writingView() *FS { return cmp.Or(f.successor.Load(), f.view) }

// Rename changes the script of a command that has not finished.
func (r *recording) Rename(script string) error {
	script = shortScript(script)
	s := r.view.store
	s.lock.Lock()
	logged := r.id != 0
	if !logged {
		r.invocation.Script = script
	}
	s.lock.Unlock()
	if !logged {
		return nil
	}
	return r.view.write(func(t *transaction) error {
		if t.exec("UPDATE commands SET script = ? WHERE id = ?", script, r.id) {
			t.charge(int64(len(script) - len(r.invocation.Script)))
		}
		r.invocation.Script = script
		return nil
	})
}

// Conclude is Finish, but it waits for neither the disk nor the mounts, so a mount may call it within a
// request. A command that changed nothing stays in the log only if listed is set. Otherwise its id is 0.
// To refresh git's index, as `git status` does, counts as nothing.
func (r *recording) Conclude(status int, listed bool) (Command, error) {
	duration := time.Since(r.started)
	defer r.release()
	id, outcome, err := r.outcome()
	if err != nil || id == 0 && !listed {
		return Command{}, err
	}
	var logged Command
	err = r.view.write(func(t *transaction) error {
		if outcome.incidental && t.allRefreshed(id, outcome.changes) {
			outcome.changes = nil
		}
		logged = t.finish(r, outcome, status, duration)
		if logged.ChangeCount == 0 && !listed {
			t.dropLogLines(logged.ID-1, logged.ID)
			logged = Command{}
		}
		return nil
	})
	return logged, cmp.Or(err, r.view.Flush())
}

func (t *transaction) allRefreshed(id int64, changes []change) bool {
	before := pastOf(beforeOwner(id))
	return !slices.ContainsFunc(changes, func(found change) bool {
		return !t.onlyRefreshed(found.path, before, found.before, nil, found.after)
	})
}
