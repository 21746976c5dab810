package merge

import (
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// Clean reports whether there is no conflict.
func (r *Result) Clean() bool { return len(r.Conflicts) == 0 && !r.doubtful }

// Tree stores the result's files as a tree.
func (r *Result) Tree(into *repo.Repo) object.ID { return into.WriteTree(index.FromFiles(r.Files)) }

// Apply changes the index and the files from what is staged to the result, and prints the messages.
// If that would lose work, it changes nothing and returns *worktree.Obstacles.
func (r *Result) Apply(tx *worktree.Transaction, quiet bool) error {
	if err := tx.SwitchFiles(tx.StagedFiles(), r.Files); err != nil {
		return err
	}
	tx.Staged.Add(r.Conflicts...)
	if !r.Clean() {
		tx.SetState("AUTO_MERGE", r.Tree(tx.Repo).String()+"\n")
	}
	if len(r.Messages) > 0 && (!quiet || !r.Clean()) {
		tx.Stdout.Line(strings.Join(r.Messages, "\n"))
		tx.Stdout.Flush()
	}
	return nil
}

// Unstage makes the index that of a flattened tree, but for the conflicts.
func (r *Result) Unstage(tx *worktree.Transaction, files []object.Entry) {
	tx.ResetIndex(files, nil)
	tx.Staged.Add(r.Conflicts...)
}

// ConflictNote returns the comment that a message gets when there are conflicts. cleanup is the
// mode in which the message will be tidied.
func (r *Result) ConflictNote(git *repo.Session, cleanup string) string {
	if len(r.Conflicts) == 0 {
		return ""
	}
	paths := (&index.Index{Entries: r.Conflicts}).Unmerged()
	opening := "\n"
	if cleanup == "scissors" {
		opening += commit.CutNote(git) + commit.Comment(git, "\n")
	}
	return opening + commit.Comment(git, "Conflicts:\n\t"+strings.Join(paths, "\n\t")+"\n")
}
