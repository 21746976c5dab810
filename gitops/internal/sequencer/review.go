package sequencer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

const (
	todoFile = stateDir + "git-rebase-todo"
	// backupFile is the last list that was whole. droppedFile says that the present one has lost commits.
	backupFile  = todoFile + ".backup"
	droppedFile = stateDir + "dropped"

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
l, label NAME: give HEAD a name
t, reset NAME: go back to it
m, merge [-C | -c COMMIT] NAME: merge it, with that commit's message (-c: edited)
u, update-ref REF: move a reference here when the rebase ends
`
	mendAdvice = "You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.\n" +
		"Or you can abort the rebase with 'git rebase --abort'."
)

// display returns a list as the user is to see it.
func (c *rebaser) display(steps []step) string {
	shown, short := slices.Clone(steps), letters()
	for i := range shown {
		if c.Config().Bool("rebase.abbreviateCommands", false) {
			shown[i].verb = cmp.Or(short[shown[i].verb], shown[i].verb)
		}
	}
	return formatSteps(shown, c.Abbrev)
}

// edit lets the user edit a list, and returns the steps that it then has.
func (c *rebaser) edit(text, heading string) ([]step, error) {
	c.SetState(todoFile, text+"\n"+commit.Comment(c.Session, heading+todoHelp))
	editor := cmp.Or(c.Getenv("GIT_SEQUENCE_EDITOR"), c.Config().Get("sequence.editor"), c.Editor())
	fatal.Check(c.EditState(editor, todoFile))
	steps, err := c.readSteps()
	if err != nil {
		c.Notef(mendAdvice)
	}
	return steps, err
}

func (c *rebaser) readSteps() ([]step, error) {
	steps, err := parseSteps(c.Repo, c.State(todoFile))
	first := slices.IndexFunc(steps, func(s step) bool {
		return s.verb != "drop" && (s.commit != nil || s.verb == "reset")
	})
	if err == nil && first >= 0 && steps[first].folds() && c.State(stateDir+"done") == "" {
		err = c.Failf("cannot '%s' without a previous commit", steps[first].verb)
	}
	return steps, err
}

// review is the editing of -i. A list that cannot be done leaves the rebase begun, to be mended.
func (c *rebaseRequest) review(planned []step) (steps []step, started bool, err error) {
	c.SetState(backupFile, formatSteps(planned, object.ID.String))
	count := len(slices.DeleteFunc(slices.Clone(planned), func(s step) bool { return s.verb == remark }))
	span := c.Abbrev(c.tip)
	if !c.root {
		span = c.Abbrev(c.upstream) + ".." + span
	}
	heading := fmt.Sprintf("Rebase %s onto %s (%s)\n", span, c.Abbrev(c.ontoID), repo.Plural(count, "command"))
	steps, err = c.edit(c.display(planned), heading)
	if err == nil && len(steps) == 0 {
		return nil, false, c.Failf("nothing to do")
	}
	if err == nil {
		err = c.checkMissing(steps)
	}
	if err != nil {
		return nil, c.detach(c.ontoID) == nil, err
	}
	return steps, false, nil
}

// editTodo is --edit-todo.
func (c *rebaser) editTodo() error {
	text := commit.Tidy(c.State(todoFile), trailers.CommentMark(c.Session))
	if steps, err := parseSteps(c.Repo, text); err == nil {
		text = c.display(steps)
		if !c.HasState(droppedFile) {
			c.SetState(backupFile, formatSteps(steps, object.ID.String))
		}
	}
	steps, err := c.edit(text, "This is what is left of the rebase. Afterwards, run git rebase --continue.\n")
	if err != nil {
		return err
	}
	if err := c.checkMissing(steps); err != nil {
		return err
	}
	c.trackRefs(steps)
	c.SetState(todoFile, formatSteps(steps, object.ID.String))
	return nil
}

// checkMissing does as rebase.missingCommitsCheck says about the commits that a list has lost.
func (c *rebaser) checkMissing(steps []step) error {
	level := strings.ToLower(cmp.Or(c.Config().Get("rebase.missingCommitsCheck"), "ignore"))
	c.RemoveState(droppedFile)
	if level != "warn" && level != "error" {
		if level != "ignore" {
			c.Notef("warning: unrecognized setting %s for option rebase.missingCommitsCheck. Ignoring.", level)
		}
		return nil
	}
	seen, missing := map[object.ID]bool{}, ""
	for _, s := range steps {
		if s.commit != nil {
			seen[s.commit.ID] = true
		}
	}
	before, _ := parseSteps(c.Repo, c.State(backupFile))
	for _, s := range slices.Backward(before) {
		if s.commit != nil && !seen[s.commit.ID] {
			missing, seen[s.commit.ID] = missing+" - "+c.Abbrev(s.commit.ID)+" "+s.rest+"\n", true
		}
	}
	if missing == "" {
		return nil
	}
	c.Notef("Warning: some commits may have been dropped accidentally.\nDropped commits (newer to older):\n%s"+
		"To avoid this message, use \"drop\" to explicitly remove a commit.\n\n"+
		"Use 'git config rebase.missingCommitsCheck' to change the level of warnings.\n"+
		"The possible behaviours are: ignore, warn, error.\n", missing)
	if level == "warn" {
		return nil
	}
	c.SetState(droppedFile, "")
	c.Notef(mendAdvice)
	return command.Exit(1)
}
