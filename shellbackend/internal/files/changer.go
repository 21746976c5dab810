package files

import (
	"cmp"
	"io/fs"
	"math"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/sqlfs"
)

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
		if err := arguments.Check(c.env, operands, 2, math.MaxInt); err != nil {
			return "", reference, nil, err
		}
		return operands[0], reference, operands[1:], nil
	}
	reference, err = c.env.FS.Stat(c.reference)
	err = cmp.Or(arguments.Check(c.env, operands, 1, math.MaxInt), failed("failed to get attributes of", c.reference, err))
	return "", reference, operands, err
}

func (c *changer) walk(names []string, follow command.Follow, change func(node *command.Node) error) error {
	fail := func(err error) {
		c.env.CheckInterrupt()
		if err != nil && c.silent {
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
			if c.recursive && c.spareRoot && node.Ino == lowlevel.FS.RootIno() {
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
