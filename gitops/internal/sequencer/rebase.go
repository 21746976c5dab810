package sequencer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// stateDir holds a rebase that is under way.
const stateDir = "rebase-merge/"

const alreadyRebasing = `It seems that there is already a rebase-merge directory, and
I wonder if you are in the middle of another rebase.  If that is the
case, please try
	git rebase (--continue | --abort | --skip)
If that is not the case, please
	rm -fr "%s/rebase-merge"
and run me again.  I am stopping in case you still have something
valuable there.
`

// rebaseRequest is a command line of git rebase.
type rebaseRequest struct {
	rebaser
	action, onto, empty                                    string
	scripts                                                []string
	interactive, root, keepBase, force, noVerify, reapply  bool
	quiet, signOff, sameDates, newDates, dropEmptyOriginal bool
	stat                                                   bool
	autosquash, autostash, forkPoint                       *bool

	branch                string
	tip, upstream, ontoID object.ID
	// fork is where the branch left a past state of the upstream, if that is asked for and known.
	fork object.ID
}

func (c *rebaseRequest) options() []command.Option {
	action := func(name, help string) command.Option { return command.Set("--"+name, &c.action, name, help) }
	return []command.Option{
		action("continue", "go on after a stop"), action("skip", "drop this commit, and go on"),
		action("abort", "go back to where it began"), action("quit", "forget it, and leave HEAD"),
		action("edit-todo", "edit what is left"), action("show-current-patch", "show the commit that stopped"),
		command.Text("--onto=COMMIT", &c.onto, "build on this, and not on the upstream"),
		command.Flag("--keep-base", &c.keepBase, "build on the merge base"),
		command.Flag("--root", &c.root, "take every commit"),
		command.Flag("-i --interactive", &c.interactive, "edit the list with GIT_SEQUENCE_EDITOR"),
		command.List("-x --exec=SCRIPT", &c.scripts, "run a script after each commit"),
		command.Set("--autosquash", &c.autosquash, new(true), "with -i, fold in fixup! and squash! commits"),
		command.Set("--no-autosquash", &c.autosquash, new(false), "do not"),
		command.Set("--autostash", &c.autostash, new(true), "stash local changes meanwhile"),
		command.Set("--no-autostash", &c.autostash, new(false), "do not"),
		command.Set("--fork-point", &c.forkPoint, new(true), "leave out what the upstream once had"),
		command.Set("--no-fork-point", &c.forkPoint, new(false), "do not"),
		command.Flag("-f --force-rebase --no-ff", &c.force, "make every commit anew"),
		command.Flag("--reapply-cherry-picks", &c.reapply, "keep commits that the upstream has copies of"),
		command.Text("--empty=MODE", &c.empty, "drop, keep or ask about commits that become empty"),
		command.Set("--keep-empty", &c.dropEmptyOriginal, false, "keep commits that were empty"),
		command.Flag("--no-keep-empty", &c.dropEmptyOriginal, "do not"),
		command.Flag("--signoff", &c.signOff, "add Signed-off-by"),
		command.Flag("--committer-date-is-author-date", &c.sameDates, "date each commit as it was authored"),
		command.Flag("--reset-author-date --ignore-date", &c.newDates, "date each author now"),
		strategyOption("-s --strategy=NAME"),
		command.List("-X --strategy-option=OPTION", &c.strategy, "as for merge"),
		command.Implied("--no-rerere-autoupdate", "resolutions are never recorded"),
		command.Flag("--no-verify", &c.noVerify, "skip the pre-rebase hook"),
		command.Flag("-q --quiet", &c.quiet, "print less"),
		command.Implied("-m --merge", "commits are always merged"),
		command.Flag("--stat", &c.stat, "show what changed upstream"),
		command.Set("-n --no-stat", &c.stat, false, "do not"),
		command.Implied("--no-gpg-sign", "commits are never signed"),
	}
}

// strategyOption must be in each table, or --strategy=ours would be taken as short for --strategy-option=ours.
func strategyOption(spelling string) command.Option {
	return command.Func(spelling, func(name string) error {
		if name != "ort" && name != "recursive" {
			return fmt.Errorf("the strategy '%s' is not supported here: use ort or recursive", name)
		}
		return nil
	}, "ort or recursive, which are the same")
}

