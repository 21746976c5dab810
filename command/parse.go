package command

import (
	"slices"
	"strings"
)

// Parser reads a command line as GNU's getopt_long does: options may follow operands, letters may be
// joined, and a long option may be cut to any prefix that no other has.
type Parser struct {
	Options []Option
	// InOrder ends the options at the first operand, for a command that runs another.
	InOrder bool
	// KeepDashes leaves "--" among the operands, where git gives it a meaning.
	KeepDashes bool
	// IsOperand, if set, claims a word that starts with a dash, such as seq's -1.
	IsOperand func(word string) bool
	// OnOperand, if set, sees each operand at its place among the options.
	OnOperand func(word string)
	// Exact turns abbreviations of long options off.
	Exact bool
	// Negations reads --no-NAME as taking back --NAME, and the reverse, as git does. A row that has
	// the name comes first. See [Option.Negated].
	Negations bool
	// EndWord, if set, ends the options as "--" does, but is never kept.
	EndWord string
	// Usage and Summary replace the command's own in --help, for a subcommand.
	Usage, Summary string
}

// Parse reads env.Args and returns the operands. It answers --help and --version itself, and
// then returns Exit(0). An option that is not in the table is an error that names it.
func (env *Env) Parse(options ...Option) ([]string, error) {
	return Parser{Options: options}.Parse(env, env.Args)
}

// Parse is [Env.Parse] for the given arguments.
func (p Parser) Parse(env *Env, args []string) ([]string, error) {
	var operands []string
	keep := func(words ...string) {
		operands = append(operands, words...)
		for i := 0; p.OnOperand != nil && i < len(words); i++ {
			p.OnOperand(words[i])
		}
	}
	for len(args) > 0 {
		var err error
		switch word := args[0]; {
		case word == "--" && p.KeepDashes:
			keep(args...)
			args = nil
		case word == "--" || word == p.EndWord && word != "":
			keep(args[1:]...)
			args = nil
		case len(word) < 2 || word[0] != '-' || p.IsOperand != nil && p.IsOperand(word):
			count := 1
			if p.InOrder {
				count = len(args)
			}
			keep(args[:count]...)
			args = args[count:]
		case word[1] == '-':
			args, err = p.long(env, word, args[1:])
		default:
			args, err = p.short(word[1:], args[1:])
		}
		if err != nil {
			return nil, err
		}
	}
	return operands, nil
}

// long reads one long option, and returns the arguments that are left.
func (p Parser) long(env *Env, word string, rest []string) ([]string, error) {
	name, value, attached := strings.Cut(word, "=")
	option := p.find(name)
	if option == nil && (word == "--help" || word == "--version") {
		p.describe(env, word)
		return nil, Exit(0)
	}
	if option == nil && p.Negations {
		p.Options = slices.Concat(p.Options, p.negations())
		option = p.find(name)
	}
	// The opposite of an option that cannot be taken back must not pass for the start of another.
	if option == nil && (p.Exact || p.Negations && p.find(opposite(name)) != nil) {
		return nil, unrecognized(word)
	}
	if option == nil {
		var candidates []string
		if option, candidates = p.complete(name); len(candidates) > 1 {
			return nil, Usagef("option '%s' is ambiguous; possibilities: '%s'",
				name, strings.Join(candidates, "' '"))
		}
		if option == nil {
			return nil, unrecognized(word)
		}
		name = candidates[0]
	}
	switch arity := option.arity(); {
	case arity == noValue && attached:
		return nil, Usagef("option '%s' doesn't allow an argument", name)
	case arity == requiredValue && !attached:
		if len(rest) == 0 {
			return nil, Usagef("option '%s' requires an argument", name)
		}
		value, rest = rest[0], rest[1:]
	}
	return rest, option.set(value)
}

// negations returns a row for the opposite of each option that has one and lacks its own row.
func (p Parser) negations() (rows []Option) {
	for _, option := range p.Options {
		var names []string
		for name := range option.names {
			if option.unset != nil && strings.HasPrefix(name, "--") && p.find(opposite(name)) == nil {
				names = append(names, opposite(name))
			}
		}
		if len(names) > 0 {
			rows = append(rows, Do(strings.Join(names, " "), option.unset, ""))
		}
	}
	return rows
}

func opposite(name string) string {
	if positive, ok := strings.CutPrefix(name, "--no-"); ok {
		return "--" + positive
	}
	return "--no-" + strings.TrimPrefix(name, "--")
}

func unrecognized(word string) error { return Usagef("unrecognized option '%s'", word) }

// short reads a cluster of short options, and returns the arguments that are left.
func (p Parser) short(letters string, rest []string) ([]string, error) {
	for letters != "" {
		letter, value := letters[:1], ""
		option := p.find("-" + letter)
		if after := strings.TrimLeft(letters, "0123456789"); option == nil && after != letters {
			option, value, letters = p.find("-NUM"), letters[:len(letters)-len(after)], after
		} else {
			letters = letters[1:]
		}
		if option == nil {
			return nil, Usagef("invalid option -- '%s'", letter)
		}
		switch arity := option.arity(); {
		case value != "" || arity == noValue:
		case letters != "" || arity == optionalValue:
			value, letters = letters, ""
		case len(rest) == 0:
			return nil, Usagef("option requires an argument -- '%s'", letter)
		default:
			value, rest = rest[0], rest[1:]
		}
		if err := option.set(value); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func (p Parser) find(name string) *Option {
	for i := range p.Options {
		if !strings.Contains(p.Options[i].spelling, name) {
			continue
		}
		for known := range p.Options[i].names {
			if known == name {
				return &p.Options[i]
			}
		}
	}
	return nil
}

// complete returns the long options that start with prefix, and the last of them.
func (p Parser) complete(prefix string) (option *Option, names []string) {
	for i := range p.Options {
		for known := range p.Options[i].names {
			if strings.HasPrefix(known, prefix) {
				option, names = &p.Options[i], append(names, known)
				break
			}
		}
	}
	return option, names
}

func (p Parser) describe(env *Env, question string) {
	if question == "--version" {
		env.Stdout.Line(env.Name + " (computerfs)")
		return
	}
	if p.Usage == "" && p.Summary == "" {
		p.Usage, p.Summary = env.command.Usage, env.command.Summary
	}
	env.Stdout.Printf("Usage: %s %s\n%s\n\n", env.Name, p.Usage, p.Summary)
	for _, option := range p.Options {
		if !option.hidden {
			env.Stdout.Printf("  %-28s  %s\n", strings.ReplaceAll(option.spelling, " -", ", -"), option.help)
		}
	}
	env.Stdout.Printf("  %-28s  %s\n", "--help", "show this help")
}
