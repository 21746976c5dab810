package changelist

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// setAside takes out the changes that builds and installs make in bulk, and gives a line for those in
// caches and one for those that git ignores.
func setAside(files *sqlfs.FS, changes []sqlfs.Change) (rest []sqlfs.Change, lines []Line) {
	var cached, ignored []Line
	ignorer := &ignorer{files: files, dirs: map[string]ignoredDir{}}
	for _, change := range changes {
		if top := lowlevel.FS.CacheOf(change); top != "" {
			cached = countIn(cached, top, change)
		} else if top := ignorer.topOf(change.Path, holdsAny(changes, change.Path)); top != "" {
			ignored = countIn(ignored, top, change)
		} else {
			rest = append(rest, change)
		}
	}
	return rest, slices.Concat(merge(cached, "in caches"), merge(ignored, "that git ignores"))
}

// holdsAny reports whether a change lies below a path, which is then a directory.
func holdsAny(changes []sqlfs.Change, dir string) bool {
	next, _ := slices.BinarySearchFunc(changes, dir+"/", func(change sqlfs.Change, prefix string) int {
		return strings.Compare(change.Path, prefix)
	})
	return next < len(changes) && strings.HasPrefix(changes[next].Path, dir+"/")
}

// countIn adds a change to the line of top, which is the change's path or above it. In path order,
// that line is among the last.
func countIn(lines []Line, top string, change sqlfs.Change) []Line {
	if top == change.Path {
		return append(lines, Line{Change: change})
	}
	place := len(lines) - 1
	for place >= 0 && lines[place].Path > top {
		place--
	}
	if place < 0 || lines[place].Path != top {
		place = len(lines)
		lines = append(lines, Line{Change: sqlfs.Change{Path: top, Kind: sqlfs.Modified}, implied: true})
	}
	lines[place].count(change)
	return lines
}

// merge makes one line of several. It names the one that matters most: a deletion, or else a change
// to a file that was there, such as an .env.
func merge(lines []Line, where string) []Line {
	if len(lines) <= 1 {
		return lines
	}
	isNew := func(line Line) int {
		if line.Kind == sqlfs.Added || line.implied {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(lines, func(a, b Line) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(isNew(a), isNew(b)))
	})
	merged := lines[0]
	merged.where = where
	for _, line := range lines[1:] {
		merged.inside += line.inside
		merged.deletedInside += line.deletedInside
		if !line.implied {
			merged.count(line.Change)
		}
	}
	return []Line{merged}
}

// ignorer reads the workspace's ignore files as they are now.
type ignorer struct {
	files *sqlfs.FS
	dirs  map[string]ignoredDir
}

type ignoredDir struct {
	// top is the topmost ignored directory at or above this one, if any. Otherwise rules apply in it.
	top   string
	rules *ignore.Stack
}

// topOf returns the topmost ignored path at or above an absolute one, or "".
func (i *ignorer) topOf(name string, isDir bool) string {
	if isDir {
		return i.dir(name).top
	}
	parent := i.dir(path.Dir(name))
	if parent.top == "" && parent.rules.Match(name[1:], false).Ignores() {
		return name
	}
	return parent.top
}

func (i *ignorer) dir(name string) ignoredDir {
	found, known := i.dirs[name]
	if known || name == "/" || isGit(name) {
		return found
	}
	found = i.dir(path.Dir(name))
	switch {
	case found.top != "":
	case found.rules.Match(name[1:], true).Ignores():
		found.top = name
	default:
		if _, err := i.files.Lstat(name + "/.git"); err == nil { // a repository has rules of its own
			found.rules = i.push(nil, name, ".git/info/exclude")
		}
		found.rules = i.push(found.rules, name, ".gitignore")
	}
	i.dirs[name] = found
	return found
}

func (i *ignorer) push(rules *ignore.Stack, dir, file string) *ignore.Stack {
	const largest = 1 << 20
	name := dir + "/" + file
	if attr, err := i.files.Lstat(name); err != nil || !attr.Mode.IsRegular() || attr.Size > largest {
		return rules
	}
	text, _ := i.files.ReadFile(name) // one that cannot be read ignores nothing
	return rules.Push(dir[1:], ignore.Parse(text, name))
}
