package worktree

import (
	"errors"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Obstacles lists the work that a switch would have lost.
type Obstacles struct {
	Staged, Unstaged []string
	// Dirs have untracked files in them, and Untracked are in the way themselves.
	Dirs, Untracked []string
}

func (o *Obstacles) isEmpty() bool {
	return len(o.Staged)+len(o.Unstaged)+len(o.Dirs)+len(o.Untracked) == 0
}

// describe returns git's account of the obstacles to a checkout or a merge, with no last newline.
func (o *Obstacles) describe(operation string, advises bool) string {
	goal := operation
	if operation == "checkout" {
		goal = "switch branches"
	}
	var text strings.Builder
	section := func(paths []string, heading, advice string) {
		if !advises {
			advice = ""
		}
		if len(paths) > 0 {
			text.WriteString("error: " + heading + ":\n\t" + strings.Join(paths, "\n\t") + "\n" + advice + "\n")
		}
	}
	for _, paths := range [...][]string{o.Staged, o.Unstaged} {
		section(paths, "Your local changes to the following files would be overwritten by "+operation,
			"Please commit your changes or stash them before you "+goal+".")
	}
	section(o.Dirs, "Updating the following directories would lose untracked files in them", "")
	section(o.Untracked, "The following untracked working tree files would be overwritten by "+operation,
		"Please move or remove them before you "+goal+".")
	return text.String() + "Aborting"
}

// Error names the first obstacle, in the terser words of git reset.
func (o *Obstacles) Error() string {
	switch {
	case len(o.Staged) > 0:
		return "Entry '" + o.Staged[0] + "' would be overwritten by merge. Cannot merge."
	case len(o.Unstaged) > 0:
		return "Entry '" + o.Unstaged[0] + "' not uptodate. Cannot merge."
	case len(o.Dirs) > 0:
		return "Updating '" + o.Dirs[0] + "' would lose untracked files in it"
	}
	return "Untracked working tree file '" + o.Untracked[0] + "' would be overwritten by merge."
}

// Refuse prints err if it is *Obstacles, and returns status 1. It returns any other error as it is.
func Refuse(git *repo.Session, err error, operation string) error {
	if obstacles, ok := errors.AsType[*Obstacles](err); ok {
		git.Notef("%s", obstacles.describe(operation, git.Config().Bool("advice.commitBeforeMerge", true)))
		return command.Exit(1)
	}
	return err
}

// findObstacles adds what a plan would overwrite. As in git, an ignored file is no obstacle.
func (t *Tree) findObstacles(p plan, found *Obstacles) {
	var replaced []*index.Entry
	leaving := map[string]bool{}
	for _, path := range p.removed {
		replaced, leaving[path] = append(replaced, t.Staged.Stages(path)...), true
	}
	for _, entry := range p.written {
		stages := t.Staged.Stages(entry.Path)
		replaced = append(replaced, stages...)
		if len(stages) == 0 || t.Mode(entry.Path) == 0 {
			t.checkAbsent(entry, leaving, found)
		}
	}
	replaced = slices.DeleteFunc(replaced, func(entry *index.Entry) bool {
		return entry.Stage != index.Merged || entry.Mode == object.ModeSubmodule
	})
	for i, entry := range replaced {
		// A promise not to look at a file is no licence to overwrite it.
		if entry.AssumeUnchanged || entry.SkipWorktree {
			replaced[i] = index.NewEntry(entry.Version())
		}
	}
	for _, change := range t.compare(replaced) {
		if _, exists := t.Lstat(change.Entry.Path); exists {
			found.Unstaged = append(found.Unstaged, change.Entry.Path)
		}
	}
	found.Staged, found.Untracked = slices.Compact(found.Staged), slices.Compact(found.Untracked)
}

// hasLocalChanges looks at a file whatever its entry promises. One that is gone has none to lose.
func (t *Tree) hasLocalChanges(entry *index.Entry) bool {
	change, changed := t.Compare(index.NewEntry(entry.Version()))
	return changed && change.Mode != 0
}

// InTheWay returns the untracked files that writing these paths would replace: those that have taken
// the name of one of their directories, and those in a directory that has taken theirs.
func (t *Tree) InTheWay(paths []string) (others []string) {
	for _, path := range paths {
		if t.IsDir(path) {
			others = append(others, t.Others(Search{Pathspec: pathspec.Literal(path), NoStandardRules: true}).Untracked...)
		}
		for dir := index.Parent(path); dir != ""; dir = index.Parent(dir) {
			if attr, exists := t.Lstat(dir); exists && !attr.Mode.IsDir() && !t.Staged.Has(dir) {
				others = append(others, dir)
			}
		}
	}
	return others
}

// checkAbsent looks at what lies at the path of a new file, above it and below it.
func (t *Tree) checkAbsent(entry *index.Entry, leaving map[string]bool, found *Obstacles) {
	for _, below := range t.Staged.Below(entry.Path) {
		if !leaving[below.Path] {
			found.Staged = append(found.Staged, below.Path)
		}
	}
	for path := entry.Path; path != ""; path = index.Parent(path) {
		attr, exists := t.Lstat(path)
		switch own := path == entry.Path; {
		case leaving[path]:
		case !own && t.Staged.Has(path):
			found.Staged = append(found.Staged, path)
		case !exists, attr.Mode.IsDir() && (!own || entry.Mode == object.ModeSubmodule):
		case attr.Mode.IsDir():
			if len(t.Others(Search{Pathspec: pathspec.Literal(path), NoStandardRules: t.KeepsIgnored}).Untracked) > 0 &&
				!t.Staged.Has(path) {
				found.Dirs = append(found.Dirs, path)
			}
		case t.KeepsIgnored || !t.IgnoreRule(path, false).Ignores():
			found.Untracked = append(found.Untracked, path)
		}
	}
}

// ListUnmerged prints each path that is in conflict, and reports whether there is any.
func (t *Tree) ListUnmerged() bool {
	unmerged := t.Staged.Unmerged()
	for _, path := range unmerged {
		t.Stdout.Line(path + ": needs merge")
	}
	return len(unmerged) > 0
}
