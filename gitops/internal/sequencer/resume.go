package sequencer

import (
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func (c *rebaser) resume(action string) error {
	switch action {
	case "quit":
		commit.SaveAutostash(c.Repo, c.dir+"autostash", "")
		c.clear()
		return nil
	case "show-current-patch":
		if c.dir == applyDir {
			return c.Git("am", "--show-current-patch")
		}
		return c.Git("show", "REBASE_HEAD", "--")
	case "edit-todo":
		if c.dir == applyDir {
			return errors.New("The --edit-todo action can only be used during interactive rebase.")
		}
		return c.editTodo()
	case "abort":
		rerere.Clear(c.Repo)
		return c.abort()
	case "skip":
		rerere.Clear(c.Repo)
		fatal.Check(worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
			tx.Reset(c.HeadTree())
			return nil
		}))
		commit.ClearOperation(c.Repo)
	}
	if files := worktree.Open(c.Repo); merge.HasUnstaged(files) {
		files.ListUnmerged()
		c.Stdout.Line("You must edit all merge conflicts and then\nmark them as resolved using git add")
		return command.Exit(1)
	}
	if c.dir == applyDir {
		return c.am("", "--"+action)
	}
	return c.proceed()
}

func (c *rebaser) proceed() error {
	steps, err := c.load()
	if err == nil && c.HasState(droppedFile) {
		err = c.checkMissing(steps)
	}
	switch {
	case err != nil:
	case c.hasStaged():
		err = c.commitStaged()
	case c.has("amend") && c.HasState(foldsFile):
		err = c.abandonFold(foldsNext(steps))
	}
	if err != nil {
		return err
	}
	if stopped := c.stateID(stateDir + "stopped-sha"); !stopped.IsZero() {
		c.noteRewritten(stopped, foldsNext(steps))
	}
	c.forgetStop()
	return c.run()
}

func (c *rebaser) abort() error {
	tip, branch := c.stateID(c.dir+"orig-head"), c.headName()
	if tip.IsZero() {
		return errors.New("could not read the state of the rebase: use git rebase --quit")
	}
	err := worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
		tx.Reset(c.Objects.TreeOf(tip))
		tx.Finally(func() error {
			message := c.reflog("abort") + ": returning to "
			if !strings.HasPrefix(branch, "refs/") {
				return c.Refs.Update(refs.Update{Name: refs.Head, New: tip, NoDeref: true, Message: message + tip.String()})
			}
			fatal.Check(c.Refs.Set(branch, tip, message+branch))
			return c.Refs.SetSymbolic(refs.Head, branch, message+branch)
		})
		return nil
	})
	if err == nil {
		commit.ClearOperation(c.Repo)
		c.clear()
	}
	return err
}

// commitStaged concludes the step that stopped.
func (c *rebaser) commitStaged() error {
	args := []string{"-n", "-e", "--allow-empty", "-F", c.GitDir + "/" + stateDir + "message"}
	amend := c.stateID(stateDir + "amend")
	committing := rebaser{c.apart(), c.dir}
	switch {
	case !c.has("message") || !c.has("author-script"):
		return c.Failf("you have staged changes in your working tree\n" +
			"Commit them, or amend the last commit, and then run:\n\n  git rebase --continue\n")
	case amend.IsZero():
		commit.UseAuthorScript(committing.Session, c.State(stateDir+"author-script"))
		author := committing.Author()
		committing.picker = *committing.dated(&author)
		committing.Setenv("GIT_AUTHOR_DATE", "@"+author.Stamp())
	case amend != c.HeadID():
		return c.Failf("\nYou have uncommitted changes in your working tree. Please, commit them\n" +
			"first and then run 'git rebase --continue' again.")
	default:
		args = append(args, "--amend")
	}
	if c.HeadID() == c.stateID(stateDir+"squash-onto") {
		// The stand-in for a root commit's parent must not stay in the history.
		args = append(args, "--amend", "--reset-author")
	}
	if committing.commit("continue", args...) != nil {
		return c.Failf("could not commit staged changes.")
	}
	c.forgetFolds()
	return nil
}
