// Package merge merges trees three ways, with renames, and is git merge.
package merge

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "merge", Usage: "[OPTION]... [COMMIT]...", Summary: "Join histories.", Run: run},
	{Name: "merge-file", Usage: "[OPTION]... CURRENT BASE OTHER", Summary: "Merge three files.", Run: mergeFile},
	{Name: "merge-tree", Usage: "[OPTION]... COMMIT COMMIT", Summary: "Try a merge, changing no file.", Run: mergeTree},
}

// statusFailed means that a merge could not even be tried.
const statusFailed = command.Exit(2)

const usualLogLength = 20

type request struct {
	*repo.Repo
	given                                         commit.Given
	action, forward, strategy, cleanup, into      string
	strategies, words                             []string
	squash, edit, quiet, noVerify                 bool
	signOff, unrelated, stat, autostash, verifies bool
	commits, stagesResolved                       *bool
	signing                                       commit.Signing
	log                                           int

	head   object.ID
	others []other
	// trivial is set if the strategy resolve had no file to merge.
	conflicted, trivial bool
}

func (c *request) options() []command.Option {
	return c.given.Options(c.signing.Options(
		command.Set("--abort", &c.action, "abort", "give up a merge that stopped"),
		command.Set("--continue", &c.action, "continue", "commit it"),
		command.Set("--quit", &c.action, "quit", "forget it, and leave the files"),
		command.Set("--ff", &c.forward, "true", "fast-forward if possible"),
		command.Set("--no-ff", &c.forward, "false", "always make a commit"),
		command.Set("--ff-only", &c.forward, "only", "only fast-forward"),
		command.Set("--no-commit", &c.commits, new(false), "stop before committing"),
		command.Flag("--squash", &c.squash, "stage the result, and record no merge"),
		command.Set("--no-squash", &c.squash, false, "do not"),
		command.Flag("-e --edit", &c.edit, "edit the message"),
		command.Set("--no-edit", &c.edit, false, "do not"),
		command.Text("--cleanup=MODE", &c.cleanup, "strip, whitespace or verbatim"),
		command.Func("--log[=N]", func(value string) (err error) {
			if c.log, err = strconv.Atoi(cmp.Or(value, strconv.Itoa(usualLogLength))); err != nil {
				return command.Usagef("option `log' expects a numerical value")
			}
			return nil
		}, "list N of the merged commits in the message"),
		command.Set("--no-log", &c.log, 0, "do not"),
		command.Flag("--signoff", &c.signOff, "add Signed-off-by"),
		command.Set("--no-signoff", &c.signOff, false, "do not"),
		command.Text("--into-name=BRANCH", &c.into, "word the message as if on BRANCH"),
		command.List("-s --strategy=NAME", &c.strategies, "ort, recursive, resolve, octopus, ours or subtree"),
		command.List("-X --strategy-option=OPTION", &c.words, "ours, theirs, ignore-all-space, no-renames and others"),
		command.Flag("--allow-unrelated-histories", &c.unrelated, "merge with no common ancestor"),
		command.Set("--stat --summary", &c.stat, true, "show what changed"),
		command.Set("-n --no-stat --no-summary", &c.stat, false, "do not"),
		command.Flag("--autostash", &c.autostash, "stash local changes meanwhile"),
		command.Flag("--no-verify", &c.noVerify, "skip the pre-merge-commit and commit-msg hooks"),
		command.Flag("-q --quiet", &c.quiet, "print less"),
		command.Set("-v --verbose", &c.quiet, false, "do not"),
		command.Implied("--no-progress --progress", "there is no progress to show"),
		command.Implied("--overwrite-ignore", "ignored files are never protected"),
		command.Flag("--verify-signatures", &c.verifies, "fail: signatures cannot be checked"),
		rerere.Option(&c.stagesResolved),
	)...)
}

