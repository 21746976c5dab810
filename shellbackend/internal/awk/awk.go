package awk

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// version is that of the gawk which this follows.
const version = "5.2.1"

// invocation is what the command line asks for.
type invocation struct {
	env     *command.Env
	sources []syntax.Source
	// hasProgram is false while the sources are only libraries.
	hasProgram          bool
	included            map[string]bool
	assignments         []string
	operands            []string
	inPlace, bytes, csv bool
}

func (in *invocation) options() []command.Option {
	return []command.Option{
		command.Func("-F --field-separator=FS", func(separator string) error {
			in.assignments = append(in.assignments, "FS="+separator)
			return nil
		}, "split fields at FS"),
		command.Func("-v --assign=NAME=VALUE", in.addAssignment, "set a variable before BEGIN"),
		command.Func("-f --file=FILE", func(name string) error {
			source, err := in.readSource(name)
			in.sources, in.hasProgram = append(in.sources, source), true
			return err
		}, "read the program from FILE"),
		command.Func("-e --source=TEXT", func(text string) error {
			in.sources, in.hasProgram = append(in.sources, syntax.Source{Text: text}), true
			return nil
		}, "add TEXT to the program"),
		command.Func("-i --include=FILE", func(name string) error {
			source, err := in.include(name)
			in.sources = append(in.sources, source)
			return err
		}, "add a library; -i inplace replaces each file with its output"),
		command.Flag("-b --characters-as-bytes", &in.bytes, "count bytes, not characters"),
		command.Flag("-k --csv", &in.csv, "read records and fields as comma-separated values"),
		command.Implied("-r --re-interval", "a{n,m} always works"),
		command.Implied("-O --optimize", "programs are always compiled"),
		command.Implied("-s --no-optimize", "changes no result"),
		command.Func("-V --version", func(string) error {
			// Scripts look for these words before they use gawk's extensions.
			in.env.Stdout.Line("GNU Awk " + version + " compatible (computerfs)")
			return command.Exit(0)
		}, "show the version"),
	}
}

func awk(env *command.Env) error {
	in := &invocation{env: env, included: map[string]bool{}}
	if err := in.parse(); err != nil {
		return err
	}
	program, err := syntax.Parse(in.sources, in.include)
	if err != nil {
		return reportSyntax(env, err)
	}
	for _, warning := range program.Warnings {
		env.Warnf("%v", warning)
	}
	m := newMachine(env, in)
	defer m.release()
	return reportSyntax(env, m.run(program, in.assignments))
}

func (in *invocation) parse() (err error) {
	parser := command.Parser{Options: in.options(), InOrder: true}
	if in.operands, err = parser.Parse(in.env, spellOutW(in.env.Args)); err != nil || in.hasProgram {
		return err
	}
	if len(in.operands) == 0 {
		return command.Usagef("no program given")
	}
	in.sources, in.operands = append(in.sources, syntax.Source{Text: in.operands[0]}), in.operands[1:]
	return nil
}

// spellOutW turns POSIX's "-W version" into "--version".
func spellOutW(args []string) (spelled []string) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "--" {
		word := args[0]
		args = args[1:]
		switch {
		case word == "-W" && len(args) > 0:
			spelled, args = append(spelled, "--"+args[0]), args[1:]
		case len(word) > 2 && word[1] == 'W':
			spelled = append(spelled, "--"+word[2:])
		case len(word) == 2 && strings.Contains("Fvfei", word[1:]) && len(args) > 0:
			spelled, args = append(spelled, word, args[0]), args[1:]
		default:
			spelled = append(spelled, word)
		}
	}
	return append(spelled, args...)
}

// reportSyntax prints a fault in the program's text, and passes any other error on.
func reportSyntax(env *command.Env, err error) error {
	failure, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	for _, line := range failure.Lines() {
		env.Warnf("%s", line)
	}
	return command.Exit(1)
}

func (in *invocation) addAssignment(assignment string) error {
	name, _, ok := strings.Cut(assignment, "=")
	if !ok {
		return command.Usagef("`%s' argument to `-v' not in `var=value' form", assignment)
	}
	if _, _, ok := cutAssignment(assignment); !ok {
		return command.Errorf("fatal: `%s' is not a legal variable name", name)
	}
	in.assignments = append(in.assignments, assignment)
	return nil
}

// cutAssignment splits an operand of the form NAME=VALUE.
func cutAssignment(operand string) (name, text string, ok bool) {
	name, text, ok = strings.Cut(operand, "=")
	return name, text, ok && syntax.IsName(strings.TrimPrefix(name, inPlaceNamespace))
}

// include returns a library's source the first time it is named, and an empty one after that.
func (in *invocation) include(name string) (syntax.Source, error) {
	library := strings.TrimSuffix(name, ".awk")
	in.inPlace = in.inPlace || library == "inplace"
	if library == "inplace" || in.included[library] {
		return syntax.Source{}, nil
	}
	in.included[library] = true
	return in.readSource(name)
}

func (in *invocation) readSource(name string) (syntax.Source, error) {
	input, err := in.openSource(name)
	var text []byte
	if err == nil {
		defer input.Close()
		text, err = io.ReadAll(input)
	}
	if err != nil {
		err = command.Errorf("fatal: cannot open source file `%s' for reading: %w", name, err)
	}
	return syntax.Source{Name: name, Text: string(text)}, err
}

// openSource looks for a file along AWKPATH, without and then with ".awk".
func (in *invocation) openSource(name string) (input *command.Input, err error) {
	directories := []string{""}
	if name != "-" && !strings.Contains(name, "/") {
		directories = strings.Split(in.env.Getenv("AWKPATH"), ":")
	}
	for _, suffix := range []string{"", ".awk"} {
		for _, directory := range directories {
			candidate := name + suffix
			if directory != "" {
				candidate = path.Join(directory, candidate)
			}
			if input, err = in.env.Open(candidate); !errors.Is(err, fs.ErrNotExist) {
				return input, err
			}
		}
	}
	return nil, err
}
