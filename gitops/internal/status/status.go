// Package status compares HEAD, the index and the working files, and prints git status.
package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "status", Usage: "[OPTION]... [PATHSPEC]...", Summary: "Show what is staged, changed and new.", Run: run},
}

// File is a tracked path that differs somewhere. A side with no difference has no Status.
type File struct {
	Path             string
	Staged, Unstaged changes.Change
	// Conflict has bit 0, 1 or 2 for each of stages 1, 2 and 3 that the index holds.
	Conflict int
}

// conflictKinds describes each value of File.Conflict.
var conflictKinds = [...]struct{ code, label string }{
	{}, {"DD", "both deleted"}, {"AU", "added by us"}, {"UD", "deleted by them"}, {"UA", "added by them"},
	{"DU", "deleted by us"}, {"AA", "both added"}, {"UU", "both modified"},
}

// Code returns the two letters that the short format shows.
func (f *File) Code() string {
	if f.Conflict != 0 {
		return conflictKinds[f.Conflict].code
	}
	return string([]byte{byte(cmp.Or(f.Staged.Status, ' ')), byte(cmp.Or(f.Unstaged.Status, ' '))})
}

// Move returns the change that gave the file its name, if it was renamed or copied.
func (f *File) Move() (changes.Change, bool) {
	if f.Staged.Moved() {
		return f.Staged, true
	}
	return f.Unstaged, f.Unstaged.Moved()
}

// Query says what to look for.
type Query struct {
	Paths pathspec.Set
	// Untracked is no, normal or all, and Ignored is no, traditional or matching. Empty ones are
	// the configured defaults.
	Untracked, Ignored string
	NoRenames          bool
	// IgnoreSubmodules is the value of --ignore-submodules.
	IgnoreSubmodules string
	// Base is the tree that the index is compared with. The zero ID is HEAD's.
	Base object.ID
}

// Report is the state of a working tree.
type Report struct {
	tree *worktree.Tree
	Query
	Files []*File
	worktree.Others
}

// Collect makes a report.
func Collect(tree *worktree.Tree, query Query) *Report {
	report := &Report{tree: tree, Query: query}
	report.Query.Untracked = cmp.Or(query.Untracked, tree.Config().Get("status.showUntrackedFiles"), "normal")
	report.collectTracked()
	if report.Query.Untracked != "no" {
		report.Others = tree.Others(worktree.Search{
			Pathspec: query.Paths, Collapse: report.Query.Untracked != "all",
			Ignored: cmp.Or(query.Ignored, "no") != "no", Matching: query.Ignored == "matching",
		})
	}
	return report
}

