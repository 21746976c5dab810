package sequencer

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// rewrittenFile pairs each old commit with its new one. pendingFile lists those whose new one is
// still being folded.
const (
	rewrittenFile = stateDir + "rewritten-list"
	pendingFile   = stateDir + "rewritten-pending"
)

func (c *rebaser) noteRewritten(old object.ID, foldFollows bool) {
	pending := c.State(pendingFile) + old.String() + "\n"
	if foldFollows {
		c.SetState(pendingFile, pending)
		return
	}
	c.SetState(rewrittenFile, c.State(rewrittenFile)+strings.ReplaceAll(pending, "\n", " "+c.HeadID().String()+"\n"))
	c.RemoveState(pendingFile)
}

func (c *rebaser) headName() string { return strings.TrimSpace(c.State(c.dir + "head-name")) }

// moveBranch points the branch at the result, unless someone else has moved it, and returns to it.
func (c *rebaser) moveBranch() error {
	name := c.headName()
	if !strings.HasPrefix(name, "refs/") {
		return nil
	}
	err := c.Refs.Update(refs.Update{
		Name: name, New: c.HeadID(), Old: new(c.stateID(c.dir + "orig-head")),
		Message: fmt.Sprintf("%s: %s onto %s", c.reflog("finish"), name, c.stateID(c.dir+"onto")),
	})
	if err != nil {
		return c.Failf("could not update %s: %w", name, err)
	}
	return c.Refs.SetSymbolic(refs.Head, name, c.reflog("finish")+": returning to "+name)
}

func (c *rebaser) finish() error {
	if err := c.moveBranch(); err != nil {
		return err
	}
	if c.has("verbose") {
		changes.Report(c.Repo, c.Objects.TreeOf(c.stateID(stateDir+"orig-head")), c.HeadTree(), changes.Stat)
		c.Stdout.Flush()
	}
	if pairs := c.State(rewrittenFile); pairs != "" {
		commit.Rewritten(c.Repo, "rebase", pairs)
	}
	commit.ApplyAutostash(c.Repo, stateDir+"autostash")
	if !c.has("quiet") {
		c.wipeProgress()
		c.Notef("Successfully rebased and updated %s.", c.headName())
	}
	err := c.moveRefs()
	c.clear()
	return err
}

// clear ends a rebase, and brings back what was stashed for it.
func (c *rebaser) clear() {
	commit.ApplyAutostash(c.Repo, c.dir+"autostash")
	for _, label := range c.Refs.List(labelPrefix) {
		fatal.Check(c.Refs.Delete(label.Name))
	}
	c.RemoveState(strings.TrimSuffix(c.dir, "/"), "REBASE_HEAD", "AUTO_MERGE")
}
