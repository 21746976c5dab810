// Package arguments checks a program's operands, and reads the lists that its options name.
package arguments

import (
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// ErrMissing is the error of a command that needs an operand and has none.
var ErrMissing = command.Usagef("missing operand")

// Check refuses fewer operands than least, or more than most, in the words of coreutils.
func Check(env *command.Env, operands []string, least, most int) error {
	switch {
	case len(operands) > most:
		return command.Usagef("extra operand %s", wording.Cite(env, operands[most]))
	case len(operands) >= least:
		return nil
	case len(operands) == 0:
		return ErrMissing
	}
	return command.Usagef("missing operand after %s", wording.Cite(env, operands[len(operands)-1]))
}

// OrStdin returns the names, or that of the standard input if there is none.
func OrStdin(names []string) []string {
	if len(names) == 0 {
		return []string{"-"}
	}
	return names
}

// ReadList returns the lines of a file, or of the standard input for "-". Each ends in delimiter.
func ReadList(env *command.Env, name string, delimiter byte) ([]string, error) {
	input, err := env.Open(name)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	var list []string
	lines := command.NewLines(input, delimiter)
	for lines.Next() {
		list = append(list, string(lines.Bytes()))
	}
	return list, lines.Err()
}

// ReadNames reads the list of a --files0-from option, which stands in for the operands.
func ReadNames(env *command.Env, list string, operands []string) ([]string, error) {
	if len(operands) > 0 {
		return nil, command.Usagef("extra operand %s\nfile operands cannot be combined with --files0-from",
			wording.Quote(operands[0]))
	}
	names, err := ReadList(env, list, 0)
	if err != nil {
		return nil, command.Errorf("cannot open %s for reading: %w", wording.Quote(list), err)
	}
	return names, nil
}

// ListOption is an option that adds the lines of the file that it names to a list.
func ListOption(env *command.Env, spelling string, target *[]string, help string) command.Option {
	return command.Func(spelling, func(name string) error {
		list, err := ReadList(env, name, '\n')
		*target = append(*target, list...)
		return err
	}, help)
}
