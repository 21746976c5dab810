package remote

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

const divergedAdvice = `You have divergent branches and need to specify how to reconcile them.
You can do so by running one of the following commands sometime before
your next pull:

  git config pull.rebase false  # merge
  git config pull.rebase true   # rebase
  git config pull.ff only       # fast-forward only

You can replace "git config" with "git config --global" to set a default
preference for all repositories. You can also pass --rebase, --no-rebase,
or --ff-only on the command line to override the configured default per
invocation.`

type puller struct {
	*repo.Repo
	fetchOptions
	// rebase is true, false, merges or interactive, and forward is an option of merge. Both may be "".
	rebase, forward string
	autostash       *bool
	// forBoth and forMerge are options to pass on.
	forBoth, forMerge []string
}

func (p *puller) options(git *repo.Session) []command.Option {
	options := []command.Option{
		command.Func("-r --rebase[=HOW]", func(how string) error {
			p.rebase = cmp.Or(how, "true")
			return nil
		}, "rebase in place of merging"),
		command.Set("--no-rebase", &p.rebase, "false", "merge"),
		command.Set("--ff", &p.forward, "--ff", "fast-forward if possible"),
		command.Set("--no-ff", &p.forward, "--no-ff", "always make a commit"),
		command.Set("--ff-only", &p.forward, "--ff-only", "only fast-forward"),
		command.Set("--autostash", &p.autostash, new(true), "stash local changes meanwhile"),
		command.Set("--no-autostash", &p.autostash, new(false), "do not"),
		command.Set("--no-tags", &p.tags, new(false), "fetch no tag that is not named"),
		passOn(&p.forBoth, "-X --strategy-option=OPTION"), passOn(&p.forBoth, "-s --strategy=NAME"),
		passOn(&p.forBoth, "-n --no-stat"), passOn(&p.forBoth, "--stat"),
		passOn(&p.forBoth, "--signoff"), passOn(&p.forBoth, "--no-signoff"), passOn(&p.forBoth, "--no-gpg-sign"),
		command.Implied("--no-verify-signatures", "signatures are never checked"),
	}
	for spelling := range strings.FieldsSeq("--commit --no-commit --squash --no-squash --edit --no-edit --cleanup=MODE " +
		"--log[=N] --no-log --verify --no-verify --allow-unrelated-histories") {
		options = append(options, passOn(&p.forMerge, spelling))
	}
	return p.fetchOptions.options(git, options...)
}

func passOn(words *[]string, spelling string) command.Option {
	name, _, _ := strings.Cut(spelling[strings.Index(spelling, "--"):], "=")
	return command.Func(spelling, func(value string) error {
		*words = append(*words, strings.TrimSuffix(strings.TrimSuffix(name, "[")+"="+value, "="))
		return nil
	}, "as for merge")
}

func runPull(git *repo.Session) error {
	_, err := Pull(git)
	return err
}

// Pull is the pull subcommand. It also returns the changes that its fetch made.
func Pull(git *repo.Session) ([]Change, error) {
	p := puller{fetchOptions: fetchOptions{movesHead: true}}
	operands := git.Parse(p.options(git)...)
	p.Repo = git.WorkRepo()
	p.Setenv("GIT_REFLOG_ACTION", p.ReflogAction(commandLine(git)))
	if err := cmp.Or(p.readSettings(), p.checkState()); err != nil {
		return nil, err
	}
	before, fork := p.HeadID(), p.forkPoint(operands)
	var changes []Change
	err := fatal.Catch(func() (err error) {
		changes, err = p.fetch(p.Repo, operands)
		return err
	})
	if _, told := errors.AsType[command.Exit](err); err != nil && !told {
		p.CheckInterrupt()
		p.Notef("fatal: %w", err)
	}
	if now := p.HeadID(); now != before {
		fatal.Check(p.catchUp(before, now))
	}
	if err != nil {
		return changes, command.Exit(1)
	}
	if p.dryRun {
		return changes, nil
	}
	if err := p.join(operands, fork); err != nil {
		return changes, err
	}
	return changes, p.updateSubmodules()
}

