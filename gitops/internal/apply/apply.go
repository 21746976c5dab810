// Package apply is git apply and git am.
package apply

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "apply", Usage: "[OPTION]... [PATCH]...", Summary: "Apply a patch.", Run: runApply},
	{Name: "am", Usage: "[OPTION]... [MAILBOX]...", Summary: "Commit the patches in some mails.", Run: runAm},
}

// settings say how a patch is applied.
type settings struct {
	strip, leastContext                            int
	directory, whitespace                          string
	words                                          []string
	filters                                        []pathFilter
	check, index, cached, threeWay, reverse        bool
	reject, verbose, quiet, recount, zeroContext   bool
	looseSpace, allowEmpty, intentToAdd, alsoApply bool
}

type pathFilter struct {
	pattern *glob.Pattern
	include bool
}

func newSettings(git *repo.Session) settings {
	_, _ = git.FindRepo() // its settings count, if there is one
	s := settings{strip: 1, leastContext: math.MaxInt}
	fatal.Check(s.setWhitespace(cmp.Or(git.Config().Get("apply.whitespace"), "warn")))
	switch how := git.Config().Get("apply.ignoreWhitespace"); how {
	case "change":
		s.looseSpace = true
	case "", "no", "none", "never", "false":
	default:
		fatal.Stopf("unrecognized whitespace ignore option '%s'", how)
	}
	return s
}

// IsWhitespaceAction reports whether a word is a value of --whitespace.
func IsWhitespaceAction(word string) bool {
	return slices.Contains([]string{"nowarn", "warn", "fix", "strip", "error", "error-all"}, word)
}

func (s *settings) setWhitespace(action string) error {
	s.whitespace = action
	if !IsWhitespaceAction(action) {
		return command.Usagef("unrecognized whitespace option '%s'", action)
	}
	return nil
}

// passed is an option that am passes on to apply.
type passed struct {
	spelling, help string
	set            func(value string) error
}

func (s *settings) passedOptions() []passed {
	filter := func(include bool) func(string) error {
		return func(pattern string) error {
			s.filters = append(s.filters, pathFilter{glob.Compile(pattern, glob.Options{}), include})
			return nil
		}
	}
	count := func(target *int) func(string) error {
		return func(digits string) (err error) {
			if *target, err = strconv.Atoi(digits); err != nil || *target < 0 {
				return command.Usagef("expected a number, not '%s'", digits)
			}
			return nil
		}
	}
	flag := func(target *bool, value bool) func(string) error {
		return func(string) error {
			*target = value
			return nil
		}
	}
	return []passed{
		{"-p COUNT", "drop COUNT leading directories (1)", count(&s.strip)},
		{"-C LINES", "let only LINES of context match", count(&s.leastContext)},
		{"--directory=DIR", "put DIR before each path", func(dir string) error {
			s.directory = dir
			return nil
		}},
		{"--include=GLOB", "patch matching files", filter(true)},
		{"--exclude=GLOB", "leave matching files alone", filter(false)},
		{"--reject", "apply what fits, and write the rest to .rej files", flag(&s.reject, true)},
		{"--ignore-whitespace --ignore-space-change", "let any blanks match any others", flag(&s.looseSpace, true)},
		{"--no-ignore-whitespace --no-ignore-space-change", "do not", flag(&s.looseSpace, false)},
		{"--whitespace=ACTION", "on bad white space: nowarn, warn, fix or error", s.setWhitespace},
	}
}

// table returns the options that apply and am share, after more. Those that am passes on are noted
// in s.words.
func (s *settings) table(more ...command.Option) []command.Option {
	for _, option := range s.passedOptions() {
		name := option.spelling[:strings.IndexAny(option.spelling+" ", " =")]
		if strings.Contains(option.spelling, "=") {
			name += "="
		}
		more = append(more, command.Func(option.spelling, func(value string) error {
			s.words = append(s.words, name+value)
			return option.set(value)
		}, option.help))
	}
	return append(more,
		command.Flag("-3 --3way", &s.threeWay, "merge, if the patch names its blobs"),
		command.Flag("-q --quiet", &s.quiet, "report less"))
}

