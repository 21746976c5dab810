// Package commit is git commit, and what the other subcommands that make commits share with it.
package commit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/status"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "commit", Usage: "[OPTION]... [PATHSPEC]...", Summary: "Record the staged changes.", Run: run},
}

// request is a command line of git commit.
type request struct {
	*repo.Repo
	given                                                 Given
	all, include, only, amend, resetAuthor, signOff       bool
	allowEmpty, allowEmptyMessage, noVerify, quiet        bool
	dryRun, noStatus, noRewriteHook                       bool
	edit, sign                                            *bool
	author, date, reuse, fixup, squash, cleanup, template string
	trailers                                              []string
	query                                                 status.Query
	style                                                 status.Style
	paths                                                 pathspec.Set

	// head is the commit that HEAD had at the start, or nil.
	head *object.Commit
	// original is the commit whose author is kept, or nil.
	original *object.Commit
	made     object.Commit
}

func (c *request) options() []command.Option {
	return c.given.Options(append(c.style.Options(&c.query),
		command.Flag("-a --all", &c.all, "stage changed and removed files first"),
		command.Flag("-i --include", &c.include, "stage the given paths first"),
		command.Flag("-o --only", &c.only, "commit only the given paths"),
		command.Flag("--amend", &c.amend, "replace the last commit"),
		command.Set("-e --edit", &c.edit, new(true), "edit the message"),
		command.Set("--no-edit", &c.edit, new(false), "do not"),
		command.Text("-C --reuse-message=COMMIT", &c.reuse, "take a commit's message and author"),
		command.Func("-c --reedit-message=COMMIT", func(name string) error {
			c.reuse, c.edit = name, new(true)
			return nil
		}, "and edit the message"),
		command.Text("--fixup=COMMIT", &c.fixup, "make a commit that rebase --autosquash folds in"),
		command.Text("--squash=COMMIT", &c.squash, "the same, keeping both messages"),
		command.Text("--author=AUTHOR", &c.author, "set the author"),
		command.Text("--date=DATE", &c.date, "set the author's date"),
		command.Flag("--reset-author", &c.resetAuthor, "become the author"),
		command.Flag("-s --signoff", &c.signOff, "add Signed-off-by"),
		command.Set("--no-signoff", &c.signOff, false, "do not"),
		command.List("--trailer=KEY:VALUE", &c.trailers, "add a trailer"),
		command.Text("--cleanup=MODE", &c.cleanup, "strip, whitespace, verbatim or scissors"),
		command.Text("-t --template=FILE", &c.template, "start the editor with FILE"),
		command.Flag("--no-status", &c.noStatus, "keep the status out of the editor"),
		command.Flag("--allow-empty", &c.allowEmpty, "commit with no change"),
		command.Flag("--allow-empty-message", &c.allowEmptyMessage, "commit with no message"),
		command.Flag("-n --no-verify", &c.noVerify, "skip the pre-commit and commit-msg hooks"),
		command.Set("--verify", &c.noVerify, false, "run them"),
		command.Flag("--no-post-rewrite", &c.noRewriteHook, "skip the post-rewrite hook"),
		command.Flag("--dry-run", &c.dryRun, "only show what would be committed"),
		command.Flag("-q --quiet", &c.quiet, "print no summary"),
		command.Implied("-v --verbose", "it only changes what an editor shows"),
		command.Set("-S[KEY] --gpg-sign[=KEY]", &c.sign, new(true), "fail: signing is not supported"),
		command.Set("--no-gpg-sign", &c.sign, new(false), "overrule commit.gpgSign"),
	)...)
}

func run(git *repo.Session) error {
	var c request
	var file repo.PathspecFile
	words := git.Parse(file.Options(c.options()...)...)
	c.Repo = git.WorkRepo()
	words = file.Words(git, words)
	c.paths, c.dryRun = c.Pathspec(words), c.dryRun || c.style.Format != "" || c.style.Nul
	if strings.HasPrefix(c.fixup, "reword:") {
		c.only, c.allowEmpty = true, true
	}
	if id := c.HeadID(); !id.IsZero() {
		c.head = c.Objects.Commit(id)
	}
	if err := c.check(words); err != nil {
		return err
	}
	if err := c.record(); err != nil {
		return err
	}
	ClearOperation(c.Repo)
	c.Hook("post-commit", "")
	if c.amend && !c.noRewriteHook {
		c.Hook("post-rewrite", fmt.Sprintln(c.head.ID, c.made.ID), "amend")
	}
	if !c.quiet {
		Announce(c.Repo, &c.made, c.head == nil, c.original != nil || c.date != "")
	}
	ApplyAutostash(c.Repo, "MERGE_AUTOSTASH")
	return nil
}

// operation names what the commit concludes, if anything.
func (c *request) operation() string {
	switch {
	case c.HasState("MERGE_HEAD"):
		return "merge"
	case c.HasState("CHERRY_PICK_HEAD"):
		return "cherry-pick"
	}
	return ""
}

func (c *request) isPartial() bool { return !c.include && (len(c.paths) > 0 || c.only) }

func (c *request) check(words []string) error {
	switch operation := c.operation(); {
	case c.all && len(words) > 0:
		return fmt.Errorf("paths '%s ...' with -a does not make sense", words[0])
	case len(words) == 0 && (c.include || c.only && !c.amend && !c.allowEmpty):
		return errors.New("No paths with --include/--only does not make sense.")
	case c.amend && c.head == nil:
		return errors.New("You have nothing to amend.")
	case c.amend && operation != "":
		return fmt.Errorf("You are in the middle of a %s -- cannot amend.", operation)
	case c.isPartial() && operation != "":
		return fmt.Errorf("cannot do a partial commit during a %s.", operation)
	case c.reuse != "" && c.given.IsSet():
		return errors.New("options '-m' and '-C' cannot be used together")
	case c.resetAuthor && !c.amend && c.reuse == "" && operation != "cherry-pick":
		return errors.New("--reset-author can be used only with -C, -c or --amend.")
	case *cmp.Or(c.sign, new(c.Config().Bool("commit.gpgSign", false))):
		return errors.New("signing is not supported: pass --no-gpg-sign")
	}
	return nil
}
