package worktree

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/internal/pure/ignore"
)

// ignoreStack returns the ignore files that apply in a directory.
func (t *Tree) ignoreStack(dir string) *ignore.Stack {
	stack, ok := t.ignores[dir]
	if ok {
		return stack
	}
	if dir != "" {
		stack = t.ignoreStack(index.Parent(dir))
	} else {
		for _, name := range [...]string{t.userRules("core.excludesFile", "ignore"), t.CommonDir + "/info/exclude"} {
			if text, ok := lockfile.Read(t.FS, name); ok {
				stack = stack.Push("", t.parseIgnores(text, t.FromTop(name)))
			}
		}
	}
	if text, ok := t.readIgnores(join(dir, ".gitignore")); ok {
		stack = stack.Push(dir, t.parseIgnores(text, join(dir, ".gitignore")))
	}
	t.ignores[dir] = stack
	return stack
}

// readIgnores returns a .gitignore file. One that is marked skip-worktree counts even when it is absent.
func (t *Tree) readIgnores(path string) ([]byte, bool) {
	if text, ok := t.readRules(path); ok {
		return text, true
	}
	if entry := t.Staged.Find(path); entry != nil && entry.SkipWorktree && entry.Mode.IsFile() {
		return t.Objects.Blob(entry.ID), true
	}
	return nil, false
}

func (t *Tree) parseIgnores(text []byte, source string) *ignore.Rules {
	if t.foldCase {
		return ignore.ParseFolded(text, source)
	}
	return ignore.Parse(text, source)
}

// isRespelled reports whether core.ignoreCase makes an untracked file pass for a tracked one.
func (t *Tree) isRespelled(path string) bool {
	if t.foldCase && t.spellings == nil {
		t.spellings = map[string]bool{}
		for _, entry := range t.Staged.Entries {
			t.spellings[strings.ToLower(entry.Path)] = true
		}
	}
	return t.foldCase && t.spellings[strings.ToLower(path)]
}

// IgnoreRule returns the rule that decides whether a path is ignored, tracked or not, or nil.
func (t *Tree) IgnoreRule(path string, isDir bool) *ignore.Rule {
	dir := index.Parent(path)
	if dir != "" {
		if rule := t.IgnoreRule(dir, true); rule.Ignores() {
			return rule
		}
	}
	return t.ignoreStack(dir).Match(path, isDir)
}

// Search says which untracked files to find.
type Search struct {
	Pathspec pathspec.Set
	// Collapse names a directory that has nothing tracked, in place of its files.
	Collapse bool
	// EmptyDirs also names one that has no files at all.
	EmptyDirs bool
	// Ignored asks for the ignored files too. Without it no ignored directory is entered.
	Ignored bool
	// Matching names an ignored directory, and no other, in place of its ignored files.
	Matching bool
	// SplitMixed does not collapse an untracked directory that holds ignored files.
	SplitMixed bool
	// SplitAtRepositories, with SplitMixed, does not collapse one that holds a repository either.
	SplitAtRepositories bool
	// NoStandardRules reads no ignore file. Rules, if set, override those files.
	NoStandardRules bool
	Rules           *ignore.Rules
	// RulesFile names another ignore file to read in each directory. WeakRules yield to all others.
	RulesFile string
	WeakRules *ignore.Stack
}

// Others holds paths in order. That of a directory ends in a slash. A repository within the tree
// is always named as one directory.
type Others struct{ Untracked, Ignored []string }

// Others finds the files that are not tracked.
func (t *Tree) Others(search Search) Others {
	var found Others
	finder{t, search, new(int)}.visit("", false, false, &found)
	slices.Sort(found.Untracked)
	slices.Sort(found.Ignored)
	return found
}

type finder struct {
	*Tree
	Search
	// passedOver counts the paths that the pathspec has left out.
	passedOver *int
}

func (o *Others) add(path string, ignored bool) {
	if ignored {
		o.Ignored = append(o.Ignored, path)
	} else {
		o.Untracked = append(o.Untracked, path)
	}
}

