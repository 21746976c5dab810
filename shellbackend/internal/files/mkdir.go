package files

import (
	"cmp"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

var mkdirCommand = command.Command{
	Name: "mkdir", Usage: "[OPTION]... DIRECTORY...", Summary: "Make directories.", Run: mkdir,
}

type directoryMaker struct {
	env              *command.Env
	parents, verbose bool
	mode             *filemode.Change
}

func mkdir(env *command.Env) error {
	m := directoryMaker{env: env}
	names, err := parseSome(env,
		modeOption(env, &m.mode),
		command.Flag("-p --parents", &m.parents, "make missing parents; an existing directory is fine"),
		command.Flag("-v --verbose", &m.verbose, "name each directory made"),
	)
	if err != nil {
		return err
	}
	return forEach(env, names, m.make)
}

func (m directoryMaker) make(name string) error {
	umask := m.env.FS.Umask()
	perm := 0o777 &^ umask
	if m.mode != nil {
		perm = m.mode.Apply(sqlfs.TypeDir|0o777, umask).Perm()
	}
	err := m.makeOne(name, perm)
	if m.parents && err != nil && sqlfs.Errno(err) != syscall.EEXIST {
		if parent, err := m.makeAncestors(name, 0o777&^umask|0o300); err != nil {
			return command.Errorf("cannot create directory %s: %w", wording.Cite(m.env, parent), err)
		}
		err = m.makeOne(name, perm)
	}
	if err != nil {
		return command.Errorf("cannot create directory %s: %w", wording.Cite(m.env, name), err)
	}
	return nil
}

// makeAncestors makes the directories above name. With an error it returns the one that failed.
func (m directoryMaker) makeAncestors(name string, perm sqlfs.Mode) (string, error) {
	// Each is first tried from the one above it, so that a deep path is not walked again for every name.
	above, reached := m.env.FS.WithUmask(0), 0
	for _, parent := range ancestors(name) {
		step := parent[reached:]
		if reached > 0 {
			step = strings.TrimLeft(step, "/")
		}
		if !m.verbose {
			_ = above.Mkdir(step, perm) // if it cannot be entered, makeOne says why
			if entered, err := above.Chdir(step); err == nil {
				above, reached = entered, len(parent)
				continue
			}
		}
		if err := m.makeOne(parent, perm); err != nil {
			if _, unreachable := m.env.FS.Stat(parent); !isMissing(unreachable) {
				err = cmp.Or[error](unreachable, syscall.ENOTDIR)
			}
			return parent, err
		}
	}
	return "", nil
}

func (m directoryMaker) makeOne(name string, perm sqlfs.Mode) error {
	err := m.env.FS.WithUmask(0).Mkdir(name, perm)
	switch {
	case err != nil && m.parents && isDirectory(m.env, name):
		return nil
	case err != nil:
		return err
	case m.verbose && m.env.Name == "install":
		m.env.Stdout.Line("install: creating directory " + wording.Quote(name))
	case m.verbose:
		m.env.Stdout.Line("mkdir: created directory " + wording.Quote(name))
	}
	if perm&(sqlfs.SetUID|sqlfs.SetGID) != 0 {
		return m.env.FS.Chmod(name, perm)
	}
	return nil
}
