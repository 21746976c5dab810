package system

import (
	"errors"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
)

var idCommand = command.Command{
	Name: "id", Usage: "[OPTION]... [USER]...", Summary: "Print a user's numbers. A script runs as root.", Run: id,
}

var whoamiCommand = command.Command{Name: "whoami", Summary: "Print the user's name.", Run: whoami}

var groupsCommand = command.Command{
	Name: "groups", Usage: "[USER]...", Summary: "Print a user's groups.", Run: groups,
}

func whoami(env *command.Env) error {
	err := parseAlone(env)
	if err == nil {
		env.Stdout.Line(accounts.Users.Label(0))
	}
	return err
}

// eachUser calls show with each named user, or with root if there is none.
func eachUser(env *command.Env, names []string, show func(user uint32)) {
	if len(names) == 0 {
		show(0)
	}
	for _, name := range names {
		user, valid := accounts.Users.Parse(name)
		if _, known := accounts.Users.Name(user); valid && known {
			show(user)
		} else {
			env.Fail(command.Errorf("%s: no such user", wording.Cite(env, name)))
		}
	}
}

func groups(env *command.Env) error {
	names, err := env.Parse()
	if err != nil {
		return err
	}
	eachUser(env, names, func(user uint32) {
		if len(names) > 0 {
			env.Stdout.Text(accounts.Users.Label(user) + " : ")
		}
		env.Stdout.Line(accounts.Groups.Label(user))
	})
	return nil
}

func id(env *command.Env) error {
	var only []accounts.Table
	var byName, actual bool
	end := "\n"
	names, err := env.Parse(
		command.Do("-u --user", func() { only = append(only, accounts.Users) }, "print only the user"),
		command.Do("-g --group", func() { only = append(only, accounts.Groups) }, "print only the group"),
		command.Do("-G --groups", func() { only = append(only, accounts.Groups) }, "print all groups"),
		command.Flag("-n --name", &byName, "print a name, not a number"),
		command.Flag("-r --real", &actual, "print the real user, who is also the effective one"),
		command.Set("-z --zero", &end, "\x00", "end with NUL"),
	)
	switch {
	case err != nil:
		return err
	case len(only) > 1:
		return errors.New(`cannot print "only" of more than one choice`)
	case only == nil && (byName || actual):
		return errors.New("cannot print only names or real IDs in default format")
	case only == nil && end != "\n":
		return errors.New("option --zero not permitted in default format")
	}
	eachUser(env, names, func(user uint32) {
		switch {
		case only == nil:
			env.Stdout.Printf("uid=%[1]d(%[2]s) gid=%[1]d(%[3]s) groups=%[1]d(%[3]s)\n",
				user, accounts.Users.Label(user), accounts.Groups.Label(user))
		case byName:
			env.Stdout.Text(only[0].Label(user) + end)
		default:
			env.Stdout.Printf("%d%s", user, end)
		}
	})
	return nil
}
