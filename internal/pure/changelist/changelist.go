// Package changelist shortens a command's changes for someone to read. However short the list,
// it shows that something was deleted.
package changelist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/sqlfs"
)

// Line is a change. It may stand for those below its path too.
type Line struct {
	sqlfs.Change
	// inside counts those, and deletedInside the deletions among them.
	inside, deletedInside int
	// implied says that the path itself did not change, and only stands for those.
	implied bool
	// where is set if the others are not all below the path, and says what they have in common.
	where string
}

func (l *Line) count(change sqlfs.Change) {
	l.inside++
	if change.Kind == sqlfs.Deleted {
		l.deletedInside++
	}
}

// Note returns what to print after the path.
func (l Line) Note() string {
	switch {
	case l.inside == 0:
		return ""
	case l.where != "" && l.deletedInside == 0:
		return fmt.Sprintf(" (and %d more %s)", l.inside, l.where)
	case l.where != "":
		return fmt.Sprintf(" (and %d more %s, %d of them deleted)", l.inside, l.where, l.deletedInside)
	case l.deletedInside == 0 || l.Kind == sqlfs.Deleted:
		return fmt.Sprintf(" (and %d inside)", l.inside)
	}
	return fmt.Sprintf(" (and %d inside, %d of them deleted)", l.inside, l.deletedInside)
}

// rank orders lines by how much it matters that they are shown, the most first.
func (l Line) rank() int {
	switch {
	case l.Kind == sqlfs.Deleted:
		return 0
	case l.deletedInside > 0:
		return 1
	}
	return 2
}

// Shorten returns up to limit lines, in path order, for the listed changes of a command that made
// count in all. A repository's .git takes one line, as do the caches in $HOME and all that git ignores
// in files. If that is not enough, so does each directory that came or went whole, and then deletions are
// shown before the rest. If the lines leave changes out, rest is one more line that sums them up.
func Shorten(files *sqlfs.FS, changes []sqlfs.Change, count, limit int) (lines []Line, rest string) {
	unlisted := count - len(changes)
	changes, aside := setAside(files, changes)
	lines = fold(changes, isGit)
	if len(lines)+len(aside) > limit {
		whole := map[string]bool{}
		for _, change := range changes {
			whole[change.Path] = change.Kind != sqlfs.Modified
		}
		lines = fold(changes, func(dir string) bool { return whole[dir] || isGit(dir) })
	}
	lines = append(lines, aside...)
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.rank(), b.rank()) })
	shown := min(len(lines), limit)
	rest = sumUp(lines[shown:], unlisted, count)
	lines = lines[:shown]
	slices.SortFunc(lines, func(a, b Line) int { return strings.Compare(a.Path, b.Path) })
	return lines, rest
}

func isGit(dir string) bool { return strings.HasSuffix(dir, "/.git") }

// sumUp describes the hidden lines, and the changes that were not listed to begin with.
func sumUp(hidden []Line, unlisted, count int) string {
	more := max(unlisted, 0)
	deleted := 0
	for _, line := range hidden {
		more += line.inside
		deleted += line.deletedInside
		if !line.implied {
			more++
		}
		if line.Kind == sqlfs.Deleted {
			deleted++
		}
	}
	switch {
	case more == 0:
		return ""
	case deleted == 0:
		return fmt.Sprintf("and %d more, of %d changes in all", more, count)
	case unlisted > 0:
		return fmt.Sprintf("and %d more (at least %d deleted), of %d changes in all", more, deleted, count)
	}
	return fmt.Sprintf("and %d more (%d deleted), of %d changes in all", more, deleted, count)
}

// fold counts each change in the line of the topmost directory above it that folds, if there is one.
func fold(changes []sqlfs.Change, folds func(dir string) bool) (lines []Line) {
	places := map[string]int{}
	for _, change := range changes {
		dir, inside := topmost(change.Path, folds)
		if !inside {
			places[change.Path] = len(lines)
			lines = append(lines, Line{Change: change})
			continue
		}
		if _, listed := places[dir]; !listed {
			places[dir] = len(lines)
			lines = append(lines, Line{Change: sqlfs.Change{Path: dir, Kind: sqlfs.Modified}, implied: true})
		}
		lines[places[dir]].count(change)
	}
	return lines
}

func topmost(path string, folds func(dir string) bool) (dir string, found bool) {
	for end := 1; end < len(path); end++ {
		if path[end] == '/' && folds(path[:end]) {
			return path[:end], true
		}
	}
	return "", false
}
