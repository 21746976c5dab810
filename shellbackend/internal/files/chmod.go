package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

var chmodCommand = command.Command{
	Name: "chmod", Usage: "[OPTION]... MODE FILE...", Run: chmod,
	Summary: "Change permissions. MODE is octal, or [ugoa][+-=][rwxXst] joined by commas.",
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
			return arguments.ErrMissing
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
	update := sqlfs.AttrChange{Perm: new(mode.Perm())}
	if _, err := lowlevel.FS.Inodes(c.env.FS).Setattr(node.Ino, update); err != nil {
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
