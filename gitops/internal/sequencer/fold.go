package sequencer

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// A run of squash and fixup steps gathers its messages in one file, and lists itself in another.
const (
	foldedFile = stateDir + "message-squash"
	foldsFile  = stateDir + "current-fixups"
)

// foldedMessage adds a step's message to the run's, as a comment if it is to be dropped, and returns
// what the commit should say for now.
func (c *rebaser) foldedMessage(s step, head *object.Commit, more bool) string {
	note := func(format string, args ...any) string {
		return commit.Comment(c.Session, fmt.Sprintf(format, args...))
	}
	folds := c.State(foldsFile)
	count := len(strings.Fields(folds))/2 + 2
	_, earlier, _ := strings.Cut(c.State(foldedFile), "\n")
	if folds == "" {
		earlier = note("This is the 1st commit message:\n") + "\n" + head.Message
	}
	own, heading := s.commit.Message, "This is the commit message #%d:\n"
	_, marked := stripMarks(s.commit.Subject())
	if s.verb == "fixup" && s.flag == "" {
		own, heading = note("%s", own), "The commit message #%d will be skipped:\n"
	} else {
		subject, body, _ := strings.Cut(own, "\n")
		if marked {
			own = note("%s\n", subject) + body
		}
	}
	if s.flag != "" && !strings.Contains(folds, "squash") {
		earlier = note("%s", earlier)
	}
	text := note("This is a combination of %d commits.\n", count) + earlier + "\n" + note(heading, count) + "\n" + own
	c.SetState(foldedFile, text)
	c.SetState(foldsFile, strings.TrimSpace(folds+"\n"+s.verb+" "+s.commit.ID.String()))
	switch {
	case s.verb == "fixup" && s.flag == "" && !strings.Contains(folds, "squash"):
		return head.Message // which may have lines that only look like comments
	case more && s.flag == "":
		return text
	}
	return commit.Clean(c.Session, text, "strip", true)
}

// endFold lets the user edit the message once a run that has a squash in it is over.
func (c *rebaser) endFold(s step, more bool) error {
	if !s.folds() || more {
		return nil
	}
	text, edit := c.State(foldedFile), strings.Contains(c.State(foldsFile), "squash") || s.flag == "-c"
	c.RemoveState(foldedFile, foldsFile)
	if !edit {
		return nil
	}
	c.SetState("SQUASH_MSG", text)
	if err := c.commit(s.verb, "-n", "--amend", "--allow-empty", "-e", "-F", c.GitDir+"/SQUASH_MSG"); err != nil {
		c.recordStop(s, text, true)
		return err
	}
	return nil
}
