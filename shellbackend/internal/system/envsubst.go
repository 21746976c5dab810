package system

import (
	"errors"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

var envsubstCommand = command.Command{
	Name: "envsubst", Usage: "[OPTION] [TEXT]", Run: envsubst,
	Summary: "Replace $NAME and ${NAME} in the input: every variable, or those that TEXT mentions.",
}

func envsubst(env *command.Env) error {
	var list bool
	operands, err := env.Parse(command.Flag("-v --variables", &list, "only print the variables that TEXT mentions"))
	switch {
	case err != nil:
		return err
	case len(operands) > 1:
		return errors.New("too many arguments")
	case list && len(operands) == 0:
		return errors.New("missing arguments")
	}
	reference, err := regex.Compile(`\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})`, regex.Options{Syntax: regex.Perl})
	if err != nil {
		return err
	}
	var chosen []string
	for _, text := range operands {
		for match := range reference.All([]byte(text)) {
			chosen = append(chosen, referredName([]byte(text), match))
		}
	}
	if list {
		for _, name := range chosen {
			env.Stdout.Line(name)
		}
		return nil
	}
	lines := command.NewLines(env.Stdin, '\n')
	for lines.Next() {
		line, copied := lines.Bytes(), 0
		for match := range reference.All(line) {
			if name := referredName(line, match); len(operands) == 0 || slices.Contains(chosen, name) {
				env.Stdout.Bytes(line[copied:match[0]])
				env.Stdout.Text(env.Getenv(name))
				copied = match[1]
			}
		}
		env.Stdout.Bytes(line[copied:])
		if lines.Terminated() {
			env.Stdout.Byte('\n')
		}
	}
	return lines.Err()
}

// referredName returns whichever of the two groups took part in a match.
func referredName(text []byte, match []int) string {
	return string(text[max(match[2], match[4]):max(match[3], match[5])])
}
