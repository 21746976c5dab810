package sequencer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// stateDir holds a rebase that is under way, and applyDir one that applies patches.
const (
	stateDir = "rebase-merge/"
	applyDir = "rebase-apply/"
)

const alreadyRebasing = `It seems that there is already a %s directory, and
I wonder if you are in the middle of another rebase.  If that is the
case, please try
	git rebase (--continue | --abort | --skip)
If that is not the case, please
	rm -fr "%s"
and run me again.  I am stopping in case you still have something
valuable there.
`

func runRebase(git *repo.Session) error {
	var c rebaseRequest
	_, _ = git.FindRepo() // its settings count, if there is one
	c.stat, c.autostash = git.Config().Bool("rebase.stat", false), git.Config().Bool("rebase.autoStash", false)
	args := git.Args
	names := git.Parse(c.options()...)
	c.Repo, c.dir = git.WorkRepo(), stateDir
	if c.HasState(applyDir) {
		c.dir = applyDir
	}
	switch {
	case c.HasState(applyDir + "applying"):
		return errors.New("It looks like 'git am' is in progress. Cannot rebase.")
	case c.actions != nil && len(args) > 1:
		return command.Usagef("--%s takes nothing else", c.actions[0])
	case c.actions != nil && !c.HasState(c.dir):
		return errors.New("No rebase in progress?")
	case c.actions != nil:
		return c.resume(c.actions[0])
	case c.HasState(c.dir):
		return fmt.Errorf(alreadyRebasing, path.Base(c.dir), c.FromTop(path.Join(c.GitDir, c.dir)))
	}
	fatal.Check(c.check(names))
	fatal.Check(c.configure())
	if err := c.resolve(names); err != nil {
		return err
	}
	if c.backend == "apply" {
		c.dir = applyDir
	}
	if c.autostash {
		commit.Autostash(c.Repo, c.dir+"autostash")
	}
	// Whatever stops it from starting, the stashed changes must come back.
	started := false
	err := fatal.Catch(func() (err error) {
		started, err = c.start(names)
		return err
	})
	switch {
	case !started:
		c.clear()
		return err
	case err != nil:
		return err
	case c.backend == "apply":
		return c.applyAll()
	}
	return c.run()
}

// resolve finds the branch, the upstream and the new base.
func (c *rebaseRequest) resolve(names []string) error {
	c.branch, c.tip = c.Head()
	upstream := ""
	switch {
	case c.root:
	case len(names) > 0:
		upstream, names = revision.ExpandDash(names[0]), names[1:]
	default:
		if upstream = c.Upstream(refs.Short(c.branch)); upstream == "" {
			c.Stdout.Line("There is no tracking information for the current branch.\n" +
				"Please specify which branch you want to rebase against.\nSee git-rebase(1) for details.\n\n" +
				"    git rebase '<branch>'\n")
			c.adviseTracking()
			return command.Exit(1)
		}
		c.forkPoint = cmp.Or(c.forkPoint, new(!c.keepBase))
	}
	var ok bool
	if c.upstream, ok = revision.Commit(c.Repo, upstream); !ok && !c.root {
		return fmt.Errorf("invalid upstream '%s'", upstream)
	}
	if len(names) > 0 {
		if c.branch, c.tip = refs.Heads+names[0], c.Refs.ID(refs.Heads+names[0]); c.tip.IsZero() {
			c.branch = ""
			if c.tip, ok = revision.Commit(c.Repo, names[0]); !ok {
				return fmt.Errorf("no such branch/commit '%s'", names[0])
			}
		} else if other, busy := c.CheckedOut(c.branch); busy && other.GitDir != c.GitDir {
			return fmt.Errorf("'%s' is already checked out at '%s'", names[0], other.Dir)
		}
	} else if c.tip.IsZero() {
		return errors.New("Could not resolve HEAD to a commit")
	}
	c.onto, c.upstreamName = cmp.Or(c.onto, upstream), cmp.Or(upstream, "--root")
	if c.keepBase {
		c.onto = upstream + "..." + cmp.Or(refs.Short(c.branch), c.tip.String())
	}
	if c.onto == "" {
		// An empty commit stands in for the base that a root commit lacks.
		c.ontoID = c.WriteCommit(&object.Commit{Tree: c.WriteTree(&index.Index{}), Author: c.Author(),
			Committer: c.Committer()})
	} else if c.ontoID, ok = branch.StartingPoint(c.Repo, c.onto); !ok {
		if c.keepBase {
			return fmt.Errorf("'%s': need exactly one merge base with branch", upstream)
		}
		if strings.Contains(c.onto, "...") {
			return fmt.Errorf("'%s': need exactly one merge base", c.onto)
		}
		return fmt.Errorf("Does not point to a valid commit '%s'", c.onto)
	}
	if c.forkPoint != nil && *c.forkPoint && !c.root {
		return c.findFork(upstream)
	}
	return nil
}

func (c *rebaseRequest) findFork(upstream string) error {
	full := revision.FullName(c.Repo, upstream)
	if len(c.Refs.Expand(upstream)) > 1 {
		return fmt.Errorf("Ambiguous refname: '%s'", upstream)
	}
	if full == "" {
		return fmt.Errorf("No such ref: '%s'", upstream)
	}
	c.fork, _ = revision.ForkPoint(c.Repo, full, c.tip)
	return nil
}