func run(git *repo.Session) error {
	var c request
	args := git.Args
	if r, err := git.FindRepo(); err == nil {
		c.configure(r)
	}
	git.Args = args
	names := git.Parse(c.options()...)
	c.Repo = git.WorkRepo()
	if c.action != "" && len(args) > 1 {
		return command.Usagef("--%s expects no arguments", c.action)
	}
	if c.action != "" {
		return c.resume()
	}
	if err := c.check(); err != nil {
		return err
	}
	c.head, c.cleanup = c.HeadID(), commit.CleanupMode(git, c.cleanup)
	if err := c.findOthers(names); err != nil {
		return err
	}
	if c.head.IsZero() && len(c.others) != 1 {
		return errors.New("Can merge only exactly one commit into empty head")
	}
	c.Setenv("GIT_REFLOG_ACTION", c.ReflogAction("merge "+strings.Join(c.otherNames(), " ")))
	if err := c.Refs.Set("ORIG_HEAD", c.head, ""); err != nil {
		return err
	}
	c.dropMerged()
	if len(c.others) == 0 {
		if c.squash {
			c.tell("Already up to date. (nothing to squash)")
		} else {
			c.tell("Already up to date.")
		}
		return nil
	}
	return c.merge()
}

// configure takes the defaults from the settings, and then from the current branch's own options.
func (c *request) configure(r *repo.Repo) {
	settings := r.Config()
	c.forward = settings.Word("merge.ff")
	c.stat = settings.Bool("merge.stat", settings.Bool("merge.diffstat", true))
	c.autostash, c.verifies = settings.Bool("merge.autoStash", false), settings.Bool("merge.verifySignatures", false)
	c.edit, _ = config.ParseBool(r.Getenv("GIT_MERGE_AUTOEDIT"))
	for _, key := range [...]string{"merge.summary", "merge.log"} {
		if count, err := strconv.Atoi(settings.Get(key)); err == nil {
			c.log = count
		} else if _, isSet := settings.Lookup(key); isSet {
			c.log = map[bool]int{true: usualLogLength}[settings.Bool(key, false)]
		}
	}
	branch, _ := r.Head()
	var err error
	if r.Args, err = repo.SplitWords(settings.Get("branch." + refs.Short(branch) + ".mergeOptions")); err != nil {
		fatal.Stopf("Bad branch.%s.mergeoptions string: %w", refs.Short(branch), err)
	}
	r.Parse(c.options()...)
}

func (c *request) tell(text string) {
	if !c.quiet {
		c.Stdout.Line(text)
	}
}

func (c *request) resume() error {
	switch merging := c.HasState("MERGE_HEAD"); {
	case c.action == "quit":
		commit.SaveAutostash(c.Repo, autostashFile, "")
		c.RemoveState("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "MERGE_RR", "AUTO_MERGE")
		return nil
	case !merging && c.action == "abort":
		return errors.New("There is no merge to abort (MERGE_HEAD missing).")
	case !merging:
		return errors.New("There is no merge in progress (MERGE_HEAD missing).")
	case c.action == "continue":
		return c.Git("commit")
	}
	// A reset would turn the autostash into an ordinary stash, where an abort applies it.
	stashed := c.State(autostashFile)
	c.RemoveState(autostashFile)
	err := c.Git("reset", "--merge")
	if stashed != "" {
		c.SetState(autostashFile, stashed)
		if err == nil {
			commit.ApplyAutostash(c.Repo, autostashFile)
		}
	}
	return err
}

func (c *request) check() error {
	if err := commit.RefuseUnmerged(c.Repo, "Merging"); err != nil {
		return err
	}
	const advice = "\nPlease, commit your changes before you merge."
	switch {
	case c.HasState("MERGE_HEAD"):
		return errors.New("You have not concluded your merge (MERGE_HEAD exists)." + advice)
	case c.HasState("CHERRY_PICK_HEAD"):
		return errors.New("You have not concluded your cherry-pick (CHERRY_PICK_HEAD exists)." + advice)
	case c.squash && c.forward == "false":
		return errors.New("options '--squash' and '--no-ff.' cannot be used together")
	case c.squash && c.commits != nil && *c.commits:
		return errors.New("options '--squash' and '--commit.' cannot be used together")
	case c.verifies:
		return errors.New("--verify-signatures and merge.verifySignatures are not supported: pass --no-verify-signatures")
	}
	return c.checkStrategies()
}
