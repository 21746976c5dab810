// Package branch holds the subcommands that make, list and delete branches and tags.
package branch

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/columns"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/reflist"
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
	filter reflist.Filter
	layout columns.Layout
	// actions holds each one that an option asked for, and action the one that is done.
	actions                              []string
	action, upstream                     string
	force, quiet, remotes, all, startLog bool
	verbose, abbrev                      int
	track                                Tracking
}

func (c *branchCommand) options() []command.Option {
	action := func(spelling, name, help string) command.Option {
		return command.Do(spelling, func() { c.actions = append(c.actions, name) }, help)
	}
	forced := func(spelling, name string) command.Option {
		return command.Do(spelling, func() { c.actions, c.force = append(c.actions, name), true }, name+" by force")
	}
	return c.filter.Options(c.layout.Options(append(c.track.Options(),
		action("-l --list", "list", "list those that match the patterns"),
		action("--show-current", "current", "print the current branch"),
		action("-d --delete", "delete", "delete merged branches"), forced("-D", "delete"),
		action("-m --move", "rename", "rename a branch"), forced("-M", "rename"),
		action("-c --copy", "copy", "copy a branch"), forced("-C", "copy"),
		command.Func("--set-upstream", func(string) error {
			return errors.New("the '--set-upstream' option is no longer supported. " +
				"Please use '--track' or '--set-upstream-to' instead.")
		}, "fail: use --track or --set-upstream-to"),
		command.Func("-u --set-upstream-to=UPSTREAM", func(name string) error {
			c.actions, c.upstream = append(c.actions, "follow"), name
			return nil
		}, "set the upstream"),
		action("--unset-upstream", "unfollow", "forget the upstream"),
		action("--edit-description", "describe", "edit the branch's description"),
		command.Flag("--create-reflog", &c.startLog, "keep a reflog, whatever the settings say"),
		command.Flag("-f --force", &c.force, "replace or delete whatever is there"),
		command.Do("-r --remotes", func() { c.remotes, c.all = true, false }, "act on remote-tracking branches"),
		command.Do("-a --all", func() { c.remotes, c.all = false, true }, "list both kinds"),
		command.Do("-v --verbose", func() { c.verbose++ }, "show each commit; twice, each upstream").
			Negated(func() { c.verbose = 0 }),
		command.Flag("-q --quiet", &c.quiet, "print only errors"),
		repo.AbbrevOption(&c.abbrev),
		command.Set("--no-abbrev", &c.abbrev, object.HexSize, "show whole object names"),
	)...)...)
}

// chooseAction refuses options that ask for two different things.
func (c *branchCommand) chooseAction(names []string) error {
	if c.filter.Narrows() || len(c.actions)+len(names) == 0 {
		c.actions = append(c.actions, "list")
	}
	c.actions = slices.Compact(c.actions)
	if len(c.actions) > 1 {
		return command.Usagef("the options ask for two different actions")
	}
	c.action = cmp.Or(c.actions...)
	if c.Config().Bool("submodule.propagateBranches", false) && c.action == "" {
		c.Refuse("submodule.recurse", "false")
	}
	AutoRebase(c.Repo, true) // a bad value is refused whatever the action
	return c.layout.Configure(c.Session, "branch")
}

func runBranch(git *repo.Session) error {
	var c branchCommand
	reflist.DefaultToHead(git)
	names := git.Parse(c.options()...)
	c.Repo = git.Repo()
	if err := c.chooseAction(names); err != nil {
		return err
	}
	current, _ := c.Head()
	switch {
	case c.action == "current":
		if current != "" {
			git.Stdout.Line(refs.Short(current))
		}
		return nil
	case c.action == "list":
		return c.list(names)
	case c.action == "describe":
		return c.describe(names, current)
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
	creation := Plan(c.Repo, Creation{
		Name: c.expand(names[0]), Start: start, Force: c.force, Track: c.track, Quiet: c.quiet, StartLog: c.startLog,
	})
	return creation.Do(c.Repo)
}

// expand replaces @{-1} and the like, if it stands for a branch of the kind that is being acted on.
func (c *branchCommand) expand(name string) string {
	expanded, err := revision.ExpandBranch(c.Repo, name)
	if err != nil || name == "@" || strings.HasPrefix(revision.FullName(c.Repo, name), refs.Remotes) != c.remotes {
		return name
	}
	return expanded
}

func (c *branchCommand) delete(names []string) (err error) {
	if len(names) == 0 {
		return errors.New("branch name required")
	}
	if c.all {
		return errors.New("cannot use -a with -d")
	}
	for _, name := range names {
		err = cmp.Or(c.deleteOne(c.expand(name)), err)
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
