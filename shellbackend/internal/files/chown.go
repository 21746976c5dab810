package files

import (
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/sqlfs"
)

var chownCommand = command.Command{
	Name: "chown", Usage: "[OPTION]... [USER][:[GROUP]] FILE...", Summary: "Change the owner and group of files.",
	Run: func(env *command.Env) error { return changeOwners(env, parseOwner) },
}

var chgrpCommand = command.Command{
	Name: "chgrp", Usage: "[OPTION]... GROUP FILE...", Summary: "Change the group of files.",
	Run: func(env *command.Env) error { return changeOwners(env, parseGroup) },
}

// owner names a user, a group or both. A nil part is left alone.
type owner struct{ user, group *uint32 }

func changeOwners(env *command.Env, parse func(*command.Env, string) (owner, error)) error {
	c := changer{env: env, directoriesLast: true}
	var noFollow bool
	var follow command.Follow
	var from owner
	operands, err := env.Parse(c.options(
		command.Flag("-h --no-dereference", &noFollow, "change a symbolic link itself"),
		command.Set("--dereference", &noFollow, false, "change what a link names (the default)"),
		command.Set("-H", &follow, command.FollowRoot, "with -R, follow the links among the operands"),
		command.Set("-L", &follow, command.FollowAll, "with -R, follow every link"),
		command.Set("-P", &follow, command.FollowNone, "with -R, follow no link (the default)"),
		command.Func("--from=USER:GROUP", func(text string) (err error) {
			from, err = parseOwner(env, text)
			return err
		}, "change only the files of this owner"),
	)...)
	if err != nil {
		return err
	}
	text, reference, names, err := c.split(operands)
	if err != nil {
		return err
	}
	to, err := parse(env, text)
	if err != nil {
		return err
	}
	if c.reference != "" {
		to.group = &reference.GID
		if env.Name == "chown" {
			to.user = &reference.UID
		}
	}
	if !c.recursive && !noFollow {
		follow = command.FollowRoot
	}
	return c.walk(names, follow, func(node *command.Node) error {
		if node.Mode.IsSymlink() && node.Depth == 0 && follow != command.FollowNone {
			return failed("cannot dereference", node.Path, syscall.ENOENT)
		}
		return c.changeOwner(node, from, to)
	})
}

func parseAccount(env *command.Env, table accounts.Table, name, complaint string) (*uint32, error) {
	if name == "" {
		return nil, nil
	}
	id, ok := table.Parse(name)
	if !ok {
		return nil, command.Errorf("%s %s", complaint, wording.Cite(env, name))
	}
	return &id, nil
}

func parseGroup(env *command.Env, text string) (owner, error) {
	group, err := parseAccount(env, accounts.Groups, text, "invalid group:")
	return owner{group: group}, err
}

func parseOwner(env *command.Env, text string) (o owner, err error) {
	user, group, both := strings.Cut(text, ":")
	dotted := !both && strings.Contains(text, ".")
	if dotted {
		user, group, both = strings.Cut(text, ".")
	}
	if o.user, err = parseAccount(env, accounts.Users, user, ""); err != nil {
		return o, command.Errorf("invalid user: %s", wording.Cite(env, text))
	}
	if o.group, err = parseAccount(env, accounts.Groups, group, ""); err != nil {
		return o, command.Errorf("invalid group: %s", wording.Cite(env, text))
	}
	if dotted {
		env.Warnf("warning: '.' should be ':': %s", wording.Cite(env, text))
	}
	if both && group == "" {
		o.group = o.user
	}
	return o, nil
}

func (o owner) owns(attr sqlfs.Attr) bool {
	return (o.user == nil || *o.user == attr.UID) && (o.group == nil || *o.group == attr.GID)
}

// describe names the parts of a file's owner that o speaks of.
func (o owner) describe(attr sqlfs.Attr) string {
	var parts []string
	if o.user != nil {
		parts = append(parts, accounts.Users.Label(attr.UID))
	}
	if o.group != nil {
		parts = append(parts, accounts.Groups.Label(attr.GID))
	}
	return strings.Join(parts, ":")
}

func (c *changer) changeOwner(node *command.Node, from, to owner) error {
	what, after := "ownership", node.Attr
	if c.env.Name == "chgrp" {
		what = "group"
	}
	if from.owns(node.Attr) {
		var err error
		after, err = lowlevel.FS.Inodes(c.env.FS).Setattr(node.Ino, sqlfs.AttrChange{UID: to.user, GID: to.group})
		if err != nil {
			return failed("changing "+what+" of", node.Path, err)
		}
	}
	if c.changes && (after.UID != node.UID || after.GID != node.GID) {
		c.env.Stdout.Printf("changed %s of %s from %s to %s\n",
			what, wording.Quote(node.Path), to.describe(node.Attr), to.describe(after))
	} else if c.all {
		c.env.Stdout.Printf("%s of %s retained as %s\n", what, wording.Quote(node.Path), to.describe(after))
	}
	return nil
}
