package sqlfs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/pathname"
)

// Compilers and package managers write to caches in $HOME as a side effect of almost any command.
// History treats those as it does /tmp: they are no reason to choose a command for undo, nor to refuse one.

const homeDir = "/home/agent/"

// caches lists the directories below $HOME that hold only what a program can make or fetch again.
var caches = []string{
	".cache", ".npm", ".node-gyp", ".pnpm-store", ".local/share/pnpm/store", ".local/state/pnpm",
	".yarn/berry/cache", ".yarn/berry/metadata", ".bun/install/cache", "go/pkg", ".config/go/telemetry",
	".cargo/registry", ".cargo/git", ".m2/repository", ".gradle/caches", ".ivy2/cache", ".nuget/packages",
}

// Some programs also keep books in their caches: they rewrite counters and indexes, and rotate logs.
var (
	rewrittenCaches = []string{
		".cache/go-build", ".config/go/telemetry", ".npm", ".cache/pip", ".cache/uv", ".cache/pnpm", ".local/state/pnpm",
		".m2/repository", ".gradle/caches", ".cargo/registry/index",
	}
	rotatedCaches = []string{".npm/_logs", ".config/go/telemetry"}
)

// within returns the one of some directories below $HOME that a path is, or lies in. It is "" if none.
func within(dirs []string, path string) string {
	rest, inHome := strings.CutPrefix(path, homeDir)
	if !inHome {
		return ""
	}
	for _, dir := range dirs {
		if pathname.IsWithin(rest, dir) {
			return path[:len(homeDir)+len(dir)]
		}
	}
	return ""
}

// leadsToCache reports whether a path is a directory above a cache, below home.
func leadsToCache(path string) bool {
	rest, inHome := strings.CutPrefix(path, homeDir)
	return inHome && slices.ContainsFunc(caches, func(dir string) bool { return strings.HasPrefix(dir, rest+"/") })
}

// CacheOf returns the cache in $HOME that a change belongs to, or "". A directory that was made on the
// way to one stands for itself.
func (internals) CacheOf(changed Change) string {
	if changed.Kind == Added && leadsToCache(changed.Path) {
		return changed.Path
	}
	return within(caches, changed.Path)
}

// onlyFillsCache reports whether a change is what a program does to its cache in passing.
func (c change) onlyFillsCache() bool {
	switch {
	case c.before == 0:
		return within(caches, c.path) != "" || leadsToCache(c.path)
	case c.after == 0:
		dir := within(rotatedCaches, c.path)
		return dir != "" && dir != c.path
	}
	return within(rewrittenCaches, c.path) != ""
}

// isDisposable reports whether others' changes at a path are left alone by an undo, and are no conflict.
func isDisposable(path string) bool { return isTemporary(path) || within(caches, path) != "" }

// cacheFillersAfter returns the later commands that an undo with no id passes over, the latest first.
// With among, it keeps to those.
func (t *transaction) cacheFillersAfter(id int64, among []int64) []int64 {
	fillers := t.numbers(`SELECT id FROM commands WHERE kept = 1 AND incidental = 1 AND id > ?
		AND undoes = 0 AND undone_by = 0
		AND EXISTS (SELECT 1 FROM changes WHERE command = id AND path > ?2 AND path < ?2 || x'ff')
		ORDER BY id DESC`, id, homeDir)
	if among != nil {
		fillers = slices.DeleteFunc(fillers, func(filler int64) bool { return !slices.Contains(among, filler) })
	}
	return fillers
}

// PassedOverNote words [Command.PassedOver] for a person. It is empty if that is.
func (c Command) PassedOverNote() string {
	switch len(c.PassedOver) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("skipped command %d, which only added to caches in $HOME", c.PassedOver[0])
	}
	return fmt.Sprintf("skipped command %d and %d before it, which only added to caches in $HOME",
		c.PassedOver[0], len(c.PassedOver)-1)
}
