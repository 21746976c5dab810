package stash

import (
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func applyCommand(git *repo.Session, pop bool) error {
	var quiet, withIndex bool
	names := git.Parse(command.Flag("--index", &withIndex, "bring back what was staged, as staged"), quietOption(&quiet))
	s := find(git.WorkRepo(), names)
	if !pop {
		return s.apply(withIndex, quiet)
	}
	if err := s.requireListed(); err != nil {
		return err
	}
	if err := s.apply(withIndex, quiet); err != nil {
		git.Stdout.Line("The stash entry is kept in case you need it again.")
		return err
	}
	return s.drop(quiet)
}

func makeBranch(git *repo.Session) error {
	names := git.Parse()
	if len(names) == 0 {
		git.Notef("No branch name specified")
		return command.Exit(1)
	}
	s := find(git.WorkRepo(), names[1:])
	if git.Git("checkout", "-b", names[0], s.commit.Parents[0].String()) != nil {
		return command.Exit(1)
	}
	err := s.apply(true, false)
	if _, listed := s.position(); err != nil || !listed {
		return err
	}
	return s.drop(false)
}

func (s stash) apply(withIndex, quiet bool) error {
	if worktree.Open(s.Repo).ListUnmerged() {
		return command.Exit(1)
	}
	clean, tried := false, false
	err := worktree.Edit(s.Repo, func(tx *worktree.Transaction) (err error) {
		current, before := s.WriteTree(tx.Staged), tx.StagedFiles()
		var staged []object.Entry
		if withIndex = withIndex && s.indexTree() != s.baseTree() && s.indexTree() != current; withIndex {
			result := merge.Trees(tx.Tree, s.baseTree(), current, s.indexTree(), merge.Options{})
			staged = result.Files
			if !result.Clean() {
				return s.Failf("conflicts in index. Try without --index.")
			}
		}
		tried = true
		if clean, err = s.mergeFiles(tx, current, quiet); err != nil {
			return err
		}
		switch {
		case !clean && withIndex:
			s.Notef("Index was not unstashed.")
		case withIndex:
			tx.ResetIndex(staged, nil)
		case clean:
			unstageAllButNew(tx, before)
		}
		return s.restoreUntracked(tx)
	})
	if err == nil && !clean {
		rerere.Run(s.Repo, nil)
	}
	if tried && !quiet {
		_ = s.Git("status") // the stash is applied, whatever becomes of the report
	}
	if err == nil && !clean {
		return command.Exit(1)
	}
	return err
}

func (s stash) mergeFiles(tx *worktree.Transaction, current object.ID, quiet bool) (clean bool, err error) {
	if s.commit.Tree == s.baseTree() {
		s.Stdout.Line("Already up to date.")
		s.Stdout.Flush()
		return true, nil
	}
	labels := merge.Labels{Base: "Stash base", Ours: "Updated upstream", Theirs: "Stashed changes"}
	if current == s.baseTree() {
		labels.Ours = "Version stash was based on"
	}
	result := merge.Trees(tx.Tree, s.baseTree(), current, s.commit.Tree, merge.Options{Labels: labels})
	return result.Clean(), worktree.Refuse(s.Session, result.Apply(tx, quiet), "merge")
}

// unstageAllButNew puts the index back, but keeps new files in it, which would otherwise look untracked.
func unstageAllButNew(tx *worktree.Transaction, before []object.Entry) {
	var restored []*index.Entry
	for _, row := range worktree.Align(before, tx.StagedFiles()) {
		if row[0].Mode != 0 && row[0] != row[1] {
			restored = append(restored, index.NewEntry(row[0]))
		}
	}
	tx.Staged.Add(restored...)
}

func (s stash) restoreUntracked(tx *worktree.Transaction) error {
	entries, blocked := index.FromFiles(tx.Files(s.untrackedTree())).Entries, false
	for _, entry := range entries {
		for path := entry.Path; path != ""; path = index.Parent(path) {
			if attr, exists := tx.Lstat(path); exists && (path == entry.Path || !attr.Mode.IsDir()) {
				s.Notef("%s already exists, no checkout", path)
				blocked = true
			}
		}
	}
	if blocked {
		return s.Failf("could not restore untracked files from stash")
	}
	tx.Checkout(entries...)
	return nil
}
