package sequencer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

const (
	todoFile = stateDir + "git-rebase-todo"
	todoHelp = `
Each line is done in turn, from the top. Remove a line to lose its commit, or all to give up.
p, pick COMMIT: keep it
r, reword COMMIT: keep it, and edit its message
e, edit COMMIT: keep it, and stop for changes
s, squash COMMIT: fold it into the one above, with both messages
f, fixup [-C | -c] COMMIT: the same, with the message above (-C: with this one)
x, exec SCRIPT: run a script
b, break: stop
d, drop COMMIT: lose it
`
)

// plan lists the commits to replay, oldest first.
func (c *rebaseRequest) plan() (steps []step) {
	walk := revwalk.New(c.Repo)
	walk.Tips = []revwalk.Tip{{ID: c.tip}}
	walk.Order, walk.Reverse, walk.MaxParents = revwalk.Topological, true, 1
	other := cmp.Or(c.upstream, c.ontoID)
	if c.onto != "" {
		walk.Tips = append(walk.Tips, revwalk.Tip{ID: other, Left: true})
		walk.RightOnly, walk.CherryMark = true, !c.reapply
		for _, base := range revision.MergeBases(c.Repo, other, c.tip) {
			walk.Tips = append(walk.Tips, revwalk.Tip{ID: base, Excluded: true, MergeBase: true})
		}
	}
	if !c.fork.IsZero() {
		walk.Tips = append(walk.Tips, revwalk.Tip{ID: c.fork, Excluded: true})
	}
	skipped := false
	for node := range walk.All {
		switch empty := node.Tree == c.Objects.TreeOf(node.FirstParent()); {
		case empty && c.dropEmptyOriginal:
		case empty || !node.IsEquivalent():
			steps = append(steps, stepFor("pick", node.Commit))
		case !c.quiet:
			c.Notef("warning: skipped previously applied commit %s", c.Abbrev(node.ID))
			skipped = true
		}
	}
	if skipped {
		c.Advise("skippedCherryPicks", "use --reapply-cherry-picks to include skipped commits\n"+
			`Disable this message with "git config advice.skippedCherryPicks false"`)
	}
	if c.interactive && *c.autosquash {
		steps = autosquash(c.Repo, steps)
	}
	return c.withScripts(steps)
}

func (c *rebaseRequest) withScripts(steps []step) (all []step) {
	for i, s := range steps {
		all = append(all, s)
		if i+1 == len(steps) || !steps[i+1].folds() {
			for _, script := range c.scripts {
				all = append(all, step{verb: "exec", rest: script})
			}
		}
	}
	if len(all) == 0 && c.interactive {
		return []step{{verb: "noop"}}
	}
	return all
}

func (c *rebaseRequest) writeState() {
	if c.empty == "" && c.scripts != nil && !c.interactive {
		c.empty = "keep"
	}
	c.SetState(stateDir+"head-name", cmp.Or(c.branch, "detached HEAD")+"\n")
	c.SetState(stateDir+"onto", c.ontoID.String()+"\n")
	c.SetState(stateDir+"orig-head", c.tip.String()+"\n")
	for name, set := range map[string]bool{
		"interactive": true, "quiet": c.quiet, "signoff": c.signOff, "cdate_is_adate": c.sameDates,
		"ignore_date": c.newDates, "keep_redundant_commits": c.empty == "keep", "no-fast-forward": c.force,
		"drop_redundant_commits": c.empty == "drop" || c.empty == "" && !c.interactive,
	} {
		if set {
			c.SetState(stateDir+name, "")
		}
	}
	if c.onto == "" {
		c.SetState(stateDir+"squash-onto", c.ontoID.String()+"\n")
	}
	if c.strategy != nil {
		c.SetState(stateDir+"strategy", "ort\n")
		c.SetState(stateDir+"strategy_opts", " --"+strings.Join(c.strategy, " --")+"\n")
	}
}

// editTodo lets the user edit a list, and returns what it then holds.
func (c *rebaser) editTodo(text string) (string, error) {
	c.SetState(todoFile, text+"\n"+commit.Comment(c.Session, todoHelp[1:]))
	editor := cmp.Or(c.Getenv("GIT_SEQUENCE_EDITOR"), c.Config().Get("sequence.editor"), c.Editor())
	err := c.EditState(editor, todoFile)
	return c.State(todoFile), err
}

// readSteps parses a list, and says how to mend one that cannot be done.
func (c *rebaser) readSteps(text string) ([]step, error) {
	steps, err := parseSteps(c.Repo, text)
	first := slices.IndexFunc(steps, func(s step) bool { return s.commit != nil && s.verb != "drop" })
	if err == nil && first >= 0 && steps[first].folds() && c.State(stateDir+"done") == "" {
		err = c.Failf("cannot '%s' without a previous commit", steps[first].verb)
	}
	if err != nil {
		c.Notef("You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.\n" +
			"Or you can abort the rebase with 'git rebase --abort'.")
	}
	return steps, err
}

// review is the editing of -i. A list that cannot be done leaves the rebase begun, to be mended.
func (c *rebaseRequest) review(planned []step) (steps []step, started bool, err error) {
	text, err := c.editTodo(formatSteps(planned, c.Abbrev))
	if err != nil {
		return nil, false, err
	}
	if steps, err = c.readSteps(text); err != nil {
		return nil, c.detach(c.ontoID) == nil, err
	}
	if len(steps) == 0 {
		return nil, false, c.Failf("nothing to do")
	}
	return steps, false, nil
}
