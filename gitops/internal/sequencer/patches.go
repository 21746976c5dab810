package sequencer

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// rewind starts a rebase that applies patches.
func (c *rebaseRequest) rewind() (started bool, err error) {
	if !c.quiet {
		c.Stdout.Line("First, rewinding head to replay your work on top of it...")
	}
	err = c.detach(c.ontoID)
	return err == nil, err
}

// applyAll hands the commits to git am, which keeps the state from then on.
func (c *rebaseRequest) applyAll() error {
	if revision.IsAncestor(c.Repo, c.tip, c.ontoID) {
		c.Stdout.Printf("Fast-forwarded %s to %s.\n", cmp.Or(refs.Short(c.branch), refs.Head), c.onto)
		return c.finishPatches()
	}
	var mailbox strings.Builder
	for node := range c.walk(1).All {
		if !node.IsEquivalent() && !c.wasEmpty(node.Commit) {
			mailbox.WriteString("From " + node.ID.String() + pretty.MailSeparator)
		}
	}
	args := append([]string{"--rebasing"}, c.forApply...)
	for option, wanted := range map[string]bool{
		"--quiet": c.quiet, "--signoff": c.signOff, "--ignore-whitespace": c.looseSpace,
		"--committer-date-is-author-date": c.sameDates, "--ignore-date": c.newDates,
		"--rerere-autoupdate":    c.stagesResolved != nil && *c.stagesResolved,
		"--no-rerere-autoupdate": c.stagesResolved != nil && !*c.stagesResolved,
	} {
		if wanted {
			args = append(args, option)
		}
	}
	return c.am(mailbox.String(), args...)
}

// am runs git am, and ends the rebase if that gets through.
func (c *rebaser) am(input string, args ...string) error {
	child := c.Child(append([]string{"am", "--no-gpg-sign", "--resolvemsg=" + rebaseAdvice}, args...)...)
	child.Stdin = c.NewInput(strings.NewReader(input))
	child.Setenv("GIT_REFLOG_ACTION", c.reflog("pick"))
	if child.Dispatch() == nil {
		return c.finishPatches()
	}
	if !c.has("last") {
		// It refused its options, so there is nothing to continue.
		fatal.Check(c.abort())
	}
	return command.Exit(1)
}

func (c *rebaser) finishPatches() error {
	if err := c.moveBranch(); err != nil {
		return err
	}
	c.clear()
	return nil
}
