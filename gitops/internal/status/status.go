// Package status compares HEAD, the index and the working files, and prints git status.
package status

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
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
	// renames and score are from the command line.
	renames *bool
	score   string
	// findsRenames is -M, which leaves the search for copies on.
	findsRenames bool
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
	report.Query.Untracked = cmp.Or(query.Untracked, configuredUntracked(tree.Config()))
	if query.Ignored == "matching" && report.Query.Untracked == "no" {
		fatal.Stopf("Unsupported combination of ignored and untracked-files arguments")
	}
	report.collectTracked()
	if report.Query.Untracked != "no" {
		report.Others = tree.Others(worktree.Search{
			Pathspec: query.Paths, Collapse: report.Query.Untracked != "all",
			Ignored: cmp.Or(query.Ignored, "no") != "no", Matching: query.Ignored == "matching",
		})
	}
	return report
}

func configuredUntracked(settings config.Config) string {
	switch mode := settings.Word("status.showUntrackedFiles"); mode {
	case "no", "false":
		return "no"
	case "", "normal", "true":
		return "normal"
	case "all":
		return mode
	default:
		fatal.Stopf("Invalid untracked files mode '%s' in status.showUntrackedFiles", mode)
		return ""
	}
}

func (r *Report) configureRenames(differ *changes.Differ) {
	settings := r.tree.Config()
	differ.RenameLimit = settings.Int("status.renameLimit", differ.RenameLimit)
	wanted := settings.Word("status.renames")
	if r.renames != nil && (!r.findsRenames || !strings.HasPrefix(wanted, "cop")) {
		wanted = strconv.FormatBool(*r.renames)
	}
	switch wanted {
	case "":
	case "false":
		differ.Detect = changes.DetectNothing
	case "copy", "copies":
		differ.Detect = changes.DetectCopies
	default:
		differ.Detect = changes.DetectRenames
	}
	if r.score != "" {
		detect := differ.Detect
		defer func() { differ.Detect = detect }()
		fatal.Must(command.Parser{Options: differ.Table()}.Parse(r.tree.Env, []string{"-M" + r.score}))
	}
}

func (r *Report) collectTracked() {
	stagedTree := make(chan object.ID, 1)
	go func() { stagedTree <- r.tree.Staged.TreeIDs()[""] }() // it reads nothing that a comparison refreshes
	differ := changes.New(r.tree.Session)
	differ.Files, differ.Paths, differ.Relative = r.tree, r.Paths, ""
	r.configureRenames(differ)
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
