package apply

import (
	"fmt"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func (s *series) resume() error {
	switch s.action {
	case "raw", "diff":
		return s.showCurrent()
	case "abort", "quit":
		rerere.Clear(s.Repo)
		if s.action == "abort" {
			fatal.Check(s.abort())
		}
		s.RemoveState("rebase-apply")
		return nil
	}
	if err := s.signing.Check(s.Session); err != nil {
		return err
	}
	if s.action == "skip" {
		rerere.Clear(s.Repo)
		fatal.Check(s.restore(s.HeadID()))
		s.noteRewritten()
	} else if err := s.commitResolved(); err != nil {
		return err
	}
	// The options of this command line were for the patch that had stopped.
	s.load()
	s.advance()
	return s.proceed()
}

func (s *series) showCurrent() error {
	if original := s.word("original-commit"); original != "" {
		return s.Git("show", original, "--")
	}
	name := stateDir + "patch"
	if s.action == "raw" {
		name = mailName(s.number("next"))
	}
	s.Stdout.Text(s.State(name))
	return nil
}

func (s *series) commitResolved() error {
	if !s.HasState(messageFile) {
		return fmt.Errorf("cannot resume: %s does not exist.", s.FromTop(s.GitDir+"/"+messageFile))
	}
	if s.signOff && s.word("sign") != "t" {
		s.SetState(messageFile, commit.SignOff(s.Session, s.State(messageFile)))
	}
	s.say("Applying: " + s.subject())
	switch {
	case len(s.Index().Unmerged()) > 0:
		s.Stdout.Line("You still have unmerged paths in your index.\n" +
			"You should 'git add' each file with resolved conflicts to mark them as such.\n" +
			"You might run `git rm` on a file to accept \"deleted by them\" for it.")
		return s.stop()
	case len(s.staged()) > 0:
	case s.action == "empty" && s.State(stateDir+"patch") == "":
		s.Stdout.Line("No changes - recorded it as an empty commit.")
	default:
		s.Stdout.Line("No changes - did you forget to use 'git add'?\n" +
			"If there is nothing left to stage, chances are that something else\n" +
			"already introduced the same changes; you might want to skip this patch.")
		return s.stop()
	}
	rerere.Run(s.Repo, nil)
	return s.commit()
}

// restore drops what is staged or in conflict, and keeps other changes to the files.
func (s *series) restore(to object.ID) error {
	return worktree.Edit(s.Repo, func(tx *worktree.Transaction) error {
		if conflicts := tx.Staged.Unmerged(); len(conflicts) > 0 {
			tx.Restore(tx.Files(s.HeadTree()), pathspec.Literal(conflicts...), true)
		}
		return tx.SwitchFiles(tx.StagedFiles(), tx.Files(s.Objects.TreeOf(to)))
	})
}

func (s *series) abort() error {
	if s.HasState(stateDir + "dirtyindex") {
		return nil
	}
	if safe, _ := object.ParseID(s.word("abort-safety")); safe != s.HeadID() {
		s.Notef("warning: You seem to have moved HEAD since the last 'am' failure.\nNot rewinding to ORIG_HEAD")
		return nil
	}
	start := s.Refs.ID("ORIG_HEAD")
	if err := s.restore(start); err != nil {
		return err
	}
	return s.Refs.Set(refs.Head, start, "am --abort")
}