func runApply(git *repo.Session) error {
	d := changes.NewPlain(git)
	s := newSettings(git)
	form := func(spelling string, format changes.Format, help string) command.Option {
		return command.Do(spelling, func() { d.Format |= format }, help)
	}
	names := git.Parse(s.table(
		command.Flag("--check", &s.check, "only see whether it applies"),
		form("--stat", changes.Stat, "only show its size"), form("--numstat", changes.NumStat, "only count its lines"),
		form("--summary", changes.Summary, "only list creations and renames"),
		command.Flag("--apply", &s.alsoApply, "and apply it all the same"),
		command.Flag("--index", &s.index, "patch the index too"),
		command.Flag("--cached", &s.cached, "patch only the index"),
		command.Flag("-N --intent-to-add", &s.intentToAdd, "mark new files as to be added"),
		command.Flag("-R --reverse", &s.reverse, "undo it"),
		command.Flag("--recount", &s.recount, "distrust the sizes of hunks"),
		command.Flag("--unidiff-zero", &s.zeroContext, "allow hunks with no context"),
		command.Flag("--allow-empty", &s.allowEmpty, "allow input with no patch"),
		command.Flag("-v --verbose", &s.verbose, "report each file"),
		command.Implied("--binary --allow-binary-replacement", "binary patches are always allowed"),
	)...)
	if s.reject && s.threeWay {
		git.Notef("error: options '--reject' and '--3way' cannot be used together")
		return command.Exit(repo.StatusFatal)
	}
	if len(names) == 0 {
		names = []string{"-"}
	}
	s.index, s.verbose = s.index || s.threeWay || s.cached, s.verbose || s.reject
	for _, name := range names {
		text, err := git.ReadInput(name)
		if err != nil {
			git.Notef("error: can't open patch '%s': %w", name, err)
			return command.Exit(repo.StatusFatal)
		}
		if name == "-" {
			name = "<stdin>"
		}
		a := newApplier(git, s, d)
		if err := a.run(name, text, s.alsoApply || !s.check && d.Format == 0); err != nil {
			return err
		}
	}
	return nil
}

// applier applies one input. Nothing is written until all of it is known to fit.
type applier struct {
	*repo.Session
	settings
	differ *changes.Differ
	// repo and files are nil outside a repository.
	repo  *repo.Repo
	files *worktree.Tree
	// results holds what each patched path will be, and order the paths.
	results map[string]*result
	order   []string
	// faulty counts the lines with bad white space, and mended those that were changed for it.
	faulty, mended int
	// unclean is set by a reject or a conflict.
	unclean bool
	// fromTop ignores the current directory.
	fromTop bool
	// input names the patch in messages.
	input string
}

func newApplier(git *repo.Session, s settings, d *changes.Differ) *applier {
	a := &applier{Session: git, settings: s, differ: d, results: map[string]*result{}}
	if found, err := git.FindRepo(); err == nil {
		a.repo = found
	} else if s.index {
		git.Notef("error: '--index' outside a repository")
		fatal.Check(command.Exit(repo.StatusFatal))
	}
	return a
}

func (a *applier) run(name string, text []byte, writes bool) error {
	files, err := a.read(name, text)
	if err != nil {
		a.Notef("error: %w", err)
		return command.Exit(repo.StatusFatal)
	}
	switch {
	case writes && a.repo != nil:
		err = worktree.Edit(a.repo, func(tx *worktree.Transaction) error {
			a.files = tx.Tree
			if err := a.prepare(files); err != nil {
				return err
			}
			a.write(tx)
			return nil
		})
	case writes:
		if err = a.prepare(files); err == nil {
			a.writeOutside()
		}
	case a.check:
		if a.repo != nil {
			a.files = worktree.Open(a.repo)
		}
		err = a.prepare(files)
	}
	if err != nil {
		return err
	}
	a.describe(files)
	if writes {
		a.reportSpace()
	}
	if a.unclean && a.threeWay && !a.cached {
		rerere.Run(a.repo, nil)
	}
	if a.unclean {
		return command.Exit(1)
	}
	return nil
}

