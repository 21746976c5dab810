package sequencer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// series is a cherry-pick or a revert. One of several commits keeps its list in .git/sequencer.
type series struct {
	picker
	name                                                       string
	noCommit, edit, signOff, origin, forward, empty, redundant bool
}

// saved pairs each flag that outlives a stop with its key in the opts file.
func (c *series) saved() map[string]*bool {
	return map[string]*bool{
		"no-commit": &c.noCommit, "edit": &c.edit, "signoff": &c.signOff, "record-origin": &c.origin,
		"allow-ff": &c.forward, "allow-empty": &c.empty, "keep-redundant-commits": &c.redundant,
	}
}

func runSeries(git *repo.Session) error {
	c := series{name: git.Subcommand.Name}
	var action string
	names := git.Parse(
		command.Set("--continue", &action, "continue", "go on after a conflict"),
		command.Set("--skip", &action, "skip", "drop this commit, and go on"),
		command.Set("--abort", &action, "abort", "go back to where it began"),
		command.Set("--quit", &action, "quit", "forget it, and leave the files"),
		command.Flag("-n --no-commit", &c.noCommit, "stage the change, and do not commit"),
		command.Flag("-e --edit", &c.edit, "edit the message"),
		command.Set("--no-edit", &c.edit, false, "do not"),
		command.Flag("-s --signoff", &c.signOff, "add Signed-off-by"),
		command.Flag("-x", &c.origin, "name the original in the message"),
		command.Count("-m --mainline=N", &c.mainline, "compare a merge with its Nth parent"),
		command.Flag("--ff", &c.forward, "fast-forward if possible"),
		command.Flag("--allow-empty", &c.empty, "keep commits that were empty"),
		command.Flag("--keep-redundant-commits", &c.redundant, "and those that become so"),
		strategyOption("--strategy=NAME"),
		command.List("-X --strategy-option=OPTION", &c.strategy, "as for merge"),
		command.Implied("--no-rerere-autoupdate", "resolutions are never recorded"),
		command.Implied("--allow-empty-message", "messages are taken as they are"),
		command.Implied("--no-gpg-sign", "commits are never signed"),
	)
	c.Repo = git.WorkRepo()
	switch {
	case action != "":
		return c.resume(action)
	case len(names) == 0:
		return command.Usagef("a commit is needed")
	}
	steps, single := c.list(names)
	switch {
	case len(steps) == 0:
		return c.fail("empty commit set passed")
	case single:
		return c.pick(steps[0])
	case c.HasState("sequencer"):
		c.Notef("error: %s is already in progress", c.name)
		c.Advise("sequencerInUse", `try "git `+c.name+` (--continue | --skip | --abort | --quit)"`)
		return c.failure()
	}
	c.begin()
	err := c.run(steps)
	if c.HeadID() == c.stateID("sequencer/head") && !c.hasStaged() && !c.HasState("MERGE_MSG") {
		c.RemoveState("sequencer") // it failed before it did anything
	}
	return err
}

func (c *series) failure() error { return errors.New(c.name + " failed") }

func (c *series) fail(format string, args ...any) error {
	c.Notef("error: "+format, args...)
	return c.failure()
}

// list returns the steps: commits as they were named, or a range in the order that suits the verb.
func (c *series) list(names []string) (steps []step, single bool) {
	verb, args := "revert", []string{"rev-list"}
	if c.name != verb {
		verb, args = "pick", append(args, "--reverse")
	}
	isRange := func(name string) bool {
		return strings.Contains(name, "..") || name[0] == '^' || strings.HasSuffix(name, "^!")
	}
	single = len(names) == 1
	if !slices.Contains(names, "") && slices.ContainsFunc(names, isRange) {
		names, single = strings.Fields(c.Capture(append(append(args, names...), "--")...)), false
	}
	for _, name := range names {
		name = revision.ExpandDash(name)
		id, ok := revision.Commit(c.Repo, name)
		if !ok {
			fatal.Stopf("bad revision '%s'", name)
		}
		steps = append(steps, stepFor(verb, c.Objects.Commit(id)))
	}
	return steps, single
}

func (c *series) begin() {
	c.SetState("sequencer/head", c.HeadID().String()+"\n")
	fatal.Check(config.Edit(c.FS, c.GitDir+"/sequencer/opts", func(file *config.File) error {
		for key, flag := range c.saved() {
			if *flag {
				file.Set("options."+key, "true")
			}
		}
		for _, word := range c.strategy {
			file.Add("options.strategy-option", word)
		}
		if c.mainline > 0 {
			file.Set("options.mainline", strconv.Itoa(c.mainline))
		}
		return nil
	}))
}

func (c *series) run(steps []step) error {
	for ; len(steps) > 0; steps = steps[1:] {
		c.SetState("sequencer/todo", formatSteps(steps, c.Abbrev))
		c.SetState("sequencer/abort-safety", c.HeadID().String()+"\n")
		if err := c.pick(steps[0]); err != nil {
			return err
		}
	}
	c.RemoveState("sequencer")
	return nil
}

