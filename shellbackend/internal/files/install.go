package files

import (
	"cmp"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

var installCommand = command.Command{
	Name: "install", Usage: "[OPTION]... SOURCE... DEST | -d DIRECTORY...", Run: install,
	Summary: "Copy files and set their mode (755 unless given).",
}

type installer struct {
	placement
	mode                        *filemode.Change
	owner                       sqlfs.AttrChange
	leading, compare, keepTimes bool
}

func install(env *command.Env) error {
	i := installer{placement: placement{env: env}}
	var directories bool
	operands, err := env.Parse(i.options(
		modeOption(env, &i.mode),
		command.Func("-o --owner=USER", func(name string) (err error) {
			i.owner.UID, err = parseAccount(env, accounts.Users, name, "invalid user")
			return err
		}, "set the owner"),
		command.Func("-g --group=GROUP", func(name string) (err error) {
			i.owner.GID, err = parseAccount(env, accounts.Groups, name, "invalid group")
			return err
		}, "set the group"),
		command.Flag("-d --directory", &directories, "make each operand a directory"),
		command.Flag("-D", &i.leading, "make the directories that lead to the target"),
		command.Flag("-C --compare", &i.compare, "leave a target that would not change"),
		command.Flag("-p --preserve-timestamps", &i.keepTimes, "keep the source's times"),
		command.Implied("-c", "copy (the default)"),
	)...)
	switch {
	case err != nil:
		return err
	case directories && len(operands) > 0:
		return forEach(env, operands, i.installDirectory)
	case i.leading && i.hasDirectory:
		if err := i.makeAncestors(join(i.directory, ".")); err != nil {
			return err
		}
	}
	return i.each(operands, i.installFile)
}

func (i *installer) maker() directoryMaker {
	return directoryMaker{env: i.env, parents: true, verbose: i.verbose}
}

func (i *installer) makeAncestors(name string) error {
	if parent, err := i.maker().makeAncestors(name, 0o755); err != nil {
		return command.Errorf("cannot create directory %s: %w", wording.Cite(i.env, parent), err)
	}
	return nil
}

func (i *installer) change(fileType sqlfs.Mode) sqlfs.AttrChange {
	change := i.owner
	change.Perm = new(sqlfs.Mode(0o755))
	if i.mode != nil {
		*change.Perm = i.mode.Apply(fileType, 0).Perm()
	}
	return change
}

func (i *installer) installDirectory(name string) error {
	if err := i.makeAncestors(name); err != nil {
		return err
	}
	if err := i.maker().makeOne(name, 0o755); err != nil {
		return command.Errorf("cannot create directory %s: %w", wording.Cite(i.env, name), err)
	}
	return failed("cannot change permissions of", name, i.env.FS.Setattr(name, i.change(sqlfs.TypeDir)))
}

func (i *installer) installFile(source, target string) error {
	from, err := i.env.FS.Stat(source)
	switch {
	case err != nil:
		return failed("cannot stat", source, err)
	case from.Mode.IsDir():
		return command.Errorf("omitting directory %s", wording.Quote(source))
	case i.leading:
		if err := i.makeAncestors(target); err != nil {
			return err
		}
	}
	change := i.change(sqlfs.TypeRegular)
	if i.keepTimes {
		change.Atime, change.Mtime = &from.Atime, &from.Mtime
	}
	backup, place := "", target
	if existing, err := i.env.FS.Lstat(target); err == nil {
		if leadsTo(i.env, source, target) {
			return sameFileError(source, target)
		}
		if i.compare && from.Size == existing.Size && hasAttributes(existing, change) && i.sameBytes(source, target) {
			return nil
		}
		if err := i.checkReplacement(source, target, from, existing); err != nil {
			return err
		}
		if backup, err = i.backup.make(i.env, source, target); err != nil {
			return err
		}
		place = temporaryBeside(target)
		if i.verbose && backup == "" {
			i.env.Stdout.Line("removed " + wording.Quote(target))
		}
	}
	i.announce("", source, target, backup)
	if err := copyContent(i.env, source, place, 0o600); err != nil {
		restoreBackup(i.env, backup, target)
		return err
	}
	i.created[target] = true
	return failed("cannot install", target, cmp.Or(i.env.FS.Setattr(place, change), i.env.FS.Rename(place, target)))
}

func hasAttributes(attr sqlfs.Attr, change sqlfs.AttrChange) bool {
	return attr.Mode == sqlfs.TypeRegular|*change.Perm &&
		attr.UID == *cmp.Or(change.UID, new(uint32)) && attr.GID == *cmp.Or(change.GID, new(uint32))
}

func (i *installer) sameBytes(source, target string) bool {
	status, err := i.env.Run(command.Call{Args: []string{"/usr/bin/cmp", "-s", "--", source, target}})
	return err == nil && status == 0
}
