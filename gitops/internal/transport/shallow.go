package transport

import (
	"maps"
	"slices"
	"sync"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// boundary is how a fetch moves the edge of a shallow history.
type boundary struct {
	// shallow holds commits that came without their parents, and unshallow those that now have them.
	shallow   map[object.ID]bool
	unshallow []object.ID
}

// hasParents reports whether r stores the parents of a commit of source, whatever the boundary is.
func hasParents(source, r *repo.Repo, id object.ID) bool {
	_, data := source.Objects.Read(id)
	commit, err := object.ParseCommit(id, data)
	return err == nil && !slices.ContainsFunc(commit.Parents, func(id object.ID) bool { return !r.Objects.Has(id) })
}

// save moves a repository's boundary. Unless a depth from the tips or a date asks for that, it hides no
// history that is there.
func (b boundary) save(r *repo.Repo, depth Depth) error {
	if len(b.shallow)+len(b.unshallow) == 0 {
		return nil
	}
	name := r.CommonDir + "/shallow"
	lock, err := lockfile.Take(r.FS, name)
	if err != nil {
		return err
	}
	defer lock.Release()
	r.Objects.Reload() // another git may have moved the boundary before the lock was taken
	defer r.Objects.Reload()
	edge := map[object.ID]bool{}
	for _, id := range r.Objects.Shallow() {
		edge[id] = true
	}
	for _, id := range b.unshallow {
		if edge[id] && hasParents(r, r, id) {
			delete(edge, id)
		}
	}
	shown := sync.OnceValue(func() map[object.ID]bool { return innerCommits(r) })
	for id := range b.shallow {
		if !r.Objects.Has(id) {
			continue
		}
		if !hasParents(r, r, id) || depth.IsSet() && (!depth.Relative || !shown()[id]) {
			edge[id] = true
		}
	}
	if len(edge) == 0 {
		return r.FS.RemoveAll(name)
	}
	var text []byte
	for _, id := range slices.SortedFunc(maps.Keys(edge), object.ID.Compare) {
		text = append(text, id.String()+"\n"...)
	}
	if err := lock.Write(text); err != nil {
		return err
	}
	return lock.Commit()
}

// innerCommits returns the commits that a repository's references show with their parents.
func innerCommits(r *repo.Repo) map[object.ID]bool {
	tips := []object.ID{r.HeadID()}
	for _, ref := range r.Refs.List("refs/") {
		tips = append(tips, ref.ID)
	}
	inner := map[object.ID]bool{}
	for pending := packing.Commits(r, tips); len(pending) > 0; {
		r.CheckInterrupt()
		id := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !inner[id] && !r.Objects.IsShallow(id) {
			inner[id] = true
			pending = append(pending, r.Objects.Commit(id).Parents...)
		}
	}
	return inner
}

// findBoundary walks down from tips, nearest first, to where a depth ends. It also returns the
// commits that it met.
func findBoundary(from, into *repo.Repo, tips []object.ID, depth Depth) (moved boundary, met []object.ID) {
	moved.shallow = map[object.ID]bool{}
	// levels counts from 1. With a relative depth, what lies above the present boundary has 0.
	levels := map[object.ID]int{}
	meet := func(ids []object.ID, level int) {
		for _, id := range ids {
			if _, seen := levels[id]; !seen {
				levels[id], met = level, append(met, id)
			}
		}
	}
	if depth.Relative {
		// All that lies above the boundary is met first, so that no longer way gives it a level.
		meet(tips, 0)
		for at := 0; at < len(met); at++ {
			from.CheckInterrupt()
			if !into.Objects.IsShallow(met[at]) {
				meet(from.Objects.Commit(met[at]).Parents, 0)
			}
		}
	} else {
		meet(tips, 1)
	}
	tooOld := func(id object.ID) bool { return from.Objects.Commit(id).Committer.When.Before(depth.Since) }
	for at := 0; at < len(met); at++ {
		from.CheckInterrupt()
		id := met[at]
		level, parents := levels[id], from.Objects.Commit(id).Parents
		if depth.Commits > 0 && level >= depth.Commits || from.Objects.IsShallow(id) || slices.ContainsFunc(parents, tooOld) {
			moved.shallow[id] = true
			continue
		}
		if into.Objects.IsShallow(id) {
			moved.unshallow = append(moved.unshallow, id)
		}
		if level > 0 || into.Objects.IsShallow(id) {
			level++
		}
		meet(parents, level)
	}
	return moved, met
}
