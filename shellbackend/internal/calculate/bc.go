package calculate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/calculate/bc"
)

func runBC(env *command.Env) error {
	var library bool
	names, err := command.Parser{Options: []command.Option{
		command.Flag("-l --mathlib", &library, "define s, c, a, l, e and j, and set scale to 20"),
		command.Implied("-q --quiet", "there is no greeting"),
	}}.Parse(env, append(strings.Fields(env.Getenv("BC_ENV_ARGS")), env.Args...))
	if err != nil {
		return err
	}
	machine := bc.New(env, lineLength(env))
	if library {
		machine.LoadLibrary()
	}
	for _, name := range names {
		input, err := env.Open(name)
		if err != nil {
			fmt.Fprintf(env.Stderr(), "File %s is unavailable.\n", name)
			return command.Exit(1)
		}
		defer input.Close()
		if err := machine.Run(name, command.NewLines(input, '\n')); err != nil {
			return err
		}
	}
	return machine.Run("(standard_in)", machine.Stdin)
}

// lineLength is 0 if lines are not to be broken.
func lineLength(env *command.Env) int {
	length, err := strconv.Atoi(env.Getenv("BC_LINE_LENGTH"))
	if err != nil || length < 3 && length != 0 {
		return 70
	}
	return length
}
