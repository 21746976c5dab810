package find

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

var xargsCommand = command.Command{
	Name: "xargs", Usage: "[OPTION]... [COMMAND [ARG]...]", Run: xargs,
	Summary: "Run COMMAND (echo unless given) with more arguments read from the input.",
}

type xargsOptions struct {
	itemSyntax
	file, placeholder                     string
	maxArgs, maxLines, maxBytes, parallel int
	skipEmpty, verbose, exact             bool
}

func xargs(env *command.Env) error {
	o := xargsOptions{file: "-", maxBytes: maxCommandBytes, parallel: 1}
	template, err := command.Parser{InOrder: true, Options: o.table(env)}.Parse(env, env.Args)
	if err != nil {
		return err
	}
	if len(template) == 0 {
		template = []string{"echo"}
	}
	input, err := env.Open(o.file)
	if err != nil {
		return command.Errorf("Cannot open input file %s: %w", wording.Cite(env, o.file), err)
	}
	defer input.Close()
	o.wholeLines = o.placeholder != ""
	runner := newRunner(env, &o)
	defer runner.wait()
	items := newItemReader(env, input, o.itemSyntax)
	if o.wholeLines {
		err = o.runEach(template, items, runner)
	} else {
		err = o.runBatches(template, items, runner)
	}
	return cmp.Or(err, runner.finish())
}

func (o *xargsOptions) table(env *command.Env) []command.Option {
	number := func(spelling string, least int, set func(int), help string) command.Option {
		return command.Func(spelling, func(text string) error {
			if text == "" && strings.Contains(spelling, "[") {
				text = "1"
			}
			value, err := strconv.Atoi(text)
			if err != nil {
				return command.Usagef("invalid number \"%s\" for %s option", text, spelling[:2])
			}
			if value < least {
				return command.Usagef("value %s for %s option should be >= %d", text, spelling[:2], least)
			}
			set(value)
			return nil
		}, help)
	}
	// -I, -L and -n each undo the others, but -n 1 is what -I does anyway.
	group := func(option, placeholder string, lines, args int) {
		if args == 1 && o.placeholder != "" {
			return
		}
		o.warnOfConflict(env, option)
		o.placeholder, o.maxLines, o.maxArgs = placeholder, lines, args
	}
	replace := func(text string) error { group("--replace/-I/-i", cmp.Or(text, "{}"), 0, 0); return nil }
	return []command.Option{
		command.Set("-0 --null", &o.delimiter, "\x00", "items end in NUL, and have no quoting"),
		command.Func("-d --delimiter=CHARACTER", o.setDelimiter, "items end in CHARACTER, and have no quoting"),
		command.Text("-a --arg-file=FILE", &o.file, "read items from FILE"),
		command.Text("-E WORD", &o.endWord, "stop at this item"),
		command.Text("-e[WORD] --eof[=WORD]", &o.endWord, "as -E"),
		command.Func("-I TEXT", replace, "run once a line, with the line in place of TEXT"),
		command.Func("-i[TEXT] --replace[=TEXT]", replace, "as -I; TEXT is {} unless given"),
		number("-L LINES", 1, func(n int) { group("-L", "", n, 0) }, "use at most LINES lines a run"),
		number("-l[LINES] --max-lines[=LINES]", 1, func(n int) { group("--max-lines/-l", "", n, 0) }, "as -L"),
		number("-n --max-args=N", 1, func(n int) { group("--max-args/-n", "", 0, n) }, "use at most N items a run"),
		number("-s --max-chars=N", 1, func(n int) { o.maxBytes = n }, "keep a command line within N bytes"),
		number("-P --max-procs=N", 0, func(n int) { o.parallel = n }, "run N at a time; 0 is as many as allowed"),
		command.Flag("-r --no-run-if-empty", &o.skipEmpty, "run nothing if there are no items"),
		command.Flag("-t --verbose", &o.verbose, "print each command before it runs"),
		command.Flag("-x --exit", &o.exact, "fail if the items of -n do not fit in -s"),
	}
}

func (o *xargsOptions) warnOfConflict(env *command.Env, option string) {
	var earlier string
	switch {
	case o.placeholder != "" && option != "--replace/-I/-i":
		earlier = "--replace"
	case o.maxLines > 0 && option != "-L" && option != "--max-lines/-l":
		earlier = "--max-lines"
	case o.maxArgs > 0 && option != "--max-args/-n":
		earlier = "--max-args"
	default:
		return
	}
	env.Warnf("warning: options %s and %s are mutually exclusive, ignoring previous %[1]s value", earlier, option)
}

func (o *xargsOptions) setDelimiter(text string) error {
	delimiter, _ := (cformat.Octal | cformat.Hex).Expand(nil, text)
	if len(delimiter) != 1 {
		return command.Errorf("Invalid input delimiter specification %s: the delimiter must be either a single "+
			"character or an escape sequence starting with \\.", text)
	}
	o.delimiter = string(delimiter)
	return nil
}

func (o *xargsOptions) runEach(template []string, items *itemReader, runner *runner) error {
	for items.next() {
		args := slices.Clone(template)
		for i := 1; i < len(args); i++ {
			if len(args[i])+strings.Count(args[i], o.placeholder)*len(items.item) > o.maxBytes {
				return errors.New("command too long")
			}
			args[i] = strings.ReplaceAll(args[i], o.placeholder, items.item)
		}
		if err := runner.start(args); err != nil {
			return err
		}
	}
	return items.err
}

func (o *xargsOptions) runBatches(template []string, items *itemReader, runner *runner) error {
	var batch []string
	fixed, size, lines := len(strings.Join(template, " "))+1, 0, 0
	mustRun := !o.skipEmpty
	run := func() error {
		args := slices.Concat(template, batch)
		batch, size, lines, mustRun = batch[:0], 0, 0, false
		return runner.start(args)
	}
	var err error
	for err == nil && items.next() {
		if fixed+size+len(items.item) >= o.maxBytes && len(batch) > 0 {
			if o.exact && o.maxArgs > 0 || o.maxLines > 0 {
				return errors.New("argument list too long")
			}
			if err := run(); err != nil {
				return err
			}
		}
		if fixed+len(items.item) >= o.maxBytes {
			return errors.New("argument line too long")
		}
		batch, size = append(batch, items.item), size+len(items.item)+1
		if items.endsLine {
			lines++
		}
		if len(batch) == o.maxArgs || lines > 0 && lines == o.maxLines {
			err = run()
		}
	}
	if err == nil && items.err != nil {
		runner.env.Fail(items.err) // what came before it still runs, and its status counts
	}
	if err == nil && (len(batch) > 0 || mustRun && items.err == nil) {
		err = run()
	}
	return err
}
