package branch

import (
	"cmp"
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
	// StartLog gives the branch a reflog, whatever the settings say.
	StartLog bool

	commit object.ID
	remote string
	merges []string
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
	if len(r.Refs.Expand(c.Start)) > 1 && c.Start != refs.Head && r.Config().Bool("core.warnAmbiguousRefs", true) {
		fatal.Stopf("ambiguous object name: '%s'", c.Start)
	}
	var ok bool
	if c.commit, ok = StartingPoint(r, c.Start); !ok {
		fatal.Stopf("not a valid object name: '%s'", c.Start)
	}
	c.findUpstream(r)
	return &c
}

// StartingPoint resolves a commit's name, or A...B for the one merge base of two.
func StartingPoint(r *repo.Repo, name string) (object.ID, bool) {
	from, to, symmetric, _ := revision.SplitRange(name)
	if !symmetric {
		return revision.Commit(r, name)
	}
	one, hasOne := revision.Commit(r, from)
	other, hasOther := revision.Commit(r, to)
	if !hasOne || !hasOther {
		return object.ID{}, false
	}
	bases := revision.MergeBases(r, one, other)
	return cmp.Or(bases...), len(bases) == 1
}

// refuseAmbiguous is fatal if several remotes are fetched into one reference.
func refuseAmbiguous(r *repo.Repo, tracking string) {
	remotes := slices.DeleteFunc(r.Config().Subsections("remote"), func(remote string) bool {
		return !slices.ContainsFunc(r.Config().All("remote."+remote+".fetch"), func(refspec string) bool {
			source, destination, _ := strings.Cut(refspec, ":")
			_, ok := refs.Map(destination, source, tracking)
			return ok
		})
	})
	if len(remotes) < 2 {
		return
	}
	r.Notef("fatal: not tracking: ambiguous information for ref '%s'", tracking)
	r.Advise("ambiguousFetchRefspec", "There are multiple remotes whose fetch refspecs map to the remote\n"+
		"tracking ref '"+tracking+"':\n  "+strings.Join(remotes, "\n  ")+"\n\nThis is typically a configuration error.\n\n"+
		"To support setting up tracking branches, ensure that\ndifferent remotes' fetch refspecs map into different\n"+
		"tracking namespaces.")
	fatal.Check(command.Exit(repo.StatusFatal))
}

// AutoRebase reports whether branch.autoSetupRebase covers a branch that follows a local or a remote one.
func AutoRebase(r *repo.Repo, isLocal bool) bool {
	entry, isSet := r.Config().Lookup("branch.autoSetupRebase")
	if isSet && !slices.Contains([]string{"never", "local", "remote", "always"}, entry.Value) {
		fatal.Stopf("malformed value for branch.autosetuprebase")
	}
	return entry.Value == "always" || entry.Value == "local" && isLocal || entry.Value == "remote" && !isLocal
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
		c.remote, c.merges = r.Config().Get("branch."+local+".remote"), r.Config().All("branch."+local+".merge")
		if c.remote == "" {
			r.Notef("warning: asked to inherit tracking from '%s', but no remote is set", local)
			c.merges = nil
		}
	case isRemote:
		refuseAmbiguous(r, start.Name)
		c.remote, c.merges = remote, []string{theirs}
	case isLocal && (!byDefault || automatic == "always"):
		c.remote, c.merges = ".", []string{start.Name}
	case !byDefault:
		fatal.Stopf("cannot set up tracking information; starting point '%s' is not a branch", c.Start)
	}
}

// Do makes the branch.
func (c *Creation) Do(r *repo.Repo) error {
	update := refs.Update{
		Name: refs.Heads + c.Name, New: c.commit, Message: "branch: Reset to " + c.Start, StartLog: c.StartLog,
	}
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
	if len(c.merges) == 0 {
		return
	}
	if c.remote == "." && slices.Contains(c.merges, refs.Heads+c.Name) {
		r.Notef("warning: not setting branch '%s' as its own upstream", c.Name)
		return
	}
	section, rebases := "branch."+c.Name, AutoRebase(r, c.remote == ".")
	r.EditConfig(func(file *config.File) {
		file.Set(section+".remote", c.remote)
		file.Set(section+".merge", c.merges[0])
		for _, merge := range c.merges[1:] {
			file.Add(section+".merge", merge)
		}
		if rebases {
			file.Set(section+".rebase", "true")
		}
	})
	var upstreams []string
	for _, merge := range c.merges {
		upstreams = append(upstreams, strings.TrimPrefix(c.remote+"/"+strings.TrimPrefix(merge, refs.Heads), "./"))
	}
	switch {
	case c.Quiet:
	case len(upstreams) > 1:
		r.Stdout.Printf("branch '%s' set up to track:\n  %s\n", c.Name, strings.Join(upstreams, "\n  "))
	case rebases:
		r.Stdout.Printf("branch '%s' set up to track '%s' by rebasing.\n", c.Name, upstreams[0])
	default:
		r.Stdout.Printf("branch '%s' set up to track '%s'.\n", c.Name, upstreams[0])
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
		r.Advise("checkoutAmbiguousRemoteBranchName", "More than one remote has a branch of that name.\n"+
			"Name one, as in 'git checkout --track origin/<name>', or set checkout.defaultRemote.")
		fatal.Stopf("'%s' matched multiple (%d) remote tracking branches", name, len(found))
	}
	return strings.Join(found, ""), len(found) == 1
}
