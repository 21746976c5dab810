package search

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
)

type rgSettings struct {
	query
	rgPrinter
	// list is -l or --files-without-match, which a count overrides.
	list report
	// bothSides says that -C gave the context.
	bothSides bool

	files    rgFiles
	patterns rgPatterns
	decoding rgDecoder

	numbers, headings, columns choice
	quiet, json, color, pretty bool
	listFiles, listTypes       bool
}

// rewordUsage turns the option parser's words for an unknown option into ripgrep's.
func rewordUsage(message string) string {
	for prefix, dashes := range map[string]string{"unrecognized option '": "", "invalid option -- '": "-"} {
		if rest, ok := strings.CutPrefix(message, prefix); ok {
			name, _, _ := strings.Cut(strings.TrimSuffix(rest, "'"), "=")
			return "Found argument '" + dashes + name + "' which wasn't expected, or isn't valid in this context"
		}
	}
	return message
}

func rg(env *command.Env) error {
	err := runRg(env)
	if _, exit := errors.AsType[command.Exit](err); err == nil || exit || env.Context.Err() != nil {
		return err
	}
	// ripgrep does not put its name before a message.
	if command.IsUsage(err) {
		fmt.Fprintf(env.Stderr(), "error: %v\n\nFor more information try --help\n", rewordUsage(err.Error()))
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok {
		fmt.Fprintln(env.Stderr(), (&rgPrinter{}).failure(failed.Path, err))
	} else {
		fmt.Fprintln(env.Stderr(), err)
	}
	return command.Exit(statusTrouble)
}

func runRg(env *command.Env) error {
	r := &rgSettings{
		query: query{delimiter: '\n', maxCount: unlimited},
		rgPrinter: rgPrinter{
			separator: "--\n", matchMark: ":", contextMark: "-", summaryEnd: "\n", colors: defaultRgColors(),
		},
		files: rgFiles{maxDepth: unlimited, maxSize: unlimited},
	}
	names, err := command.Parser{Options: r.options(env), Exact: true}.Parse(env, dropEquals(env.Args))
	switch {
	case err != nil:
		return err
	case r.listTypes:
		r.files.types.list(env.Stdout)
		return nil
	case r.listFiles:
		return r.printFiles(env, names)
	case !r.patterns.given && len(names) == 0:
		return command.Usagef("The following required arguments were not provided:\n    <PATTERN>")
	case !r.patterns.given:
		r.patterns.texts, names = names[:1], names[1:]
	}
	r.patterns.Pause = env.CheckInterrupt
	if r.pattern, err = r.patterns.compile(r.multiline, r.delimiter); err != nil {
		return err
	}
	if terminal := env.Getenv("TERM"); r.pretty && terminal != "" && terminal != "dumb" {
		r.color = true
	}
	r.settle()
	return r.search(env, names)
}

// settle works out what the options mean together.
func (r *rgSettings) settle() {
	r.printer, r.decoder = &r.rgPrinter, &r.decoding
	r.countMatches = r.stats
	r.column = r.columns.or(r.vimgrep)
	r.heading = r.headings.or(false) && !r.vimgrep
	r.numbered = r.numbers.or(r.column || r.vimgrep || r.json)
	r.multiline = r.multiline && r.patterns.spansLines()
	if r.vimgrep && r.files.labels == byDefault {
		r.files.labels = always
	}
	if !r.color {
		r.colors = rgColors{}
	}
	if r.patterns.crlf {
		r.summaryEnd = "\r\n"
	}
	if r.before == 0 && r.after == 0 {
		r.separator = ""
	}
	r.between = r.separator
	if r.heading {
		r.between = "\n"
	}
	switch {
	case r.quiet:
		r.report = reportNothing
	case r.json:
		r.printer, r.report, r.between = jsonPrinter{&r.rgPrinter}, reportLines, ""
	case r.report == reportLines:
		r.report = r.list
	case r.report == reportCount && (r.onlyMatching || r.multiline) && !r.invert:
		r.report = reportMatchCount
	case r.report == reportMatchCount && r.invert:
		r.report = reportCount
	}
}

func (r *rgSettings) search(env *command.Env, names []string) error {
	start := time.Now()
	p := newPool(env, &r.query)
	defer p.close()
	found := 0
	err := r.files.walk(env, names, true, func(file target) error {
		found++
		return p.add(file)
	})
	if err != nil {
		return err
	}
	p.finish()
	if found == 0 && len(names) == 0 {
		p.total.failed = true
		fmt.Fprintln(env.Stderr(),
			"No files were searched, which means ripgrep probably applied a filter you didn't expect.")
	}
	if r.json {
		printJSONSummary(env.Stdout, p.total, time.Since(start))
	} else if r.stats {
		printStats(env.Stdout, p.total, time.Since(start))
	}
	if r.report == reportNotMatching {
		p.total.matchingFiles = p.total.files - p.total.matchingFiles
	}
	return r.status(p.total)
}

func (r *rgSettings) printFiles(env *command.Env, names []string) error {
	var total tally
	err := r.files.walk(env, names, false, func(file target) error {
		env.CheckInterrupt()
		if file.err != nil {
			total.failed = true
			if !r.silent {
				fmt.Fprintln(env.Stderr(), r.failure(file.name, file.err))
			}
		} else {
			total.matchingFiles++
			if !r.quiet {
				env.Stdout.Text(file.name)
				env.Stdout.Text(r.nameEnd("\n"))
			}
		}
		return nil
	})
	return cmp.Or(err, r.status(total))
}

func printStats(out *command.Output, total tally, elapsed time.Duration) {
	out.Printf("\n%d matches\n%d matched lines\n%d files contained matches\n%d files searched\n",
		total.matches, total.lines, total.matchingFiles, total.files)
	out.Printf("%d bytes printed\n%d bytes searched\n%.6f seconds spent searching\n%.6[3]f seconds\n",
		total.printed, total.searched, elapsed.Seconds())
}
