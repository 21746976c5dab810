package branch

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Tracking says when a new branch follows the one that it starts at.
type Tracking int

// By default a branch follows a remote-tracking one, and no other.
const (
	TrackDefault Tracking = iota
	TrackAlways
	TrackNever
	TrackInherit
)

// Options returns --track and --no-track.
func (t *Tracking) Options() []command.Option {
	return []command.Option{
		command.Func("-t --track[=MODE]", func(mode string) error {
			*t = TrackAlways
			if mode == "inherit" {
				*t = TrackInherit
			} else if mode != "" && mode != "direct" {
				return command.Usagef("option `--track' expects \"direct\" or \"inherit\"")
			}
			return nil
		}, "follow the starting branch"),
		command.Set("--no-track", t, TrackNever, "follow no branch"),
	}
}

// Creation is a branch to make or reset.
type Creation struct {
	Name, Start  string
	Force, Quiet bool
	// MayBeCurrent lets Force reset the branch that is checked out here.
	MayBeCurrent bool
	Track        Tracking

	commit        object.ID
	remote, merge string
}

// CheckNew is fatal unless a branch of that name can be made, or with force be replaced.
func CheckNew(r *repo.Repo, name string, force, mayBeCurrent bool) {
	if !refs.ValidBranch(name) {
		fatal.Stopf("'%s' is not a valid branch name", name)
	}
	if !r.Refs.Exists(refs.Heads + name) {
		return
	}
	if !force {
		fatal.Stopf("a branch named '%s' already exists", name)
	}
	if checkout, busy := r.CheckedOut(refs.Heads + name); busy && !(mayBeCurrent && checkout.GitDir == r.GitDir) {
		fatal.Stopf("cannot force update the branch '%s' checked out at '%s'", name, checkout.Dir)
	}
}

// Plan checks a creation, and changes nothing. One that cannot be done is fatal.
func Plan(r *repo.Repo, c Creation) *Creation {
	CheckNew(r, c.Name, c.Force, c.MayBeCurrent)
	var ok bool
	if c.commit, ok = revision.Commit(r, c.Start); !ok {
		fatal.Stopf("not a valid object name: '%s'", c.Start)
	}
	c.findUpstream(r)
	return &c
}

func (c *Creation) findUpstream(r *repo.Repo) {
	start, _ := r.Refs.Resolve(revision.FullName(r, c.Start))
	remote, theirs, isRemote := r.TrackedBy(start.Name)
	local, isLocal := strings.CutPrefix(start.Name, refs.Heads)
	automatic := r.Config().Word("branch.autoSetupMerge")
	switch byDefault := c.Track == TrackDefault; {
	case c.Track == TrackNever, byDefault && automatic == "false",
		byDefault && automatic == "simple" && theirs != refs.Heads+c.Name:
	case c.Track == TrackInherit, byDefault && automatic == "inherit":
		c.remote, c.merge = r.Config().Get("branch."+local+".remote"), r.Config().Get("branch."+local+".merge")
	case isRemote:
		c.remote, c.merge = remote, theirs
	case isLocal && (!byDefault || automatic == "always"):
		c.remote, c.merge = ".", start.Name
	case !byDefault:
		fatal.Stopf("cannot set up tracking information; starting point '%s' is not a branch", c.Start)
	}
}

// Do makes the branch.
func (c *Creation) Do(r *repo.Repo) error {
	update := refs.Update{Name: refs.Heads + c.Name, New: c.commit, Message: "branch: Reset to " + c.Start}
	if !r.Refs.Exists(update.Name) {
		update.Old, update.Message = &object.ID{}, "branch: Created from "+c.Start
	}
	if err := r.Refs.Update(update); err != nil {
		return err
	}
	c.follow(r)
	return nil
}

func (c *Creation) follow(r *repo.Repo) {
	if c.merge == "" {
		return
	}
	if c.remote == "." && c.merge == refs.Heads+c.Name {
		r.Notef("warning: not setting branch '%s' as its own upstream", c.Name)
		return
	}
	r.EditConfig(func(file *config.File) {
		file.Set("branch."+c.Name+".remote", c.remote)
		file.Set("branch."+c.Name+".merge", c.merge)
	})
	if !c.Quiet {
		upstream := strings.TrimPrefix(c.remote+"/"+refs.Short(c.merge), "./")
		r.Stdout.Printf("branch '%s' set up to track '%s'.\n", c.Name, upstream)
	}
}

// GuessRemote returns the remote-tracking branch, such as origin/NAME, if exactly one remote has NAME.
func GuessRemote(r *repo.Repo, name string) (string, bool) {
	var found []string
	for _, remote := range r.Config().Subsections("remote") {
		if tracking := r.TrackingRef(remote, refs.Heads+name); r.Refs.Exists(tracking) {
			if remote == r.Config().Get("checkout.defaultRemote") {
				return tracking, true
			}
			found = append(found, tracking)
		}
	}
	if len(found) > 1 {
		fatal.Stopf("'%s' matched multiple (%d) remote tracking branches", name, len(found))
	}
	return strings.Join(found, ""), len(found) == 1
}
