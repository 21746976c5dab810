package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type diffStyle int

const (
	styleNormal diffStyle = iota + 1
	styleUnified
	styleContext
	styleEd
	styleRCS
	styleColumns
	styleFormatted
)

type differ struct {
	env     *command.Env
	options diff.Options
	style   diffStyle
	// switches repeats the options as typed, for the line that opens each file of a directory.
	switches string

	brief, reportSame, asText, stripCR, ignoreBlank bool
	ignoredLines, headings                          []*regex.Regexp
	showFunction                                    bool
	labels                                          []string

	recursive, noFollow, absentIsEmpty, firstAbsentIsEmpty bool
	excluded                                               []*glob.Pattern
	startAt, fromFile, toFile                              string

	expandTabs, initialTab, bareBlanks, color bool
	leftOnly, hideCommon                      bool
	width, tabSize                            int
	formats                                   formats
}

func (d *differ) setStyle(style diffStyle) error {
	if d.style != 0 && d.style != style {
		return command.Usagef("conflicting output style options")
	}
	d.style = style
	return nil
}

func (d *differ) styleOption(spelling string, style diffStyle, help string) command.Option {
	return command.Func(spelling, func(value string) error {
		if style == styleUnified || style == styleContext {
			lines, err := strconv.ParseUint(value, 10, 63)
			if value == "" {
				lines = 3
			} else if err != nil {
				return command.Usagef("invalid context length '%s'", value)
			}
			d.options.Context = max(d.options.Context, int(min(lines, math.MaxInt32)))
		}
		return d.setStyle(style)
	}, help)
}

func (d *differ) ignoreOption(spelling string, ignore diff.Ignore, help string) command.Option {
	return command.Do(spelling, func() { d.options.Ignore |= ignore }, help)
}

func (d *differ) patternOption(spelling string, target *[]*regex.Regexp, help string) command.Option {
	return command.Func(spelling, func(value string) error {
		pattern, err := regex.Compile(value, regex.Options{Syntax: regex.Basic, OnLimit: d.env.Stop})
		*target = append(*target, pattern)
		return err
	}, help)
}

func sizeOption(spelling, noun string, target *int, help string) command.Option {
	return command.Func(spelling, func(value string) error {
		number, err := strconv.ParseUint(value, 10, 31)
		*target = int(number)
		if err != nil || number == 0 {
			return command.Usagef("invalid %s '%s'", noun, value)
		}
		return nil
	}, help)
}

func (d *differ) exclude(pattern string) error {
	d.excluded = append(d.excluded, glob.Compile(pattern, glob.Options{}))
	return nil
}

func (d *differ) excludeFrom(name string) error {
	patterns, err := arguments.ReadList(d.env, name, '\n')
	for _, pattern := range patterns {
		d.excluded = append(d.excluded, glob.Compile(strings.TrimRight(pattern, " \t\r"), glob.Options{}))
	}
	return err
}

func (d *differ) setColor(when string) error {
	if !slices.Contains([]string{"", "auto", "always", "never"}, when) {
		return command.Usagef("invalid color '%s'", when)
	}
	d.color = when == "always"
	return nil
}