// read returns the patches that are wanted, with each name made a path from the top of the tree.
func (a *applier) read(name string, text []byte) (files []*patch.File, err error) {
	a.input = name
	reader := patch.NewReader(text)
	reader.Strict, reader.Recount = true, a.recount
	for seen := false; ; seen = true {
		file, err := reader.Next()
		fault, ok := errors.AsType[*patch.SyntaxError](err)
		if ok && fault.Fault == patch.Headless {
			return nil, fmt.Errorf("patch fragment without header at line %d: %s", fault.Line, strings.TrimSpace(fault.Text))
		}
		if ok && fault.Fault == patch.BadMode {
			return nil, fmt.Errorf("invalid mode on line %d: %s", fault.Line, strings.TrimSpace(fault.Text))
		}
		if ok {
			return nil, fmt.Errorf("corrupt patch at line %d", fault.Line)
		}
		if err != nil && !seen && !a.allowEmpty {
			return nil, errors.New(`No valid patches in input (allow with "--allow-empty")`)
		}
		if err != nil {
			break
		}
		if (file.IsRename || file.IsCopy) && (file.Old.Absent || file.New.Absent) {
			return nil, fmt.Errorf("inconsistent header lines before line %d", file.Line)
		}
		if a.reverse {
			file.Reverse()
		}
		if err := a.locate(file); err != nil {
			return nil, err
		}
		if a.wants(file.New.Name) {
			files = append(files, file)
			a.checkSpace(file)
		}
	}
	if a.reverse {
		slices.Reverse(files)
	}
	return files, a.refuseFaults()
}

func (a *applier) prefix() string {
	if a.repo == nil || a.fromTop {
		return ""
	}
	return a.repo.Prefix
}

func (a *applier) stripIsGiven() bool {
	return slices.ContainsFunc(a.words, func(word string) bool { return strings.HasPrefix(word, "-p") })
}

func (a *applier) locate(file *patch.File) error {
	old, new := &file.Old, &file.New
	for _, side := range []*patch.Side{old, new} {
		name, ok := patch.Strip(side.Name, a.strip)
		switch {
		case side.Name == patch.NoFile:
			side.Name = ""
			continue
		case side.Moved != "":
			name, ok = patch.Strip(side.Moved, max(a.strip-1, 0))
		case !file.Git && !strings.Contains(side.Name, "/"):
			name, ok = side.Name, true
		}
		if !ok {
			return fmt.Errorf("git diff header lacks filename information when removing %d leading pathname component (line %d)",
				a.strip, file.Line)
		}
		side.Name = strings.TrimPrefix(name, "./")
		if a.directory != "" {
			side.Name = strings.TrimSuffix(a.directory, "/") + "/" + side.Name
		}
		// As in git, a plain patch whose names start with the current directory was made at the top.
		if !file.Git && (a.stripIsGiven() || !strings.HasPrefix(side.Name, a.prefix())) {
			side.Name = a.prefix() + side.Name
		}
		if !object.SafePath(side.Name) {
			return fmt.Errorf("invalid path '%s'", side.Name)
		}
	}
	if !file.IsRename && !file.IsCopy {
		if new.Name == "" || old.Name != "" && strings.HasPrefix(new.Name, old.Name) {
			new.Name = old.Name
		}
		old.Name = new.Name
	}
	return nil
}

func (a *applier) wants(path string) bool {
	for _, filter := range a.filters {
		if filter.pattern.Match(path) {
			return filter.include
		}
	}
	return strings.HasPrefix(path, a.prefix()) &&
		!slices.ContainsFunc(a.filters, func(f pathFilter) bool { return f.include })
}

func (a *applier) tell(format string, args ...any) {
	if !a.quiet {
		a.Notef(format, args...)
	}
}
