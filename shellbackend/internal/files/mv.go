package files

import (
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

var mvCommand = command.Command{
	Name: "mv", Usage: "[OPTION]... SOURCE... DEST", Summary: "Rename files, or move them into a directory.", Run: mv,
}

type mover struct{ placement }

func mv(env *command.Env) error {
	m := mover{placement{env: env}}
	operands, err := env.Parse(m.replaceOptions(
		command.Do("-f --force", func() { m.ask, m.noClobber = false, false }, "replace without asking"),
	)...)
	if err != nil {
		return err
	}
	return m.each(operands, m.move)
}

func (m *mover) move(source, target string) error {
	from, err := m.env.FS.Lstat(source)
	if err != nil {
		return failed("cannot stat", source, err)
	}
	backup := ""
	if existing, err := m.env.FS.Lstat(target); err == nil {
		if !m.noClobber && m.destroys(source, target, from, existing) {
			return sameFileError(source, target)
		}
		if m.spares(from, existing, target) {
			return nil
		}
		if err := m.checkReplacement(source, target, from, existing); err != nil &&
			(m.backup.method == noBackup || m.created[target]) {
			return err
		}
		if backup, err = m.backup.make(m.env, source, target); err != nil {
			return err
		}
	} else if !isMissing(err) {
		return failed("cannot stat", target, err)
	}
	if err := m.env.FS.Rename(source, target); err != nil {
		restoreBackup(m.env, backup, target)
		return moveError(source, target, err)
	}
	m.created[target] = true
	m.announce("renamed ", source, target, backup)
	return nil
}

// destroys reports whether source and target are one file, so that the move would lose it.
func (m *mover) destroys(source, target string, from, existing sqlfs.Attr) bool {
	if from.Ino == existing.Ino {
		return m.backup.method == noBackup || from.Mode.IsDir() || isSameEntry(m.env, source, target)
	}
	return from.Mode.IsSymlink() && m.backup.method == noBackup && leadsTo(m.env, source, target)
}

func moveError(source, target string, err error) error {
	source, target = wording.Quote(source), wording.Quote(target)
	if sqlfs.Errno(err) == syscall.EINVAL {
		return command.Errorf("cannot move %s to a subdirectory of itself, %s", source, target)
	}
	return command.Errorf("cannot move %s to %s: %w", source, target, err)
}