func (c *series) pick(s step) error {
	if commit.RefuseUnmerged(c.Repo, strings.ToUpper(c.name[:1])+c.name[1:]+"ing") != nil {
		return c.failure()
	}
	if !c.noCommit && c.hasStaged() {
		c.Notef("error: your local changes would be overwritten by %s.", c.name)
		c.Advise("commitBeforeMerge", "commit your changes or stash them to proceed.")
		return c.failure()
	}
	if c.forward && s.verb == "pick" && s.commit.FirstParent() == c.HeadID() {
		return c.advance(refs.Update{Name: refs.Head, New: s.commit.ID, Message: c.name + ": fast-forward"}, "merge")
	}
	made, done := object.Commit{Parents: c.onHead(), Author: s.commit.Author, Message: c.message(s)}, false
	if s.verb == "revert" && !c.noCommit {
		made.Author = c.Author()
	}
	result, err := c.apply(s, func(tree object.ID) error {
		wanted := tree != c.HeadTree() || c.redundant || c.empty && s.commit.Tree == c.Objects.TreeOf(s.commit.FirstParent())
		if made.Tree, done = tree, wanted && !c.noCommit && !c.edit; !done {
			return nil
		}
		return c.record(&made, c.ReflogAction(c.name))
	})
	if _, isStatus := errors.AsType[command.Exit](err); isStatus {
		return c.failure()
	}
	if err != nil {
		return err
	}
	if !done {
		return c.leave(s, made.Message, result)
	}
	c.RemoveState("MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD")
	c.Hook("post-commit", "")
	commit.Announce(c.Repo, &made, len(made.Parents) == 0, true)
	return nil
}

func (c *series) message(s step) string {
	text := strings.TrimLeft(s.commit.Message, "\n")
	if s.verb == "revert" {
		text = fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s", commit.FirstLine(text), s.commit.ID)
		if parents := s.commit.Parents; len(parents) > 1 && c.mainline > 0 && c.mainline <= len(parents) {
			text += ", reversing\nchanges made to " + parents[c.mainline-1].String()
		}
		text += ".\n"
	} else if c.origin {
		text = commit.AddTrailer(text, "(cherry picked from commit "+s.commit.ID.String()+")")
	}
	if c.signOff {
		return commit.SignOff(c.Session, text)
	}
	return text
}

// leave records a step that was not committed at once, and lets git commit edit or refuse it.
func (c *series) leave(s step, message string, result *merge.Result) error {
	c.SetState("MERGE_MSG", message+result.ConflictNote(c.Session))
	verb := "apply"
	if s.verb == "pick" && !c.noCommit {
		c.SetState("CHERRY_PICK_HEAD", s.commit.ID.String()+"\n")
	} else if s.verb == "revert" && (c.noCommit || !result.Clean()) {
		verb = "revert"
		c.SetState("REVERT_HEAD", s.commit.ID.String()+"\n")
	}
	switch {
	case result.Clean() && c.noCommit:
		return nil
	case result.Clean() && c.edit:
		return c.Git("commit", "-n", "--edit")
	case result.Clean():
		return c.Git("commit", "-n", "--no-edit")
	}
	c.Notef("error: could not %s %s", verb, c.describe(s.commit))
	if c.noCommit {
		c.Advise("mergeConflict", "after resolving the conflicts, mark the corrected paths\n"+
			"with 'git add <paths>' or 'git rm <paths>'")
	} else {
		c.Advise("mergeConflict", strings.ReplaceAll(seriesAdvice, "NAME", c.name))
	}
	return command.Exit(1)
}

const seriesAdvice = `After resolving the conflicts, mark them with
"git add/rm <pathspec>", then run
"git NAME --continue".
You can instead skip this commit with "git NAME --skip".
To abort and get back to the state before "git NAME",
run "git NAME --abort".`

func (c *series) resume(action string) error {
	stopped, listed := c.HasState("CHERRY_PICK_HEAD") || c.HasState("REVERT_HEAD"), c.HasState("sequencer/todo")
	// The list is read first, as concluding its last step removes it.
	steps, err := parseSteps(c.Repo, c.State("sequencer/todo"))
	start, options := c.stateID("sequencer/head"), c.ReadConfig(c.GitDir+"/sequencer/opts", "")
	switch {
	case action == "quit":
		commit.ClearOperation(c.Repo)
		steps = nil
	case !stopped && !listed && action == "skip":
		return c.fail("no %s in progress", c.name)
	case !stopped && !listed:
		return c.fail("no cherry-pick or revert in progress")
	case action == "abort" && listed && c.stateID("sequencer/abort-safety") != c.HeadID():
		c.Notef("warning: You seem to have moved HEAD. Not rewinding, check your HEAD!")
		steps = nil
	case action == "abort" && listed:
		steps, err = nil, c.Git("reset", "--merge", start.String())
	case err != nil:
	case action != "continue":
		err = c.Git("reset", "--merge", c.HeadID().String())
	case stopped:
		err = c.Git("commit", "--no-edit", "--cleanup=strip")
	case c.hasStaged():
		return c.fail("your local changes would be overwritten by %s.", c.name)
	}
	if err != nil {
		return err
	}
	for key, flag := range c.saved() {
		*flag = options.Bool("options."+key, false)
	}
	c.mainline, c.strategy = options.Int("options.mainline", 0), options.All("options.strategy-option")
	return c.run(steps[min(1, len(steps)):])
}
