package files

import (
	"cmp"
	"errors"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/sqlfs"
)

var lnCommand = command.Command{
	Name: "ln", Usage: "[OPTION]... TARGET... [LINK]", Summary: "Make hard or symbolic links.", Run: ln,
}

var linkCommand = command.Command{Name: "link", Usage: "FILE LINK", Summary: "Make one hard link.", Run: link}

type linker struct {
	placement
	symbolic, relative, force, logical bool
}

func ln(env *command.Env) error {
	l := linker{placement: placement{env: env}}
	var keepLink bool
	operands, err := env.Parse(l.options(
		command.Flag("-s --symbolic", &l.symbolic, "make symbolic links"),
		command.Flag("-r --relative", &l.relative, "with -s, name the target from the link's directory"),
		command.Do("-f --force", func() { l.force, l.ask = true, false }, "replace an existing file"),
		command.Do("-i --interactive", func() { l.force, l.ask = false, true }, "ask before replacing a file"),
		command.Flag("-n --no-dereference", &keepLink, "replace a link to a directory, and do not enter it"),
		command.Flag("-L --logical", &l.logical, "hard link to what a symbolic link names"),
		command.Set("-P --physical", &l.logical, false, "hard link to a symbolic link itself"),
	)...)
	switch {
	case err != nil:
		return err
	case l.relative && !l.symbolic:
		return errors.New("cannot do --relative without --symbolic")
	case len(operands) == 1 && !l.hasDirectory && !l.noDirectory:
		operands = append(operands, ".")
	case len(operands) == 2 && keepLink && !l.hasDirectory && !strings.HasSuffix(operands[1], "/"):
		l.noDirectory = l.noDirectory || endsInLink(env, operands[1])
	}
	return l.each(operands, l.link)
}

func (l *linker) link(source, target string) error {
	from, err := l.linkedName(source, target)
	if err != nil {
		return err
	}
	backup, place := "", target
	if existing, err := l.env.FS.Lstat(target); err == nil && (l.force || l.ask || l.backup.method != noBackup) {
		switch {
		case existing.Mode.IsDir():
			return command.Errorf("%s: cannot overwrite directory", wording.QuoteIfNeeded(target))
		case isSameEntry(l.env, source, target) && !(l.symbolic && existing.Mode.IsSymlink()):
			return sameFileError(source, target)
		case l.ask && !confirm(l.env, "replace", target):
			return nil
		}
		if backup, err = l.backup.make(l.env, source, target); err != nil {
			return err
		}
		place = temporaryBeside(target)
	}
	if err := l.create(from, place, target); err != nil {
		restoreBackup(l.env, backup, target)
		return l.failure(from, target, err)
	}
	if l.verbose && backup != "" {
		l.env.Stdout.Text(wording.Quote(backup) + " ~ ")
	}
	if l.verbose {
		l.env.Stdout.Line(l.describe(from, target))
	}
	return nil
}

// linkedName returns what the link will hold, or the path of the file that it will share.
func (l *linker) linkedName(source, target string) (string, error) {
	if l.relative {
		dir, dirErr := l.env.FS.RealPath(parentOf(target), sqlfs.MissingAny)
		file, fileErr := l.env.FS.RealPath(source, sqlfs.MissingAny)
		if dirErr == nil && fileErr == nil {
			return relativePath(dir, file), nil
		}
	}
	if l.symbolic {
		return source, nil
	}
	attr, err := statOrLstat(l.env, source, l.logical)
	switch {
	case err != nil:
		return "", failed("failed to access", source, err)
	case attr.Mode.IsDir():
		return "", command.Errorf("%s: hard link not allowed for directory", wording.QuoteIfNeeded(source))
	case l.logical && endsInLink(l.env, source):
		return l.env.FS.RealPath(source, sqlfs.MissingNone)
	}
	return source, nil
}

// create makes the link at place, and moves it to target, which is thus never missing.
func (l *linker) create(from, place, target string) error {
	create := l.env.FS.Link
	if l.symbolic {
		create = l.env.FS.Symlink
	}
	if err := create(from, place); err != nil || place == target {
		return err
	}
	err := l.env.FS.Rename(place, target)
	_ = l.env.FS.Unlink(place) // it is gone, unless the rename failed or both names were one file
	return err
}

func temporaryBeside(name string) string { return join(parentOf(name), "."+randomLetters(12)) }

func (l *linker) describe(from, target string) string {
	if l.symbolic {
		return wording.Quote(target) + " -> " + wording.Quote(from)
	}
	return wording.Quote(target) + " => " + wording.Quote(from)
}

func (l *linker) failure(from, target string, err error) error {
	switch {
	case l.symbolic && from != "":
		return failed("failed to create symbolic link", target, err)
	case l.symbolic:
		return command.Errorf("failed to create symbolic link %s: %w", l.describe(from, target), err)
	case sqlfs.Errno(err) == syscall.EEXIST:
		return failed("failed to create hard link", target, err)
	}
	return command.Errorf("failed to create hard link %s: %w", l.describe(from, target), err)
}

func link(env *command.Env) error {
	names, err := env.Parse()
	if err = cmp.Or(err, arguments.Check(env, names, 2, 2)); err != nil {
		return err
	}
	return failed("cannot create link "+wording.Quote(names[1])+" to", names[0], env.FS.Link(names[0], names[1]))
}
