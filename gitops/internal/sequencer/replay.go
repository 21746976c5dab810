package sequencer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

const rebaseAdvice = `Resolve all conflicts manually, mark them as resolved with
"git add/rm <conflicted_files>", then run "git rebase --continue".
You can instead skip this commit: run "git rebase --skip".
To abort and get back to the state before "git rebase", run "git rebase --abort".`

// rebaser works through the list of a rebase that has begun.
type rebaser struct{ picker }

// paused ends a rebase's run, with success, at an edit or a break.
const paused = command.Exit(0)

func (c *rebaser) has(name string) bool { return c.HasState(stateDir + name) }

func (c *rebaser) reflog(stage string) string { return c.ReflogAction("rebase") + " (" + stage + ")" }

// wipeProgress clears the line that counts the steps, as git does for a terminal that it does not know.
func (c *rebaser) wipeProgress() {
	fmt.Fprintf(c.Stderr(), "\r%80s\r", "")
}

func (c *rebaser) run() error {
	steps, err := c.readSteps(c.State(todoFile))
	if err != nil {
		return err
	}
	c.strategy = strings.Fields(strings.NewReplacer(" --", " ", "'--", "", "'",
		"").Replace(c.State(stateDir + "strategy_opts")))
	for ; len(steps) > 0; steps = steps[1:] {
		done := c.State(stateDir + "done")
		number := strings.Count(done, "\n") + 1
		c.forgetStop()
		c.saveLists(done+formatSteps(steps[:1], object.ID.String), steps[1:])
		if !c.has("quiet") && steps[0].verb != "noop" {
			fmt.Fprintf(c.Stderr(), "Rebasing (%d/%d)\r", number, number+len(steps)-1)
		}
		head := c.HeadID()
		err := fatal.Catch(func() error { return c.do(steps[0], len(steps) > 1 && steps[1].folds()) })
		if err != nil && steps[0].commit != nil && !c.HasState("REBASE_HEAD") && c.HeadID() == head {
			c.saveLists(done, steps)
			c.Advise("rebaseTodoError", "Could not execute the todo command; it has been rescheduled.")
		}
		if err != nil {
			return err
		}
	}
	return c.finish()
}

func (c *rebaser) saveLists(done string, left []step) {
	count := strings.Count(done, "\n")
	c.SetState(stateDir+"done", done)
	c.SetState(todoFile, formatSteps(left, object.ID.String))
	c.SetState(stateDir+"msgnum", fmt.Sprintln(count))
	c.SetState(stateDir+"end", fmt.Sprintln(count+len(left)))
}

func (c *rebaser) forgetStop() {
	c.RemoveState(stateDir+"message", stateDir+"author-script", stateDir+"stopped-sha", stateDir+"amend",
		"REBASE_HEAD", "MERGE_MSG", "CHERRY_PICK_HEAD")
}

func (c *rebaser) do(s step, foldFollows bool) error {
	switch s.verb {
	case "drop", "noop":
		return nil
	case "break":
		c.wipeProgress()
		c.Notef("Stopped at %s)", strings.Replace(c.Oneline(c.HeadID()), " ", " (", 1))
		return paused
	case "exec":
		return c.execute(s.rest)
	}
	if err := c.replay(s, foldFollows); err != nil {
		return err
	}
	switch s.verb {
	case "reword":
		if c.commit("reword", "--amend", "--allow-empty") != nil {
			c.recordStop(s, s.commit.Message, true)
			return command.Exit(1)
		}
	case "edit":
		c.recordStop(s, s.commit.Message, true)
		c.wipeProgress()
		c.Notef("Stopped at %s...  %s\nYou can amend the commit now, with\n\n  git commit --amend \n\n"+
			"Once you are satisfied with your changes, run\n\n  git rebase --continue", c.Abbrev(s.commit.ID), s.rest)
		return paused
	}
	return nil
}

func (c *rebaser) execute(script string) error {
	c.wipeProgress()
	c.Notef("Executing: %s", script)
	status := c.RunScript(c.WorkTree, script)
	dirty := merge.RequireClean(c.Repo, "rebase") != nil
	if status != 0 {
		c.Notef("warning: execution failed: %s\nYou can fix the problem, and then run\n\n  git rebase --continue\n\n", script)
		return command.Exit(1)
	}
	if dirty {
		c.Notef("warning: execution succeeded: %s\nbut left changes to the index and/or the working tree\n"+
			"Commit or stash your changes, and then run\n\n  git rebase --continue\n\n", script)
		return command.Exit(1)
	}
	return nil
}

// commit runs git commit with the editor, for one stage of the rebase.
func (c *rebaser) commit(stage string, args ...string) error {
	child := c.Child(append([]string{"commit", "--no-post-rewrite", "--no-gpg-sign"}, args...)...)
	child.Setenv("GIT_REFLOG_ACTION", c.reflog(stage))
	return child.Dispatch()
}