func (p *puller) readSettings() error {
	if p.forward == "" {
		if word := p.Config().Word("pull.ff"); !slices.Contains([]string{"", "true", "false", "only"}, word) {
			return fmt.Errorf("invalid value for 'pull.ff': '%s'", word)
		}
		p.forward = map[string]string{"true": "--ff", "false": "--no-ff", "only": "--ff-only"}[p.Config().Word("pull.ff")]
		if p.forward == "--ff-only" && p.rebase != "" {
			p.forward = "--ff" // the command line goes before the configuration
		}
	}
	p.rebase = cmp.Or(p.rebase, p.Config().Word("branch."+currentBranch(p.Repo)+".rebase"), p.Config().Word("pull.rebase"))
	if value, isBool := config.ParseBool(p.rebase); isBool && p.rebase != "" {
		p.rebase = fmt.Sprint(value)
	} else if !slices.Contains([]string{"", "merges", "m", "interactive", "i"}, p.rebase) {
		return command.Usagef("invalid value for '--rebase': '%s'", p.rebase)
	}
	if entry, isSet := p.Config().Lookup("pull.autoStash"); isSet && p.autostash == nil {
		p.autostash = new(entry.Bool())
	}
	if p.autostash == nil && p.rebases() {
		p.autostash = new(p.Config().Bool("rebase.autoStash", false))
	}
	return nil
}

func (p *puller) rebases() bool { return p.rebase != "" && p.rebase != "false" }

func (p *puller) checkState() error {
	if err := commit.RefuseUnmerged(p.Repo, "Pulling"); err != nil {
		return err
	}
	if p.HasState("MERGE_HEAD") {
		p.Notef("error: You have not concluded your merge (MERGE_HEAD exists).")
		p.Advise("resolveConflict", "Please, commit your changes before merging.")
		return errors.New("Exiting because of unfinished merge.")
	}
	if p.rebases() && p.HeadID().IsZero() && len(worktree.Open(p.Repo).Staged.Entries) > 0 {
		return errors.New("Updating an unborn branch with changes added to the index.")
	}
	if !p.rebases() || *p.autostash || merge.RequireClean(p.Repo, "pull with rebase") == nil {
		return nil
	}
	p.Notef("error: please commit or stash them.")
	return command.Exit(repo.StatusFatal)
}

// forkPoint returns where the branch left what it is about to be rebased on, which may since have
// been rewritten.
func (p *puller) forkPoint(operands []string) object.ID {
	tracking := p.Upstream(currentBranch(p.Repo))
	if len(operands) > 1 {
		tracking = localName(parseRefspecs(operands[1:], false)[0].source)
		if operands[0] != "." {
			tracking = p.TrackingRef(operands[0], tracking)
		}
	} else if len(operands) == 1 && operands[0] != defaultRemote(p.Repo) {
		tracking = ""
	}
	if !p.rebases() || p.HeadID().IsZero() || !p.Refs.Exists(tracking) {
		return object.ID{}
	}
	fork, _ := revision.ForkPoint(p.Repo, tracking, p.HeadID())
	return fork
}

// catchUp moves the files after a fetch into the current branch, or else moves the branch back.
func (p *puller) catchUp(before, now object.ID) error {
	if !before.IsZero() {
		p.Notef("warning: fetch updated the current branch head.\nfast-forwarding your working tree from\ncommit %s.", before)
	}
	err := p.switchFiles(before, now, func() error { return nil })
	if err != nil {
		return errors.Join(err, p.MoveHead(now, before, "pull: the working tree could not follow"))
	}
	return nil
}

func (p *puller) switchFiles(from, to object.ID, last func() error) error {
	err := worktree.Edit(p.Repo, func(tx *worktree.Transaction) error {
		tx.Finally(last)
		return tx.Switch(p.Objects.TreeOf(from), p.Objects.TreeOf(to))
	})
	return worktree.Refuse(p.Session, err, "merge")
}

func (p *puller) fetchedHeads() (heads []object.ID) {
	for line := range strings.Lines(p.State(fetchHead)) {
		digits, _, forMerge := strings.Cut(line, "\t\t")
		if id, ok := object.ParseID(digits); ok && forMerge {
			heads = append(heads, commitsOf(p.Repo, id)...)
		}
	}
	return heads
}