func (d *differ) table(typedContext *int) []command.Option {
	return append([]command.Option{
		d.styleOption("--normal", styleNormal, "the default format"),
		d.styleOption("-u", styleUnified, "unified format"),
		d.styleOption("-U LINES", styleUnified, "the same, with LINES of context"),
		d.styleOption("--unified[=LINES]", styleUnified, "the same"),
		d.styleOption("-c", styleContext, "context format"),
		d.styleOption("-C LINES", styleContext, "the same, with LINES of context"),
		d.styleOption("--context[=LINES]", styleContext, "the same"),
		command.Count("-NUM", typedContext, "lines of context for -u or -c"),
		d.styleOption("-e --ed", styleEd, "an ed script"),
		d.styleOption("-n --rcs", styleRCS, "RCS format"),
		d.styleOption("-y --side-by-side", styleColumns, "two columns"),
		sizeOption("-W --width=COLUMNS", "width", &d.width, "the width of -y (130)"),
		command.Flag("--left-column", &d.leftOnly, "with -y, show common lines once"),
		command.Flag("--suppress-common-lines", &d.hideCommon, "with -y, hide common lines"),
		command.Flag("-q --brief", &d.brief, "only say whether files differ"),
		command.Flag("-s --report-identical-files", &d.reportSame, "also say when they do not"),
		command.Flag("-p --show-c-function", &d.showFunction, "name the function above each hunk"),
		d.patternOption("-F --show-function-line=REGEX", &d.headings, "name the matching line above each hunk"),
		command.List("-L --label=LABEL", &d.labels, "show LABEL for a file's name and time"),
		command.Flag("-t --expand-tabs", &d.expandTabs, "print tabs as spaces"),
		command.Flag("-T --initial-tab", &d.initialTab, "put a tab before each line"),
		sizeOption("--tabsize=COLUMNS", "tabsize", &d.tabSize, "the width of a tab (8)"),
		command.Flag("--suppress-blank-empty", &d.bareBlanks, "put no blank before an empty line"),
		command.Func("--color[=WHEN]", d.setColor, "always, never or auto"),
		command.Flag("-r --recursive", &d.recursive, "compare subdirectories"),
		command.Flag("--no-dereference", &d.noFollow, "compare symbolic links themselves"),
		command.Flag("-N --new-file", &d.absentIsEmpty, "take an absent file as empty"),
		command.Flag("-P --unidirectional-new-file", &d.firstAbsentIsEmpty, "the same, for the first only"),
		command.Func("-x --exclude=GLOB", d.exclude, "skip matching names"),
		command.Func("-X --exclude-from=FILE", d.excludeFrom, "skip names that match a line of FILE"),
		command.Text("-S --starting-file=NAME", &d.startAt, "skip names before NAME"),
		command.Text("--from-file=FILE", &d.fromFile, "compare FILE with each operand"),
		command.Text("--to-file=FILE", &d.toFile, "compare each operand with FILE"),
		d.ignoreOption("-i --ignore-case", diff.IgnoreCase, "ignore case"),
		d.ignoreOption("-E --ignore-tab-expansion", diff.IgnoreTabExpansion, "take tabs as spaces"),
		d.ignoreOption("-Z --ignore-trailing-space", diff.IgnoreTrailingSpace, "ignore space that ends a line"),
		d.ignoreOption("-b --ignore-space-change", diff.IgnoreSpaceChange, "ignore how much space there is"),
		d.ignoreOption("-w --ignore-all-space", diff.IgnoreAllSpace, "ignore all space"),
		command.Flag("-B --ignore-blank-lines", &d.ignoreBlank, "ignore changes of blank lines"),
		d.patternOption("-I --ignore-matching-lines=REGEX", &d.ignoredLines, "ignore changes of matching lines"),
		command.Flag("-a --text", &d.asText, "take binary files as text"),
		command.Flag("--strip-trailing-cr", &d.stripCR, "read CRLF as LF"),
		command.Flag("-d --minimal", &d.options.Minimal, "find the fewest changes"),
		command.Implied("-H --speed-large-files", "large files are always allowed for"),
		command.Implied("--binary", "files are always read as bytes"),
		command.Implied("--no-ignore-file-name-case", "case always counts in names"),
	}, d.formatOptions()...)
}

func (d *differ) parse() ([]string, error) {
	typedContext := -1
	operands, err := d.env.Parse(d.table(&typedContext)...)
	if err != nil {
		return nil, err
	}
	if d.style == 0 && d.showFunction {
		d.style, d.options.Context = styleContext, 3
	}
	if typedContext >= 0 && (d.style == styleUnified || d.style == styleContext) {
		d.options.Context = typedContext
	}
	if len(d.labels) > 2 {
		return nil, command.Errorf("too many file label options")
	}
	var switches []string
	unseen := operands
	for _, word := range slices.Backward(d.env.Args) {
		if last := len(unseen) - 1; last >= 0 && word == unseen[last] {
			unseen = unseen[:last]
		} else {
			switches = append(switches, " "+wording.QuoteIfNeeded(word))
		}
	}
	slices.Reverse(switches)
	d.switches = strings.Join(switches, "")
	if d.fromFile != "" || d.toFile != "" {
		return operands, nil
	}
	return operands, checkOperands(d.env, operands, 2, 2)
}

func runDiff(env *command.Env) error {
	d := differ{env: env, options: diff.Options{Algorithm: diff.GNU}, width: 130, tabSize: 8}
	operands, err := d.parse()
	if err != nil {
		return pointToHelp(env, err)
	}
	switch {
	case d.fromFile != "" && d.toFile != "":
		return command.Errorf("--from-file and --to-file both specified")
	case d.fromFile != "":
		for _, name := range operands {
			d.compareOperands(d.fromFile, name)
		}
	case d.toFile != "":
		for _, name := range operands {
			d.compareOperands(name, d.toFile)
		}
	default:
		d.compareOperands(operands[0], operands[1])
	}
	return nil
}
