package system

import (
	"fmt"
	"slices"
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
	name                           string
	letters                        *string
	long                           []string
	unquoted, quiet, silent, probe bool
	printed                        strings.Builder
}

func getopt(env *command.Env) error {
	n := normalizer{name: env.Name, unquoted: len(env.Args) > 0 && !strings.HasPrefix(env.Args[0], "-")}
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
	operands, err := n.parser(args).Parse(env, args)
	if err != nil {
		env.Status = 1
		if !n.quiet && !strings.HasPrefix(strings.TrimLeft(*n.letters, "+-"), ":") {
			fmt.Fprintf(env.Stderr(), "%s: %v\n", n.name, err)
		}
	}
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
			if strings.HasPrefix(letters, "-") {
				return command.Usagef("a - before the letters is not supported")
			}
			return nil
		}, "the short options, with : after one that takes a value and :: if it may"),
		command.List("-l --longoptions=NAMES", &n.long, "the long options, likewise, parted by commas"),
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

// parser returns the parser of the script's own options.
func (n *normalizer) parser(args []string) command.Parser {
	letters, inOrder := strings.CutPrefix(*n.letters, "+")
	parser := command.Parser{InOrder: inOrder}
	for letters = strings.TrimLeft(letters, ": "); letters != ""; {
		rest := strings.TrimLeft(letters[1:], ": ")
		parser.Options, letters = append(parser.Options, n.option("-"+letters[:len(letters)-len(rest)])), rest
	}
	for _, name := range strings.Fields(strings.ReplaceAll(strings.Join(n.long, ","), ",", " ")) {
		parser.Options = append(parser.Options, n.option("--"+name))
	}
	for _, name := range []string{"--help", "--version"} {
		if slices.Contains(args, name) { // unless the script has it, the parser would answer it
			parser.Options = append(parser.Options, command.Unsupported(name))
		}
	}
	return parser
}

// option reads a name with its dashes and colons.
func (n *normalizer) option(declared string) command.Option {
	name := strings.TrimRight(declared, ": ")
	colons := min(strings.Count(declared[len(name):], ":"), 2)
	return command.Func(name+[...]string{"", "=VALUE", "[=VALUE]"}[colons], func(value string) error {
		n.printed.WriteString(" " + name)
		if colons > 0 {
			n.printValue(value)
		}
		return nil
	}, "")
}

func (n *normalizer) printValue(value string) {
	if !n.unquoted {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	n.printed.WriteString(" " + value)
}
