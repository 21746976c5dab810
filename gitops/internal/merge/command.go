// Package merge merges trees three ways, with renames, and is git merge.
package merge

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "merge", Usage: "[OPTION]... [COMMIT]...", Summary: "Join histories.", Run: run},
	{Name: "merge-file", Usage: "[OPTION]... CURRENT BASE OTHER", Summary: "Merge three files.", Run: mergeFile},
	{Name: "merge-tree", Usage: "[OPTION]... COMMIT COMMIT", Summary: "Try a merge, changing no file.", Run: mergeTree},
}

// statusFailed means that a merge could not even be tried.
const statusFailed = command.Exit(2)

type request struct {
	*repo.Repo
	given                                   commit.Given
	action, forward, strategy, cleanup      string
	words                                   []string
	noCommit, squash, edit, quiet, noVerify bool
	signOff, unrelated                      bool
	stat, autostash                         *bool
	log                                     int

	head   object.ID
	others []other
}

func (c *request) options() []command.Option {
	return c.given.Options(
		command.Set("--abort", &c.action, "abort", "give up a merge that stopped"),
		command.Set("--continue", &c.action, "continue", "commit it"),
		command.Set("--quit", &c.action, "quit", "forget it, and leave the files"),
		command.Set("--ff", &c.forward, "true", "fast-forward if possible"),
		command.Set("--no-ff", &c.forward, "false", "always make a commit"),
		command.Set("--ff-only", &c.forward, "only", "only fast-forward"),
		command.Flag("--no-commit", &c.noCommit, "stop before committing"),
		command.Set("--commit", &c.noCommit, false, "do not"),
		command.Flag("--squash", &c.squash, "stage the result, and record no merge"),
		command.Set("--no-squash", &c.squash, false, "do not"),
		command.Flag("-e --edit", &c.edit, "edit the message"),
		command.Set("--no-edit", &c.edit, false, "do not"),
		command.Text("--cleanup=MODE", &c.cleanup, "strip, whitespace or verbatim"),
		command.Func("--log[=N]", func(value string) (err error) {
			if c.log, err = strconv.Atoi(cmp.Or(value, "20")); err != nil {
				return command.Usagef("option `log' expects a numerical value")
			}
			return nil
		}, "list N of the merged commits in the message"),
		command.Set("--no-log", &c.log, 0, "do not"),
		command.Flag("--signoff", &c.signOff, "add Signed-off-by"),
		command.Set("--no-signoff", &c.signOff, false, "do not"),
		command.Text("-s --strategy=NAME", &c.strategy, "ort, recursive, resolve, octopus or ours"),
		command.List("-X --strategy-option=OPTION", &c.words, "ours, theirs, ignore-all-space, no-renames and others"),
		command.Flag("--allow-unrelated-histories", &c.unrelated, "merge with no common ancestor"),
		command.Set("--stat --summary", &c.stat, new(true), "show what changed"),
		command.Set("-n --no-stat --no-summary", &c.stat, new(false), "do not"),
		command.Set("--autostash", &c.autostash, new(true), "stash local changes meanwhile"),
		command.Set("--no-autostash", &c.autostash, new(false), "do not"),
		command.Flag("--no-verify", &c.noVerify, "skip the pre-merge-commit and commit-msg hooks"),
		command.Flag("-q --quiet", &c.quiet, "print less"),
		command.Set("-v --verbose", &c.quiet, false, "do not"),
		command.Implied("--no-progress --progress", "there is no progress to show"),
		command.Implied("--no-gpg-sign", "commits are never signed"),
		command.Implied("--no-rerere-autoupdate", "resolutions are never recorded"),
	)
}

func run(git *repo.Session) error {
	var c request
	names := git.Parse(c.options()...)
	c.Repo = git.WorkRepo()
	if c.action != "" {
		return c.resume()
	}
	if err := c.check(); err != nil {
		return err
	}
	c.head, c.forward = c.HeadID(), cmp.Or(c.forward, c.Config().Word("merge.ff"), "true")
	if c.stat == nil {
		c.stat = new(c.Config().Bool("merge.stat", true))
	}
	if err := c.findOthers(names); err != nil {
		return err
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

func (c *request) tell(text string) {
	if !c.quiet {
		c.Stdout.Line(text)
	}
}

func (c *request) resume() error {
	switch merging := c.HasState("MERGE_HEAD"); {
	case c.action == "quit":
		commit.SaveAutostash(c.Repo, autostashFile, "")
		c.RemoveState("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "AUTO_MERGE")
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
	case !slices.Contains([]string{"", "ort", "recursive", "resolve", "octopus", "ours"}, c.strategy):
		c.Notef("Could not find merge strategy '%s'.\nAvailable strategies are: octopus ours recursive resolve.", c.strategy)
		return command.Exit(1)
	}
	return nil
}
