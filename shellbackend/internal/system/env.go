package system

import (
	"errors"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

var envCommand = command.Command{
	Name: "env", Usage: "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]", FailureStatus: statusWrapperFailed,
	Summary: "Run a command with changed variables, or print them.", Run: runEnv,
}

var printenvCommand = command.Command{
	Name: "printenv", Usage: "[OPTION]... [NAME]...", Summary: "Print exported variables.", UsageStatus: 2,
	Run: printenv,
}

type envOptions struct {
	empty bool
	unset []string
	dir   string
	end   string
}

func runEnv(env *command.Env) error {
	o := envOptions{end: "\n"}
	args, err := o.parse(env)
	if err != nil {
		return err
	}
	environ := []string{}
	if len(args) > 0 && args[0] == "-" {
		args = args[1:]
	} else if !o.empty {
		environ = append(environ, env.Shell.Environ()...)
	}
	for _, name := range o.unset {
		if name == "" || strings.Contains(name, "=") {
			return command.Errorf("cannot unset %s: %w", wording.Cite(env, name), syscall.EINVAL)
		}
		environ = slices.DeleteFunc(environ, isVariable(name))
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, _, _ := strings.Cut(args[0], "=")
		if at := slices.IndexFunc(environ, isVariable(name)); at >= 0 {
			environ[at] = args[0]
		} else {
			environ = append(environ, args[0])
		}
	}
	return o.run(env, environ, args)
}

func isVariable(name string) func(entry string) bool {
	return func(entry string) bool { return strings.HasPrefix(entry, name+"=") }
}

func (o *envOptions) parse(env *command.Env) ([]string, error) {
	var split []string
	parser := command.Parser{InOrder: true, Options: []command.Option{
		command.Flag("-i --ignore-environment", &o.empty, "start with no variables"),
		command.List("-u --unset=NAME", &o.unset, "remove a variable"),
		command.Text("-C --chdir=DIR", &o.dir, "run the command in DIR"),
		command.Set("-0 --null", &o.end, "\x00", "end each line with NUL"),
		command.List("-S --split-string=TEXT", &split, "split TEXT into arguments, for a #! line"),
	}}
	args, err := parser.Parse(env, env.Args)
	if err != nil || split == nil {
		return args, err
	}
	words, err := splitWords(env, strings.Join(split, " "))
	if err != nil {
		return nil, err
	}
	return parser.Parse(env, append(words, args...))
}

func (o *envOptions) run(env *command.Env, environ, args []string) error {
	switch {
	case len(args) == 0 && o.dir != "":
		return command.Usagef("must specify command with --chdir (-C)")
	case len(args) == 0:
		for _, entry := range environ {
			env.Stdout.Text(entry + o.end)
		}
		return nil
	case o.end != "\n":
		return command.Usagef("cannot specify --null (-0) with command")
	case o.dir != "":
		if _, err := env.FS.Chdir(o.dir); err != nil {
			return command.Errorf("cannot change directory to %s: %w", wording.Quote(o.dir), err)
		}
	}
	exit := runAs(env, command.Call{Args: args, Environ: environ, Dir: o.dir}, wording.Cite(env, args[0]))
	if errors.Is(exit, command.Exit(command.StatusNotFound)) && strings.ContainsAny(args[0], " \t\n\v\f\r") &&
		len(env.Shell.LookPath(args[0])) == 0 {
		env.Warnf("use -[v]S to pass options in shebang lines")
	}
	return exit
}

// splitWords reads the text of -S, which has quotes, backslashes, ${NAME} and # comments.
func splitWords(env *command.Env, text string) (words []string, err error) {
	var quote byte
	between := true
	add := func(part string) {
		if between {
			words, between = append(words, ""), false
		}
		words[len(words)-1] += part
	}
	for text != "" {
		c, length := text[0], 1
		closing := strings.IndexByte(text, '}')
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
			add("")
		case quote == 0 && strings.Contains(" \t\n\v\f\r", text[:1]):
			between = true
		case quote == 0 && strings.HasPrefix(text, `\_`):
			between, length = true, 2
		case c == '#' && between:
			return words, nil
		case c == '\\' && len(text) > 1 && (quote != '\'' || text[1] == '\'' || text[1] == '\\'):
			add(strings.NewReplacer("_", " ", "n", "\n", "t", "\t", "r", "\r", "f", "\f", "v", "\v").Replace(text[1:2]))
			length = 2
		case c == '$' && quote != '\'':
			if !strings.HasPrefix(text, "${") || closing < 0 {
				return nil, command.Errorf("only ${VARNAME} expansion is supported, error at: %s", text)
			}
			if value, set := env.Shell.LookupEnv(text[2:closing]); set {
				add(value)
			}
			length = closing + 1
		default:
			add(text[:1])
		}
		text = text[length:]
	}
	if quote != 0 {
		return nil, errors.New("no terminating quote in -S string")
	}
	return words, nil
}

func printenv(env *command.Env) error {
	end := "\n"
	names, err := parseWrapper(env, command.Set("-0 --null", &end, "\x00", "end each line with NUL"))
	if err != nil {
		return err
	}
	if len(names) == 0 {
		for _, entry := range env.Shell.Environ() {
			env.Stdout.Text(entry + end)
		}
	}
	for _, name := range names {
		if value, set := env.Shell.LookupEnv(name); set {
			env.Stdout.Text(value + end)
		} else {
			env.Status = 1
		}
	}
	return nil
}