// start writes the state and detaches HEAD, unless there is nothing to do or something is in the way.
func (c *rebaseRequest) start(names []string) (started bool, err error) {
	if merge.RequireClean(c.Repo, "rebase") != nil {
		return false, c.Failf("Please commit or stash them.")
	}
	if !c.interactive && c.scripts == nil && !*c.autosquash && !c.root && c.isUpToDate() {
		if !c.force {
			return false, c.stay()
		}
		c.sayUpToDate(", rebase forced")
	}
	hookArgs := []string{c.upstreamName}
	if len(names) > 1 || c.root {
		hookArgs = append(hookArgs, names[max(len(names)-1, 0):]...)
	}
	if !c.noVerify && !c.Hook("pre-rebase", "", hookArgs...) {
		return false, errors.New("The pre-rebase hook refused to rebase.")
	}
	if c.stat {
		c.reportUpstream()
	}
	c.SetState(c.dir+"head-name", cmp.Or(c.branch, "detached HEAD")+"\n")
	c.SetState(c.dir+"onto", c.ontoID.String()+"\n")
	c.SetState(c.dir+"orig-head", c.tip.String()+"\n")
	if c.backend == "apply" {
		return c.rewind()
	}
	steps := c.plan()
	c.writeState()
	if c.interactive {
		if steps, started, err = c.review(steps); err != nil {
			return started, err
		}
	}
	steps = slices.DeleteFunc(steps, func(s step) bool { return s.verb == remark })
	c.trackRefs(steps)
	// Commits that are already in place need no replaying.
	base, kept := c.ontoID, 0
	for ; !c.force && kept < len(steps) && steps[kept].verb == "pick" &&
		slices.Equal(steps[kept].commit.Parents, []object.ID{base}); kept++ {
		base = steps[kept].commit.ID
	}
	if kept > 0 && kept < len(steps) && steps[kept].folds() {
		c.SetState(pendingFile, base.String()+"\n")
	}
	c.SetState(stateDir+"done", formatSteps(steps[:kept], object.ID.String))
	c.SetState(todoFile, formatSteps(steps[kept:], object.ID.String))
	err = c.detach(base)
	return err == nil, err
}

func (c *rebaseRequest) detach(base object.ID) error {
	message := c.reflog("start") + ": checkout " + cmp.Or(c.onto, base.String())
	left := c.HeadID()
	if c.advance(refs.Update{Name: refs.Head, New: base, NoDeref: true, Message: message}, "checkout") != nil {
		return c.Failf("could not detach HEAD")
	}
	c.Hook("post-checkout", "", left.String(), base.String(), "1")
	return c.Refs.Set("ORIG_HEAD", c.tip, "")
}

// reportUpstream shows what the new base has that the branch lacks.
func (c *rebaseRequest) reportUpstream() {
	base := cmp.Or(revision.MergeBases(c.Repo, c.ontoID, c.tip)...)
	if c.verbose && base.IsZero() {
		c.Stdout.Printf("Changes to %s:\n", c.ontoID)
	} else if c.verbose {
		c.Stdout.Printf("Changes from %s to %s:\n", base, c.ontoID)
	}
	changes.Report(c.Repo, c.Objects.TreeOf(base), c.Objects.TreeOf(c.ontoID), changes.Stat|changes.Summary)
	c.Stdout.Flush()
}

// isUpToDate reports whether the commits already lie, in one line, on the new base.
func (c *rebaseRequest) isUpToDate() bool {
	if !c.fork.IsZero() && c.fork != c.ontoID ||
		!slices.Equal(revision.MergeBases(c.Repo, c.upstream, c.tip), []object.ID{c.ontoID}) {
		return false
	}
	for id := c.tip; id != c.ontoID; id = c.Objects.Commit(id).FirstParent() {
		if len(c.Objects.Commit(id).Parents) != 1 {
			return false
		}
	}
	return true
}

func (c *rebaseRequest) stay() error {
	if current, head := c.Head(); current != c.branch || head != c.tip {
		target := cmp.Or(refs.Short(c.branch), c.tip.String())
		switcher := c.Child("checkout", "-q", target, "--")
		switcher.Setenv("GIT_REFLOG_ACTION", c.ReflogAction("rebase")+": checkout "+target)
		if err := switcher.Dispatch(); err != nil {
			return err
		}
	}
	c.sayUpToDate("")
	return nil
}

func (c *rebaseRequest) sayUpToDate(remark string) {
	if !c.quiet && c.branch == "" {
		c.Stdout.Line("HEAD is up to date" + remark + ".")
	} else if !c.quiet {
		c.Stdout.Line("Current branch " + refs.Short(c.branch) + " is up to date" + remark + ".")
	}
	c.Stdout.Flush()
}

func (c *rebaseRequest) adviseTracking() {
	if c.branch == "" {
		return
	}
	c.Stdout.Printf("If you wish to set tracking information for this branch you can do so with:\n\n"+
		"    git branch --set-upstream-to=<remote>/<branch> %s\n\n", refs.Short(c.branch))
}
