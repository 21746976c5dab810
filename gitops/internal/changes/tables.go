package changes

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// ColorOptions returns --color and --no-color. No stream is a terminal, so auto means never.
func ColorOptions(color *bool) []command.Option {
	return []command.Option{
		command.Func("--color[=WHEN]", func(when string) error {
			if *color = when == "" || when == "always"; !*color && when != "never" && when != "auto" {
				return command.Usagef("option `color' expects \"always\", \"auto\", or \"never\"")
			}
			return nil
		}, "always, never or auto"),
		command.Set("--no-color", color, false, "never"),
	}
}

func (o *Options) showPatch() { o.Format = o.Format&^NoOutput | Patch }

// Table returns the options that every command which prints changes has.
func (d *Differ) Table() []command.Option {
	table := append(d.formatTable(), d.patchTable()...)
	return append(append(table, d.selectionTable()...), ColorOptions(&d.Color)...)
}

func (d *Differ) formatTable() []command.Option {
	form := func(spelling string, format Format, help string) command.Option {
		return command.Do(spelling, func() { d.Format |= format }, help)
	}
	statSize := func(spelling string, target *int, help string) command.Option {
		return command.Func(spelling, func(value string) error {
			size, err := strconv.ParseUint(value, 10, 24)
			d.Format, *target = d.Format|Stat, int(size)
			if err != nil {
				return command.Usagef("%s expects a numerical value", spelling[:strings.IndexByte(spelling, '=')])
			}
			return nil
		}, help)
	}
	return []command.Option{
		command.Do("-p -u --patch", d.showPatch, "show a patch"),
		form("-s --no-patch", NoOutput, "show no changes"),
		form("--raw", Raw, "show modes, objects and statuses"),
		command.Do("--patch-with-raw", func() { d.Format = d.Format&^NoOutput | Raw | Patch }, "both"),
		command.Func("--stat[=WIDTH,NAME,COUNT]", d.setStat, "show a bar for each file"),
		command.Do("--patch-with-stat", func() { d.Format = d.Format&^NoOutput | Stat | Patch }, "both"),
		statSize("--stat-width=COLUMNS", &d.StatWidth, "the width of --stat"),
		statSize("--stat-name-width=COLUMNS", &d.statNameWidth, "the width of its names"),
		statSize("--stat-graph-width=COLUMNS", &d.BarWidth, "the width of its bars"),
		statSize("--stat-count=FILES", &d.statCount, "how many files it shows"),
		command.Do("--compact-summary", func() { d.Format, d.compactSummary = d.Format|Stat, true }, "--stat with modes"),
		form("--numstat", NumStat, "count added and deleted lines"),
		form("--shortstat", ShortStat, "count them over all files"),
		command.Func("-X[HOW] --dirstat[=HOW]", d.setDirStat, "show each directory's share"),
		command.Func("--dirstat-by-file[=HOW]", func(how string) error { return d.setDirStat("files," + how) }, "by files"),
		command.Func("--cumulative", func(string) error { return d.setDirStat("cumulative") }, "with its subdirectories"),
		form("--summary", Summary, "list creations, renames and changes of mode"),
		form("--name-only", NameOnly, "list the files"),
		form("--name-status", NameStatus, "list them with their statuses"),
		form("--check", Check, "report bad white space and conflict markers"),
		command.Flag("-z", &d.NulTerminated, "end names with NUL, and do not quote them"),
		d.AbbrevOption(),
		command.Do("--no-abbrev", func() { d.FullRaw, d.NoAbbrev = true, true }, "show whole object names"),
		command.Flag("--exit-code", &d.ExitCode, "exit with 1 if there are differences"),
		command.Text("--output=FILE", &d.OutputFile, "write to FILE"),
		command.Text("--line-prefix=TEXT", &d.LinePrefix, "start every line with TEXT"),
		command.Flag("--ext-diff", &d.External, "let diff.external or a driver's command show each change"),
		command.Flag("--textconv", &d.Textconv, "compare what a driver's textconv makes of each file"),
		command.Func("--color-moved[=MODE]", func(mode string) error {
			if mode == "" && d.moved.mode != "no" {
				return nil
			}
			return badValue("--color-moved", mode, d.moved.setMode(cmp.Or(mode, "default")))
		}, "colour moved lines: no, plain, blocks, zebra or dimmed-zebra").Negated(func() { d.moved.mode = "no" }),
		command.Func("--color-moved-ws=MODES", func(modes string) error {
			return badValue("--color-moved-ws", modes, d.moved.setSpacing(modes))
		}, "the white space that a moved line may change").Negated(func() { d.moved.spacing = "no" }),
		command.Func("--submodule[=FORM]", func(form string) error { return d.setSubmoduleForm(cmp.Or(form, "log")) },
			"show a submodule's change as short, log or diff"),
		command.Func("--ws-error-highlight=KINDS", d.setSpaceSigns, "show bad white space in old, new or context lines"),
	}
}

