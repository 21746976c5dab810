package find

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

// maxNesting bounds parentheses and negations, which are read by recursion.
const maxNesting = 1000

// parser compiles an expression. Its loosest operator is the comma, then -o, then -a, then !.
type parser struct {
	*finder
	words []string
	// previous is the last operator or predicate that was read.
	previous string
	nesting  int

	// origin is when ages are counted from, and syntax the dialect of -regex.
	origin time.Time
	syntax *regex.Syntax

	hasAction, deletes, prunes bool
	roots                      []string
	rootsListed                bool
	outputs                    map[string]*command.Output
}

func (p *parser) parse() (predicate, error) {
	expression := always
	if len(p.words) > 0 {
		var err error
		if expression, err = p.list(); err != nil {
			return nil, err
		}
	}
	switch {
	case len(p.words) > 0:
		return nil, errors.New("you have too many ')'")
	case p.deletes && p.prunes && !p.depthFirst:
		return nil, errors.New("The -delete action automatically turns on -depth, but -prune does nothing when " +
			"-depth is in effect.  If you want to carry on anyway, just explicitly use the -depth option.")
	}
	p.depthFirst = p.depthFirst || p.deletes
	if p.hasAction {
		return expression, nil
	}
	show := printPath(p.env.Stdout, '\n')
	return func(file *command.Node) bool { return expression(file) && show(file) }, nil
}

func always(*command.Node) bool { return true }

func (p *parser) peek(words ...string) bool {
	return len(p.words) > 0 && slices.Contains(words, p.words[0])
}

func (p *parser) accept(words ...string) bool {
	found := p.peek(words...)
	if found {
		p.previous, p.words = p.words[0], p.words[1:]
	}
	return found
}

// series reads operands for as long as more says that another follows.
func series(operand func() (predicate, error), more func() bool) ([]predicate, error) {
	var operands []predicate
	for first := true; first || more(); first = false {
		next, err := operand()
		if err != nil {
			return nil, err
		}
		operands = append(operands, next)
	}
	return operands, nil
}

// until evaluates operands in order, and stops at the first that gives the deciding value.
func (p *parser) until(deciding bool, operands []predicate) predicate {
	if len(operands) == 1 {
		return operands[0]
	}
	return func(file *command.Node) bool {
		for _, operand := range operands {
			if operand(file) == deciding || p.quit {
				return deciding
			}
		}
		return !deciding
	}
}

func (p *parser) list() (predicate, error) {
	operands, err := series(p.alternatives, func() bool { return p.accept(",") })
	for i, operand := range operands {
		if i < len(operands)-1 {
			operands[i] = func(file *command.Node) bool { operand(file); return true }
		}
	}
	return p.until(false, operands), err
}

func (p *parser) alternatives() (predicate, error) {
	operands, err := series(p.conjunction, func() bool { return p.accept("-o", "-or") })
	return p.until(true, operands), err
}

func (p *parser) conjunction() (predicate, error) {
	operands, err := series(p.unary, func() bool {
		return p.accept("-a", "-and") || len(p.words) > 0 && !p.peek("-o", "-or", ",", ")")
	})
	return p.until(false, operands), err
}

func (p *parser) unary() (predicate, error) {
	if p.nesting++; p.nesting > maxNesting {
		return nil, command.Errorf("the expression exceeds the nesting limit of %d", maxNesting)
	}
	defer func() { p.nesting-- }()
	if err := p.checkOperand(); err != nil {
		return nil, err
	}
	switch {
	case p.accept("!", "-not"):
		operand, err := p.unary()
		return func(file *command.Node) bool { return !operand(file) }, err
	case p.accept("("):
		inner, err := p.list()
		if err == nil && !p.accept(")") {
			err = errUnclosed
		}
		return inner, err
	}
	return p.primary()
}

var errUnclosed = errors.New("invalid expression; I was expecting to find a ')' somewhere but did not see one.")

// checkOperand refuses the end of the words, or an operator, where an operand must stand.
func (p *parser) checkOperand() error {
	switch {
	case len(p.words) == 0 && p.previous == "(":
		return errors.New("invalid expression; expected to find a ')' but didn't see one. " +
			"Perhaps you need an extra predicate after '('")
	case len(p.words) == 0:
		return command.Errorf("expected an expression after '%s'", p.previous)
	case p.peek(")") && p.previous == "(":
		return errors.New("invalid expression; empty parentheses are not allowed.")
	case p.peek(")"):
		return command.Errorf("expected an expression between '%s' and ')'", p.previous)
	case p.peek("-o", "-or", "-a", "-and", ","):
		return command.Errorf("invalid expression; you have used a binary operator '%s' with nothing before it.",
			p.words[0])
	}
	return nil
}

func (p *parser) primary() (predicate, error) {
	name, previous := p.words[0], p.previous
	p.previous, p.words = name, p.words[1:]
	if simple := p.withoutArgument(name); simple != nil {
		return simple, nil
	}
	switch compile := p.withArgument(name); {
	case compile != nil && len(p.words) > 0:
		argument := p.words[0]
		p.words = p.words[1:]
		return compile(argument)
	case compile != nil:
		return nil, command.Errorf("missing argument to `%s'", name)
	case name == "-exec" || name == "-execdir" || name == "-ok" || name == "-okdir":
		return p.execution(name)
	case name == "-help" || name == "--help" || name == "-version" || name == "--version":
		_, err := command.Parser{}.Parse(p.env, []string{"--" + strings.TrimLeft(name, "-")})
		return nil, err
	case strings.HasPrefix(name, "-"):
		return nil, command.Errorf("unknown predicate `%s'", name)
	}
	message := "paths must precede expression: `" + name + "'"
	if _, err := p.env.FS.Lstat(name); err == nil {
		message += "\nfind: possible unquoted pattern after predicate `" + previous + "'?"
	}
	return nil, errors.New(message)
}