func (c *rebaser) replay(s step, foldFollows bool) error {
	head := c.Objects.Commit(c.HeadID())
	made := object.Commit{Parents: []object.ID{head.ID}, Author: s.commit.Author, Message: s.commit.Message}
	if head.ID == c.stateID(stateDir+"squash-onto") {
		made.Parents = nil
	}
	if s.folds() {
		made.Parents, made.Author, made.Message = head.Parents, head.Author, c.foldedMessage(s, head, foldFollows)
	} else if slices.Equal(s.commit.Parents, made.Parents) && !c.has("no-fast-forward") {
		return c.advance(refs.Update{Name: refs.Head, New: s.commit.ID, Message: "rebase: fast-forward"}, "merge")
	} else if c.has("signoff") {
		made.Message = commit.SignOff(c.Session, made.Message)
	}
	redundant := false
	result, err := c.apply(s, func(tree object.ID) error {
		redundant = tree == head.Tree && !s.folds() && s.commit.Tree != c.Objects.TreeOf(s.commit.FirstParent())
		if made.Tree, redundant = tree, redundant && !c.has("keep_redundant_commits"); redundant {
			return nil
		}
		return c.recordDated(&made, s.verb)
	})
	switch {
	case err != nil:
		return err
	case !result.Clean():
		c.Notef("error: could not apply %s", c.describe(s.commit))
		c.Advise("mergeConflict", rebaseAdvice)
	case redundant && c.has("drop_redundant_commits"):
		c.Notef("dropping %s %s -- patch contents already upstream", s.commit.ID, s.rest)
		return nil
	case redundant:
		c.SetState("CHERRY_PICK_HEAD", s.commit.ID.String()+"\n")
		_ = c.commit(s.verb, "-n") // it explains that the commit is empty
	default:
		c.Hook("post-commit", "")
		return c.endFold(s, foldFollows)
	}
	c.recordStop(s, made.Message+result.ConflictNote(c.Session), s.folds())
	c.SetState("MERGE_MSG", c.State(stateDir+"message"))
	c.Notef("Could not apply %s", c.describe(s.commit))
	return command.Exit(1)
}

func (c *rebaser) recordDated(made *object.Commit, verb string) error {
	dated := c.apart()
	if c.has("ignore_date") {
		made.Author.When = c.Now()
	}
	if c.has("cdate_is_adate") {
		dated.Setenv("GIT_COMMITTER_DATE", "@"+made.Author.Stamp())
	}
	return dated.record(made, c.reflog(verb))
}

// recordStop writes what --continue needs in order to commit, or to amend HEAD.
func (c *rebaser) recordStop(s step, message string, amend bool) {
	author := s.commit.Author
	c.SetState(stateDir+"author-script", fmt.Sprintf("GIT_AUTHOR_NAME=%s\nGIT_AUTHOR_EMAIL=%s\nGIT_AUTHOR_DATE=%s\n",
		repo.ShellQuote(author.Name), repo.ShellQuote(author.Email), repo.ShellQuote("@"+author.Stamp())))
	c.SetState(stateDir+"message", message)
	c.SetState(stateDir+"stopped-sha", s.commit.ID.String()+"\n")
	c.SetState("REBASE_HEAD", s.commit.ID.String()+"\n")
	if amend {
		c.SetState(stateDir+"amend", c.HeadID().String()+"\n")
	}
}

func (c *rebaser) finish() error {
	branch := strings.TrimSpace(c.State(stateDir + "head-name"))
	if strings.HasPrefix(branch, "refs/") {
		err := c.Refs.Update(refs.Update{
			Name: branch, New: c.HeadID(), Old: new(c.stateID(stateDir + "orig-head")),
			Message: fmt.Sprintf("%s: %s onto %s", c.reflog("finish"), branch, c.stateID(stateDir+"onto")),
		})
		if err != nil {
			return c.Failf("could not update %s: %w", branch, err)
		}
		fatal.Check(c.Refs.SetSymbolic(refs.Head, branch, c.reflog("finish")+": returning to "+branch))
	}
	commit.ApplyAutostash(c.Repo, stateDir+"autostash")
	if !c.has("quiet") {
		c.wipeProgress()
		c.Notef("Successfully rebased and updated %s.", branch)
	}
	c.clear()
	return nil
}

// clear ends a rebase, and brings back what was stashed for it.
func (c *rebaser) clear() {
	commit.ApplyAutostash(c.Repo, stateDir+"autostash")
	c.RemoveState(strings.TrimSuffix(stateDir, "/"), "REBASE_HEAD")
}
