// Package blame is git blame: it finds the commit that each line of a file came from.
package blame

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/linerange"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "blame", Usage: "[OPTION]... [REVISION] [--] FILE", Summary: "Show who last changed each line.", Run: run},
	{Name: "annotate", Usage: "[OPTION]... FILE [REVISION]", Summary: "The same as blame -c.", Run: run},
}

type blamer struct {
	tracer
	path, dateStyle                                 string
	ranges, ignoredNames, ignoreFiles               []string
	porcelain, everyLine, long, bare, emails        bool
	showsPath, showsNumber, blankBoundary           bool
	tabbed, progress, marksIgnored, marksUnblamable bool
	// contents names a file that stands in for the working one.
	contents string
	format   *pretty.Printer
	abbrev   int
	mailmap  *pretty.Mailmap
}

func (b *blamer) table() []command.Option {
	return []command.Option{
		command.List("-L RANGE", &b.ranges, "only START,END or :FUNCTION"),
		command.Flag("-p --porcelain", &b.porcelain, "print for a program"),
		command.Flag("--line-porcelain", &b.everyLine, "and describe the commit at every line"),
		command.Flag("-l", &b.long, "show whole commit names"),
		repo.AbbrevOption(&b.abbrev).Negated(func() { b.abbrev = object.HexSize }),
		command.Flag("-c", &b.tabbed, "part the columns with tabs"),
		command.Text("--contents=FILE", &b.contents, "explain FILE in place of the working file"),
		command.Unsupported("--text"),
		command.Flag("--textconv", &b.differ.Textconv, "explain what a driver's textconv makes of the file"),
		command.Text("--encoding=NAME", &b.format.Encoding, "print names in this encoding"),
		command.Set("--indent-heuristic", &b.options.NoIndentHeuristic, false, "place changes by indentation"),
		command.Flag("-s", &b.bare, "leave out author and date"),
		command.Flag("-e --show-email", &b.emails, "show addresses for names"),
		command.Flag("-f --show-name", &b.showsPath, "show each line's first file"),
		command.Flag("-n --show-number", &b.showsNumber, "show its first number"),
		command.Flag("-b", &b.blankBoundary, "leave out the names of boundary commits"),
		command.Flag("--root", &b.showRoot, "do not take a first commit as a boundary"),
		command.Set("-t", &b.dateStyle, "raw", "show raw times"),
		command.Text("--date=STYLE", &b.dateStyle, "as for git log"),
		command.Set("-w", &b.options.Ignore, diff.IgnoreAllSpace, "ignore white space"),
		command.Func("-M[SCORE]", func(score string) error {
			b.findsMoves = true
			return setScore(&b.moveScore, score)
		}, "follow lines that moved in the file"),
		command.Func("-C[SCORE]", func(score string) error {
			b.copyEffort++
			return setScore(&b.copyScore, score)
		}, "and from files that changed too; repeat for any file"),
		command.Flag("--minimal", &b.options.Minimal, "find the fewest changes"),
		command.Flag("--first-parent", &b.firstParent, "follow only first parents"),
		command.Func("--since=DATE", func(date string) error { b.since, _ = b.ParseDate(date); return nil }, "stop at DATE"),
		command.List("--ignore-rev=COMMIT", &b.ignoredNames, "look through a commit"),
		command.List("--ignore-revs-file=FILE", &b.ignoreFiles, "look through those in FILE"),
		command.Flag("--progress", &b.progress, "say when a long search is done"),
	}
}

func setScore(target *int, text string) error {
	score, err := strconv.Atoi(cmp.Or(text, "0"))
	*target = cmp.Or(score, *target)
	if err != nil || score < 0 {
		return command.Usagef("invalid score: %s", text)
	}
	return nil
}

func (b *blamer) configure() {
	settings := b.Config()
	b.dateStyle = cmp.Or(settings.Get("blame.date"), "iso")
	b.emails = settings.Bool("blame.showEmail", false)
	b.showRoot = settings.Bool("blame.showRoot", false)
	b.blankBoundary = settings.Bool("blame.blankBoundary", false)
	b.marksIgnored = settings.Bool("blame.markIgnoredLines", false)
	b.marksUnblamable = settings.Bool("blame.markUnblamableLines", false)
	b.options.NoIndentHeuristic = b.differ.Lines.NoIndentHeuristic
	for _, name := range settings.All("blame.ignoreRevsFile") {
		if name = b.ExpandHome(name); name != "" && !path.IsAbs(name) {
			name = b.FullPath(name)
		}
		b.ignoreFiles = append(b.ignoreFiles, name)
	}
	b.tabbed, b.differ.Textconv = b.Subcommand.Name == "annotate", true
}

