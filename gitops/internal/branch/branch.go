// Package branch holds the subcommands that make, list and delete branches and tags.
package branch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "branch", Usage: "[OPTION]... [NAME [START]]", Summary: "List, make or delete branches.", Run: runBranch},
	{Name: "tag", Usage: "[OPTION]... [NAME [OBJECT]]", Summary: "List, make or delete tags.", Run: runTag},
}

type branchCommand struct {
	*repo.Repo
	Filter
	action, upstream           string
	force, quiet, remotes, all bool
	verbose, abbrev            int
	track                      Tracking
}

func (c *branchCommand) options() []command.Option {
	forced := func(spelling, action string) command.Option {
		return command.Do(spelling, func() { c.action, c.force = action, true }, action+" by force")
	}
	return c.Options(append(c.track.Options(),
		command.Set("-l --list", &c.action, "list", "list those that match the patterns"),
		command.Set("--show-current", &c.action, "current", "print the current branch"),
		command.Set("-d --delete", &c.action, "delete", "delete merged branches"), forced("-D", "delete"),
		command.Set("-m --move", &c.action, "rename", "rename a branch"), forced("-M", "rename"),
		command.Set("-c --copy", &c.action, "copy", "copy a branch"), forced("-C", "copy"),
		command.Unsupported("--set-upstream"),
		command.Func("-u --set-upstream-to=UPSTREAM", func(name string) error {
			c.action, c.upstream = "follow", name
			return nil
		}, "set the upstream"),
		command.Set("--unset-upstream", &c.action, "unfollow", "forget the upstream"),
		command.Flag("-f --force", &c.force, "replace or delete whatever is there"),
		command.Flag("-r --remotes", &c.remotes, "act on remote-tracking branches"),
		command.Flag("-a --all", &c.all, "list both kinds"),
		command.Do("-v --verbose", func() { c.verbose++ }, "show each commit; twice, each upstream"),
		command.Flag("-q --quiet", &c.quiet, "print only errors"),
		repo.AbbrevOption(&c.abbrev),
		command.Set("--no-abbrev", &c.abbrev, object.HexSize, "show whole object names"),
	)...)
}

func runBranch(git *repo.Session) error {
	var c branchCommand
	DefaultToHead(git)
	names := git.Parse(c.options()...)
	c.Repo = git.Repo()
	current, _ := c.Head()
	switch {
	case c.action == "current":
		if current != "" {
			git.Stdout.Line(refs.Short(current))
		}
		return nil
	case c.action == "list", c.action == "" && (len(names) == 0 || c.narrows()):
		c.list(names)
		return nil
	case c.action == "delete":
		return c.delete(names)
	case c.action == "rename" || c.action == "copy":
		return c.copy(names, current)
	case c.action != "":
		return c.changeUpstream(names, current)
	case c.all || c.remotes:
		return errors.New("The -a, and -r, options to 'git branch' do not take a branch name.\n" +
			"Did you mean to use: -a|-r --list <pattern>?")
	case len(names) > 2:
		return command.Usagef("too many arguments")
	}
	start := cmp.Or(strings.Join(names[1:], ""), refs.Short(current), refs.Head)
	creation := Plan(c.Repo, Creation{Name: names[0], Start: start, Force: c.force, Track: c.track, Quiet: c.quiet})
	return creation.Do(c.Repo)
}

func (c *branchCommand) delete(names []string) (err error) {
	if len(names) == 0 {
		return errors.New("branch name required")
	}
	for _, name := range names {
		name, _ = revision.ExpandBranch(c.Repo, name)
		err = cmp.Or(c.deleteOne(name), err)
	}
	return err
}

func (c *branchCommand) deleteOne(name string) error {
	kind, full := "branch", refs.Heads+name
	if c.remotes {
		kind, full = "remote-tracking branch", refs.Remotes+name
	}
	ref, exists := c.Refs.Read(full)
	if checkout, busy := c.CheckedOut(full); busy {
		return c.Failf("Cannot delete branch '%s' checked out at '%s'", name, checkout.Dir)
	}
	if !exists {
		return c.Failf("%s '%s' not found.", kind, name)
	}
	if !c.force && !c.remotes && ref.Target == "" && !c.isMerged(name, ref.ID) {
		return c.Failf("The branch '%s' is not fully merged.\n"+
			"If you are sure you want to delete it, run 'git branch -D %[1]s'.", name)
	}
	if err := c.Refs.Delete(full); err != nil {
		return c.Failf("%w", err)
	}
	if !c.quiet {
		c.Stdout.Printf("Deleted %s %s (was %s).\n", kind, name, cmp.Or(ref.Target, c.Abbrev(ref.ID)))
	}
	if !c.remotes && slices.Contains(c.Config().Subsections("branch"), name) {
		c.EditConfig(func(file *config.File) { file.RemoveSection("branch." + name) })
	}
	return nil
}

