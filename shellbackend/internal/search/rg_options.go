package search

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

// dropEquals turns -g=GLOB into -gGLOB, as ripgrep's parser does.
func dropEquals(args []string) []string {
	const valued = "ABCEMTdefgjmrt"
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		word := args[i]
		if len(word) < 2 || word[0] != '-' || !strings.Contains(valued, word[1:2]) {
			continue
		}
		if len(word) == 2 {
			i++
		} else if len(word) > 3 && word[2] == '=' {
			args[i] = word[:2] + word[3:]
		}
	}
	return args
}

func (r *rgSettings) options(env *command.Env) []command.Option {
	return slices.Concat(
		r.patternOptions(env), r.fileOptions(), r.files.ignores.options(), r.lineOptions(), r.reportOptions(env),
	)
}

func (r *rgSettings) patternOptions(env *command.Env) []command.Option {
	p := &r.patterns
	return []command.Option{
		command.Func("-e --regexp=PATTERN", func(text string) error {
			p.texts, p.given = append(p.texts, text), true
			return nil
		}, "add a pattern"),
		command.Func("-f --file=FILE", func(name string) error {
			texts, err := arguments.ReadList(env, name, '\n')
			p.texts, p.given = append(p.texts, texts...), true
			return err
		}, "add the patterns in a file"),
		command.Flag("-F --fixed-strings", &p.fixed, "patterns are plain text"),
		command.Set("--no-fixed-strings", &p.fixed, false, "undo -F"),
		command.Flag("-P --pcre2", &p.perl, "allow look-around and back-references"),
		command.Set("--no-pcre2", &p.perl, false, "undo -P"),
		command.Flag("--auto-hybrid-regex", &p.hybrid, "use -P if the pattern needs it"),
		command.Func("--engine=ENGINE", p.setEngine, "default, pcre2 or auto"),
		command.Set("-i --ignore-case", &p.folding, foldAlways, "match either case"),
		command.Set("-S --smart-case", &p.folding, foldIfLower, "match either case if the pattern has no capital"),
		command.Set("-s --case-sensitive", &p.folding, foldNever, "undo -i and -S"),
		command.Do("-w --word-regexp", func() { p.WholeWord, p.WholeText = true, false }, "match whole words"),
		command.Do("-x --line-regexp", func() { p.WholeWord, p.WholeText = false, true }, "match whole lines"),
		command.Flag("-v --invert-match", &r.invert, "select the lines that do not match"),
		command.Flag("-U --multiline", &r.multiline, "let a match span lines"),
		command.Set("--no-multiline", &r.multiline, false, "undo -U"),
		command.Flag("--multiline-dotall", &p.DotAll, "let . match a newline"),
		command.Flag("--crlf", &p.crlf, "let $ match before a carriage return"),
		command.Flag("--no-unicode --no-pcre2-unicode", &p.Bytes, "each byte is a character"),
		command.Set("--unicode", &p.Bytes, false, "undo --no-unicode"),
		command.Set("--null-data", &r.delimiter, 0, "lines end in NUL"),
		rgCount("-m --max-count=NUM", "stop a file after NUM selected lines", &r.maxCount),
	}
}

func (r *rgSettings) fileOptions() []command.Option {
	f := &r.files
	glob := func(fold bool) func(string) error {
		return func(text string) error { f.globs = append(f.globs, rgGlob{text, fold}); return nil }
	}
	return []command.Option{
		command.Func("-g --glob=GLOB", glob(false), "search only the paths that match, or with ! skip them"),
		command.Func("--iglob=GLOB", glob(true), "the same, in either case"),
		command.Flag("--glob-case-insensitive", &f.foldGlobs, "every -g is an --iglob"),
		command.Func("-t --type=TYPE", f.types.chooser(true), "search only the files of a type"),
		command.Func("-T --type-not=TYPE", f.types.chooser(false), "skip the files of a type"),
		command.Func("--type-add=NAME:GLOB", f.types.add, "add to a type"),
		command.Func("--type-clear=TYPE", f.types.clear, "empty a type"),
		command.Flag("--type-list", &r.listTypes, "list the types"),
		command.Flag("--files", &r.listFiles, "list the files that would be searched"),
		command.Flag("-. --hidden", &f.hidden, "search hidden files"),
		command.Set("--no-hidden", &f.hidden, false, "undo --hidden"),
		command.Do("-u --unrestricted", f.unrestrict, "once: --no-ignore; twice: and --hidden; thrice: and --binary"),
		command.Flag("-L --follow", &f.follow, "follow links"),
		command.Set("--no-follow", &f.follow, false, "undo -L"),
		rgCount("-d --max-depth=NUM --maxdepth=NUM", "go at most NUM directories down", &f.maxDepth),
		command.Func("--max-filesize=SIZE", func(text string) (err error) {
			if f.maxSize, err = units.Parse(text); err != nil {
				return fmt.Errorf("invalid format for size '%s'", text)
			}
			return nil
		}, "skip larger files"),
		command.Func("--sort=KEY", f.sorter(false), "by path (as without it), modified, accessed or created"),
		command.Func("--sortr=KEY", f.sorter(true), "the same, in reverse"),
		command.Implied("--sort-files", "results always come in the order of their paths"),
		command.Flag("-a --text", &f.text, "search binary files as text"),
		command.Flag("--binary", &f.binary, "say whether binary files match"),
		command.Flag("-z --search-zip", &r.decoding.expand, "search inside gzip, bzip2, xz and zstd files"),
		command.Func("-E --encoding=NAME", r.decoding.setEncoding, "auto, none, utf-8, utf-16le, utf-16be or latin1"),
		rgCount("-j --threads=NUM", "use at most NUM cores", &r.threads),
		command.Implied("--mmap --no-mmap --one-file-system", "these change nothing in a workspace"),
		command.Implied("--no-config", "no configuration file is read"),
	}
}

