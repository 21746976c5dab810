package files

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
)

// parseSome is Env.Parse for a command that needs at least one operand.
func parseSome(env *command.Env, options ...command.Option) ([]string, error) {
	names, err := env.Parse(options...)
	if err == nil && len(names) == 0 {
		err = arguments.ErrMissing
	}
	return names, err
}

func zeroOption(spelling string, end *byte) command.Option {
	return command.Set(spelling, end, 0, "end each line with NUL")
}

// modeOption reads the -m of a command that makes files.
func modeOption(env *command.Env, change **filemode.Change) command.Option {
	return command.Func("-m --mode=MODE", func(text string) error {
		parsed, err := filemode.Parse(text)
		if err != nil {
			return command.Errorf("invalid mode %s", wording.Cite(env, text))
		}
		*change = &parsed
		return nil
	}, "set the permissions, as chmod does")
}

// choiceOption is an option whose value is one of a list of words.
func choiceOption(spelling string, target *string, choices ...string) command.Option {
	option, _, _ := strings.Cut(spelling, "=")
	return command.Func(spelling, func(word string) (err error) {
		*target, err = command.Choose(option, word, choices...)
		return err
	}, "one of "+strings.Join(choices, ", "))
}
