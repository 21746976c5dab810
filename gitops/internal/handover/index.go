package handover

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// versions is a path in two trees. The zero Entry stands for none.
type versions struct{ from, to object.Entry }

func (r repository) MoveIndex(data []byte, seconds int64, from, to string, superseded func([]string) []string,
) (moved []byte, err error) {
	staged := &index.Index{}
	if data != nil {
		if staged, err = index.Decode(data); err != nil {
			return nil, err
		}
	}
	if len(staged.Unmerged()) > 0 {
		return nil, errors.New("the index has a conflict")
	}
	changed := map[string]versions{}
	err = fatal.Catch(func() error {
		r.compare(changed, "", r.treeOf(from), r.treeOf(to), 0)
		return nil
	})
	if err == nil && superseded != nil {
		allowSuperseded(staged, changed, superseded)
	}
	if err == nil {
		err = move(staged, changed)
	}
	if err != nil {
		return nil, err
	}
	// Git doubts an entry that is as new as its index. The new file's time would end that doubt.
	for _, entry := range staged.Entries {
		if int64(entry.Stat.MtimeSeconds) >= seconds {
			entry.Stat = index.Stat{}
		}
	}
	return staged.Encode(), nil
}

// allowSuperseded has the move of a path start from what is staged there, if that may be replaced.
func allowSuperseded(staged *index.Index, changed map[string]versions, superseded func([]string) []string) {
	holders := map[string][]*index.Entry{}
	for name, both := range changed {
		if entry := staged.Find(name); entry != nil && entry.ID != both.from.ID && entry.ID != both.to.ID {
			holders[entry.ID.String()] = append(holders[entry.ID.String()], entry)
		}
	}
	if len(holders) == 0 {
		return
	}
	for _, id := range superseded(slices.Collect(maps.Keys(holders))) {
		for _, entry := range holders[id] {
			changed[entry.Path] = versions{entry.Version(), changed[entry.Path].to}
		}
	}
}

func move(staged *index.Index, changed map[string]versions) error {
	var removed []string
	var added []*index.Entry
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		var has object.Entry
		old := staged.Find(name)
		if old != nil {
			has = old.Version()
		}
		want := changed[name].to
		switch {
		case has == want:
			continue
		case has != changed[name].from:
			return stagedError(name)
		case want.ID.IsZero():
			removed = append(removed, name)
			continue
		case !object.SafePath(name):
			return fmt.Errorf("the commit has the invalid path %s", wording.Quote(name))
		}
		entry := index.NewEntry(want)
		if old != nil {
			entry.SkipWorktree, entry.AssumeUnchanged = old.SkipWorktree, old.AssumeUnchanged
		}
		added = append(added, entry)
	}
	staged.Remove(removed...)
	for _, entry := range added {
		if other := inTheWay(staged, entry.Path); other != "" {
			return stagedError(other)
		}
	}
	staged.Add(added...)
	return nil
}

func stagedError(name string) error {
	return fmt.Errorf("another change to %s is staged", wording.Quote(name))
}

// inTheWay returns a staged file that is named as one of a path's directories, or lies below it.
func inTheWay(staged *index.Index, name string) string {
	if below := staged.Below(name); len(below) > 0 {
		return below[0].Path
	}
	for dir := index.Parent(name); dir != ""; dir = index.Parent(dir) {
		if staged.Has(dir) {
			return dir
		}
	}
	return ""
}

func (r repository) treeOf(commit string) object.ID {
	if id, ok := object.ParseID(commit); ok {
		return r.Objects.TreeOf(id)
	}
	return object.EmptyTree
}

// compare notes the files that differ between two trees. dir is empty, or ends in a slash.
func (r repository) compare(changed map[string]versions, dir string, from, to object.ID, depth int) {
	if depth > objectstore.MaxTreeDepth {
		fatal.Stopf("a tree is nested too deeply")
	}
	r.CheckInterrupt()
	names := map[string]versions{}
	for _, entry := range r.Objects.Tree(from) {
		names[entry.Name] = versions{from: entry}
	}
	for _, entry := range r.Objects.Tree(to) {
		names[entry.Name] = versions{names[entry.Name].from, entry}
	}
	for name, both := range names {
		if both.from == both.to {
			continue
		}
		name = dir + name
		fromFile, fromTree := split(both.from, name)
		toFile, toTree := split(both.to, name)
		if fromFile != toFile {
			changed[name] = versions{fromFile, toFile}
		}
		if fromTree != toTree {
			r.compare(changed, name+"/", fromTree, toTree, depth+1)
		}
	}
}

// split returns an entry as a file at a path and as a tree, one of which is nothing.
func split(entry object.Entry, name string) (file object.Entry, tree object.ID) {
	if entry.ID.IsZero() {
		return object.Entry{}, object.EmptyTree
	}
	if entry.Mode == object.ModeTree {
		return object.Entry{}, entry.ID
	}
	return object.Entry{Name: name, Mode: entry.Mode.Canonical(), ID: entry.ID}, object.EmptyTree
}
