package files

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/filemode"
	"github.com/computerfs/computerfs/internal/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

var chmodCommand = command.Command{
	Name: "chmod", Usage: "[OPTION]... MODE FILE...", Run: chmod,
	Summary: "Change permissions. MODE is octal, or [ugoa][+-=][rwxXst] joined by commas.",
}

// changer holds what chmod, chown and chgrp share.
type changer struct {
	env                               *command.Env
	recursive, silent, spareRoot, all bool
	// changes tells of each file that changed, and all of the others too.
	changes   bool
	reference string
	// directoriesLast changes a directory after its entries.
	directoriesLast bool
}

func (c *changer) options(own ...command.Option) []command.Option {
	return append(own,
		command.Flag("-R --recursive", &c.recursive, "change directories and all in them"),
		command.Do("-c --changes", func() { c.changes, c.all = true, false }, "name each file that changes"),
		command.Do("-v --verbose", func() { c.changes, c.all = true, true }, "name each file"),
		command.Flag("-f --silent --quiet", &c.silent, "print no errors"),
		command.Text("--reference=FILE", &c.reference, "copy from this file"),
		command.Flag("--preserve-root", &c.spareRoot, "refuse -R on /"),
		command.Set("--no-preserve-root", &c.spareRoot, false, "allow -R on / (the default)"),
	)
}

// split separates the first operand from the files, unless --reference stands in for it.
func (c *changer) split(operands []string) (first string, reference sqlfs.Attr, names []string, err error) {
	if c.reference == "" {
		if err := checkCount(c.env, operands, 2, math.MaxInt); err != nil {
			return "", reference, nil, err
		}
		return operands[0], reference, operands[1:], nil
	}
	reference, err = c.env.FS.Stat(c.reference)
	err = cmp.Or(checkCount(c.env, operands, 1, math.MaxInt), failed("failed to get attributes of", c.reference, err))
	return "", reference, operands, err
}

func (c *changer) walk(names []string, follow command.Follow, change func(node *command.Node) error) error {
	fail := func(err error) {
		if c.env.CheckInterrupt(); err != nil && c.silent {
			c.env.Status = 1
		} else if err != nil {
			c.env.Fail(err)
		}
	}
	return forEach(c.env, names, command.Walker{
		FS: c.env.FS, Follow: follow,
		OnError: func(name string, err error) error {
			fail(failed("cannot access", name, err))
			return nil
		},
		Enter: func(node *command.Node) error {
			if c.recursive && c.spareRoot && node.Ino == sqlfs.RootIno {
				return rootRefusal(c.env, node.Path)
			}
			if !c.recursive || !c.directoriesLast || !node.Mode.IsDir() {
				fail(change(node))
			}
			if !c.recursive {
				return fs.SkipDir
			}
			return nil
		},
		Leave: func(node *command.Node) error {
			if c.directoriesLast {
				fail(change(node))
			}
			return nil
		},
	}.Walk)
}

func chmod(env *command.Env) error {
	c := changer{env: env}
	var dashed []string
	isMode := func(word string) bool { return strings.Contains("rwxXstugoa,+=01234567", word[1:2]) }
	operands, err := command.Parser{Options: c.options(), IsOperand: isMode}.Parse(env, env.Args)
	if err != nil {
		return err
	}
	// A mode such as -x may stand anywhere before "--", as an option would.
	for _, word := range env.Args[:slices.Index(append(slices.Clip(env.Args), "--"), "--")] {
		if at := slices.Index(operands, word); at >= 0 && len(word) > 1 && word[0] == '-' {
			dashed, operands = append(dashed, word), slices.Delete(operands, at, at+1)
		}
	}
	if dashed != nil {
		if len(operands) == 0 {
			return errMissingOperand
		}
		operands = slices.Insert(operands, 0, strings.Join(dashed, ","))
	}
	text, reference, names, err := c.split(operands)
	if err != nil {
		return err
	}
	if c.reference != "" {
		text = fmt.Sprintf("=%o", reference.Mode.Perm())
	}
	change, err := filemode.Parse(text)
	if err != nil {
		return command.Usagef("invalid mode: %s", wording.Cite(env, text))
	}
	return c.walk(names, command.FollowRoot, func(node *command.Node) error {
		return c.changeMode(node, change, dashed != nil)
	})
}

// changeMode changes one file. With strict, it is a failure if the umask kept a permission on.
func (c *changer) changeMode(node *command.Node, change filemode.Change, strict bool) error {
	if node.Mode.IsSymlink() {
		if node.Depth == 0 {
			return command.Errorf("cannot operate on dangling symlink %s", wording.Quote(node.Path))
		}
		if c.all {
			c.env.Stdout.Printf("neither symbolic link %s nor referent has been changed\n", wording.Quote(node.Path))
		}
		return nil
	}
	mode := change.Apply(node.Mode, c.env.FS.Umask())
	if _, err := c.env.FS.Inodes().Setattr(node.Ino, sqlfs.AttrChange{Perm: new(mode.Perm())}); err != nil {
		return failed("changing permissions of", node.Path, err)
	}
	show := func(mode sqlfs.Mode) string { return fmt.Sprintf("%04o (%s)", mode.Perm(), filemode.String(mode)[1:]) }
	if c.changes && mode != node.Mode {
		c.env.Stdout.Printf("mode of %s changed from %s to %s\n", wording.Quote(node.Path), show(node.Mode), show(mode))
	} else if c.all {
		c.env.Stdout.Printf("mode of %s retained as %s\n", wording.Quote(node.Path), show(mode))
	}
	if expected := change.Apply(node.Mode, 0); strict && mode&^expected != 0 {
		return command.Errorf("%s: new permissions are %s, not %s",
			wording.QuoteIfNeeded(node.Path), filemode.String(mode)[1:], filemode.String(expected)[1:])
	}
	return nil
}
