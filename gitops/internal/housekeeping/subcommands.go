// Package housekeeping holds the subcommands that count, check and tidy a repository's objects.
package housekeeping

import "github.com/computerfs/computerfs/gitops/internal/repo"

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "count-objects", Usage: "[-v] [-H]", Summary: "Count the stored objects.", Run: countObjects},
	{Name: "fsck", Usage: "[OPTION]...", Summary: "Check the objects, and find lost ones.", Run: checkObjects},
	{Name: "gc", Usage: "[OPTION]...", Summary: "Pack the objects, and remove old lost ones.", Run: collectGarbage},
	{Name: "prune", Usage: "[OPTION]... [HEAD]...", Summary: "Remove the loose objects that are lost.", Run: prune},
	{Name: "prune-packed", Usage: "[-n]", Summary: "Remove the loose objects that a pack has.", Run: prunePacked},
	{Name: "repack", Usage: "[OPTION]...", Summary: "Pack the objects.", Run: repack},
}