// AbbrevOption returns --abbrev, in which 0 is the least length and not, as for other commands, the whole name.
func (d *Differ) AbbrevOption() command.Option {
	return repo.AbbrevOption(&d.Abbrev, func() {
		d.FullRaw, d.NoAbbrev = false, false
		if d.Abbrev == object.HexSize && slices.Contains(d.git.Args, "--abbrev=0") {
			d.Abbrev = 4
		}
	})
}

func badValue(option, value string, err error) error {
	if err == nil {
		return nil
	}
	return command.Usagef("%s\nerror: bad %s argument: %s", err, option, value)
}

func (d *Differ) patchTable() []command.Option {
	ignore := func(spelling string, what diff.Ignore, help string) command.Option {
		return command.Do(spelling, func() { d.Lines.Ignore |= what }, help)
	}
	prefix := func(spelling string, target *string, help string) command.Option {
		return command.Func(spelling, func(value string) error { *target, d.hasPrefixes = value, true; return nil }, help)
	}
	indicator := func(kind string, at int) command.Option {
		return command.Func("--output-indicator-"+kind+"=CHARACTER", func(mark string) error {
			if len(mark) != 1 {
				return command.Usagef("output-indicator-%s expects a character, got '%s'", kind, mark)
			}
			d.indicators = d.indicators[:at] + mark + d.indicators[at+1:]
			return nil
		}, "what starts such a line")
	}
	var ignored []string
	return []command.Option{
		indicator("new", 0), indicator("old", 1), indicator("context", 2),
		command.Func("-U[LINES] --unified[=LINES]", func(value string) error {
			lines, err := strconv.ParseUint(cmp.Or(value, "3"), 10, 63)
			d.Lines.Context = int(min(lines, math.MaxInt32))
			if err != nil {
				return command.Usagef("--unified expects a numerical value")
			}
			d.showPatch()
			return nil
		}, "show a patch with LINES of context"),
		command.Count("--inter-hunk-context=LINES", &d.Layout.Between, "join hunks that are this near"),
		command.Flag("-W --function-context", &d.Layout.WholeFunctions, "show whole functions"),
		command.Func("--diff-algorithm=NAME", d.setAlgorithm, "myers, minimal, patience or histogram"),
		command.Flag("--minimal", &d.Lines.Minimal, "find the fewest changes"),
		command.Set("--patience", &d.Lines.Algorithm, diff.Patience, "anchor on unique lines"),
		command.Set("--histogram", &d.Lines.Algorithm, diff.Histogram, "anchor on rare lines"),
		command.Set("--indent-heuristic", &d.Lines.NoIndentHeuristic, false, "place hunks by indentation"),
		ignore("-w --ignore-all-space", diff.IgnoreAllSpace, "ignore all space"),
		ignore("-b --ignore-space-change", diff.IgnoreSpaceChange, "ignore how much space there is"),
		ignore("--ignore-space-at-eol", diff.IgnoreTrailingSpace, "ignore space that ends a line"),
		ignore("--ignore-cr-at-eol", diff.IgnoreTrailingCR, "ignore a carriage return that ends a line"),
		command.Flag("--ignore-blank-lines", &d.IgnoreBlankLines, "ignore changes of blank lines"),
		command.Func("-I --ignore-matching-lines=REGEX", func(pattern string) (err error) {
			ignored = append(ignored, pattern)
			d.IgnoredLines, err = regex.CompileAny(ignored, regex.Options{
				Syntax: regex.Extended, Multiline: true, OnLimit: fatal.Check,
			})
			if err != nil {
				return command.Usagef("invalid regex given to -I: '%s'", pattern)
			}
			return nil
		}, "ignore changes of matching lines"),
		command.Func("--word-diff[=MODE]", d.setWordStyle, "compare words: plain, color, porcelain or none"),
		command.Func("--word-diff-regex=REGEX", func(pattern string) error {
			d.wordPattern, d.words = pattern, cmp.Or(d.words, &plainWords)
			return nil
		}, "what a word is"),
		command.Func("--color-words[=REGEX]", func(pattern string) error {
			d.wordPattern = cmp.Or(pattern, d.wordPattern)
			return d.setWordStyle("color")
		}, "compare words, in colour"),
		command.Flag("-a --text", &d.AsText, "take binary files as text"),
		command.Do("--binary", func() { d.Binary = true; d.showPatch() }, "show a patch that can change binary files"),
		command.Flag("--full-index", &d.FullIndex, "show whole object names in a patch"),
		command.Flag("-D --irreversible-delete", &d.omitDeleted, "leave out the lines of deleted files"),
		prefix("--src-prefix=PREFIX", &d.OldPrefix, "in place of a/"),
		prefix("--dst-prefix=PREFIX", &d.NewPrefix, "in place of b/"),
		command.Do("--no-prefix", d.dropPrefixes, "show neither"),
	}
}

