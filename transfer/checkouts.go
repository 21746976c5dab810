package transfer

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// checkouts tells what git would of the files on one side. It reads only what a question needs.
type checkouts struct {
	on side.Side
	// top is the directory that the user named. A checkout that ignores it has no say below it.
	top    string
	scopes map[string]scope
	// moreRules, if set, gives rules for all of the checkout at dir, which are weaker than its own.
	moreRules func(dir string) []*ignore.Rules
}

// checkout is a working tree.
type checkout struct {
	*repository.Repository
	dir string
	// tracked gives the index's paths in order, or none if it cannot be read.
	tracked func() []string
}

// scope is what applies in one directory. Its checkout is nil outside any.
type scope struct {
	checkout *checkout
	rules    *ignore.Stack
	// ignored says that a rule ignores the directory, or one above it.
	ignored bool
}

func newCheckouts(on side.Side, top string) *checkouts {
	return &checkouts{on: on, top: top, scopes: map[string]scope{}}
}

func (c *checkout) relative(name string) string { return strings.TrimPrefix(name[len(c.dir):], "/") }

// tracks reports whether the index has a path, or any below it.
func (c *checkout) tracks(name string) bool {
	paths, relative := c.tracked(), c.relative(name)
	if _, found := slices.BinarySearch(paths, relative); found {
		return true
	}
	at, _ := slices.BinarySearch(paths, relative+"/")
	return at < len(paths) && strings.HasPrefix(paths[at], relative+"/")
}

func (s scope) matches(name string, isDir bool) bool {
	return s.checkout != nil && (s.ignored || s.rules.Match(s.checkout.relative(name), isDir).Ignores())
}

func (c *checkouts) scopeOf(dir string) scope {
	found, known := c.scopes[dir]
	if known {
		return found
	}
	if dir != "/" {
		found = c.scopeOf(path.Dir(dir))
		found.ignored = found.matches(dir, true)
	}
	if dir == c.top && found.ignored {
		found = scope{}
	}
	if opened, err := repository.Open(c.on, side.Join(dir, repository.DotGit)); err == nil {
		found = c.enter(dir, opened)
	}
	if found.checkout != nil && !found.ignored {
		found.rules = found.rules.Push(found.checkout.relative(dir), c.read(side.Join(dir, ".gitignore")))
	}
	c.scopes[dir] = found
	return found
}

func (c *checkouts) enter(dir string, opened *repository.Repository) (entered scope) {
	entered.checkout = &checkout{Repository: opened, dir: dir, tracked: sync.OnceValue(func() []string {
		paths, _ := opened.Tracked() // then more is left out, and the report lists it
		return paths
	})}
	var all []*ignore.Rules
	if c.moreRules != nil {
		all = c.moreRules(dir)
	}
	for _, rules := range append(all, c.excludesOf(entered.checkout)...) {
		entered.rules = entered.rules.Push("", rules)
	}
	return entered
}

// excludesOf returns the rules that a checkout has from outside its working tree, the weakest first.
func (c *checkouts) excludesOf(of *checkout) (all []*ignore.Rules) {
	for _, name := range of.ExcludeFiles(of.dir) {
		all = append(all, c.read(name))
	}
	return all
}

func (c *checkouts) read(name string) *ignore.Rules {
	text, _ := c.on.ReadFile(name) // git, too, passes over one that it cannot read
	return ignore.Parse(text, name)
}

// around returns the checkout that a path lies in, or nil.
func (c *checkouts) around(name string) *checkout { return c.scopeOf(path.Dir(name)).checkout }

func (c *checkouts) holds(name string) bool { return c.around(name) != nil }

func (c *checkouts) tracks(name string) bool {
	around := c.around(name)
	return around != nil && around.tracks(name)
}

// spares reports whether a rule that starts with "!" decides about a path.
func (c *checkouts) spares(name string, isDir bool) bool {
	around := c.scopeOf(path.Dir(name))
	if around.checkout == nil || around.ignored {
		return false
	}
	rule := around.rules.Match(around.checkout.relative(name), isDir)
	return rule != nil && rule.Negated
}

// ignores reports whether git ignores a path: a rule matches, and nothing at or below it is tracked.
func (c *checkouts) ignores(name string, isDir bool) bool {
	return c.scopeOf(path.Dir(name)).matches(name, isDir) && !c.tracks(name)
}
