// Package changelist shortens a command's changes for someone to read.
package changelist

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/sqlfs"
)

// Line is a change. It may stand for those below its path too.
type Line struct {
	sqlfs.Change
	// Inside counts those.
	Inside int
}

// Note returns what to print after the path.
func (l Line) Note() string {
	if l.Inside == 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d inside)", l.Inside)
}

// Shorten returns up to limit lines for changes, which are in path order, and how many changes they
// stand for. A repository's .git takes one line. If that is not enough, so does each directory that
// came or went whole.
func Shorten(changes []sqlfs.Change, limit int) (lines []Line, covered int) {
	isGit := func(dir string) bool { return strings.HasSuffix(dir, "/.git") }
	if lines = fold(changes, isGit); len(lines) > limit {
		whole := map[string]bool{}
		for _, change := range changes {
			whole[change.Path] = change.Kind != sqlfs.Modified
		}
		lines = fold(changes, func(dir string) bool { return whole[dir] || isGit(dir) })
	}
	lines = lines[:min(len(lines), limit)]
	for _, line := range lines {
		covered += line.Inside
		if _, listed := slices.BinarySearchFunc(changes, line.Path, byPath); listed {
			covered++
		}
	}
	return lines, covered
}

func byPath(change sqlfs.Change, path string) int { return strings.Compare(change.Path, path) }

// fold counts each change in the line of the topmost directory above it that folds, if there is one.
func fold(changes []sqlfs.Change, folds func(dir string) bool) (lines []Line) {
	places := map[string]int{}
	for _, change := range changes {
		dir, inside := topmost(change.Path, folds)
		if inside {
			change = sqlfs.Change{Path: dir, Kind: sqlfs.Modified}
		}
		place, listed := places[change.Path]
		if !listed {
			place, places[change.Path] = len(lines), len(lines)
			lines = append(lines, Line{Change: change})
		}
		if inside {
			lines[place].Inside++
		}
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
