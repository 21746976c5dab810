// Package commit is git commit, and what the other subcommands that make commits share with it.
package commit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/status"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "commit", Usage: "[OPTION]... [PATHSPEC]...", Summary: "Record the staged changes.", Run: run},
	{Name: "stripspace", Usage: "[OPTION]", Summary: "Tidy a message.", Run: stripspace},
}

// request is a command line of git commit.
type request struct {
	*repo.Repo
	given                                                 Given
	all, include, only, amend, resetAuthor, signOff       bool
	allowEmpty, allowEmptyMessage, noVerify, quiet        bool
	dryRun, noRewriteHook, patch                          bool
	edit, showsStatus                                     *bool
	author, date, reuse, fixup, squash, cleanup, template string
	reedit, fixupKind                                     string
	verbose                                               *int
	signing                                               Signing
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
	return c.given.Options(append(c.signing.Options(c.style.Options(&c.query)...),
		command.Flag("-a --all", &c.all, "stage changed and removed files first"),
		command.Flag("-i --include", &c.include, "stage the given paths first"),
		command.Flag("-o --only", &c.only, "commit only the given paths"),
		command.Flag("-p --patch", &c.patch, "ask about each hunk first"),
		command.Flag("--amend", &c.amend, "replace the last commit"),
		command.Set("-e --edit", &c.edit, new(true), "edit the message"),
		command.Set("--no-edit", &c.edit, new(false), "do not"),
		command.Text("-C --reuse-message=COMMIT", &c.reuse, "take a commit's message and author"),
		command.Text("-c --reedit-message=COMMIT", &c.reedit, "and edit the message"),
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
		command.Set("--status", &c.showsStatus, new(true), "show the status in the editor"),
		command.Flag("--allow-empty", &c.allowEmpty, "commit with no change"),
		command.Flag("--allow-empty-message", &c.allowEmptyMessage, "commit with no message"),
		command.Flag("-n --no-verify", &c.noVerify, "skip the pre-commit and commit-msg hooks"),
		command.Set("--verify", &c.noVerify, false, "run them"),
		command.Flag("--no-post-rewrite", &c.noRewriteHook, "skip the post-rewrite hook"),
		command.Flag("--dry-run", &c.dryRun, "only show what would be committed"),
		command.Flag("-q --quiet", &c.quiet, "print no summary"),
		command.Do("-v --verbose", func() { c.verbose = new(*cmp.Or(c.verbose, new(0)) + 1) },
			"show the patch in the editor; twice, what is not staged too").Negated(func() { c.verbose = new(0) }),
	)...)
}

func run(git *repo.Session) error {
	var c request
	var file repo.PathspecFile
	words := git.Parse(file.Options(c.options()...)...)
	c.Repo = git.WorkRepo()
	file.Excludes("--interactive/--patch", c.patch)
	file.Excludes("-a", c.all)
	words = file.Words(git, words)
	c.paths, c.dryRun = c.Pathspec(words), c.dryRun || c.style.Format != "" || c.style.Nul
	if err := c.checkSources(words); err != nil {
		return err
	}
	if id := c.HeadID(); !id.IsZero() {
		c.head = c.Reusable(id)
	}
	if err := c.check(words); err != nil {
		return err
	}
	if err := c.record(); err != nil {
		return err
	}
	rerere.Run(c.Repo, nil)
	ClearOperation(c.Repo)
	c.Hook("post-commit", "")
	if c.amend && !c.noRewriteHook {
		Rewritten(c.Repo, "amend", fmt.Sprintln(c.head.ID, c.made.ID))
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
	case !c.HasState("CHERRY_PICK_HEAD"):
		return ""
	case c.HasState("rebase-merge") && c.State("REBASE_HEAD") == c.State("CHERRY_PICK_HEAD"):
		return "rebase"
	}
	return "cherry-pick"
}

func (c *request) isPartial() bool { return !c.include && !c.patch && (len(c.paths) > 0 || c.only) }

func (c *request) check(words []string) error {
	switch operation := c.operation(); {
	case c.all && len(words) > 0:
		return fmt.Errorf("paths '%s ...' with -a does not make sense", words[0])
	case c.patch && (c.all || c.include || c.only), c.all && (c.include || c.only), c.include && c.only:
		return errors.New("only one of the options '-i/--include', '-o/--only', '-a/--all' and '-p/--patch' can be used")
	case len(words) == 0 && (c.include || c.only && !c.amend && !c.allowEmpty):
		return errors.New("No paths with --include/--only does not make sense.")
	case c.amend && c.head == nil:
		return errors.New("You have nothing to amend.")
	case c.amend && operation != "":
		return fmt.Errorf("You are in the middle of a %s -- cannot amend.", operation)
	case c.isPartial() && operation != "":
		return fmt.Errorf("cannot do a partial commit during a %s.", operation)
	case c.resetAuthor && c.author != "":
		return errors.New("options '--reset-author' and '--author' cannot be used together")
	case c.resetAuthor && !c.amend && c.reuse == "" && (operation == "" || operation == "merge"):
		return errors.New("--reset-author can be used only with -C, -c or --amend.")
	case c.dryRun:
		return nil
	}
	c.cleanup = CleanupMode(c.Session, c.cleanup)
	return c.signing.Check(c.Session)
}

// checkSources refuses two sources of the message, and reads the kind of --fixup.
func (c *request) checkSources(words []string) error {
	var used []string
	for _, source := range [...][2]string{{"-C", c.reuse}, {"-c", c.reedit}, {"-F", c.given.File}, {"--fixup", c.fixup}} {
		if source[1] != "" {
			used = append(used, source[0])
		}
	}
	if c.given.Paragraphs != nil && c.fixup == "" {
		used = append([]string{"-m"}, used...)
	}
	if c.squash != "" && c.fixup != "" {
		used = []string{"--squash", "--fixup"}
	}
	if len(used) > 1 {
		return fmt.Errorf("options '%s' and '%s' cannot be used together", used[0], used[1])
	}
	c.reuse = cmp.Or(c.reuse, c.reedit)
	kind, target, found := strings.Cut(c.fixup, ":")
	switch {
	case !found || kind == "" || strings.ContainsFunc(kind, func(r rune) bool { return !unicode.IsLetter(r) }):
		return nil
	case kind != "amend" && kind != "reword":
		return fmt.Errorf("unknown option: --fixup=%s", c.fixup)
	case c.given.IsSet():
		return fmt.Errorf("options '-m' and '--fixup:%s' cannot be used together", kind)
	case kind == "amend":
	case len(words) > 0:
		return fmt.Errorf("reword option of '--fixup' and path '%s' cannot be used together", words[0])
	case c.all || c.include || c.only || c.patch:
		return errors.New("reword option of '--fixup' and '--patch/--interactive/--all/--include/--only' " +
			"cannot be used together")
	default:
		c.only = true
	}
	c.fixupKind, c.fixup, c.allowEmpty = kind, target, true
	return nil
}
