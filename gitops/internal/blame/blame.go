// Package blame is git blame: it finds the commit that each line of a file came from.
package blame

import (
	"cmp"
	"slices"
	"strings"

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
}

type blamer struct {
	tracer
	path, dateStyle                          string
	ranges, ignoredNames, ignoreFiles        []string
	porcelain, everyLine, long, bare, emails bool
	showsPath, showsNumber, blankBoundary    bool
	abbrev                                   int
	mailmap                                  *pretty.Mailmap
}

func (b *blamer) table() []command.Option {
	return []command.Option{
		command.List("-L RANGE", &b.ranges, "only START,END or :FUNCTION"),
		command.Flag("-p --porcelain", &b.porcelain, "print for a program"),
		command.Flag("--line-porcelain", &b.everyLine, "and describe the commit at every line"),
		command.Flag("-l", &b.long, "show whole commit names"),
		repo.AbbrevOption(&b.abbrev),
		command.Flag("-s", &b.bare, "leave out author and date"),
		command.Flag("-e --show-email", &b.emails, "show addresses for names"),
		command.Flag("-f --show-name", &b.showsPath, "show each line's first file"),
		command.Flag("-n --show-number", &b.showsNumber, "show its first number"),
		command.Flag("-b", &b.blankBoundary, "leave out the names of boundary commits"),
		command.Flag("--root", &b.showRoot, "do not take a first commit as a boundary"),
		command.Set("-t", &b.dateStyle, "raw", "show raw times"),
		command.Text("--date=STYLE", &b.dateStyle, "as for git log"),
		command.Set("-w", &b.options.Ignore, diff.IgnoreAllSpace, "ignore white space"),
		command.Flag("-M", &b.findsMoves, "follow lines that moved in the file"),
		command.Do("-C", func() { b.copyEffort++ }, "and from files that changed too; repeat for any file"),
		command.Flag("--minimal", &b.options.Minimal, "find the fewest changes"),
		command.Flag("--first-parent", &b.firstParent, "follow only first parents"),
		command.Func("--since=DATE", func(date string) error { b.since, _ = b.ParseDate(date); return nil }, "stop at DATE"),
		command.List("--ignore-rev=COMMIT", &b.ignoredNames, "look through a commit"),
		command.List("--ignore-revs-file=FILE", &b.ignoreFiles, "look through those in FILE"),
		command.Implied("--no-progress", "no progress is shown"),
	}
}

func run(git *repo.Session) error {
	r := git.Repo()
	b := blamer{tracer: tracer{Repo: r}, mailmap: pretty.NewMailmap(r)}
	b.ignoreFiles = r.Config().All("blame.ignoreRevsFile")
	b.dateStyle, b.emails = cmp.Or(r.Config().Get("blame.date"), "iso"), r.Config().Bool("blame.showEmail", false)
	before, after, dashes := git.ParseDashes(b.table()...)
	if !dashes && len(before) == 2 && git.Exists(before[0]) && !git.Exists(before[1]) {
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
		ranges = linerange.File{Path: b.path, Lines: lines, Heading: changes.NewPlain(git).Headings(b.path)}.Resolve(b.ranges)
	}
	for _, wanted := range ranges {
		for i := wanted.Start; i < wanted.End; i++ {
			start.suspects = append(start.suspects, suspect{i, i})
		}
	}
	b.verdicts = make([]verdict, len(lines))
	b.trace(start)
	if b.porcelain || b.everyLine {
		b.printPorcelain(lines)
	} else {
		b.printColumns(lines)
	}
	return nil
}

func (b *blamer) readIgnored() {
	for _, file := range b.ignoreFiles {
		for _, line := range b.Records(file, false) {
			name, _, _ := strings.Cut(line, "#")
			b.ignoredNames = append(b.ignoredNames, strings.Fields(name)...)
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
		if each.Excluded {
			b.excluded = append(b.excluded, each.ID)
		} else {
			tip = each
		}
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
	return &origin{commit: base, path: b.path, blob: entry.ID}
}

func (b *blamer) workingOrigin(committed bool) *origin {
	files := worktree.Open(b.Repo)
	if !committed && !files.Staged.Has(b.path) {
		fatal.Stopf("no such path '%s' in HEAD", b.path)
	} else if files.Mode(b.path) == 0 {
		fatal.Stopf("Cannot lstat '%s': No such file or directory", b.path)
	}
	nobody := object.Signature{Name: "Not Committed Yet", Email: "not.committed.yet", When: b.Now()}
	draft := &object.Commit{
		Parents: []object.ID{b.HeadID()}, Author: nobody, Committer: nobody,
		Message: "Version of " + b.path + " from " + b.path,
	}
	for name := range strings.FieldsSeq(b.State("MERGE_HEAD")) {
		if id, ok := object.ParseID(name); ok {
			draft.Parents = append(draft.Parents, id)
		}
	}
	content := append([]byte{}, files.Read(b.path)...)
	return &origin{commit: draft, path: b.path, blob: object.Hash(object.TypeBlob, content), content: content}
}
