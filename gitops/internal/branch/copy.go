package branch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// copy is the actions "copy" and "rename".
func (c *branchCommand) copy(names []string, current string) error {
	switch {
	case len(names) == 0:
		return errors.New("branch name required")
	case len(names) > 2:
		return fmt.Errorf("too many arguments for a %s operation", c.action)
	case len(names) == 1 && current == "":
		return fmt.Errorf("cannot %s the current branch while not on any.", c.action)
	case len(names) == 1:
		names = []string{refs.Short(current), names[0]}
	}
	oldName, newName := c.expand(names[0]), c.expand(names[1])
	from, to, moving := refs.Heads+oldName, refs.Heads+newName, c.action == "rename"
	checkout, busy := c.CheckedOut(from)
	exists := c.Refs.Exists(from)
	switch {
	case !exists && from == current && !moving:
		return fmt.Errorf("No commit on branch '%s' yet.", oldName)
	case !exists && (!busy || !moving):
		return fmt.Errorf("No branch named '%s'.", oldName)
	case from == to:
		return nil
	case busy && checkout.Branch != from:
		return fmt.Errorf("Branch %s is being rebased at %s", from, checkout.Dir)
	}
	CheckNew(c.Repo, newName, c.force, false)
	message := fmt.Sprintf("Branch: copied %s to %s", from, to)
	if moving {
		message = fmt.Sprintf("Branch: renamed %s to %s", from, to)
	}
	if exists {
		if err := c.Refs.Copy(from, to, moving, message); err != nil {
			c.Notef("error: %w", err)
			return fmt.Errorf("Branch %s failed", c.action)
		}
	}
	for _, checkout := range c.Checkouts() {
		if moving && checkout.Branch == from {
			fatal.Check(c.RefsAt(checkout.GitDir).SetSymbolic(refs.Head, to, message))
		}
	}
	if !slices.Contains(c.Config().Subsections("branch"), oldName) {
		return nil
	}
	c.EditConfig(func(file *config.File) {
		file.RemoveSection("branch." + newName)
		if moving {
			file.RenameSection("branch."+oldName, "branch."+newName)
		} else {
			file.CopySection("branch."+oldName, "branch."+newName)
		}
	})
	return nil
}