func run(git *repo.Session) error {
	r, began := git.Repo(), time.Now()
	b := blamer{
		tracer:  tracer{Repo: r, differ: changes.NewPlain(git), moveScore: 20, copyScore: 40},
		mailmap: pretty.NewMailmap(r), format: pretty.New(r),
	}
	b.configure()
	before, after, dashes := git.ParseDashes(b.table()...)
	b.porcelain = b.porcelain || b.everyLine
	if b.porcelain && b.progress {
		return errors.New("--progress can't be used with --incremental or porcelain formats")
	}
	if !b.porcelain && !b.tabbed {
		b.Refuse("blame.coloring", "none")
	}
	if dashes && len(before) == 0 && len(after) == 2 {
		slices.Reverse(after)
	}
	if !dashes && len(before) == 2 && b.isRevision(before[1]) {
		slices.Reverse(before)
	}
	words := append(before, after...)
	if len(words) == 0 {
		return command.Usagef("a file is required")
	}
	b.path = r.TreePath(words[len(words)-1])
	b.readIgnored()
	start := b.start(words[:len(words)-1])
	lines := diff.Lines(b.read(start))
	ranges := []linerange.Range{{End: len(lines)}}
	if len(b.ranges) > 0 {
		ranges = linerange.File{Path: b.path, Lines: lines, Heading: b.differ.Headings(b.path)}.Resolve(b.ranges)
	}
	for _, wanted := range ranges {
		for i := wanted.Start; i < wanted.End; i++ {
			start.suspects = append(start.suspects, suspect{i, i})
		}
	}
	b.verdicts = make([]verdict, len(lines))
	count := len(start.suspects)
	b.trace(start)
	delay, err := strconv.Atoi(b.Getenv("GIT_PROGRESS_DELAY"))
	if err != nil {
		delay = 2
	}
	if b.progress && time.Since(began).Seconds() >= float64(delay) {
		b.Notef("Blaming lines: 100%% (%d/%[1]d), done.", count)
	}
	if b.porcelain {
		b.printPorcelain(lines)
	} else {
		b.printColumns(lines)
	}
	return nil
}

func (b *blamer) isRevision(word string) bool {
	_, err := revision.Resolve(b.Repo, word)
	return err == nil
}

func (b *blamer) readIgnored() {
	for _, file := range b.ignoreFiles {
		if file == "" {
			b.ignored = nil
			continue
		}
		if !b.Exists(file) {
			fatal.Stopf("could not open object name list: %s", b.FromTop(file))
		}
		for _, line := range b.Records(file, false) {
			name, _, _ := strings.Cut(line, "#")
			name = strings.TrimSpace(name)
			if _, ok := object.ParseID(name); !ok && name != "" {
				fatal.Stopf("invalid object name: %s", name)
			}
			if id, ok := revision.Commit(b.Repo, name); ok {
				b.ignored = append(b.ignored, id)
			}
		}
	}
	for _, name := range b.ignoredNames {
		id, ok := revision.Commit(b.Repo, name)
		b.ignored = append(b.ignored, id)
		if !ok {
			fatal.Stopf("cannot find revision %s to ignore", name)
		}
	}
}

// start returns the version of the file whose lines are explained.
func (b *blamer) start(revisions []string) *origin {
	w := revwalk.New(b.Repo)
	for _, word := range revisions {
		if !w.AddRevision(word) {
			fatal.Stopf("bad revision '%s'", word)
		}
	}
	tip := revwalk.Tip{Name: refs.Head}
	for _, each := range w.Tips {
		each.ID, _ = b.Objects.Peel(each.ID, object.TypeCommit)
		switch {
		case each.ID.IsZero():
			fatal.Stopf("Non commit %s?", each.Name)
		case each.Excluded:
			b.excluded = append(b.excluded, each.ID)
		case !tip.ID.IsZero():
			fatal.Stopf("More than one commit to dig from %s and %s?", each.Name, tip.Name)
		default:
			tip = each
		}
	}
	if b.contents != "" && !tip.ID.IsZero() {
		fatal.Stopf("cannot use --contents with final commit object name")
	}
	if tip.ID.IsZero() && b.HeadID().IsZero() {
		fatal.Stopf("no such ref: HEAD")
	}
	base := b.Objects.Commit(cmp.Or(tip.ID, b.HeadID()))
	entry, found := b.Objects.Lookup(base.Tree, b.path)
	found = found && entry.Mode.Type() == object.TypeBlob
	if tip.ID.IsZero() && b.WorkTree != "" {
		return b.workingOrigin(found)
	}
	if !found {
		fatal.Stopf("no such path %s in %s", b.path, tip.Name)
	}
	return &origin{commit: base, path: b.path, blob: entry.ID, isLink: entry.Mode == object.ModeSymlink}
}

func (b *blamer) workingOrigin(committed bool) *origin {
	files := worktree.Open(b.Repo)
	if !committed && !files.Staged.Has(b.path) {
		fatal.Stopf("no such path '%s' in HEAD", b.path)
	} else if b.contents == "" && files.Mode(b.path) == 0 {
		fatal.Stopf("Cannot lstat '%s': No such file or directory", b.path)
	}
	nobody := object.Signature{Name: "Not Committed Yet", Email: "not.committed.yet", When: b.Now()}
	draft := &object.Commit{
		Parents: []object.ID{b.HeadID()}, Author: nobody, Committer: nobody,
		Message: "Version of " + b.path + " from " + cmp.Or(b.contents, b.path),
	}
	for name := range strings.FieldsSeq(b.State("MERGE_HEAD")) {
		if id, ok := object.ParseID(name); ok {
			draft.Parents = append(draft.Parents, id)
		}
	}
	var content []byte
	if b.contents != "" {
		content = files.Clean(b.path, fatal.Must(b.ReadInput(b.contents)))
	} else {
		content = files.Read(b.path)
	}
	o := &origin{commit: draft, path: b.path, blob: object.Hash(object.TypeBlob, content)}
	o.isLink = files.Mode(b.path) == object.ModeSymlink
	o.content = append([]byte{}, b.convert(o, content)...)
	return o
}
