package packing

import (
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

// Choice says where a walk through a repository's objects ends.
type Choice struct {
	// Has reports whether the receiver has an object, and so all that it refers to.
	Has func(id object.ID) bool
	// Boundary holds commits that are sent without their parents.
	Boundary map[object.ID]bool
}

// step is an object to visit. It is on the stack twice: to list its links, and then to be chosen.
type step struct {
	id     object.ID
	kind   object.Type
	listed bool
}

// Choose returns the objects that tips lead to and the receiver lacks, each after all that it
// refers to.
func Choose(r *repo.Repo, tips []object.ID, choice Choice) (chosen []object.ID) {
	var stack []step
	seen := map[object.ID]bool{}
	push := func(id object.ID, kind object.Type) {
		if !seen[id] {
			stack = append(stack, step{id: id, kind: kind})
		}
	}
	for _, tip := range tips {
		kind, _ := r.Objects.Info(tip)
		push(tip, kind)
	}
	for len(stack) > 0 {
		r.CheckInterrupt()
		next := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; next.listed {
			chosen = append(chosen, next.id)
			continue
		} else if seen[next.id] {
			continue
		}
		if seen[next.id] = true; !choice.Has(next.id) {
			stack = append(stack, step{id: next.id, listed: true})
			eachLink(r, next, choice.Boundary[next.id], push)
		}
	}
	return chosen
}

func eachLink(r *repo.Repo, from step, shallow bool, visit func(id object.ID, kind object.Type)) {
	switch from.kind {
	case object.TypeTag:
		tag := r.Objects.Tag(from.id)
		visit(tag.Target, tag.TargetType)
	case object.TypeCommit:
		commit := r.Objects.Commit(from.id)
		visit(commit.Tree, object.TypeTree)
		for i := 0; !shallow && i < len(commit.Parents); i++ {
			visit(commit.Parents[i], object.TypeCommit)
		}
	case object.TypeTree:
		for _, entry := range r.Objects.Tree(from.id) {
			if entry.Mode != object.ModeSubmodule {
				visit(entry.ID, entry.Mode.Type())
			}
		}
	}
}

// Commits returns the commits that those of ids lead to which the repository has.
func Commits(r *repo.Repo, ids []object.ID) (commits []object.ID) {
	for _, id := range ids {
		if !r.Objects.Has(id) {
			continue
		}
		if commit, ok := r.Objects.Peel(id, object.TypeCommit); ok {
			commits = append(commits, commit)
		}
	}
	return commits
}

// Beyond is Choose for a receiver that cannot be asked, and is known only to have some objects.
func Beyond(r *repo.Repo, tips, known []object.ID) []object.ID {
	walk, has := revwalk.New(r), map[object.ID]bool{}
	for _, id := range Commits(r, tips) {
		walk.Tips = append(walk.Tips, revwalk.Tip{ID: id})
	}
	for _, id := range Commits(r, known) {
		walk.Tips = append(walk.Tips, revwalk.Tip{ID: id, Excluded: true})
	}
	lacks, edge := map[object.ID]bool{}, Commits(r, tips)
	for node := range walk.All {
		lacks[node.ID], edge = true, append(edge, node.Parents...)
	}
	// The receiver has the commits on which the new ones stand, and most new trees are much like theirs.
	for _, id := range edge {
		if lacks[id] || has[id] {
			continue
		}
		has[id], has[r.Objects.TreeOf(id)] = true, true
		r.Objects.Walk(r.Objects.TreeOf(id), func(entry object.Entry) bool {
			isNew := !has[entry.ID]
			has[entry.ID] = has[entry.ID] || entry.Mode != object.ModeSubmodule
			return isNew
		})
	}
	for _, id := range known {
		has[id] = true
	}
	return Choose(r, tips, Choice{Has: func(id object.ID) bool { return has[id] }})
}
