package sequencer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

// A run of squash and fixup steps gathers all its messages in one file, and lists itself in another.
// Until it has a squash, a third holds the one message that will be kept.
const (
	foldedFile = stateDir + "message-squash"
	foldsFile  = stateDir + "current-fixups"
	keptFile   = stateDir + "message-fixup"
)

func (c *rebaser) forgetFolds() { c.RemoveState(foldedFile, foldsFile, keptFile) }

// gather adds a step's message to the run's, as a comment if it is to be dropped, and returns them all.
func (c *rebaser) gather(s step, head *object.Commit) string {
	note := func(text string) string { return commit.Comment(c.Session, text) }
	folds := c.State(foldsFile)
	count, squashed := len(strings.Fields(folds))/2+2, strings.Contains(folds, "squash")
	_, earlier, _ := strings.Cut(c.State(foldedFile), "\n")
	if folds == "" {
		earlier = note("This is the 1st commit message:\n") + "\n" + head.Message
		c.SetState(keptFile, head.Message)
	}
	own, heading := s.commit.Message, fmt.Sprintf("This is the commit message #%d:\n", count)
	subject, body, _ := strings.Cut(own, "\n\n")
	_, marked := stripMarks(subject)
	switch {
	case s.verb == "fixup" && s.flag == "":
		own, heading = note(own), fmt.Sprintf("The commit message #%d will be skipped:\n", count)
	case strings.HasPrefix(subject, "amend!") || marked && (s.verb == "squash" || squashed):
		own = note(strings.TrimSuffix(subject, "\n")+"\n") + own[min(len(subject)+1, len(own)):]
	default:
		body = own
	}
	if s.flag != "" && !squashed {
		if c.has("signoff") {
			own, body = commit.SignOff(c.Session, own), commit.SignOff(c.Session, body)
		}
		earlier = c.skipped(earlier)
		c.SetState(keptFile, strings.TrimLeft(body, "\n"))
	} else if s.verb == "squash" || s.flag != "" {
		c.RemoveState(keptFile)
	}
	text := note(fmt.Sprintf("This is a combination of %d commits.\n", count)) + earlier + "\n" +
		note(heading) + "\n" + own
	c.SetState(foldedFile, text)
	c.SetState(foldsFile, strings.TrimSpace(folds+"\n"+s.verb+" "+s.commit.ID.String()))
	return text
}

// skipped turns the messages that have been gathered into comments, and rewords their headings.
func (c *rebaser) skipped(gathered string) string {
	var text strings.Builder
	mark := trailers.CommentMark(c.Session)
	lines := slices.Collect(strings.Lines(gathered))
	isHeading := func(at int) bool {
		return at >= len(lines) || strings.HasPrefix(lines[at], mark+" This is the ") ||
			strings.HasPrefix(lines[at], mark+" The ") && strings.HasSuffix(lines[at], " will be skipped:\n")
	}
	for i, line := range lines {
		which, isKept := strings.CutPrefix(line, mark+" This is the ")
		switch {
		case isKept:
			line = mark + " The " + strings.TrimSuffix(which, ":\n") + " will be skipped:\n"
		case line == "\n" && (i == 0 || isHeading(i-1) || isHeading(i+1)):
		case !strings.HasPrefix(line, mark):
			line = commit.Comment(c.Session, line)
		}
		text.WriteString(line)
	}
	return text.String()
}

// endFold amends HEAD with what is staged, and lets the user edit the gathered messages.
func (c *rebaser) endFold(s step, gathered string) error {
	c.SetState("SQUASH_MSG", gathered)
	if err := c.commit(s.verb, "-n", "--amend", "--allow-empty", "-e", "-F", c.GitDir+"/SQUASH_MSG"); err != nil {
		c.recordStop(s, gathered, true)
		return err
	}
	c.forgetFolds()
	return nil
}

// abandonFold takes back a squash or a fixup that stopped and left nothing to commit. If the run ends
// with it, HEAD still has the comments of the steps before, which must go.
func (c *rebaser) abandonFold(more bool) error {
	folds := c.State(foldsFile)
	if c.stateID(stateDir+"amend") != c.HeadID() || !c.has("stopped-sha") {
		c.forgetFolds() // the user has made the commit, so what follows starts from that
		return nil
	}
	folds = folds[:max(strings.LastIndexByte(folds, '\n'), 0)]
	if folds == "" {
		c.forgetFolds()
		return nil
	}
	squashed, gathered := strings.Contains(folds, "squash"), c.Reusable(c.HeadID()).Message
	c.SetState(foldsFile, folds)
	c.SetState(foldedFile, gathered)
	if !squashed {
		c.SetState(keptFile, commit.Clean(c.Session, gathered, "strip", true))
	}
	if more {
		return nil
	}
	args := []string{"-n", "--amend", "--allow-empty", "--no-edit", "--cleanup=strip"}
	if squashed {
		args = []string{"-n", "--amend", "--allow-empty"}
	}
	if c.commit("continue", args...) != nil {
		return c.Failf("could not commit staged changes.")
	}
	c.forgetFolds()
	return nil
}
