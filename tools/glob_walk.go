package tools

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// installedDirectories hold no file of a project's own, whether or not a .gitignore says so.
var installedDirectories = []string{"node_modules", ".venv", "__pycache__", "site-packages"}

var errFull = errors.New("the answer has no room for more")

// globWalk finds the files that match some patterns. It walks the project's own first, and puts off
// what is ignored. It puts off links to directories too, so that a file is found under its own path
// if it has one that matches.
type globWalk struct {
	ctx   context.Context
	files *sqlfs.FS
	limit int
	// directories is how many more may be listed, or negative for any number.
	directories int

	found []string
	size  int
	// unread says why some directory could not be listed.
	unread string

	links, ignored []globStep
	// isLate is set once ignored files are being walked.
	isLate bool
	// walked holds each directory with the patterns that it has been matched against.
	walked map[walkedKey]bool
}

type walkedKey struct {
	dir  sqlfs.Ino
	next *globPart
}

// globStep is a file to list, or a directory to walk.
type globStep struct {
	// shown is its path as the answer has it, and real that from "/", which the ignore rules are for.
	shown, real string
	ino         sqlfs.Ino
	// patterns is what is left to match below a directory. It is nil for a file.
	patterns []globPattern
	rules    *ignore.Stack
}

// own finds the files below a directory that are not ignored.
func (w *globWalk) own(dir string, patterns []globPattern) error {
	w.walked = map[walkedKey]bool{}
	top, err := w.enter(globStep{shown: dir, patterns: patterns})
	if err != nil {
		return err
	}
	if err := w.take(top); err != nil {
		return err
	}
	return w.takeAll(&w.links)
}

// putOff finds the rest.
func (w *globWalk) putOff() error {
	w.isLate = true
	if err := w.takeAll(&w.ignored); err != nil {
		return err
	}
	return w.takeAll(&w.links)
}

func (w *globWalk) takeAll(steps *[]globStep) error {
	for len(*steps) > 0 {
		next := (*steps)[0]
		*steps = (*steps)[1:]
		if err := w.take(next); err != nil {
			return err
		}
	}
	return nil
}

// enter completes the step of a directory that was not reached from its parent.
func (w *globWalk) enter(step globStep) (globStep, error) {
	attr, err := w.files.Stat(step.shown)
	if err != nil {
		return step, err
	}
	if step.real, err = w.files.RealPath(step.shown, sqlfs.MissingNone); err != nil {
		return step, err
	}
	step.ino, step.rules = attr.Ino, nil
	for end, char := range step.real {
		if char == '/' && step.real != "/" {
			step.rules = w.withRulesOf(step.real[:max(end, 1)], step.rules)
		}
	}
	return step, nil
}

func (w *globWalk) withRulesOf(dir string, rules *ignore.Stack) *ignore.Stack {
	const largest = 1 << 20
	for _, name := range []string{path.Join(dir, ".git/info/exclude"), path.Join(dir, ".gitignore")} {
		if attr, err := w.files.Stat(name); err == nil && attr.Mode.IsRegular() && attr.Size <= largest {
			text, _ := w.files.ReadFile(name) // it decides only the order
			rules = rules.Push(dir[1:], ignore.Parse(text, name))
		}
	}
	return rules
}

func (w *globWalk) take(step globStep) error {
	if step.patterns != nil {
		return w.walk(step)
	}
	w.size += len(step.shown) + 1
	if len(w.found) >= w.limit || w.size > maxText-1000 {
		return errFull
	}
	w.found = append(w.found, step.shown)
	return nil
}

func (w *globWalk) walk(dir globStep) error {
	patterns := w.untried(dir)
	if len(patterns) == 0 || w.directories == 0 {
		return nil
	}
	w.directories--
	entries, err := w.files.ReadDir(dir.shown)
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	if err != nil {
		w.unread = "Not all could be searched: " + wording.Describe(err) + "."
	}
	if slices.ContainsFunc(entries, func(entry sqlfs.Entry) bool { return strings.HasPrefix(entry.Name, ".git") }) {
		dir.rules = w.withRulesOf(dir.real, dir.rules)
	}
	if slices.ContainsFunc(patterns, func(pattern globPattern) bool { return pattern[0].name == ".." }) {
		if parent, err := w.files.Stat(dir.shown + "/.."); err == nil {
			entries = append(entries, sqlfs.Entry{Name: "..", Attr: parent})
		}
	}
	for _, entry := range entries {
		if err := w.visit(dir, entry, patterns); err != nil {
			return err
		}
	}
	return nil
}

// untried returns the patterns that a directory has yet to be matched against, so no link leads round.
// Each that starts with "**" is followed by one in which that matches nothing.
func (w *globWalk) untried(dir globStep) (patterns []globPattern) {
	for _, pattern := range dir.patterns {
		for ; !w.walked[walkedKey{dir.ino, &pattern[0]}]; pattern = pattern[1:] {
			w.walked[walkedKey{dir.ino, &pattern[0]}] = true
			patterns = append(patterns, pattern)
			if !pattern[0].anyDepth {
				break
			}
		}
	}
	return patterns
}

// advance matches one name. named says that a pattern spells it out.
func advance(patterns []globPattern, name string) (below []globPattern, matched, named bool) {
	for _, pattern := range patterns {
		part := pattern[0]
		switch {
		case (name == ".git" || name == "..") && part.name != name:
		case part.anyDepth:
			below = append(below, pattern)
		case !part.matches(name):
		case len(pattern) == 1:
			matched = true
		default:
			below, named = append(below, pattern[1:]), named || part.name != ""
		}
	}
	return below, matched, named
}

func (w *globWalk) visit(dir globStep, entry sqlfs.Entry, patterns []globPattern) error {
	below, matched, named := advance(patterns, entry.Name)
	isDir := entry.Mode.IsDir()
	if !matched && below == nil {
		return nil
	}
	step := globStep{shown: pathIn(dir.shown, entry.Name), real: path.Join(dir.real, entry.Name), rules: dir.rules}
	isIgnored := !w.isLate && !named &&
		(dir.rules.Match(step.real[1:], isDir).Ignores() || slices.Contains(installedDirectories, entry.Name))
	if matched && !isDir {
		if err := w.takeOrPutOff(step, isIgnored); err != nil {
			return err
		}
	}
	if below == nil {
		return nil
	}
	step.ino, step.patterns = entry.Ino, below
	if isDir {
		return w.takeOrPutOff(step, isIgnored)
	}
	if !entry.Mode.IsSymlink() {
		return nil
	}
	if attr, err := w.files.Stat(step.shown); err != nil || !attr.Mode.IsDir() {
		return nil
	}
	step, err := w.enter(step)
	if isIgnored {
		w.ignored = append(w.ignored, step)
	} else {
		w.links = append(w.links, step)
	}
	return err
}

func (w *globWalk) takeOrPutOff(step globStep, isIgnored bool) error {
	if !isIgnored {
		return w.take(step)
	}
	w.ignored = append(w.ignored, step)
	return nil
}

// pathIn returns the path of a name in a directory, in the form in which that was typed.
func pathIn(dir, name string) string {
	return strings.TrimPrefix(strings.TrimSuffix(dir, "/")+"/", "./") + name
}
