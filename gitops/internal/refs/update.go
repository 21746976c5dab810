package refs

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// Update is a change to one reference.
type Update struct {
	Name string
	// New is the zero ID to delete the reference and its reflog.
	New object.ID
	// Old, if set, is the value that the reference must have. The zero ID demands that it has none.
	Old *object.ID
	// Message is for the reflog.
	Message string
	// NoDeref changes a symbolic reference itself, and not the one that it names.
	NoDeref bool
	// StartLog keeps a reflog whatever the name.
	StartLog bool
}

// Set points a reference at an object, whatever it held.
func (s *Store) Set(name string, id object.ID, message string) error {
	return s.Update(Update{Name: name, New: id, Message: message})
}

// Delete removes a reference, symbolic or not, and its reflog. It need not exist.
func (s *Store) Delete(name string) error { return s.Update(Update{Name: name, NoDeref: true}) }

// Update makes a change under the reference's lock.
func (s *Store) Update(update Update) error {
	name := update.Name
	if !update.NoDeref {
		last, _ := s.Resolve(name)
		name = last.Name
	}
	lock, err := s.lock(name, !update.New.IsZero())
	if err != nil {
		return fmt.Errorf("cannot lock ref '%s': %w", update.Name, err)
	}
	defer lock.Release()
	old := s.ID(name)
	if err := checkOld(old, update.Old); err != nil {
		return fmt.Errorf("cannot lock ref '%s': %w", update.Name, err)
	}
	if s.Announce == nil {
		return s.write(name, old, update, lock)
	}
	lines := fmt.Sprintln(*cmp.Or(update.Old, &object.ID{}), update.New, update.Name)
	if name != update.Name {
		lines += fmt.Sprintln(*cmp.Or(update.Old, &object.ID{}), update.New, name)
	}
	if s.Announce("prepared", lines) {
		err = s.write(name, old, update, lock)
	} else {
		err = errors.New("ref updates aborted by hook")
	}
	lock.Release()
	if err != nil {
		s.Announce("aborted", lines)
		return err
	}
	s.Announce("committed", lines)
	return nil
}

// write makes a change that has been checked. name is the reference that holds the value.
func (s *Store) write(name string, old object.ID, update Update, lock *lockfile.Lock) error {
	stored, _ := s.Read(name)
	if update.New.IsZero() {
		if head, _ := s.Read(Head); head.Target == name && !old.IsZero() {
			if err := s.appendLog(Head, LogEntry{Old: old, Message: update.Message}, false); err != nil {
				return err
			}
		}
		return s.remove(name, lock)
	}
	if err := lock.Write([]byte(update.New.String() + "\n")); err != nil {
		return err
	}
	entry := LogEntry{Old: old, New: update.New, Message: update.Message}
	changes := old != update.New || stored.Target != ""
	if changes {
		if err := s.appendLog(name, entry, update.StartLog); err != nil {
			return err
		}
	}
	if head, _ := s.Read(Head); head.Target == name {
		if err := s.appendLog(Head, entry, false); err != nil {
			return err
		}
	}
	if !changes {
		return nil
	}
	return lock.Commit()
}

func checkOld(have object.ID, want *object.ID) error {
	switch {
	case want == nil || have == *want:
		return nil
	case want.IsZero():
		return fmt.Errorf("reference already exists")
	case have.IsZero():
		return fmt.Errorf("reference is missing but expected %s", want)
	}
	return fmt.Errorf("is at %s but expected %s", have, want)
}

// SetSymbolic makes name stand for target. With a message, the move is in name's reflog.
func (s *Store) SetSymbolic(name, target, message string) error {
	lock, err := s.lock(name, true)
	if err != nil {
		return fmt.Errorf("cannot lock ref '%s': %w", name, err)
	}
	defer lock.Release()
	if err := lock.Write([]byte("ref: " + target + "\n")); err != nil {
		return err
	}
	if id := s.ID(target); message != "" && !id.IsZero() {
		if err := s.appendLog(name, LogEntry{Old: s.ID(name), New: id, Message: message}, false); err != nil {
			return err
		}
	}
	return lock.Commit()
}