// visit searches a directory. If oneSuffices, it stops at the first find.
func (f finder) visit(dir string, dirIgnored, oneSuffices bool, found *Others) {
	staged, start := f.Staged.Below(dir), len(join(dir, ""))
	for _, entry := range f.list(dir) {
		for len(staged) > 0 && staged[0].Path[start:] < entry.Name {
			staged = staged[1:]
		}
		isDir, isTracked := entry.Mode.IsDir(), len(staged) > 0 && staged[0].Path[start:] == entry.Name
		if entry.Name == ".git" || !isDir && (isTracked || !entry.Mode.IsRegular() && !entry.Mode.IsSymlink()) {
			continue
		}
		path := join(dir, entry.Name)
		if isDir && !f.Search.Pathspec.MayContain(path) || !isDir && f.isRespelled(path) {
			*f.passedOver++
			continue
		}
		switch ignored := dirIgnored || f.isIgnored(dir, path, isDir); {
		case ignored && !f.Ignored:
		case isDir:
			f.visitDir(path, ignored, found)
		case f.Search.Pathspec.Match(path):
			found.add(path, ignored)
		default:
			*f.passedOver++
		}
		if oneSuffices && len(found.Untracked)+len(found.Ignored) > 0 {
			return
		}
	}
}

func (f finder) isIgnored(dir, path string, isDir bool) bool {
	rule := f.Rules.Match(path, isDir)
	if rule == nil && f.RulesFile != "" {
		rule = f.namedStack(dir).Match(path, isDir)
	}
	if rule == nil && !f.NoStandardRules {
		rule = f.ignoreStack(dir).Match(path, isDir)
	}
	if rule == nil {
		rule = f.WeakRules.Match(path, isDir)
	}
	return rule.Ignores()
}

// namedStack is ignoreStack for the files that Search.RulesFile names.
func (f finder) namedStack(dir string) *ignore.Stack {
	// No directory's path ends in a slash, so this shares the cache with the usual files.
	key := join(dir, f.RulesFile) + "/"
	stack, ok := f.ignores[key]
	if ok {
		return stack
	}
	if dir != "" {
		stack = f.namedStack(index.Parent(dir))
	}
	if text, ok := f.readIgnores(join(dir, f.RulesFile)); ok {
		stack = stack.Push(dir, f.parseIgnores(text, join(dir, f.RulesFile)))
	}
	f.ignores[key] = stack
	return stack
}

// Ignores reports whether the rules of a search ignore a file, or a directory above it.
func (t *Tree) Ignores(search Search, file string) bool {
	f := finder{Tree: t, Search: search}
	for path := file; path != ""; path = index.Parent(path) {
		if f.isIgnored(index.Parent(path), path, path != file) {
			return true
		}
	}
	return false
}

func (f finder) visitDir(dir string, ignored bool, found *Others) {
	stages, whole := f.Staged.Stages(dir), f.Search.Pathspec.Match(dir+"/")
	if !whole {
		*f.passedOver++
	}
	switch {
	case len(stages) > 0 && (stages[0].Mode == object.ModeSubmodule || f.Collapse):
	case len(f.Staged.Below(dir)) > 0:
		f.visit(dir, ignored, false, found)
	case ignored && f.Matching, f.isRepository(dir):
		if whole || ignored && !f.Search.Pathspec.Excludes(dir+"/") {
			found.add(dir+"/", ignored)
		}
	case !f.Collapse || !whole:
		f.visit(dir, ignored, false, found)
	default:
		f.collapse(dir, ignored, found)
	}
}

func (f finder) collapse(dir string, ignored bool, found *Others) {
	var inside Others
	excludes := slices.ContainsFunc(f.Search.Pathspec, func(p *pathspec.Pattern) bool { return p.Exclude })
	if !excludes {
		// A wildcard can match a directory and none of its files, and it must not then pass for empty.
		f.Search.Pathspec = nil
	}
	before := *f.passedOver
	f.visit(dir, ignored, (ignored || !f.Ignored) && !f.SplitMixed, &inside)
	isPartial := *f.passedOver > before
	switch {
	case len(inside.Untracked)+len(inside.Ignored) == 0:
		if f.EmptyDirs && !isPartial {
			found.add(dir+"/", ignored)
		}
	case f.SplitMixed && (isPartial || len(inside.Ignored) > 0 && len(inside.Untracked) > 0),
		f.SplitAtRepositories && slices.ContainsFunc(slices.Concat(inside.Untracked, inside.Ignored), f.holdsRepository),
		f.Matching && len(inside.Untracked) == 0:
		found.Untracked, found.Ignored = append(found.Untracked, inside.Untracked...),
			append(found.Ignored, inside.Ignored...)
	case len(inside.Untracked) == 0:
		found.add(dir+"/", true)
	default:
		found.Untracked, found.Ignored = append(found.Untracked, dir+"/"), append(found.Ignored, inside.Ignored...)
	}
}

// holdsRepository is for what a search inside a directory found, where only a repository stays whole.
func (f finder) holdsRepository(path string) bool {
	return path[len(path)-1] == '/' && f.isRepository(path[:len(path)-1])
}
