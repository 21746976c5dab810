package merge

import (
	"errors"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

const autostashFile = "MERGE_AUTOSTASH"

func (c *request) merge() error {
	if err := c.chooseStrategies(); err != nil {
		return err
	}
	if c.forward != "only" && !c.squash && slices.ContainsFunc(c.others, c.isPassingTag) {
		c.forward = "false"
	}
	first := c.others[0].commit
	behind := c.head.IsZero() || len(c.others) == 1 && revision.IsAncestor(c.Repo, c.head, first)
	forward := behind && (c.head.IsZero() || c.mayFastForward())
	switch {
	case c.head.IsZero() && c.squash:
		return errors.New("Squash commit into empty head not supported yet")
	case c.head.IsZero() && c.forward == "false" && c.others[0].id == first:
		return errors.New("Non-fast-forward commit does not make sense into an empty head")
	case !behind && !c.unrelated && len(revision.MergeBases(c.Repo, c.head, first)) == 0:
		return errors.New("refusing to merge unrelated histories")
	case !forward && c.forward == "only":
		return errors.New("Not possible to fast-forward, aborting.")
	case !forward && !c.squash:
		c.Committer() // an unknown one stops the merge before it changes anything
		if !c.stopsShort() {
			fatal.Check(c.signing.Check(c.Session))
		}
	case forward && !c.head.IsZero():
		c.tell("Updating " + c.Abbrev(c.head) + ".." + c.Abbrev(first))
	}
	if c.autostash && !c.head.IsZero() {
		commit.Autostash(c.Repo, autostashFile)
	}
	var err error
	if forward {
		err = c.fastForward(first)
	} else {
		err = c.threeWay()
	}
	if !c.HasState("MERGE_HEAD") && (!c.squash || !c.conflicted) {
		commit.ApplyAutostash(c.Repo, autostashFile)
	} else if c.HasState(autostashFile) {
		c.Stdout.Line("When finished, apply stashed changes with `git stash pop`")
	}
	return err
}

// isPassingTag reports whether an annotated tag is not kept under its own name. Only a merge commit
// would then record what it says.
func (c *request) isPassingTag(o other) bool {
	return o.id != o.commit && c.Refs.ID(refs.Tags+c.Objects.Tag(o.id).Name) != o.id
}

func (c *request) stopsShort() bool { return c.squash || c.commits != nil && !*c.commits }

func (c *request) fastForward(to object.ID) error {
	note := "Fast-forward"
	if c.given.IsSet() {
		note += " (no commit created; -m option ignored)"
	}
	message := c.ReflogAction("") + ": " + note
	if c.head.IsZero() {
		message = "initial pull"
	}
	err := worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
		if !c.squash {
			tx.Finally(func() error { return c.MoveHead(c.head, to, message) })
		}
		return worktree.Refuse(c.Session, tx.Switch(c.HeadTree(), c.Objects.TreeOf(to)), "merge")
	})
	if err == nil && !c.head.IsZero() {
		c.tell(note)
		c.finish(to)
	}
	return err
}

// finish reports a merge that is over. to is its commit, or the zero ID if none was made.
func (c *request) finish(to object.ID) {
	squashed := "0"
	if c.squash {
		squashed = "1"
		c.Stdout.Line("Squash commit -- not updating HEAD")
		args := []string{"log", "--no-decorate", "--no-color", "--no-notes", "--format=medium", "^" + c.head.String()}
		for _, other := range c.others {
			args = append(args, other.commit.String())
		}
		c.SetState("SQUASH_MSG", "Squashed commit of the following:\n\n"+c.Capture(args...))
	}
	if !to.IsZero() && c.stat && !c.quiet {
		changes.Report(c.Repo, c.Objects.TreeOf(c.head), c.Objects.TreeOf(to), changes.Stat|changes.Summary)
	}
	c.Hook("post-merge", "", squashed)
}

func (c *request) threeWay() error {
	var result *Result
	made := object.Commit{Message: c.message()}
	// With no hook or editor to wait for, the commit is part of the same change as the files.
	atOnce := !c.edit && !c.HasHook("pre-merge-commit") && !c.HasHook("prepare-commit-msg") && !c.HasHook("commit-msg")
	err := worktree.Edit(c.Repo, func(tx *worktree.Transaction) (err error) {
		if result, err = c.combine(tx); err != nil {
			if len(c.strategies) > 1 {
				c.Notef("No merge strategy handled the merge.")
			} else {
				c.Notef("Merge with strategy %s failed.", c.strategy)
			}
			return statusFailed
		}
		atOnce, c.conflicted = atOnce && result.Clean() && !c.stopsShort(), !result.Clean()
		if atOnce {
			made.Message = c.signedOff(made.Message)
			made.Tree = c.WriteTree(tx.Staged)
			tx.Finally(func() error { return c.record(&made) })
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !atOnce {
		if stopped, err := c.pause(result, &made); stopped {
			return err
		}
	}
	c.tell(c.outcome())
	c.finish(made.ID)
	return nil
}

// pause records a merge in progress, and commits it if only hooks or an editor were in the way.
func (c *request) pause(result *Result, made *object.Commit) (stopped bool, err error) {
	if c.squash {
		c.finish(object.ID{})
		if !result.Clean() {
			c.SetState("MERGE_MSG", result.ConflictNote(c.Session, c.cleanup))
		}
	} else {
		var heads, mode string
		for _, other := range c.others {
			heads += other.commit.String() + "\n"
		}
		if c.forward == "false" {
			mode = "no-ff"
		}
		c.SetState("MERGE_MSG", made.Message+result.ConflictNote(c.Session, c.cleanup))
		c.SetState("MERGE_MODE", mode)
		c.SetState("MERGE_HEAD", heads)
	}
	if !result.Clean() {
		rerere.Run(c.Repo, c.stagesResolved)
		c.Stdout.Line("Automatic merge failed; fix conflicts and then commit the result.")
		return true, command.Exit(1)
	}
	if c.stopsShort() {
		c.Notef("Automatic merge went well; stopped before committing as requested")
		return true, nil
	}
	if c.noVerify || c.Hook("pre-merge-commit", "") {
		made.Message, err = commit.Revise(c.Repo, commit.Revision{
			Text: c.signedOff(made.Message) + c.guidance(), File: "MERGE_MSG", Source: []string{"merge"},
			Edit: c.edit, NoVerify: c.noVerify,
		})
		made.Tree = c.WriteTree(c.Index())
		if err == nil && c.record(made) == nil {
			commit.ClearOperation(c.Repo)
			return false, nil
		}
	}
	c.Notef("Not committing merge; use 'git commit' to complete the merge.")
	return true, command.Exit(1)
}

func (c *request) record(made *object.Commit) error {
	made.Message = commit.Clean(c.Session, made.Message, c.cleanup, c.edit)
	if made.Message == "" {
		return c.Failf("Empty commit message.")
	}
	made.Parents = []object.ID{c.head}
	for _, other := range c.others {
		made.Parents = append(made.Parents, other.commit)
	}
	if len(c.others) > 1 && c.forward != "false" {
		made.Parents = revision.Independent(c.Repo, made.Parents)
	}
	made.Author, made.Committer = c.Author(), c.Committer()
	return c.MoveHead(c.head, c.WriteCommit(made), c.ReflogAction("")+": "+c.outcome())
}

func (c *request) outcome() string {
	if c.trivial {
		return "In-index merge"
	}
	return "Merge made by the '" + c.strategy + "' strategy."
}
