// Package history holds the subcommands that show commits and their differences.
package history

import (
	"cmp"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "log", Usage: revisionsAndPaths, Summary: "List commits.", Run: runLog},
	{Name: "whatchanged", Usage: revisionsAndPaths, Summary: "List commits with their files.", Run: runWhatChanged},
	{Name: "show", Usage: "[OPTION]... [OBJECT]...", Summary: "Show commits, tags, trees or files.", Run: runShow},
	{
		Name: "reflog", Usage: "[show|expire|delete|exists] [OPTION]... [REFERENCE]",
		Summary: "List where a reference has been.", Run: runReflog,
	},
	{Name: "rev-list", Usage: revisionsAndPaths, Summary: "List the names of commits.", Run: runRevList},
	{Name: "shortlog", Usage: revisionsAndPaths, Summary: "List commits by author.", Run: runShortlog},
	{Name: "cherry", Usage: "[-v] [UPSTREAM [HEAD [LIMIT]]]", Summary: "Find commits not yet upstream.", Run: runCherry},
	{Name: "describe", Usage: "[OPTION]... [COMMIT]...", Summary: "Name a commit by the nearest tag.", Run: runDescribe},
	{Name: "name-rev", Usage: "[OPTION]... COMMIT...", Summary: "Name a commit from a later reference.", Run: runNameRev},
	{Name: "format-patch", Usage: "[OPTION]... [SINCE | RANGE]", Summary: "Write commits as mails.", Run: runFormatPatch},
	{Name: "diff", Usage: revisionsAndPaths, Summary: "Show changes.", Run: runDiff},
	{Name: "diff-files", Usage: "[OPTION]... [PATH]...", Summary: "Compare the index and the files.", Run: runDiffFiles},
	{Name: "diff-index", Usage: "[OPTION]... TREE [PATH]...", Summary: "Compare a tree and the files.", Run: runDiffIndex},
	{Name: "diff-tree", Usage: "[OPTION]... TREE [TREE] [PATH]...", Summary: "Compare two trees.", Run: runDiffTree},
}

const revisionsAndPaths = "[OPTION]... [REVISION]... [[--] PATH...]"

// printTo runs work with the standard output, or the file of --output, as the differ's stream.
func printTo(git *repo.Session, d *changes.Differ, work func(out *command.Output)) error {
	d.Settle()
	if d.OutputFile == "" {
		printPrefixed(git, d, git.Stdout, work)
		return d.Outcome()
	}
	file, err := git.FS.Create(d.OutputFile)
	if err != nil {
		return command.Errorf("could not open '%s' for writing: %w", d.OutputFile, err)
	}
	defer file.Close()
	out := git.NewOutput(file)
	printPrefixed(git, d, out, work)
	out.Flush()
	return cmp.Or(file.Close(), d.Outcome())
}

func printPrefixed(git *repo.Session, d *changes.Differ, out *command.Output, work func(out *command.Output)) {
	if d.LinePrefix != "" {
		out = git.NewOutput(&margin{out: out, text: func() string { return d.LinePrefix }})
		defer out.Flush()
	}
	d.Out = out
	work(out)
}