func (r *Report) collectTracked() {
	stagedTree := make(chan object.ID, 1)
	go func() { stagedTree <- r.tree.Staged.TreeIDs()[""] }() // it reads nothing that a comparison refreshes
	differ := changes.New(r.tree.Session)
	differ.Files, differ.Paths, differ.Relative = r.tree, r.Paths, ""
	if r.NoRenames || r.tree.Config().Word("status.renames") == "false" {
		differ.Detect = changes.DetectNothing
	}
	differ.IgnoreSubmodules = r.IgnoreSubmodules
	if r.Query.Untracked != "no" {
		differ.UsuallyIgnored = cmp.Or(differ.UsuallyIgnored, "none")
	}
	byPath := map[string]*File{}
	file := func(path string) *File {
		if byPath[path] == nil {
			byPath[path] = &File{Path: path}
			r.Files = append(r.Files, byPath[path])
		}
		return byPath[path]
	}
	for _, entry := range r.tree.Staged.Entries {
		if entry.Stage != index.Merged && r.Paths.Match(entry.Path) {
			file(entry.Path).Conflict |= 1 << (entry.Stage - 1)
		}
	}
	settled := func(list []changes.Change) []changes.Change {
		return differ.Refine(slices.DeleteFunc(list, func(c changes.Change) bool {
			return byPath[c.New.Path] != nil && byPath[c.New.Path].Conflict != 0
		}))
	}
	for _, change := range settled(differ.IndexToFiles(index.Ours)) {
		file(change.New.Path).Unstaged = change
	}
	// What is staged would be committed, so no setting hides it.
	differ.IgnoreSubmodules = cmp.Or(r.IgnoreSubmodules, "dirty")
	// Usually nothing is staged.
	if base := cmp.Or(r.Base, r.tree.HeadTree()); <-stagedTree != base {
		for _, change := range settled(differ.TreeToIndex(base)) {
			file(change.New.Path).Staged = change
		}
	}
	slices.SortFunc(r.Files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
}

func (r *Report) has(test func(file *File) bool) bool { return slices.ContainsFunc(r.Files, test) }

func isStaged(file *File) bool     { return file.Staged.Status != 0 }
func isUnstaged(file *File) bool   { return file.Unstaged.Status != 0 }
func isConflicted(file *File) bool { return file.Conflict != 0 }

// Style says how a report is printed.
type Style struct {
	// Format is long, short, v1 or v2.
	Format                    string
	Branch, Stash, Nul, Amend bool
	// Committing words the report as git commit does.
	Committing bool
	// verbosity counts -v.
	verbosity int
}

// Options returns the options that git status shares with git commit.
func (s *Style) Options(query *Query) []command.Option {
	return []command.Option{
		command.Set("--short", &s.Format, "short", "one line a file"),
		command.Set("--long", &s.Format, "long", "the usual sections"),
		command.Func("--porcelain[=VERSION]", func(version string) error {
			if s.Format = "v" + cmp.Or(strings.TrimPrefix(version, "v"), "1"); s.Format != "v1" && s.Format != "v2" {
				return fmt.Errorf("unsupported porcelain version '%s'", version)
			}
			return nil
		}, "a stable format, v1 or v2"),
		command.Flag("--branch", &s.Branch, "show the branch in the short formats"),
		command.Flag("-z --null", &s.Nul, "end each entry with NUL"),
		command.Func("-u[MODE] --untracked-files[=MODE]", func(mode string) error {
			if query.Untracked = cmp.Or(mode, "all"); !slices.Contains([]string{"no", "normal", "all"}, query.Untracked) {
				return fmt.Errorf("Invalid untracked files mode '%s'", mode)
			}
			return nil
		}, "no, normal or all"),
	}
}

// Print writes the report.
func (r *Report) Print(out *command.Output, style Style) {
	switch {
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
	var noBranch bool
	words := git.Parse(append(style.Options(&query),
		command.Set("-s", &style.Format, "short", "the same as --short"),
		command.Flag("-b", &style.Branch, "the same as --branch"),
		command.Flag("--no-branch", &noBranch, "do not show it"),
		command.Flag("--show-stash", &style.Stash, "count the stashes"),
		command.Func("--ignored[=MODE]", func(mode string) error {
			query.Ignored = cmp.Or(mode, "traditional")
			if !slices.Contains([]string{"no", "traditional", "matching"}, query.Ignored) {
				return fmt.Errorf("Invalid ignored mode '%s'", mode)
			}
			return nil
		}, "show ignored files: traditional, matching or no"),
		command.Flag("--no-renames", &query.NoRenames, "do not look for renames"),
		command.Set("--renames -M --find-renames", &query.NoRenames, false, "look for renames"),
		command.Do("-v --verbose", func() { style.verbosity++ }, "also show what is staged, as a diff; twice for the rest"),
		command.Implied("--ahead-behind", "commits are always counted"),
		command.Implied("--no-column", "there are no columns"),
		changes.IgnoreSubmodulesOption(&query.IgnoreSubmodules),
	)...)
	r := git.WorkRepo()
	if style.Format == "" && !style.Nul && r.Config().Bool("status.short", false) {
		style.Format = "short"
	}
	style.Branch = !noBranch && (style.Branch || style.Format == "short" && r.Config().Bool("status.branch", false))
	style.Stash = style.Stash || r.Config().Bool("status.showStash", false)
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
