// Package stage holds the subcommands that move files in and out of the index, and list them.
package stage

import "github.com/computerfs/computerfs/gitops/internal/repo"

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "add", Usage: "[OPTION]... [PATHSPEC]...", Summary: "Stage files for the next commit.", Run: add},
	{Name: "stage", Usage: "[OPTION]... [PATHSPEC]...", Summary: "The same as add.", Run: add},
	{Name: "rm", Usage: "[OPTION]... PATHSPEC...", Summary: "Remove tracked files.", Run: remove},
	{Name: "mv", Usage: "[OPTION]... SOURCE... DESTINATION", Summary: "Move tracked files.", Run: move},
	{Name: "clean", Usage: "[OPTION]... [PATHSPEC]...", Summary: "Remove untracked files.", Run: clean},
	{Name: "ls-files", Usage: "[OPTION]... [PATHSPEC]...", Summary: "List staged or working files.", Run: listFiles},
	{Name: "check-ignore", Usage: "[OPTION]... PATH...", Summary: "Say which paths are ignored.", Run: checkIgnore},
	{Name: "check-attr", Usage: "[-a | NAME...] [--] PATH...", Summary: "Print attributes.", Run: checkAttributes},
	{Name: "update-index", Usage: "[OPTION]... [PATH]...", Summary: "Change entries of the index.", Run: updateIndex},
	{Name: "read-tree", Usage: "[OPTION]... [TREE [TREE]]", Summary: "Fill the index from a tree.", Run: readTree},
	{Name: "checkout-index", Usage: "[OPTION]... [PATH]...", Summary: "Write staged files.", Run: checkoutIndex},
	{Name: "write-tree", Summary: "Store the index as a tree.", Run: writeTree},
}
