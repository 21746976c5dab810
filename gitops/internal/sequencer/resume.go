package sequencer

import (
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func (c *rebaser) resume(action string) error {
	switch action {
	case "quit":
		commit.SaveAutostash(c.Repo, stateDir+"autostash", "")
		c.clear()
		return nil
	case "show-current-patch":
		return c.Git("show", "REBASE_HEAD", "--")
	case "edit-todo":
		text, err := c.editTodo(commit.Tidy(c.State(todoFile), commit.CommentMark(c.Session)))
		if err == nil {
			_, err = c.readSteps(text)
		}
		return err
	case "abort":
		return c.abort()
	case "skip":
		fatal.Check(worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
			tx.Reset(c.HeadTree())
			return nil
		}))
	default:
		if err := c.commitStaged(); err != nil {
			return err
		}
	}
	if left, _ := parseSteps(c.Repo, c.State(todoFile)); len(left) == 0 || !left[0].folds() || action == "skip" {
		c.RemoveState(foldedFile, foldsFile)
	}
	c.forgetStop()
	return c.run()
}

func (c *rebaser) abort() error {
	tip, branch := c.stateID(stateDir+"orig-head"), strings.TrimSpace(c.State(stateDir+"head-name"))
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

// commitStaged concludes the step that stopped. With nothing staged, its commit is dropped.
func (c *rebaser) commitStaged() error {
	if files := worktree.Open(c.Repo); len(files.Outdated(nil)) > 0 {
		files.ListUnmerged()
		c.Stdout.Line("You must edit all merge conflicts and then\nmark them as resolved using git add")
		return command.Exit(1)
	}
	if !c.hasStaged() {
		return nil
	}
	committing := rebaser{c.apart()}
	args := []string{"-n", "-e", "-F", c.GitDir + "/" + stateDir + "message"}
	switch amend, stopped := c.stateID(stateDir+"amend"), c.stateID(stateDir+"stopped-sha"); {
	case !c.has("message") || stopped.IsZero():
		return c.Failf("you have staged changes in your working tree\n" +
			"Commit them, or amend the last commit, and then run:\n\n  git rebase --continue\n")
	case amend.IsZero():
		author := c.Objects.Commit(stopped).Author
		committing.Setenv("GIT_AUTHOR_NAME", author.Name)
		committing.Setenv("GIT_AUTHOR_EMAIL", author.Email)
		committing.Setenv("GIT_AUTHOR_DATE", "@"+author.Stamp())
	case amend != c.HeadID():
		return c.Failf("\nYou have uncommitted changes in your working tree. Please, commit them\n" +
			"first and then run 'git rebase --continue' again.")
	default:
		args = append(args, "--amend", "--allow-empty")
	}
	if committing.commit("continue", args...) != nil {
		return c.Failf("could not commit staged changes.")
	}
	return nil
}
