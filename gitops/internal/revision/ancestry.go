package revision

import (
	"container/heap"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// colours says from where a commit has been reached.
type colours uint8

const (
	left colours = 1 << iota
	right
	// stale marks the ancestors of a commit that both sides reach.
	stale
)

// painter spreads colours from commits to their parents, newest first. It is a heap of commits.
type painter struct {
	repo    *repo.Repo
	colours map[object.ID]colours
	queue   []queued
	pushed  int
}

type queued struct {
	*object.Commit
	order int
}

func newPainter(r *repo.Repo) *painter { return &painter{repo: r, colours: map[object.ID]colours{}} }

func (p *painter) Len() int      { return len(p.queue) }
func (p *painter) Swap(i, j int) { p.queue[i], p.queue[j] = p.queue[j], p.queue[i] }
func (p *painter) Push(item any) { p.queue = append(p.queue, item.(queued)) }

func (p *painter) Pop() any {
	last := p.queue[len(p.queue)-1]
	p.queue = p.queue[:len(p.queue)-1]
	return last
}

func (p *painter) Less(i, j int) bool {
	a, b := p.queue[i], p.queue[j]
	if order := a.Committer.When.Compare(b.Committer.When); order != 0 {
		return order > 0
	}
	return a.order < b.order
}

func (p *painter) paint(id object.ID, colour colours) {
	if p.colours[id]&colour != colour {
		p.colours[id] |= colour
		p.pushed++
		heap.Push(p, queued{p.repo.Objects.Commit(id), p.pushed})
	}
}

func (p *painter) paintParents(commit *object.Commit, colour colours) {
	for _, parent := range commit.Parents {
		p.paint(parent, colour)
	}
}

func (p *painter) next() *object.Commit {
	p.repo.CheckInterrupt()
	return heap.Pop(p).(queued).Commit
}

func (p *painter) hasFresh() bool {
	return slices.ContainsFunc(p.queue, func(q queued) bool { return p.colours[q.ID]&stale == 0 })
}

// meet paints down from both sides until only shared history is left, and returns where they met.
func (p *painter) meet(one object.ID, others []object.ID) (common []object.ID) {
	p.paint(one, left)
	for _, other := range others {
		p.paint(other, right)
	}
	for p.hasFresh() {
		commit := p.next()
		colour := p.colours[commit.ID]
		if colour == left|right {
			if !slices.Contains(common, commit.ID) {
				common = append(common, commit.ID)
			}
			colour |= stale
		}
		p.paintParents(commit, colour)
	}
	return slices.DeleteFunc(common, func(id object.ID) bool { return p.colours[id]&stale != 0 })
}

// MergeBases returns the best common ancestors of one and a merge of the others, newest first.
func MergeBases(r *repo.Repo, one object.ID, others ...object.ID) []object.ID {
	return Independent(r, newPainter(r).meet(one, others))
}

// IsAncestor reports whether a commit is one of tips, or in the history of one.
func IsAncestor(r *repo.Repo, ancestor object.ID, tips ...object.ID) bool {
	walk := newPainter(r)
	walk.meet(ancestor, tips)
	return walk.colours[ancestor]&right != 0
}

// Independent returns the commits that are in the history of no other, each once.
func Independent(r *repo.Repo, commits []object.ID) (kept []object.ID) {
	for i, commit := range commits {
		others := slices.DeleteFunc(slices.Clone(commits), func(other object.ID) bool { return other == commit })
		if slices.Index(commits, commit) == i && (len(others) == 0 || !IsAncestor(r, commit, others...)) {
			kept = append(kept, commit)
		}
	}
	return kept
}

// Divergence counts the commits that only ours has, and those that only theirs has.
func Divergence(r *repo.Repo, ours, theirs object.ID) (ahead, behind int) {
	walk := newPainter(r)
	walk.meet(ours, []object.ID{theirs})
	// Equal or skewed dates can leave a shared commit with one colour: spread them through what was seen.
	for walk.Len() > 0 {
		commit := walk.next()
		for _, parent := range commit.Parents {
			if walk.colours[parent] != 0 {
				walk.paint(parent, walk.colours[commit.ID])
			}
		}
	}
	for _, colour := range walk.colours {
		switch colour {
		case left:
			ahead++
		case right:
			behind++
		}
	}
	return ahead, behind
}

// SharedBases returns the best ancestors that all the commits have.
func SharedBases(r *repo.Repo, commits []object.ID) (bases []object.ID) {
	for i, commit := range commits {
		next := []object.ID{commit}
		if i > 0 {
			next = nil
			for _, base := range bases {
				next = append(next, MergeBases(r, commit, base)...)
			}
		}
		bases = Independent(r, next)
	}
	return bases
}

// ForkPoint returns the past value of a reference, by its reflog, on which a commit was built.
func ForkPoint(r *repo.Repo, ref string, commit object.ID) (object.ID, bool) {
	past := []object.ID{r.Refs.ID(ref)}
	for _, entry := range r.Refs.Log(ref) {
		past = append(past, entry.Old, entry.New)
	}
	past = slices.DeleteFunc(past, func(id object.ID) bool { return !r.Objects.Has(id) })
	if bases := MergeBases(r, commit, past...); len(bases) == 1 && slices.Contains(past, bases[0]) {
		return bases[0], true
	}
	return object.ID{}, false
}
