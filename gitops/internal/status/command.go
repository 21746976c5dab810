package status

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/columns"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// Style says how a report is printed.
type Style struct {
	// Format is long, short, v1 or v2. With "none", no setting makes it short.
	Format            string
	Stash, Nul, Amend bool
	// Committing words the report as git commit does.
	Committing bool
	// verbosity counts -v.
	verbosity int
	// counts is --ahead-behind, and branch is --branch, if the command line says.
	counts, branch *bool
	layout         columns.Layout
	palette
	// commented is status.displayCommentPrefix.
	commented bool
}

// Options returns the options that git status shares with git commit.
func (s *Style) Options(query *Query) []command.Option {
	usual := func() { s.Format = "none" }
	return []command.Option{
		command.Set("--short", &s.Format, "short", "one line a file").Negated(usual),
		command.Set("--long", &s.Format, "long", "the usual sections").Negated(usual),
		command.Func("--porcelain[=VERSION]", func(version string) error {
			if s.Format = "v" + cmp.Or(strings.TrimPrefix(version, "v"), "1"); s.Format != "v1" && s.Format != "v2" {
				return fmt.Errorf("unsupported porcelain version '%s'", version)
			}
			return nil
		}, "a stable format, v1 or v2").Negated(usual),
		command.Set("--branch", &s.branch, new(true), "show the branch in the short formats"),
		command.Set("--ahead-behind", &s.counts, new(true), "count the commits that the branch is ahead and behind"),
		command.Flag("-z --null", &s.Nul, "end each entry with NUL"),
		command.Func("-u[MODE] --untracked-files[=MODE]", func(mode string) error {
			if query.Untracked = cmp.Or(mode, "all"); !slices.Contains([]string{"no", "normal", "all"}, query.Untracked) {
				return fmt.Errorf("Invalid untracked files mode '%s'", mode)
			}
			return nil
		}, "no, normal or all").Negated(func() { query.Untracked = "" }),
	}
}

// settle takes from the configuration what the command line has left open. No setting changes the
// stable formats, and a report that goes into a commit's message has no colour or marks.
func (s *Style) settle(git *repo.Session, toUser bool) {
	stable := s.Nul || s.Format == "v1" || s.Format == "v2"
	if toUser && !stable {
		s.palette, s.commented = readPalette(git.Config()), git.Config().Bool("status.displayCommentPrefix", false)
	}
	if s.branch == nil {
		s.branch = new(!stable && git.Config().Bool("status.branch", false))
	}
	if s.counts == nil {
		s.counts = new(stable || git.Config().Bool("status.aheadBehind", true))
	}
}

// Print writes the report.
func (r *Report) Print(out *command.Output, style Style) {
	style.settle(r.tree.Session, out == r.tree.Stdout)
	switch {
	case style.Format == "long" && style.Nul:
		fatal.Check(errors.New("options '--long' and '-z' cannot be used together"))
	case style.Format == "v2":
		r.printVersion2(out, style)
	case style.Format == "short" || style.Format == "v1" || style.Nul:
		r.printShort(out, style)
	default:
		r.printLong(out, style)
	}
}

func run(git *repo.Session) error {
	var query Query
	var style Style
	var stash *bool
	words := git.Parse(append(style.layout.Options(style.Options(&query)...),
		command.Set("-s", &style.Format, "short", "the same as --short"),
		command.Set("-b", &style.branch, new(true), "the same as --branch"),
		command.Set("--show-stash", &stash, new(true), "count the stashes"),
		command.Func("--ignored[=MODE]", func(mode string) error {
			query.Ignored = cmp.Or(mode, "traditional")
			if !slices.Contains([]string{"no", "traditional", "matching"}, query.Ignored) {
				return fmt.Errorf("Invalid ignored mode '%s'", mode)
			}
			return nil
		}, "show ignored files: traditional, matching or no").Negated(func() { query.Ignored = "" }),
		command.Set("--renames", &query.renames, new(true), "look for renames"),
		command.Func("-M[SCORE] --find-renames[=SCORE]", func(score string) error {
			query.renames, query.findsRenames, query.score = new(true), true, strings.TrimPrefix(score, "=")
			return nil
		}, "among files that are this much alike"),
		command.Do("-v --verbose", func() { style.verbosity++ }, "also show what is staged, as a diff; twice for the rest").
			Negated(func() { style.verbosity = 0 }),
		changes.IgnoreSubmodulesOption(&query.IgnoreSubmodules),
	)...)
	r := git.WorkRepo()
	if style.Format == "" && !style.Nul && r.Config().Bool("status.short", false) {
		style.Format = "short"
	}
	style.Stash = *cmp.Or(stash, new(r.Config().Bool("status.showStash", false)))
	if err := style.layout.Configure(git, "status"); err != nil {
		return err
	}
	query.Paths = r.Pathspec(words)
	tree := worktree.Open(r)
	Collect(tree, query).Print(git.Stdout, style)
	tree.SaveRefreshed()
	return nil
}

// printDiffs shows what is staged, and perhaps what is not.
func (r *Report) printDiffs(out *command.Output, unstagedToo bool) {
	git := r.tree.Session
	if !unstagedToo {
		out.Text(git.Capture("diff", "--cached"))
		return
	}
	if r.has(isStaged) {
		out.Line("Changes to be committed:")
		out.Text(git.Capture("diff", "--cached", "--src-prefix=c/", "--dst-prefix=i/"))
	}
	if r.has(isUnstaged) {
		out.Line(strings.Repeat("-", 50) + "\nChanges not staged for commit:")
		out.Text(git.Capture("diff", "--src-prefix=i/", "--dst-prefix=w/"))
	}
}
