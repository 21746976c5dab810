package sequencer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/apply"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
)

const rebaseAdvice = `Resolve all conflicts manually, mark them as resolved with
"git add/rm <conflicted_files>", then run "git rebase --continue".
You can instead skip this commit: run "git rebase --skip".
To abort and get back to the state before "git rebase", run "git rebase --abort".`

// rebaser works through the list of a rebase that has begun.
type rebaser struct {
	picker
	// dir is stateDir or applyDir.
	dir string
}

// paused ends a rebase's run, with success, at an edit or a break.
const paused = command.Exit(0)

func (c *rebaser) has(name string) bool { return c.HasState(c.dir + name) }

func (c *rebaser) reflog(stage string) string { return c.ReflogAction("rebase") + " (" + stage + ")" }

// wipeProgress clears the line that counts the steps, as git does for a terminal that it does not know.
func (c *rebaser) wipeProgress() {
	if !c.has("verbose") {
		fmt.Fprintf(c.Stderr(), "\r%80s\r", "")
	}
}

// load takes the options that the rebase began with, and returns the steps that are left.
func (c *rebaser) load() ([]step, error) {
	if c.has("gpg_sign_opt") {
		return nil, errors.New("this rebase was begun with --gpg-sign, which is not supported")
	}
	c.strategy = nil
	for _, word := range fatal.Must(repo.SplitWords(c.State(stateDir + "strategy_opts"))) {
		c.strategy = append(c.strategy, strings.TrimPrefix(word, "--"))
	}
	if option := c.State(stateDir + "allow_rerere_autoupdate"); option != "" {
		c.stagesResolved = new(!strings.HasPrefix(option, "--no-"))
	}
	steps, err := c.readSteps()
	if err != nil {
		return nil, c.Failf("please fix this using 'git rebase --edit-todo'.")
	}
	return steps, c.setStrategy(strings.TrimSpace(c.State(stateDir + "strategy")))
}

func (c *rebaser) run() error {
	steps, err := c.load()
	for err == nil && len(steps) > 0 {
		if err := c.step(steps); err != nil {
			return err
		}
		// A script, an editor or a hook may have changed the list.
		steps = steps[1:]
		if c.State(todoFile) != formatSteps(steps, object.ID.String) {
			steps, err = c.load()
		}
	}
	if err != nil {
		return err
	}
	return c.finish()
}

// step does the first of the steps. If that fails before it has changed anything, it stays on the list.
func (c *rebaser) step(steps []step) error {
	s, done, head := steps[0], c.State(stateDir+"done"), c.HeadID()
	number := strings.Count(done, "\n") + 1
	c.forgetStop()
	c.saveLists(done+formatSteps(steps[:1], object.ID.String), steps[1:])
	if !c.has("quiet") && s.verb != "noop" {
		ending := map[bool]string{true: "\n", false: "\r"}[c.has("verbose")]
		fmt.Fprintf(c.Stderr(), "Rebasing (%d/%d)%s", number, number+len(steps)-1, ending)
	}
	err := fatal.Catch(func() error { return c.do(s, foldsNext(steps[1:])) })
	untouched := !c.has("message") && c.HeadID() == head
	switch {
	case err == nil && s.commit != nil && s.verb != "drop":
		c.noteRewritten(s.commit.ID, foldsNext(steps[1:]))
	case err == nil || s.verb == "break":
	case s.verb == "exec" && c.has("reschedule-failed-exec"), s.verb != "exec" && untouched:
		c.reschedule(steps)
	}
	return err
}

// reschedule puts a step that failed back on the list. As in git, it also stays among those done.
func (c *rebaser) reschedule(steps []step) {
	c.SetState(todoFile, formatSteps(steps, object.ID.String))
	if failed := steps[0].commit; failed != nil {
		c.SetState(stateDir+"patch", apply.Patch(c.Repo, failed, false))
		c.SetState("REBASE_HEAD", failed.ID.String()+"\n")
	}
	c.Advise("rebaseTodoError", "Could not execute the todo command\n\n    "+formatSteps(steps[:1], object.ID.String)+
		"\nIt has been rescheduled; To edit the command before continuing, please\nedit the todo list first:\n\n"+
		"    git rebase --edit-todo\n    git rebase --continue")
}

