package files

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

var basenameCommand = command.Command{
	Name: "basename", Usage: "NAME [SUFFIX] | OPTION... NAME...", Summary: "Print the last part of a path.",
	Run: basename,
}

var dirnameCommand = command.Command{
	Name: "dirname", Usage: "[OPTION] NAME...", Summary: "Print a path without its last part.", Run: dirname,
}

func basename(env *command.Env) error {
	multiple, suffix, end := false, "", byte('\n')
	names, err := command.Parser{InOrder: true, Options: []command.Option{
		command.Flag("-a --multiple", &multiple, "take every operand as a name"),
		command.Func("-s --suffix=SUFFIX", func(value string) error {
			multiple, suffix = true, value
			return nil
		}, "remove SUFFIX; implies -a"),
		zeroOption("-z --zero", &end),
	}}.Parse(env, env.Args)
	if err != nil {
		return err
	}
	if !multiple || len(names) == 0 {
		if err := arguments.Check(env, names, 1, 2); err != nil {
			return err
		}
		names, suffix = names[:1], strings.Join(names[1:], "")
	}
	for _, name := range names {
		if name = lastPart(name); name != suffix {
			name = strings.TrimSuffix(name, suffix)
		}
		writeRecord(env, name, end)
	}
	return nil
}

func dirname(env *command.Env) error {
	end := byte('\n')
	names, err := parseSome(env, zeroOption("-z --zero", &end))
	for _, name := range names {
		writeRecord(env, parentOf(name), end)
	}
	return err
}
