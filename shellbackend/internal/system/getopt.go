package system

import (
	"strings"

	"github.com/computerfs/computerfs/command"
)

var getoptCommand = command.Command{
	Name: "getopt", Usage: "[OPTION]... -o LETTERS [--] [ARG]...", UsageStatus: 2, Run: getopt,
	Summary: "Print a script's arguments with the options first, each as a word of its own.",
}

// statusEnhanced is how getopt -T says that it knows long options.
const statusEnhanced command.Exit = 4

// normalizer does the work of getopt.
type normalizer struct {
	env                            *command.Env
	name                           string
	letters                        *string
	long                           []string
	unquoted, quiet, silent, probe bool
	alternative                    bool
	// rest is the arguments that have not been scanned.
	rest    []string
	printed strings.Builder
}

func getopt(env *command.Env) error {
	n := normalizer{env: env, name: env.Name, unquoted: len(env.Args) > 0 && !strings.HasPrefix(env.Args[0], "-")}
	args, err := parseWrapper(env, n.ownOptions()...)
	switch {
	case err != nil:
		return err
	case n.probe:
		return statusEnhanced
	case n.letters == nil && len(args) == 0:
		return command.Usagef("missing optstring argument")
	case n.letters == nil:
		n.letters, args = &args[0], args[1:]
	}
	operands := n.scan(args)
	n.printed.WriteString(" --")
	for _, operand := range operands {
		n.printValue(operand)
	}
	if !n.silent {
		env.Stdout.Line(n.printed.String())
	}
	return nil
}

func (n *normalizer) ownOptions() []command.Option {
	return []command.Option{
		command.Func("-o --options=LETTERS", func(letters string) error {
			n.letters = &letters
			return nil
		}, "the short options, with : after one that takes a value and :: if it may"),
		command.List("-l --longoptions=NAMES", &n.long, "the long options, likewise, parted by commas"),
		command.Flag("-a --alternative", &n.alternative, "a long option may have one dash"),
		command.Text("-n --name=NAME", &n.name, "open messages with NAME"),
		command.Flag("-q --quiet", &n.quiet, "print no messages"),
		command.Flag("-Q --quiet-output", &n.silent, "print only messages"),
		command.Flag("-u --unquoted", &n.unquoted, "do not quote the words"),
		command.Flag("-T --test", &n.probe, "exit with status 4"),
		command.Func("-s --shell=SHELL", func(shell string) error {
			_, err := command.Choose("--shell", shell, "bash", "sh")
			return err
		}, "quote for bash or sh, which are alike"),
	}
}

func (n *normalizer) printValue(value string) {
	if !n.unquoted {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	n.printed.WriteString(" " + value)
}