// isMerged asks the branch's upstream if it has one, and otherwise HEAD.
func (c *branchCommand) isMerged(name string, tip object.ID) bool {
	inHead := !c.HeadID().IsZero() && revision.IsAncestor(c.Repo, tip, c.HeadID())
	upstream := c.Upstream(name)
	if !c.Refs.Exists(upstream) {
		return inHead
	}
	merged := revision.IsAncestor(c.Repo, tip, c.Refs.ID(upstream))
	if merged && !inHead {
		c.Notef("warning: deleting branch '%s' that has been merged to\n         '%s', but not yet merged to HEAD.",
			name, upstream)
	} else if !merged && inHead {
		c.Notef("warning: not deleting branch '%s' that is not yet merged to\n"+
			"         '%s', even though it is merged to HEAD.",
			name, upstream)
	}
	return merged
}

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
	from, to, moving := refs.Heads+names[0], refs.Heads+names[1], c.action == "rename"
	if !c.Refs.Exists(from) && (from != current || !moving) {
		return fmt.Errorf("No branch named '%s'.", names[0])
	}
	if from == to {
		return nil
	}
	if checkout, busy := c.CheckedOut(from); busy && checkout.Branch != from {
		return fmt.Errorf("Branch %s is being rebased at %s", from, checkout.Dir)
	}
	CheckNew(c.Repo, names[1], c.force, false)
	message := fmt.Sprintf("Branch: copied %s to %s", from, to)
	if moving {
		message = fmt.Sprintf("Branch: renamed %s to %s", from, to)
	}
	if c.Refs.Exists(from) {
		if err := c.Refs.Copy(from, to, moving, message); err != nil {
			c.Notef("error: %w", err)
			return fmt.Errorf("Branch %s failed", c.action)
		}
	}
	for _, checkout := range c.Checkouts() {
		if moving && checkout.Branch == from {
			heads := c.RefsAt(checkout.GitDir)
			fatal.Check(heads.SetSymbolic(refs.Head, to, message))
		}
	}
	c.copySettings(names[0], names[1], moving)
	return nil
}

func (c *branchCommand) copySettings(from, to string, moving bool) {
	if !slices.Contains(c.Config().Subsections("branch"), from) {
		return
	}
	settings := c.Config()
	c.EditConfig(func(file *config.File) {
		file.RemoveSection("branch." + to)
		if moving {
			file.RenameSection("branch."+from, "branch."+to)
			return
		}
		for _, entry := range settings {
			if section, subsection, name := config.SplitKey(entry.Key); section == "branch" && subsection == "."+from {
				file.Add("branch."+to+"."+name, entry.Value)
			}
		}
	})
}

func (c *branchCommand) changeUpstream(names []string, current string) error {
	name := refs.Short(current)
	if len(names) > 1 {
		return errors.New("too many arguments to set new upstream")
	}
	if len(names) == 1 && names[0] != refs.Head {
		name = names[0]
	}
	switch {
	case name == "" && c.action == "follow":
		return fmt.Errorf("could not set upstream of HEAD to %s when it does not point to any branch.", c.upstream)
	case name == "":
		return errors.New("could not unset upstream of HEAD when it does not point to any branch.")
	case c.action == "unfollow" && c.Config().Get("branch."+name+".merge") == "":
		return fmt.Errorf("Branch '%s' has no upstream information", name)
	case c.action == "unfollow":
		c.EditConfig(func(file *config.File) {
			file.Unset("branch."+name+".remote", nil)
			file.Unset("branch."+name+".merge", nil)
		})
		return nil
	case !c.Refs.Exists(refs.Heads + name):
		return fmt.Errorf("branch '%s' does not exist", name)
	case revision.FullName(c.Repo, c.upstream) == "":
		c.Notef("fatal: the requested upstream branch '%s' does not exist", c.upstream)
		c.Advise("setUpstreamFailure", missingUpstreamAdvice)
		return command.Exit(repo.StatusFatal)
	}
	creation := Creation{Name: name, Start: c.upstream, Track: TrackAlways, Quiet: c.quiet}
	creation.findUpstream(c.Repo)
	creation.follow(c.Repo)
	return nil
}

const missingUpstreamAdvice = `
If you are planning on basing your work on an upstream
branch that already exists at the remote, you may need to
run "git fetch" to retrieve it.

If you are planning to push out a new local branch that
will track its remote counterpart, you may want to use
"git push -u" to set the upstream config as you push.
Disable this message with "git config advice.setUpstreamFailure false"`