func unescapeSeparator(text string) string {
	pairs := []string{`\t`, "\t", `\n`, "\n", `\r`, "\r", `\0`, "\x00", `\\`, `\`}
	for _, after := range strings.Split(text, `\x`)[1:] {
		digits := after[:min(2, len(after))]
		if decoded, err := hex.DecodeString(digits); err == nil && len(decoded) == 1 {
			pairs = append(pairs, `\x`+digits, string(decoded))
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (r *rgSettings) lineOptions() []command.Option {
	escaped := func(target *string, end string) func(string) error {
		return func(text string) error {
			*target = unescapeSeparator(text) + end
			return nil
		}
	}
	return []command.Option{
		command.Set("-n --line-number", &r.numbers, always, "print line numbers"),
		command.Set("-N --no-line-number", &r.numbers, never, "print no line numbers"),
		command.Set("--column", &r.columns, always, "print the column of a line's first match"),
		command.Set("--no-column", &r.columns, never, "undo --column"),
		command.Flag("-b --byte-offset", &r.byteOffsets, "print byte offsets"),
		command.Set("-H --with-filename", &r.files.labels, always, "print file names"),
		command.Set("-I --no-filename", &r.files.labels, never, "print no file names"),
		command.Set("--heading", &r.headings, always, "print a file's name once, above its lines"),
		command.Set("--no-heading", &r.headings, never, "undo --heading"),
		command.Flag("--vimgrep", &r.vimgrep, "print the line, with its place, for each match"),
		command.Flag("-o --only-matching", &r.onlyMatching, "print each match, not its line"),
		command.Func("-r --replace=TEXT", func(text string) error { r.replacement = &text; return nil },
			"print TEXT for each match; $1 and ${name} are its groups"),
		r.contextOption("-A --after-context=NUM", "print NUM lines after each", &r.after),
		r.contextOption("-B --before-context=NUM", "print NUM lines before each", &r.before),
		r.contextOption("-C --context=NUM", "print NUM lines around each", &r.before, &r.after),
		command.Flag("--passthru --passthrough", &r.passthru, "print every line"),
		command.Func("--context-separator=SEP", escaped(&r.separator, "\n"), "print SEP between groups of lines"),
		command.Set("--no-context-separator", &r.separator, "", "print nothing between groups"),
		command.Func("--field-match-separator=SEP", escaped(&r.matchMark, ""), "print SEP for :"),
		command.Func("--field-context-separator=SEP", escaped(&r.contextMark, ""), "print SEP for -"),
		rgCount("-M --max-columns=NUM", "leave out lines longer than NUM bytes", &r.maxColumns),
		command.Flag("--max-columns-preview", &r.preview, "show the start of those lines"),
		command.Flag("--trim", &r.trim, "drop the blanks that start a line"),
		command.Func("--color=WHEN", oneOf(&r.color, "error: --color takes never, auto, always or ansi",
			map[string]bool{"never": false, "auto": false, "always": true, "ansi": true}),
			"always, never, or auto (which is never)"),
		command.Func("--colors=SPEC", r.colors.set, "such as match:fg:blue, line:style:bold or path:none"),
		command.Do("-p --pretty", func() { r.pretty, r.headings, r.numbers = true, always, always },
			"--heading -n, and colour if TERM is set"),
	}
}

func (r *rgSettings) reportOptions(env *command.Env) []command.Option {
	return []command.Option{
		command.Set("-c --count", &r.report, reportCount, "count each file's selected lines"),
		command.Set("--count-matches", &r.report, reportMatchCount, "count each file's matches"),
		command.Flag("--include-zero", &r.includeZero, "print counts of 0"),
		command.Set("-l --files-with-matches", &r.list, reportMatching, "name the files that match"),
		command.Set("--files-without-match", &r.list, reportNotMatching, "name the files that do not"),
		command.Flag("-0 --null", &r.nullNames, "end file names with NUL"),
		command.Flag("-q --quiet", &r.quiet, "print nothing, and stop at the first match"),
		command.Flag("--json", &r.json, "print JSON Lines"),
		command.Flag("--stats", &r.stats, "end with totals"),
		command.Flag("--no-messages", &r.silent, "say nothing of files that cannot be read"),
		command.Implied("--line-buffered --block-buffered", "output is always written before waiting for input"),
		command.Func("-V --version", func(string) error {
			env.Stdout.Line("ripgrep 13.0.0 compatible (computerfs)")
			return command.Exit(0)
		}, "show the version"),
		command.Func("-h", func(string) error {
			_, err := command.Parser{Options: r.options(env)}.Parse(env, []string{"--help"})
			return err
		}, "show this help"),
	}
}

// contextOption is -A, -B or -C. The first two undo -C, on both sides.
func (r *rgSettings) contextOption(spelling, help string, sides ...*int) command.Option {
	return command.Func(spelling, func(text string) error {
		count, err := parseRgCount(spelling, text)
		if r.bothSides {
			r.before, r.after = 0, 0
		}
		for _, side := range sides {
			*side = count
		}
		r.bothSides = len(sides) == 2
		return err
	}, help)
}

func rgCount(spelling, help string, target *int) command.Option {
	return command.Func(spelling, func(text string) (err error) {
		*target, err = parseRgCount(spelling, text)
		return err
	}, help)
}

func parseRgCount(spelling, text string) (int, error) {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 {
		name, _, _ := strings.Cut(spelling[strings.Index(spelling, "--"):], "=")
		return 0, fmt.Errorf("error: Invalid value for '%s <NUM>': invalid digit found in string", name)
	}
	return count, nil
}
