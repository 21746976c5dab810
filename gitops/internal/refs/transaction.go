package refs

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
)

// Transaction is some updates that have all been checked, and whose references are locked.
type Transaction struct {
	store   *Store
	updates []Update
	locks   []*lockfile.Lock
}

// Prepare locks the reference of each update and of each check, and tests its Old. A check changes
// nothing. The caller ends the transaction with Commit or Abort.
func (s *Store) Prepare(updates, checks []Update) (*Transaction, error) {
	all := slices.Concat(updates, checks)
	names, err := s.distinctNames(all)
	if err != nil {
		return nil, err
	}
	t := &Transaction{store: s, updates: updates, locks: make([]*lockfile.Lock, 0, len(all))}
	for i, update := range all {
		lock, err := s.lock(names[i], !update.New.IsZero())
		if err == nil {
			t.locks = append(t.locks, lock)
			err = checkOld(s.ID(names[i]), update.Old)
		}
		if err != nil {
			t.Abort()
			return nil, fmt.Errorf("cannot lock ref '%s': %w", update.Name, err)
		}
	}
	return t, nil
}

// distinctNames returns the reference that each update would change. No two may be the same, and none
// may be named as another's directory.
func (s *Store) distinctNames(updates []Update) (names []string, err error) {
	seen := map[string]bool{}
	for _, update := range updates {
		last := Ref{Name: update.Name}
		if !update.NoDeref {
			last, _ = s.Resolve(update.Name)
		}
		if seen[last.Name] || seen[update.Name] {
			return nil, fmt.Errorf("multiple updates for ref '%s' not allowed", update.Name)
		}
		names, seen[last.Name], seen[update.Name] = append(names, last.Name), true, true
	}
	for _, name := range names {
		for above := path.Dir(name); strings.Contains(above[1:], "/"); above = path.Dir(above) {
			if seen[above] {
				return nil, fmt.Errorf("cannot process '%s' and '%s' at the same time", above, name)
			}
		}
	}
	return names, nil
}

// Commit makes the updates.
func (t *Transaction) Commit() error {
	defer t.Abort()
	for i, update := range t.updates {
		// Update takes the lock again, and tests Old again in case another git came between.
		t.locks[i].Release()
		if err := t.store.Update(update); err != nil {
			return err
		}
	}
	return nil
}

// Abort releases the locks. After Commit it does nothing.
func (t *Transaction) Abort() {
	for _, lock := range t.locks {
		lock.Release()
	}
}

// HasLog reports whether a reference has a reflog, even an empty one.
func (s *Store) HasLog(name string) bool {
	attr, err := s.FS.Lstat(s.logPath(name))
	return ValidName(name) && err == nil && attr.Mode.IsRegular()
}