func runRebase(git *repo.Session) error {
	var c rebaseRequest
	names := git.Parse(c.options()...)
	c.Repo = git.WorkRepo()
	switch {
	case c.HasState("rebase-apply"):
		return errors.New("It looks like 'git am' is in progress. Cannot rebase.")
	case c.action != "" && !c.HasState(stateDir):
		return errors.New("No rebase in progress?")
	case c.action != "":
		return c.resume(c.action)
	case c.HasState(stateDir):
		return fmt.Errorf(alreadyRebasing, strings.TrimPrefix(c.GitDir, strings.TrimSuffix(c.WorkTree, "/")+"/"))
	case len(names) > 2 || c.root && len(names) > 1:
		return command.Usagef("too many arguments")
	case !slices.Contains([]string{"", "drop", "keep", "ask"}, c.empty):
		return fmt.Errorf(`unrecognized empty type '%s'; valid values are "drop", "keep", and "ask".`, c.empty)
	}
	c.autosquash = cmp.Or(c.autosquash, new(c.Config().Bool("rebase.autoSquash", false)))
	c.force = c.force || c.signOff || c.sameDates || c.newDates
	if err := c.resolve(names); err != nil {
		return err
	}
	c.Committer()
	if *cmp.Or(c.autostash, new(c.Config().Bool("rebase.autoStash", false))) {
		commit.Autostash(c.Repo, stateDir+"autostash")
	}
	started, err := c.start(names)
	if !started {
		c.clear()
	}
	if !started || err != nil {
		return err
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
			if !c.setCommit(&c.tip, names[0]) {
				return fmt.Errorf("no such branch/commit '%s'", names[0])
			}
		} else if other, busy := c.CheckedOut(c.branch); busy && other.GitDir != c.GitDir {
			return fmt.Errorf("'%s' is already checked out at '%s'", names[0], other.Dir)
		}
	} else if c.tip.IsZero() {
		return errors.New("Could not resolve HEAD to a commit")
	}
	c.onto = cmp.Or(c.onto, upstream)
	if c.keepBase {
		c.onto, c.reapply = upstream+"..."+c.tip.String(), true
	}
	if c.onto == "" {
		// An empty commit stands in for the base that a root commit lacks.
		c.ontoID = c.WriteCommit(&object.Commit{Tree: c.WriteTree(&index.Index{}), Author: c.Author(),
			Committer: c.Committer()})
	} else if !c.setCommit(&c.ontoID, c.onto) {
		return fmt.Errorf("Does not point to a valid commit '%s'", c.onto)
	}
	if c.forkPoint != nil && *c.forkPoint && !c.root {
		c.fork, _ = revision.ForkPoint(c.Repo, revision.FullName(c.Repo, upstream), c.tip)
	}
	return nil
}

// setCommit resolves a name, or A...B for the one merge base of two.
func (c *rebaseRequest) setCommit(target *object.ID, name string) (ok bool) {
	from, to, symmetric, _ := revision.SplitRange(name)
	if !symmetric {
		*target, ok = revision.Commit(c.Repo, name)
		return ok
	}
	var one, other object.ID
	if !c.setCommit(&one, from) || !c.setCommit(&other, to) {
		return false
	}
	bases := revision.MergeBases(c.Repo, one, other)
	if len(bases) == 1 {
		*target = bases[0]
	}
	return len(bases) == 1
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
	if !c.noVerify && !c.Hook("pre-rebase", "", names...) {
		return false, errors.New("The pre-rebase hook refused to rebase.")
	}
	if c.stat {
		// Histories with no merge base have no summary, and can still be rebased.
		_ = c.Git("diff", "--stat", "--summary", c.tip.String()+"..."+c.ontoID.String(), "--")
	}
	steps := c.plan()
	c.writeState()
	if c.interactive {
		if steps, started, err = c.review(steps); err != nil {
			return started, err
		}
	}
	// Commits that are already in place need no replaying.
	base, kept := c.ontoID, 0
	for ; !c.force && kept < len(steps) && steps[kept].verb == "pick" &&
		slices.Equal(steps[kept].commit.Parents, []object.ID{base}); kept++ {
		base = steps[kept].commit.ID
	}
	c.SetState(stateDir+"done", formatSteps(steps[:kept], object.ID.String))
	c.SetState(todoFile, formatSteps(steps[kept:], object.ID.String))
	err = c.detach(base)
	return err == nil, err
}

func (c *rebaseRequest) detach(base object.ID) error {
	message := c.reflog("start") + ": checkout " + cmp.Or(c.onto, base.String())
	if c.advance(refs.Update{Name: refs.Head, New: base, NoDeref: true, Message: message}, "checkout") != nil {
		return c.Failf("could not detach HEAD")
	}
	return c.Refs.Set("ORIG_HEAD", c.tip, "")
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
	if branch, head := c.Head(); branch != c.branch || head != c.tip {
		if err := c.Git("checkout", "-q", cmp.Or(refs.Short(c.branch), c.tip.String()), "--"); err != nil {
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
