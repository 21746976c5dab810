package jq

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
)

type options struct {
	program                                          string
	hasProgram, fromFile                             bool
	files, libraries                                 []string
	nullInput, rawInput, slurp, stream, streamErrors bool
	rawOutput, sequence, exitStatus, unbuffered      bool
	colour, monochrome                               bool
	terminator                                       string
	printer                                          printer
	named                                            *object
	positional                                       []value
	// takeOperand, if set, receives the next operand: the second value of an option such as --arg.
	takeOperand func(word string) error
	// owedTo is the option that set takeOperand.
	owedTo string
	// parsePositional, if set, makes operands into $ARGS.positional.
	parsePositional func(word string) (value, error)
}

func (o *options) table(env *command.Env) []command.Option {
	plain := func(word string) (value, error) { return validText(word), nil }
	raw := func(terminator string) func() { return func() { o.rawOutput, o.terminator = true, terminator } }
	return []command.Option{
		command.Flag("-n --null-input", &o.nullInput, "run once, on null"),
		command.Flag("-R --raw-input", &o.rawInput, "read each line as a string"),
		command.Flag("-s --slurp", &o.slurp, "read all inputs as one"),
		command.Flag("--stream", &o.stream, "read values as [path, leaf] events"),
		command.Do("--stream-errors", func() { o.stream, o.streamErrors = true, true }, "--stream, errors too"),
		command.Flag("--seq", &o.sequence, "put a record separator before each value"),
		command.Set("-c --compact-output", &o.printer.indent, "", "print each value on one line"),
		command.Set("--tab", &o.printer.indent, "\t", "indent with tabs"),
		command.Func("--indent=N", o.setIndent, "indent by N spaces"),
		command.Flag("-r --raw-output", &o.rawOutput, "print strings without quotes"),
		command.Do("-j --join-output", raw(""), "-r, with no newlines"),
		command.Do("--raw-output0", raw("\x00"), "-r, with a NUL after each value"),
		command.Flag("-a --ascii-output", &o.printer.ascii, "escape what is not ASCII"),
		command.Flag("-S --sort-keys", &o.printer.sortKeys, "sort the keys of objects"),
		command.Flag("-C --color-output", &o.colour, "colour the output"),
		command.Flag("-M --monochrome-output", &o.monochrome, "do not colour the output"),
		command.Flag("--unbuffered", &o.unbuffered, "flush after each value"),
		command.Flag("-e --exit-status", &o.exitStatus, "exit with 1 after false or null, 4 after no output"),
		command.Flag("-f --from-file", &o.fromFile, "FILTER names a file that holds the filter"),
		command.List("-L --library-path=DIR", &o.libraries, "look for modules in DIR"),
		o.variable("--arg", "TEXT", plain, "set $NAME to a string"),
		o.variable("--argjson", "JSON", jsonArgument("--argjson"), "set $NAME to a value"),
		o.variable("--rawfile", "FILE", func(name string) (value, error) {
			text, err := readText(env, name)
			return validText(text), err
		}, "set $NAME to a file's text"),
		o.variable("--slurpfile", "FILE", func(name string) (value, error) { return readValues(env, name) },
			"set $NAME to an array of a file's values"),
		o.variable("--argfile", "FILE", func(name string) (value, error) {
			all, err := readValues(env, name)
			if err == nil && len(all.(*array).items) == 1 {
				return all.(*array).items[0], nil
			}
			return all, err
		}, "--slurpfile, but a single value is not wrapped"),
		command.Set("--args", &o.parsePositional, plain, "later operands are strings in $ARGS.positional"),
		command.Set("--jsonargs", &o.parsePositional, jsonArgument("--jsonargs"), "later operands are JSON"),
		command.Implied("-b --binary", "newlines are never translated"),
		command.Func("-V --version", func(string) error {
			env.Stdout.Line("jq-1.7.1")
			return command.Exit(0)
		}, "show the version of the language"),
		command.Func("-h", func(string) error {
			_, err := command.Parser{Options: o.table(env)}.Parse(env, []string{"--help"})
			return err
		}, "show this help"),
	}
}

func jsonArgument(option string) func(string) (value, error) {
	return func(word string) (value, error) {
		v, err := parseJSON(word)
		if err != nil {
			return nil, command.Usagef("invalid JSON text passed to %s", option)
		}
		return v, nil
	}
}

// variable is an option with two values: a name, and a word that load makes into the value.
func (o *options) variable(option, what string, load func(string) (value, error), help string) command.Option {
	return command.Func(option+" NAME "+what, func(name string) error {
		o.owedTo, o.takeOperand = option, func(word string) error {
			v, err := load(word)
			if err != nil && !command.IsUsage(err) {
				return fmt.Errorf("Bad JSON in %s %s %s: %w", option, name, word, err)
			}
			if o.named.position(name) < 0 {
				o.named.set(name, v)
			}
			return err
		}
		return nil
	}, help)
}

func (o *options) setIndent(word string) error {
	const maxIndent = 7
	width, err := strconv.Atoi(word)
	if err != nil || width < -1 || width > maxIndent {
		return command.Usagef("--indent takes a number between -1 and %d", maxIndent)
	}
	o.printer.indent = "\t"
	if width >= 0 {
		o.printer.indent = strings.Repeat(" ", width)
	}
	return nil
}

func (o *options) operand(word string) error {
	switch take := o.takeOperand; {
	case take != nil:
		o.takeOperand = nil
		return take(word)
	case !o.hasProgram:
		o.program, o.hasProgram = word, true
	case o.parsePositional != nil:
		v, err := o.parsePositional(word)
		o.positional = append(o.positional, v)
		return err
	default:
		o.files = append(o.files, word)
	}
	return nil
}

// isOperand claims the second value of an option, and a filter such as -1 or -.a.
func (o *options) isOperand(word string) bool {
	letter := word[1] | 0x20
	return o.takeOperand != nil || word[1] != '-' && (letter < 'a' || letter > 'z')
}

func parseOptions(env *command.Env) (*options, error) {
	o := &options{program: ".", terminator: "\n", printer: printer{indent: "  "}, named: &object{}}
	var operandErr error
	parser := command.Parser{Options: o.table(env), IsOperand: o.isOperand, OnOperand: func(word string) {
		operandErr = cmp.Or(operandErr, o.operand(word))
	}}
	_, err := parser.Parse(env, env.Args)
	if err = cmp.Or(operandErr, err); err != nil {
		return nil, err
	}
	if o.takeOperand != nil {
		return nil, command.Usagef("%s takes two parameters (e.g. %[1]s varname value)", o.owedTo)
	}
	if o.fromFile {
		o.program, err = readText(env, o.program)
	}
	return o, err
}
