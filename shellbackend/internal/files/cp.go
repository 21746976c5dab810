package files

import (
	"cmp"

	"github.com/computerfs/computerfs/command"
)

var cpCommand = command.Command{
	Name: "cp", Usage: "[OPTION]... SOURCE... DEST", Run: cp,
	Summary: "Copy files. A copy shares its content with the source until either changes.",
}

// followDefault follows the links among the operands, unless the copy is recursive.
const followDefault command.Follow = -1

func cp(env *command.Env) error {
	c := copier{placement: placement{env: env}, follow: followDefault}
	operands, err := env.Parse(c.replaceOptions(c.ownOptions()...)...)
	switch {
	case err != nil:
		return err
	case c.hardLinks && c.symbolicLinks:
		return command.Usagef("cannot make both hard and symbolic links")
	case c.follow == followDefault && c.recursive && !c.hardLinks:
		c.follow = command.FollowNone
	case c.follow == followDefault:
		c.follow = command.FollowAll
	}
	// "cp --force --backup file file" is the way to ask for a backup alone.
	if len(operands) == 2 && operands[0] == operands[1] && c.force && c.backup.method != noBackup {
		operands[1], c.backup.method = c.backup.nameFor(env, operands[0]), noBackup
	}
	return c.each(operands, c.copyOperand)
}

func (c *copier) ownOptions() []command.Option {
	noFollow := func(keep attributes) { c.follow, c.preserve = command.FollowNone, c.preserve|keep }
	choice := func(option string, choices ...string) func(string) error {
		return func(value string) error {
			_, err := command.Choose(option, cmp.Or(value, "always"), choices...)
			return err
		}
	}
	return []command.Option{
		command.Flag("-r -R --recursive", &c.recursive, "copy directories and all in them"),
		command.Do("-a --archive", func() { noFollow(keepAll); c.recursive = true }, "-dR --preserve=all"),
		command.Do("-d", func() { noFollow(keepLinks) }, "-P --preserve=links"),
		command.Do("-p", func() { c.preserve |= keepMode | keepTimes | keepOwner }, "keep mode, owner and times"),
		command.Func("--preserve[=LIST]", func(list string) error {
			keep, err := parseAttributes("--preserve", cmp.Or(list, "mode,ownership,timestamps"))
			c.preserve |= keep
			return err
		}, "keep mode, ownership, timestamps, links, xattr or all"),
		command.Func("--no-preserve=LIST", func(list string) error {
			drop, err := parseAttributes("--no-preserve", list)
			c.preserve, c.defaultMode = c.preserve&^drop, c.defaultMode || drop&keepMode != 0
			return err
		}, "do not keep these"),
		command.Set("-P --no-dereference", &c.follow, command.FollowNone, "copy symbolic links as links"),
		command.Set("-H", &c.follow, command.FollowRoot, "follow the links among the operands"),
		command.Set("-L --dereference", &c.follow, command.FollowAll, "follow every link"),
		command.Flag("-f --force", &c.force, "remove a target that cannot be written"),
		command.Flag("--remove-destination", &c.removeFirst, "remove each target before copying"),
		command.Flag("-l --link", &c.hardLinks, "make hard links, not copies"),
		command.Flag("-s --symbolic-link", &c.symbolicLinks, "make symbolic links, not copies"),
		command.Flag("--parents", &c.keepPaths, "keep each source's whole path under the directory"),
		command.Flag("--attributes-only", &c.noContent, "copy no content"),
		command.Func("--reflink[=WHEN]", choice("--reflink", "auto", "always", "never"), "content is always shared"),
		command.Func("--sparse=WHEN", choice("--sparse", "never", "auto", "always"), "holes are always kept"),
		command.Implied("-x --one-file-system", "a workspace is one filesystem"),
	}
}
