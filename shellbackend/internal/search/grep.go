package search

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
)

const grepUsage = "[OPTION]... PATTERNS [FILE]..."

type grepSettings struct {
	query
	grepPrinter
	files grepFiles

	matcher      byte // one of E, F, G and P, or 0
	regex        regex.Options
	patterns     []string
	havePatterns bool
	context      int
	count, quiet bool
	list         report
	expand       bool
}

func grepCommand(name, summary string, preset grepSettings) command.Command {
	return command.Command{
		Name: name, Usage: grepUsage, Summary: summary, FailureStatus: statusTrouble,
		Run: func(env *command.Env) error { return grep(env, preset) },
	}
}

func (g *grepSettings) patternOptions(env *command.Env) []command.Option {
	matcher := func(letter byte) func(string) error {
		return func(string) error {
			if g.matcher = cmp.Or(g.matcher, letter); g.matcher != letter {
				return errors.New("conflicting matchers specified")
			}
			return nil
		}
	}
	return []command.Option{
		command.Func("-E --extended-regexp", matcher('E'), "patterns are extended regular expressions"),
		command.Func("-F --fixed-strings", matcher('F'), "patterns are plain text"),
		command.Func("-G --basic-regexp", matcher('G'), "patterns are basic regular expressions"),
		command.Func("-P --perl-regexp", matcher('P'), "the pattern is a Perl regular expression"),
		command.Func("-e --regexp=PATTERNS", func(text string) error {
			g.patterns, g.havePatterns = append(g.patterns, strings.Split(text, "\n")...), true
			return nil
		}, "add patterns, one a line"),
		command.Func("-f --file=FILE", func(name string) error {
			patterns, err := arguments.ReadList(env, name, '\n')
			g.patterns, g.havePatterns = append(g.patterns, patterns...), true
			return err
		}, "add the patterns in a file"),
		command.Flag("-i -y --ignore-case", &g.regex.FoldCase, "match either case"),
		command.Set("--no-ignore-case", &g.regex.FoldCase, false, "undo -i"),
		command.Flag("-w --word-regexp", &g.regex.WholeWord, "match whole words"),
		command.Flag("-x --line-regexp", &g.regex.WholeText, "match whole lines"),
		command.Flag("-v --invert-match", &g.invert, "select the lines that do not match"),
		command.Set("-z --null-data", &g.delimiter, 0, "lines end in NUL"),
		command.Func("-m --max-count=NUM", g.setMaxCount, "stop a file after NUM selected lines"),
	}
}

func (g *grepSettings) outputOptions(env *command.Env) []command.Option {
	return []command.Option{
		command.Flag("-n --line-number", &g.numbered, "print line numbers"),
		command.Flag("-b --byte-offset", &g.byteOffsets, "print byte offsets"),
		command.Set("-H --with-filename", &g.files.labels, always, "print file names"),
		command.Set("-h --no-filename", &g.files.labels, never, "print no file names"),
		command.Text("--label=LABEL", &g.files.stdinName, "the name of the standard input"),
		command.Flag("-o --only-matching", &g.onlyMatching, "print each match, not its line"),
		command.Flag("-q --quiet --silent", &g.quiet, "print nothing, and stop at the first match"),
		command.Flag("-s --no-messages", &g.silent, "say nothing of files that cannot be read"),
		command.Set("-l --files-with-matches", &g.list, reportMatching, "name the files that match"),
		command.Set("-L --files-without-match", &g.list, reportNotMatching, "name the files that do not"),
		command.Flag("-c --count", &g.count, "count each file's selected lines"),
		command.Flag("-T --initial-tab", &g.tabs, "start each line's text at a tab stop"),
		command.Flag("-Z --null", &g.nullNames, "end file names with NUL"),
		command.Func("-A --after-context=NUM", contextLength(&g.after), "print NUM lines after each"),
		command.Func("-B --before-context=NUM", contextLength(&g.before), "print NUM lines before each"),
		command.Func("-C --context=NUM", contextLength(&g.context), "print NUM lines around each"),
		command.Func("-NUM", contextLength(&g.context), "the same as -C NUM"),
		command.Func("--group-separator=SEP", func(text string) error { g.separator = &text; return nil },
			"print SEP, not --, between groups of lines"),
		command.Set("--no-group-separator", &g.separator, nil, "print nothing between groups"),
		command.Func("--color[=WHEN] --colour[=WHEN]", func(when string) error { return g.setColor(env, when) },
			"always, never, or auto (which is never)"),
		command.Implied("--line-buffered", "output is always written before waiting for input"),
		command.Implied("-U --binary", "carriage returns are always kept"),
		command.Func("-V --version", func(string) error {
			env.Stdout.Line("grep (GNU grep) 3.8 compatible (computerfs)")
			return command.Exit(0)
		}, "show the version"),
	}
}