// join merges or rebases on what was fetched.
func (p *puller) join(operands []string, fork object.ID) error {
	head, heads := p.HeadID(), p.fetchedHeads()
	switch several := len(heads) > 1; {
	case len(heads) == 0:
		p.explainNothingFetched(operands)
		return command.Exit(1)
	case head.IsZero() && several:
		return errors.New("Cannot merge multiple branches into empty head.")
	case head.IsZero():
		return p.switchFiles(head, heads[0], func() error { return p.MoveHead(head, heads[0], "initial pull") })
	case several && p.rebases():
		return errors.New("Cannot rebase onto multiple branches.")
	case several && p.forward == "--ff-only":
		return errors.New("Cannot fast-forward to multiple branches.")
	}
	forward := len(heads) == 1 && revision.IsAncestor(p.Repo, head, heads[0])
	isNew := func(id object.ID) bool { return !revision.IsAncestor(p.Repo, id, head) }
	switch diverged := !forward && slices.ContainsFunc(heads, isNew); {
	case diverged && p.forward == "--ff-only":
		return errors.New("Not possible to fast-forward, aborting.")
	case diverged && p.forward == "" && p.rebase == "":
		p.Advise("diverging", divergedAdvice)
		return errors.New("Need to specify how to reconcile divergent branches.")
	case p.rebases() && forward:
		p.forward = "--ff-only"
	case p.rebases() && p.forward != "--ff-only":
		return p.runRebase(heads[0], fork)
	}
	return p.run("merge", append(p.forMerge, p.forward, fetchHead)...)
}

func (p *puller) runRebase(onto, fork object.ID) error {
	if fork.IsZero() || slices.Contains(revision.SharedBases(p.Repo, []object.ID{p.HeadID(), onto, fork}), fork) {
		fork = onto
	}
	how := map[byte]string{'m': "--rebase-merges", 'i': "--interactive"}[p.rebase[0]]
	return p.run("rebase", how, "--onto", onto.String(), fork.String())
}

func (p *puller) run(name string, last ...string) error {
	words := append([]string{name}, p.forBoth...)
	if p.quiet {
		words = append(words, "-q")
	}
	if p.verbose {
		words = append(words, "-v")
	}
	if p.autostash != nil {
		words = append(words, map[bool]string{true: "--autostash", false: "--no-autostash"}[*p.autostash])
	}
	return p.Git(slices.DeleteFunc(append(words, last...), func(word string) bool { return word == "" })...)
}

func (p *puller) explainNothingFetched(operands []string) {
	branch, verb := currentBranch(p.Repo), "merge with"
	if p.rebases() {
		verb = "rebase against"
	}
	specify := "Please specify which branch you want to " + verb + ".\nSee git-pull(1) for details.\n\n" +
		"    git pull <remote> <branch>\n"
	switch upstream := p.Config().Get("branch." + branch + ".merge"); {
	case len(operands) > 1:
		p.Notef("There are no candidates for merging among the refs that you just fetched.")
	case len(operands) == 1 && branch != "" && operands[0] != p.Config().Get("branch."+branch+".remote"):
		p.Notef("You asked to pull from the remote '%s', but did not specify\n"+
			"a branch. Because this is not the default configured remote\n"+
			"for your current branch, you must specify a branch on the command line.", operands[0])
	case branch == "":
		p.Notef("You are not currently on a branch.\n%s", specify)
	case upstream == "":
		name := "<remote>"
		if all := p.Config().Subsections("remote"); len(all) == 1 {
			name = all[0]
		}
		p.Notef("There is no tracking information for the current branch.\n%s\n"+
			"If you wish to set tracking information for this branch you can do so with:\n\n"+
			"    git branch --set-upstream-to=%s/<branch> %s\n", specify, name, branch)
	default:
		p.Notef("Your configuration specifies to merge with the ref '%s'\n"+
			"from the remote, but no such ref was fetched.", upstream)
	}
}