// foldsNext reports whether the next step that does anything is a squash or a fixup.
func foldsNext(steps []step) bool {
	at := slices.IndexFunc(steps, func(s step) bool { return s.verb != "drop" && s.verb != "noop" })
	return at >= 0 && steps[at].folds()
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
		stateDir+"patch", "REBASE_HEAD", "MERGE_MSG", "MERGE_HEAD", "CHERRY_PICK_HEAD", "AUTO_MERGE")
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
	case "update-ref":
		c.markRef(s.rest)
		return nil
	case "label":
		return c.setLabel(s.rest)
	case "reset":
		return c.reset(s)
	case "merge":
		return c.merge(s)
	}
	if err := c.replay(s, foldFollows); err != nil {
		return err
	}
	switch s.verb {
	case "reword":
		if c.commit("reword", "--amend", "--allow-empty", "--edit") != nil {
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
	if c.has("cdate_is_adate") && slices.Contains(args, "--amend") && !slices.Contains(args, "--reset-author") {
		child.Setenv("GIT_COMMITTER_DATE", "@"+c.Objects.Commit(c.HeadID()).Author.Stamp())
	}
	return child.Dispatch()
}

func (c *rebaser) replay(s step, foldFollows bool) error {
	head := c.Reusable(c.HeadID())
	made := object.Commit{Parents: []object.ID{head.ID}, Author: s.commit.Author, Message: s.commit.Message}
	if head.ID == c.stateID(stateDir+"squash-onto") {
		made.Parents = nil
	}
	cleanup, endsInEditor := commit.CleanupMode(c.Session, ""), false
	switch {
	case s.folds() && made.Parents == nil:
		return c.Failf("cannot fixup root commit")
	case s.folds():
		made.Parents, made.Author, cleanup = head.Parents, head.Author, ""
	case slices.Equal(s.commit.Parents, made.Parents) && !c.has("no-fast-forward"):
		return c.advance(refs.Update{Name: refs.Head, New: s.commit.ID, Message: "rebase: fast-forward"}, "merge")
	case c.has("signoff"):
		made.Message = commit.SignOff(c.Session, made.Message)
	}
	redundant, emptied := false, false
	result, err := c.apply(s, func(tree object.ID) error {
		made.Tree = tree
		redundant = tree == head.Tree && !s.folds() && !c.wasEmpty(s.commit) && !c.has("keep_redundant_commits")
		if s.folds() {
			made.Message, emptied = c.gather(s, head), tree != head.Tree && tree == c.Objects.TreeOf(head.FirstParent())
			endsInEditor = !foldFollows && (!c.HasState(keptFile) || s.flag == "-c")
			if !foldFollows && !endsInEditor {
				made.Message = c.State(keptFile)
			}
		}
		if redundant || emptied || endsInEditor {
			return nil
		}
		return c.dated(&made.Author).record(&made, c.reflog(s.verb), cleanup)
	})
	switch {
	case err != nil:
		return err
	case !result.Clean():
		if s.folds() {
			made.Message = c.gather(s, head)
		}
		c.Notef("error: could not apply %s", c.describe(s.commit))
		c.Advise("mergeConflict", rebaseAdvice)
		rerere.Run(c.Repo, c.stagesResolved)
	case emptied:
		_ = c.commit(s.verb, "-n", "--amend") // it explains that the commit would be empty
	case endsInEditor:
		return c.endFold(s, made.Message)
	case redundant && c.has("drop_redundant_commits"):
		c.Notef("dropping %s %s -- patch contents already upstream", s.commit.ID, s.rest)
		return nil
	case redundant:
		c.SetState("CHERRY_PICK_HEAD", s.commit.ID.String()+"\n")
		c.SetState("REBASE_HEAD", s.commit.ID.String()+"\n")
		_ = c.commit(s.verb, "-n") // it explains that the commit is empty
	default:
		c.Hook("post-commit", "")
		if s.folds() && !foldFollows {
			c.forgetFolds()
		}
		return nil
	}
	c.recordStop(s, made.Message, s.folds())
	c.SetState("MERGE_MSG", made.Message+result.ConflictNote(c.Session, cleanup))
	c.Notef("Could not apply %s... %s", c.Abbrev(s.commit.ID), s.rest)
	return command.Exit(1)
}

// dated applies the options about dates to an author, and returns a picker whose committer follows them.
func (c *rebaser) dated(author *object.Signature) *picker {
	dated := c.apart()
	if c.has("ignore_date") {
		author.When = c.Now()
	}
	if c.has("cdate_is_adate") {
		dated.Setenv("GIT_COMMITTER_DATE", "@"+author.Stamp())
	}
	return &dated
}

// recordStop writes what --continue needs in order to commit, or to amend HEAD.
func (c *rebaser) recordStop(s step, message string, amend bool) {
	c.SetState(stateDir+"author-script", commit.AuthorScript(s.commit.Author))
	c.SetState(stateDir+"message", message)
	if amend {
		c.SetState(stateDir+"amend", c.HeadID().String()+"\n")
	}
	if s.commit.ID.IsZero() { // a new merge
		return
	}
	c.SetState(stateDir+"stopped-sha", s.commit.ID.String()+"\n")
	c.SetState(stateDir+"patch", apply.Patch(c.Repo, s.commit, false))
	c.SetState("REBASE_HEAD", s.commit.ID.String()+"\n")
}