func contextLength(target *int) func(string) error {
	return func(text string) (err error) {
		if *target, err = strconv.Atoi(text); *target < 0 || errors.Is(err, strconv.ErrSyntax) {
			return fmt.Errorf("%s: invalid context length argument", text)
		}
		return nil
	}
}

func (g *grepSettings) setMaxCount(text string) (err error) {
	if g.maxCount, err = strconv.Atoi(text); errors.Is(err, strconv.ErrSyntax) {
		return errors.New("invalid max count")
	}
	if g.maxCount < 0 {
		g.maxCount = unlimited
	}
	return nil
}

func grep(env *command.Env, g grepSettings) error {
	env.Name = "grep" // the others are scripts around it
	g.delimiter, g.maxCount, g.before, g.after, g.context = '\n', unlimited, -1, -1, -1
	g.separator, g.files.stdinName = new("--"), "(standard input)"
	names, err := env.Parse(slices.Concat(g.patternOptions(env), g.outputOptions(env), g.files.options(env))...)
	if command.IsUsage(err) || err == nil && !g.havePatterns && len(names) == 0 {
		if err != nil {
			env.Warnf("%v", err)
		}
		fmt.Fprintf(env.Stderr(), "Usage: grep %s\nTry 'grep --help' for more information.\n", grepUsage)
		return command.Exit(statusTrouble)
	}
	if err != nil {
		return err
	}
	if !g.havePatterns {
		g.patterns, names = strings.Split(names[0], "\n"), names[1:]
	}
	g.settle(env)
	if err := g.compile(env); err != nil {
		return err
	}
	if g.report != reportNotMatching && (g.maxCount == 0 || len(g.patterns) == 0 && !g.invert) {
		return command.Exit(statusNoMatch)
	}
	p := newPool(env, &g.query)
	defer p.close()
	if err := g.files.search(p, names); err != nil {
		return err
	}
	return g.status(p.total)
}

// settle works out what the options mean together.
func (g *grepSettings) settle(env *command.Env) {
	g.printer, g.anyBytes = &g.grepPrinter, env.ByteLocale()
	switch {
	case g.quiet:
		g.report = reportNothing
	case g.list != reportLines:
		g.report = g.list
	case g.count:
		g.report = reportCount
	}
	if max(g.before, g.after, g.context) >= 0 && g.separator != nil {
		g.between = string(paint(nil, g.colors.separator, *g.separator)) + "\n"
	}
	for _, length := range []*int{&g.before, &g.after} {
		if *length < 0 {
			*length = max(g.context, 0)
		}
	}
	if g.expand {
		g.decoder = expander{}
	}
}

// expander is the decoder of zgrep.
type expander struct{}

func (expander) decode(_ string, content io.Reader) (io.Reader, error) { return codec.Expand(content) }
func (expander) leavesAlone(string, []byte) bool                       { return false }

func (g *grepSettings) compile(env *command.Env) (err error) {
	g.regex.Lenient, g.regex.Bytes, g.regex.Pause = true, g.anyBytes, env.CheckInterrupt
	switch g.matcher {
	case 'E':
		g.regex.Syntax = regex.Extended
	case 'F':
		g.regex.Syntax = regex.Fixed
	case 'P':
		g.regex.Syntax = regex.Perl
		if len(g.patterns) > 1 {
			return errors.New("the -P option only supports a single pattern")
		}
	}
	if g.pattern, err = regex.CompileAny(g.patterns, g.regex); err != nil {
		return err
	}
	for _, warning := range g.pattern.Warnings() {
		env.Warnf("warning: %s", warning)
	}
	return nil
}
