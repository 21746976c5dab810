package sequencer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// picker applies one commit's change to the index and the files.
type picker struct {
	*repo.Repo
	// mainline is the parent, from 1, that a merge is compared with.
	mainline int
	// strategyName is the value of --strategy, and strategy holds those of -X.
	strategyName   string
	strategy       []string
	stagesResolved *bool
}

// strategyOption must be in each table, or --strategy=ours would be taken as short for --strategy-option=ours.
func (p *picker) strategyOption(spelling string) command.Option {
	return command.Func(spelling, p.setStrategy, "ort, recursive, resolve, ours or subtree")
}

func (p *picker) setStrategy(name string) error {
	p.strategyName = name
	if !slices.Contains([]string{"", "ort", "recursive", "resolve", "ours", "subtree"}, name) {
		return fmt.Errorf("the strategy '%s' is not supported here: use ort, recursive, resolve, ours or subtree", name)
	}
	return nil
}

// parentOf returns the commit that a change is measured from, or the zero ID.
func (p *picker) parentOf(picked *object.Commit) (object.ID, error) {
	switch {
	case len(picked.Parents) > 1 && p.mainline == 0:
		return object.ID{}, p.Failf("commit %s is a merge but no -m option was given.", picked.ID)
	case p.mainline > max(len(picked.Parents), 1):
		return object.ID{}, p.Failf("commit %s does not have parent %d", picked.ID, p.mainline)
	case len(picked.Parents) > 1:
		return picked.Parents[p.mainline-1], nil
	}
	return picked.FirstParent(), nil
}

// apply merges a step's change, or for a revert its reverse, into the index. If the merge is clean,
// then runs as the last part of the same transaction, with the merged tree. With a hook that
// must see the index first, it runs just after.
func (p *picker) apply(s step, then func(tree object.ID) error) (result *merge.Result, err error) {
	parent, err := p.parentOf(s.commit)
	if err != nil {
		return nil, err
	}
	from, to := p.Objects.TreeOf(parent), s.commit.Tree
	labels := merge.Labels{Ours: refs.Head, Theirs: p.Abbrev(s.commit.ID) + " (" +
		commit.FirstLine(s.commit.Message) + ")"}
	labels.Base = "parent of " + labels.Theirs
	if s.verb == "revert" {
		from, to, labels.Base, labels.Theirs = to, from, labels.Theirs, labels.Base
	} else if parent.IsZero() {
		labels.Base = "(empty tree)"
	}
	options := merge.Options{Labels: labels, Strategy: merge.StrategyWords(p.strategyName, p.strategy)}
	hooked := p.HasHook("prepare-commit-msg")
	switch p.strategyName {
	case "ours":
		to = from
	case "resolve":
		p.Stdout.Line("Trying simple merge.")
	}
	var tree object.ID
	err = worktree.Edit(p.Repo, func(tx *worktree.Transaction) error {
		result = merge.Trees(tx.Tree, from, p.WriteTree(tx.Staged), to, options)
		if err := result.Apply(tx, p.Subcommand.Name == "rebase"); err != nil || !result.Clean() {
			return worktree.Refuse(p.Session, err, "merge")
		}
		tree = p.WriteTree(tx.Staged)
		if !hooked {
			tx.Finally(func() error { return then(tree) })
		}
		return nil
	})
	if err == nil && hooked && result.Clean() {
		err = then(tree)
	}
	return result, err
}

// record commits on HEAD, or in its place if made has HEAD's parents.
func (p *picker) record(made *object.Commit, action, cleanup string) (err error) {
	if p.HasHook("prepare-commit-msg") {
		draft := commit.Revision{Text: made.Message, Source: []string{"message"}, NoVerify: true}
		if made.Message, err = commit.Revise(p.Repo, draft); err != nil {
			return p.Failf("'prepare-commit-msg' hook failed")
		}
	}
	made.Message = commit.Clean(p.Session, made.Message, cmp.Or(cleanup, "verbatim"), false)
	made.Committer = p.Committer()
	return p.MoveHead(p.HeadID(), p.WriteCommit(made), action+": "+commit.FirstLine(made.Message))
}

// apart returns a copy whose variables can be set without changing p's.
func (p *picker) apart() picker {
	return picker{Repo: p.Fork()}
}

func (p *picker) onHead() []object.ID {
	if head := p.HeadID(); !head.IsZero() {
		return []object.ID{head}
	}
	return nil
}

// advance moves the files and then HEAD to a commit, keeping local changes.
func (p *picker) advance(update refs.Update, operation string) error {
	return worktree.Edit(p.Repo, func(tx *worktree.Transaction) error {
		tx.Finally(func() error { return p.Refs.Update(update) })
		return worktree.Refuse(p.Session, tx.Switch(p.HeadTree(), p.Objects.TreeOf(update.New)), operation)
	})
}

func (p *picker) hasStaged() bool {
	return len(merge.StagedPaths(worktree.Open(p.Repo), p.HeadTree())) > 0
}

// wasEmpty reports whether a commit changed nothing.
func (p *picker) wasEmpty(picked *object.Commit) bool {
	return picked.Tree == p.Objects.TreeOf(picked.FirstParent())
}

func (p *picker) describe(picked *object.Commit) string {
	return p.Abbrev(picked.ID) + "... " + commit.FirstLine(picked.Message)
}

func (p *picker) stateID(name string) object.ID {
	id, _ := object.ParseID(strings.TrimSpace(p.State(name)))
	return id
}
