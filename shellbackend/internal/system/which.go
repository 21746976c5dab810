package system

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/command"
)

var whichCommand = command.Command{
	Name: "which", Usage: "[-as] NAME...", Summary: "Print where programs are found on PATH.", UsageStatus: 2,
	Run: which,
}

func which(env *command.Env) error {
	var all, silent bool
	names, err := parseWrapper(env,
		command.Flag("-a", &all, "print every match"),
		command.Flag("-s", &silent, "print nothing"),
	)
	if err != nil || len(names) == 0 {
		return cmp.Or[error](err, command.Exit(1))
	}
	for _, name := range names {
		found := locate(env, name)
		if len(found) == 0 {
			env.Status = 1
		}
		for i, program := range found {
			if !silent && (all || i == 0) {
				env.Stdout.Line(program)
			}
		}
	}
	return nil
}

func locate(env *command.Env, name string) []string {
	if !strings.Contains(name, "/") {
		return env.Shell.LookPath(name)
	}
	if attr, err := env.FS.Stat(name); err == nil && attr.Mode.IsRegular() && attr.Mode&0o111 != 0 {
		return []string{name}
	}
	return nil
}
