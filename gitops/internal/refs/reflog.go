package refs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// LogEntry is a line of a reflog.
type LogEntry struct {
	Old, New object.ID
	Who      object.Signature
	Message  string
}

func (e LogEntry) appendTo(data []byte) []byte {
	data = fmt.Appendf(data, "%s %s %s", e.Old, e.New, e.Who)
	if message := strings.Join(strings.FieldsFunc(e.Message, isBlank), " "); message != "" {
		data = append(append(data, '\t'), message...)
	}
	return append(data, '\n')
}

func (s *Store) logPath(name string) string { return s.home(name) + "/logs/" + name }

// Log returns a reference's reflog, oldest first.
func (s *Store) Log(name string) (entries []LogEntry) {
	if !ValidName(name) {
		return nil
	}
	data, _ := lockfile.Read(s.FS, s.logPath(name))
	for line := range strings.SplitSeq(string(data), "\n") {
		head, message, _ := strings.Cut(line, "\t")
		if fields := strings.SplitN(head, " ", 3); len(fields) == 3 {
			old, _ := object.ParseID(fields[0])
			if id, ok := object.ParseID(fields[1]); ok {
				entries = append(entries, LogEntry{old, id, object.ParseSignature(fields[2]), message})
			}
		}
	}
	return entries
}

// writeLog replaces a reference's reflog.
func (s *Store) writeLog(name string, entries []LogEntry) error {
	return s.EditLog(name, false, func([]LogEntry) []LogEntry { return entries })
}

// EditLog rewrites a reflog under its reference's lock. With follow set, the reference then takes
// the value of the last entry, and goes if there is none.
func (s *Store) EditLog(name string, follow bool, edit func(entries []LogEntry) []LogEntry) error {
	lock, err := s.lock(name, false)
	if err != nil {
		return fmt.Errorf("cannot lock ref '%s': %w", name, err)
	}
	defer lock.Release()
	entries := edit(s.Log(name))
	if follow && len(entries) == 0 {
		return s.remove(name, lock)
	}
	if follow {
		if err := lock.Write([]byte(entries[len(entries)-1].New.String() + "\n")); err != nil {
			return err
		}
	}
	err = lockfile.Edit(s.FS, s.logPath(name), func([]byte) (data []byte, _ error) {
		for _, entry := range entries {
			data = entry.appendTo(data)
		}
		return data, nil
	})
	if err != nil || !follow {
		return err
	}
	return lock.Commit()
}

func (s *Store) appendLog(name string, entry LogEntry, start bool) error {
	flag := syscall.O_WRONLY | syscall.O_APPEND
	start = start || s.StartsLogs && isLogged(name) || s.LogsAll
	if start {
		flag |= syscall.O_CREAT
	}
	file, err := s.FS.OpenFile(s.logPath(name), flag, 0o666)
	if !start && lockfile.IsAbsent(err) {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		if err = s.FS.MkdirAll(path.Dir(s.logPath(name)), 0o777); err == nil {
			file, err = s.FS.OpenFile(s.logPath(name), flag, 0o666)
		}
	}
	if err == nil {
		defer file.Close()
		entry.Who = s.Signer()
		_, err = file.Write(entry.appendTo(nil))
	}
	if err != nil {
		return command.Errorf("unable to append to '%s': %w", s.logPath(name), err)
	}
	return nil
}

func isLogged(name string) bool {
	return name == Head || strings.HasPrefix(name, Heads) || strings.HasPrefix(name, Remotes) ||
		strings.HasPrefix(name, "refs/notes/")
}

// isBlank knows only ASCII's spaces, since a branch's name may hold any other.
func isBlank(c rune) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
