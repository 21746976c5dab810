package branch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

func (c *branchCommand) changeUpstream(names []string, current string) error {
	name := refs.Short(current)
	if len(names) > 1 && c.action == "unfollow" {
		return errors.New("too many arguments to unset upstream")
	}
	if len(names) > 1 {
		return errors.New("too many arguments to set new upstream")
	}
	if len(names) == 1 && names[0] != refs.Head {
		name = c.expand(names[0])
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
	case !c.Refs.Exists(refs.Heads+name) && refs.Heads+name == current:
		return fmt.Errorf("No commit on branch '%s' yet.", name)
	case !c.Refs.Exists(refs.Heads + name):
		return fmt.Errorf("branch '%s' does not exist", name)
	}
	if _, ok := revision.Commit(c.Repo, c.upstream); !ok {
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

func (c *branchCommand) describe(names []string, current string) error {
	const file = "EDIT_DESCRIPTION"
	name := c.expand(cmp.Or(strings.Join(names, ""), refs.Short(current)))
	switch exists := c.Refs.Exists(refs.Heads + name); {
	case len(names) > 1:
		return errors.New("cannot edit description of more than one branch")
	case name == "":
		return errors.New("Cannot give description to detached HEAD")
	case !exists && refs.Heads+name == current:
		return c.Failf("No commit on branch '%s' yet.", name)
	case !exists:
		return c.Failf("No branch named '%s'.", name)
	}
	key := "branch." + name + ".description"
	c.SetState(file, strings.TrimSuffix(c.Config().Get(key), "\n")+"\n"+commit.Comment(c.Session,
		"Please edit the description for the branch\n  "+name+
			"\nLines starting with '"+trailers.CommentMark(c.Session)+"' will be stripped.\n"))
	if err := c.EditState(c.Editor(), file); err != nil {
		return err
	}
	text := commit.Clean(c.Session, c.State(file), "strip", true)
	c.EditConfig(func(file *config.File) {
		if text == "" {
			file.Unset(key, nil)
		} else {
			file.Set(key, text)
		}
	})
	return nil
}
