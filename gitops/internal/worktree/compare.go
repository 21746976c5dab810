package worktree

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/sqlfs"
)

// Change is a merged entry whose working file differs from it. One that is only intended to be
// added always does.
type Change struct {
	Entry *index.Entry
	// Mode is the working file's, and 0 if it is gone.
	Mode object.Mode
}

// Changes returns the merged entries that match spec and differ from their files, in order.
// It reads only the files whose attributes have changed and whose sizes have not.
func (t *Tree) Changes(spec pathspec.Set) []Change {
	entries := make([]*index.Entry, 0, len(t.Staged.Entries))
	for _, entry := range t.Staged.Entries {
		if entry.Stage == index.Merged && spec.Match(entry.Path) {
			entries = append(entries, entry)
		}
	}
	return t.compare(entries)
}

// Compare returns how one entry differs from its file, or false if it does not.
func (t *Tree) Compare(entry *index.Entry) (Change, bool) {
	if changes := t.compare([]*index.Entry{entry}); len(changes) > 0 {
		return changes[0], true
	}
	return Change{}, false
}

func (t *Tree) compare(entries []*index.Entry) (changes []Change) {
	var doubtful []*index.Entry
	var sources []source
	files := cursor{tree: t}
	for _, entry := range entries {
		if entry.SkipWorktree || entry.AssumeUnchanged && !t.AssumesNothing {
			continue
		}
		attr := files.lstat(entry.Path)
		entry.Verified = true
		switch mode := t.modeOf(entry.Path, attr); {
		case mode == entry.Mode && t.isFresh(entry, attr):
		case mode != entry.Mode || entry.IntentToAdd || sizeDiffers(entry, attr),
			t.StatOnly && mode != object.ModeSubmodule && !entry.Stat.Matches(attr):
			changes = append(changes, Change{entry, mode})
		default:
			doubtful, sources = append(doubtful, entry), append(sources, t.source(entry.Path))
		}
	}
	ids := t.hashAll(sources, nil)
	for i, entry := range doubtful {
		if ids[i] == entry.ID {
			entry.Stat, t.refreshed = t.statOf(sources[i].attr), t.refreshed || entry.Mode != object.ModeSubmodule
		} else {
			// Real git compares whole seconds, and could take the old attributes for the present ones.
			entry.Stat = index.Stat{}
			changes = append(changes, Change{entry, entry.Mode})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return index.Compare(a.Entry, b.Entry) })
	return changes
}

// cursor is [Tree.Lstat] for paths in the index's order, where a file mostly follows the one before
// in its directory's listing.
type cursor struct {
	tree *Tree
	dir  string
	// rest is what follows the last file that was found in dir.
	rest []sqlfs.Entry
}

func (c *cursor) lstat(path string) sqlfs.Attr {
	dir := index.Parent(path)
	name := strings.TrimPrefix(path[len(dir):], "/")
	if dir != c.dir || len(c.rest) == 0 || c.rest[0].Name != name {
		entries := c.tree.list(dir)
		at, found := searchListing(entries, name)
		if !found {
			return sqlfs.Attr{}
		}
		c.dir, c.rest = dir, entries[at:]
	}
	found := &c.rest[0]
	c.rest = c.rest[1:]
	return found.Attr
}

// isFresh reports whether attributes alone show that a file is as it was staged. They cannot for
// one that is no older than the index, which may have changed again within the clock's tick.
func (t *Tree) isFresh(entry *index.Entry, attr sqlfs.Attr) bool {
	return entry.Stat.Matches(attr) && attr.Ctime.Before(t.Staged.Written) && !entry.IntentToAdd &&
		entry.Mode != object.ModeSubmodule
}

// sizeDiffers is false for a recorded size of 0, which may mean that the size is not known.
func sizeDiffers(entry *index.Entry, attr sqlfs.Attr) bool {
	return entry.Stat.Size != 0 && entry.Stat.Size != uint32(attr.Size) && entry.Mode != object.ModeSubmodule
}

func (t *Tree) statOf(attr sqlfs.Attr) index.Stat {
	stat := index.StatOf(attr)
	if stat.UID == 0 {
		stat.UID = t.Defaults.UID
	}
	if stat.GID == 0 {
		stat.GID = t.Defaults.GID
	}
	return stat
}
