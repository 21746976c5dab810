package packing

import (
	"hash/crc32"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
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

// Link is an object that something points at, and the type that it should have.
type Link struct {
	ID   object.ID
	Type object.Type
}

// step is an object to visit. It is on the stack twice: to list its links, and then to be chosen.
type step struct {
	objectstore.Item
	listed bool
}

// itemIn returns the item for an entry of a tree.
func itemIn(tree objectstore.Item, entry object.Entry) objectstore.Item {
	name := crc32.ChecksumIEEE([]byte(entry.Name))
	return objectstore.Item{ID: entry.ID, Type: entry.Mode.Type(), Name: name, Path: 31*tree.Path + name}
}

// below returns what an item points at.
func below(r *repo.Repo, item objectstore.Item) (items []objectstore.Item) {
	if item.Type != object.TypeTree {
		for _, link := range Links(r, Link{item.ID, item.Type}) {
			items = append(items, objectstore.Item{ID: link.ID, Type: link.Type})
		}
		return items
	}
	tree := r.Objects.Tree(item.ID)
	items = make([]objectstore.Item, 0, len(tree))
	for _, entry := range tree {
		if entry.Mode != object.ModeSubmodule {
			items = append(items, itemIn(item, entry))
		}
	}
	return items
}

// Choose returns the objects that tips lead to and the receiver lacks, each after all that it
// refers to.
func Choose(r *repo.Repo, tips []object.ID, choice Choice) (chosen []objectstore.Item) {
	var stack []step
	seen := map[object.ID]bool{}
	for _, tip := range tips {
		kind, _ := r.Objects.Info(tip)
		stack = append(stack, step{Item: objectstore.Item{ID: tip, Type: kind}})
	}
	for len(stack) > 0 {
		r.CheckInterrupt()
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if next.listed {
			chosen = append(chosen, next.Item)
			continue
		}
		if seen[next.ID] {
			continue
		}
		seen[next.ID] = true
		if choice.Has(next.ID) {
			continue
		}
		stack = append(stack, step{next.Item, true})
		for _, link := range below(r, next.Item) {
			if !seen[link.ID] && (link.Type != object.TypeCommit || !choice.Boundary[next.ID]) {
				stack = append(stack, step{Item: link})
			}
		}
	}
	return chosen
}

// Links returns what an object points at.
func Links(r *repo.Repo, from Link) (links []Link) {
	switch from.Type {
	case object.TypeTag:
		tag := r.Objects.Tag(from.ID)
		links = []Link{{tag.Target, tag.TargetType}}
	case object.TypeCommit:
		commit := r.Objects.Commit(from.ID)
		links = []Link{{commit.Tree, object.TypeTree}}
		for _, parent := range commit.Parents {
			links = append(links, Link{parent, object.TypeCommit})
		}
	case object.TypeTree:
		for _, entry := range r.Objects.Tree(from.ID) {
			if entry.Mode != object.ModeSubmodule {
				links = append(links, Link{entry.ID, entry.Mode.Type()})
			}
		}
	}
	return links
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
// It also returns those of them that are earlier versions of what is chosen.
func Beyond(r *repo.Repo, tips, known []object.ID) (chosen, bases []objectstore.Item) {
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
	var pending []objectstore.Item
	for _, id := range edge {
		if !lacks[id] && !has[id] {
			has[id] = true
			pending = append(pending, objectstore.Item{ID: r.Objects.TreeOf(id), Type: object.TypeTree})
		}
	}
	for len(pending) > 0 {
		r.CheckInterrupt()
		item := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !has[item.ID] {
			has[item.ID] = true
			bases, pending = append(bases, item), append(pending, below(r, item)...)
		}
	}
	for _, id := range known {
		has[id] = true
	}
	chosen = Choose(r, tips, Choice{Has: func(id object.ID) bool { return has[id] }})
	changed := map[uint32]bool{}
	for _, item := range chosen {
		changed[item.Path] = true
	}
	// A receiver need not store the empty tree.
	return chosen, slices.DeleteFunc(bases, func(base objectstore.Item) bool {
		return !changed[base.Path] || base.ID == object.EmptyTree
	})
}