// Copy gives a reference's value and reflog to another name. If move is set, the first name goes.
func (s *Store) Copy(from, to string, move bool, message string) error {
	if stored, _ := s.Read(from); stored.Target != "" {
		return fmt.Errorf("refname %s is a symbolic ref, which cannot be renamed or copied", from)
	}
	if attr, err := s.FS.Lstat(s.logPath(from)); err == nil && attr.Mode.IsSymlink() {
		return fmt.Errorf("reflog for %s is a symlink", from)
	}
	id, log := s.ID(from), s.Log(from)
	leave := Update{Name: from, Old: &id, NoDeref: true, Message: message}
	nested := strings.HasPrefix(to, from+"/") || strings.HasPrefix(from, to+"/")
	if !move || !nested {
		if err := s.create(to, id, log, message); err != nil || !move || from == to {
			return err
		}
		return s.Update(leave)
	}
	// The old name is in the way of the new one, so it goes first, and comes back on a failure.
	if err := s.Update(leave); err != nil {
		return err
	}
	err := s.create(to, id, log, message)
	if err != nil {
		if lost := s.create(from, id, log, "restored"); lost != nil {
			return fmt.Errorf("%w; '%s' was at %s: %w", err, from, id, lost)
		}
	}
	return err
}

func (s *Store) create(name string, id object.ID, log []LogEntry, message string) error {
	if err := s.Update(Update{Name: name, New: id, NoDeref: true, Message: message}); err != nil || len(log) == 0 {
		return err
	}
	return s.writeLog(name, append(log, LogEntry{Old: id, New: id, Who: s.Signer(), Message: message}))
}

// lock takes a reference's lock. For writing, it also clears the way for a new name.
func (s *Store) lock(name string, writing bool) (*lockfile.Lock, error) {
	if !ValidName(name) || !mayExist(name) {
		return nil, fmt.Errorf("refusing to update ref with bad name '%s'", name)
	}
	if _, exists := s.Read(name); writing && !exists {
		if other := s.inTheWay(name); other != "" {
			return nil, fmt.Errorf("'%s' exists; cannot create '%s'", other, name)
		}
		s.removeEmptyTree(s.path(name))
		s.removeEmptyTree(s.logPath(name))
	}
	return s.takeLock(name)
}

// inTheWay returns a reference that is named as one of name's directories, or lies below it.
func (s *Store) inTheWay(name string) string {
	for above := path.Dir(name); strings.Contains(above, "/"); above = path.Dir(above) {
		if _, exists := s.Read(above); exists {
			return above
		}
	}
	if below := s.List(name + "/"); len(below) > 0 {
		return below[0].Name
	}
	return ""
}

func (s *Store) removeEmptyTree(dir string) {
	for _, entry := range lockfile.List(s.FS, dir) {
		if entry.Mode.IsDir() {
			s.removeEmptyTree(dir + "/" + entry.Name)
		}
	}
	_ = s.FS.Rmdir(dir) // it is usually missing; one that stays fails the write that follows
}

// remove drops the packed value first, so that a failure cannot bring an old one back.
func (s *Store) remove(name string, lock *lockfile.Lock) error {
	if err := s.removePacked(name); err != nil {
		return err
	}
	for _, file := range [...]string{s.path(name), s.logPath(name)} {
		if err := s.FS.Unlink(file); err != nil && !lockfile.IsAbsent(err) {
			return err
		}
	}
	lock.Release()
	s.removeEmptyParents(name)
	return nil
}

func (s *Store) removeEmptyParents(name string) {
	for dir := path.Dir(name); strings.Count(dir, "/") > 1; dir = path.Dir(dir) {
		// These fail, as they should, while other references remain.
		_ = s.FS.Rmdir(s.path(dir))
		_ = s.FS.Rmdir(s.logPath(dir))
	}
}
