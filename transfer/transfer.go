// Package transfer carries changes between a workspace and the host, or from a fork.
//
// [Import], [Export] and [Merge] are one three-way merge. Each compares its source with the base,
// which is what the two sides last agreed on, and gives the target what has changed. What only the
// target has changed is left alone. A text file that both have changed is merged, and anything else
// that both have changed is a [*ConflictError], with nothing written. Modes, times, symlinks, hard links
// and holes are kept, and a git repository is merged as a repository.
//
// They work on a view that a Workspace gives. With the one that Change passes, an import or a merge
// is one command, which can be undone. SnapshotFS gives a view to export a snapshot from. A relative
// path in the workspace starts at the view's directory.
//
// # Reading the source
//
// job.go runs the three stages. plan*.go walk the source beside the base, and list steps and
// conflicts. They look at the target only where the source has changed. apply.go takes the steps,
// and record.go adds what was done to the base. The base is written last, so after a kill the next
// run finds some paths already the same on both sides, and carries on.
package transfer

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// Options adjust a transfer. Patterns are lines of a .gitignore at the top of the tree.
type Options struct {
	// Exclude lists what to pass over.
	Exclude []string
	// Include lists what to carry though git ignores it, and All carries all that git ignores. Only
	// an Include of "/.git/config" imports the credentials in it.
	Include []string
	All     bool
	// Only, unless it is empty, lists the paths to carry now. The rest is left for later. Each starts
	// at the top of the tree, or is a path of the workspace.
	Only []string
	// Force settles each conflict with the source's version.
	Force bool
	// DryRun only fills in the report.
	DryRun bool
	// MaxPaths, unless it is 0, refuses a tree of more files and directories. Each costs memory.
	MaxPaths int

	// Planned, if set, is called once before anything is written. The report so far has what the plan
	// leaves out or could not read, but no changes. An error ends the transfer.
	Planned func(Report) error
	// Progress, if set, is told the totals so far after each piece of work.
	Progress func(Totals)
	// Warn, if set, is told of each file that cannot be read, and of a base that cannot be kept.
	Warn func(message string)
}

// Totals count what was copied, and the paths that could not be read.
type Totals struct{ Files, Bytes, Lost int64 }

// Report says what a transfer did. Its paths start at the top of the tree, and for a merge at "/".
type Report struct {
	Totals
	// Target is the absolute path of the tree that was changed.
	Target  string
	Changes []Change
	// References says what became of each branch and tag that had moved. Path is the repository's.
	References []Note
	// LeftOut lists what was not carried, with the reason.
	LeftOut []Note
	// Hooks lists the changed files of an exported working tree that git runs, such as those in .husky.
	Hooks []string
}

// Note is a sentence about a path.
type Note struct{ Path, Text string }

// Ignored is the reason for leaving out what git ignores.
const Ignored = "git ignores it"

// Change is what happened to one path of the target.
type Change struct {
	Path string
	Kind Kind
	// From is the earlier path of one that was renamed.
	From string
}

// Kind is a kind of change.
type Kind string

// The kinds of change. Merged is for a text file that both sides had changed.
const (
	Added    Kind = "added"
	Modified Kind = "modified"
	Merged   Kind = "merged"
	Renamed  Kind = "renamed"
	Deleted  Kind = "deleted"
)

// ConflictError lists every path at which the two sides cannot both be kept. Nothing has been written.
type ConflictError struct{ Conflicts []Note }

func (e *ConflictError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s, so nothing was written:", wording.Count(len(e.Conflicts), "conflict", "conflicts"))
	for _, conflict := range e.Conflicts {
		fmt.Fprintf(&text, "\n  %s: %s", wording.QuoteIfNeeded(conflict.Path), conflict.Text)
	}
	return text.String()
}