func (d *Differ) selectionTable() []command.Option {
	return []command.Option{
		command.Func("-M[SCORE] --find-renames[=SCORE]", func(score string) error {
			d.Detect = DetectRenames
			return d.SetScore(score)
		}, "find renames of at least SCORE (50%)"),
		command.Func("-C[SCORE] --find-copies[=SCORE]", func(score string) error {
			d.Detect = min(max(d.Detect+1, DetectCopies), DetectCopiesHarder)
			return d.SetScore(score)
		}, "find copies too"),
		command.Set("--find-copies-harder", &d.Detect, DetectCopiesHarder, "even of unchanged files").
			Negated(func() { d.Detect = min(d.Detect, DetectCopies) }),
		command.Set("--no-renames", &d.Detect, DetectNothing, "find neither"),
		command.Count("-l FILES", &d.RenameLimit, "give up on inexact renames past FILES"),
		command.Func("--diff-filter=LETTERS", func(letters string) error {
			if bad := strings.Trim(letters, "ACDMRTUXBacdmrtuxb*"); bad != "" {
				return command.Usagef("unknown change class '%c' in --diff-filter=%s", bad[0], letters)
			}
			d.Statuses += letters
			return nil
		}, "keep these statuses, or drop those in lower case"),
		command.Text("-S TEXT", &d.counted, "keep changes to how often TEXT occurs"),
		command.Flag("--pickaxe-regex", &d.countsRegex, "take that TEXT as a pattern").Negated(nil),
		command.Text("-G REGEX", &d.touched, "keep changes to matching lines"),
		command.Func("--find-object=OBJECT", func(name string) error {
			id, err := revision.Resolve(d.git.Repo(), name)
			d.objects = append(d.objects, id)
			if err != nil {
				return command.Usagef("unable to resolve '%s'", name)
			}
			return nil
		}, "keep changes from or to OBJECT"),
		command.Flag("--pickaxe-all", &d.keepAll, "then keep the other changes too"),
		command.Text("-O FILE", &d.orderFile, "order the files by the patterns in FILE"),
		command.Func("--rotate-to=FILE", func(name string) error { d.firstPath, d.skipsToFirst = name, false; return nil },
			"show FILE first, and those before it last"),
		command.Func("--skip-to=FILE", func(name string) error { d.firstPath, d.skipsToFirst = name, true; return nil },
			"leave out those before it"),
		command.Set("--rename-empty", &d.NoEmptyRenames, false, "take empty files as renamed too"),
		IgnoreSubmodulesOption(&d.IgnoreSubmodules),
		command.Flag("-R", &d.Reverse, "swap the sides"),
		command.Func("--relative[=DIR]", d.setRelative, "keep to a directory, and name files from it"),
		command.Set("--no-relative", &d.Relative, "", "do not"),
	}
}