func (p *parser) withoutArgument(name string) predicate {
	switch name {
	case "-true", "-readable", "-writable":
	case "-xdev", "-mount", "-noleaf", "-warn", "-nowarn", "-ignore_readdir_race", "-noignore_readdir_race":
	case "-depth", "-d":
		p.depthFirst = true
	case "-follow":
		p.follow = command.FollowAll
	case "-daystart":
		year, month, day := p.now.Date()
		p.origin = time.Date(year, month, day+1, 0, 0, 0, 0, p.now.Location())
	case "-false":
		return func(*command.Node) bool { return false }
	case "-empty":
		return p.isEmpty
	case "-executable":
		return p.isExecutable
	case "-nouser":
		return func(file *command.Node) bool { _, known := accounts.Users.Name(file.UID); return !known }
	case "-nogroup":
		return func(file *command.Node) bool { _, known := accounts.Groups.Name(file.GID); return !known }
	case "-prune":
		p.prunes = true
		return func(*command.Node) bool { p.pruned = true; return true }
	case "-quit":
		return func(*command.Node) bool { p.quit = true; return false }
	case "-delete":
		p.deletes, p.hasAction = true, true
		return p.delete
	case "-print", "-print0", "-ls":
		p.hasAction = true
		return p.printer(name[1:], p.env.Stdout)
	default:
		return nil
	}
	return always
}

// compiler makes a predicate from its argument.
type compiler func(argument string) (predicate, error)

func (p *parser) withArgument(name string) compiler {
	named := func(compile func(name, argument string) (predicate, error)) compiler {
		return func(argument string) (predicate, error) { return compile(name, argument) }
	}
	switch name {
	case "-maxdepth", "-mindepth":
		return named(p.depthOption)
	case "-regextype":
		return p.syntaxOption
	case "-files0-from":
		return p.rootsOption
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-lname", "-ilname":
		return named(p.globTest)
	case "-regex", "-iregex":
		return named(p.regexTest)
	case "-type", "-xtype":
		return named(p.typeTest)
	case "-size":
		return sizeTest
	case "-perm":
		return p.permissionTest
	case "-links", "-inum", "-uid", "-gid", "-user", "-group", "-samefile":
		return named(p.numberTest)
	case "-atime", "-ctime", "-mtime", "-amin", "-cmin", "-mmin":
		return named(p.ageTest)
	case "-newer", "-anewer", "-cnewer":
		return func(file string) (predicate, error) { return p.newerTest(name[1], 'm', file) }
	case "-fstype":
		return func(name string) (predicate, error) {
			return func(*command.Node) bool { return name == fileSystemName }, nil
		}
	case "-printf":
		return func(format string) (predicate, error) { return p.formatter(p.env.Stdout, format) }
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		return named(p.filePrinter)
	}
	if fields, ok := strings.CutPrefix(name, "-newer"); ok && len(fields) == 2 &&
		strings.Contains("acm", fields[:1]) && strings.Contains("acmt", fields[1:]) {
		return func(reference string) (predicate, error) { return p.newerTest(fields[0], fields[1], reference) }
	}
	return nil
}

func (p *parser) depthOption(name, argument string) (predicate, error) {
	depth, err := strconv.ParseUint(argument, 10, 31)
	if err != nil {
		return nil, command.Errorf("Expected a positive decimal integer argument to %s, but got %s",
			name, wording.Cite(p.env, argument))
	}
	if name == "-maxdepth" {
		p.maxDepth = int(depth)
	} else {
		p.minDepth = int(depth)
	}
	return always, nil
}

func (p *parser) syntaxOption(name string) (predicate, error) {
	switch name {
	case "findutils-default", "emacs":
		p.syntax = nil
	case "posix-basic", "posix-minimal-basic", "ed", "grep", "sed":
		p.syntax = new(regex.Basic)
	case "posix-extended", "posix-egrep", "egrep":
		p.syntax = new(regex.Extended)
	case "awk", "gnu-awk", "posix-awk":
		p.syntax = new(regex.Awk)
	default:
		return nil, command.Errorf("Unknown regular expression type %s; valid types are "+
			"emacs, posix-basic, posix-extended, posix-awk, awk, ed, egrep, grep and sed.", wording.Cite(p.env, name))
	}
	return always, nil
}

func (p *parser) rootsOption(name string) (predicate, error) {
	if len(p.roots) > 0 {
		return nil, command.Errorf("extra operand %s\nfind: file operands cannot be combined with -files0-from",
			wording.Cite(p.env, p.roots[0]))
	}
	roots, err := arguments.ReadList(p.env, name, 0)
	if err != nil {
		return nil, command.Errorf("cannot open %s for reading: %w", wording.Cite(p.env, name), err)
	}
	p.roots, p.rootsListed = roots, true
	return always, nil
}
