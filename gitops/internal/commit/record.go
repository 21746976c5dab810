package commit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/stage"
	"github.com/computerfs/computerfs/gitops/internal/status"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// record stages what was asked for, makes the commit and moves HEAD.
func (c *request) record() error {
	if !c.all && !c.include && !c.patch && !c.isPartial() {
		// A hook may stage files, so the index cannot stay locked. It must be free all the same.
		lock, err := lockfile.Take(c.FS, c.IndexPath())
		if err != nil {
			return err
		}
		lock.Release()
		if err := c.make(c.Repo); err != nil {
			return err
		}
		return c.moveHead()
	}
	return worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
		committed, err := c.stage(tx)
		if err != nil {
			return err
		}
		view, drop := c.WithIndex(committed)
		defer drop()
		if err := c.make(view); err != nil {
			return err
		}
		if !c.isPartial() {
			tx.Staged = view.Index()
		}
		tx.Finally(c.moveHead)
		return nil
	})
}

// stage updates the index, and returns the one to commit. For some paths alone, that is another.
func (c *request) stage(tx *worktree.Transaction) (*index.Index, error) {
	if c.patch {
		return stage.ChooseInCopy(c.Repo, tx.Staged, c.paths, stage.StageHunks)
	}
	if !c.isPartial() {
		tx.Stage(tx.Outdated(c.paths))
		return tx.Staged, nil
	}
	partial := tx.Scratch(tx.Staged.Clone())
	committed := tx.Objects.Files(c.HeadTree())
	if err := c.RequireKnown(c.paths, tx.Staged.Paths(), object.Names(committed)); err != nil {
		return nil, err
	}
	var paths []string
	for path := range worktree.Align(tx.StagedFiles(), committed) {
		entry := tx.Staged.Find(path)
		isSkipped := entry != nil && entry.SkipWorktree
		if len(c.paths) > 0 && c.paths.Match(path) && !isSkipped {
			paths = append(paths, path)
		}
	}
	tx.Stage(paths)
	partial.ResetIndex(committed, nil)
	partial.Stage(paths)
	return partial.Staged, nil
}

// make stores the commit of view's index.
func (c *request) make(view *repo.Repo) error {
	if c.dryRun {
		report := c.printStatus(view, c.Stdout)
		if c.verbose != nil && *c.verbose > 0 && cmp.Or(c.style.Format, "long") == "long" {
			c.Stdout.Text(c.patches(view, *c.verbose))
		}
		if !report.Committable() {
			return command.Exit(1)
		}
		return command.Exit(0)
	}
	if unmerged := view.Index().Unmerged(); len(unmerged) > 0 {
		c.Stdout.Line("U\t" + strings.Join(unmerged, "\nU\t"))
		return RefuseUnmerged(view, "Committing")
	}
	c.made = object.Commit{Parents: c.parents(), Author: c.chooseAuthor(), Committer: c.Committer()}
	view = c.informHooks(view)
	if !c.noVerify && !view.Hook("pre-commit", "") {
		return command.Exit(1)
	}
	c.made.Tree = view.WriteTree(view.Index())
	if !c.allowEmpty && len(c.made.Parents) < 2 && !c.HasState("MERGE_HEAD") &&
		c.made.Tree == c.Objects.TreeOf(c.made.FirstParent()) {
		return c.refuseEmpty(view)
	}
	var err error
	if c.made.Message, err = c.composeMessage(view); err != nil {
		return err
	}
	c.WriteCommit(&c.made)
	return nil
}

// informHooks returns a view whose variables tell the hooks who the author is, and whether an editor follows.
func (c *request) informHooks(view *repo.Repo) *repo.Repo {
	if !slices.ContainsFunc([]string{"pre-commit", "prepare-commit-msg", "commit-msg"}, view.HasHook) {
		return view
	}
	view = view.Fork()
	UseAuthorScript(view.Session, AuthorScript(c.made.Author))
	view.Setenv("GIT_INDEX_FILE", view.IndexPath())
	if !c.usesEditor() {
		view.Setenv("GIT_EDITOR", ":")
	}
	return view
}

func (c *request) printStatus(view *repo.Repo, out *command.Output) *status.Report {
	query, style := c.query, c.style
	style.Committing, style.Amend = true, c.amend
	if c.amend {
		query.Base = c.Objects.TreeOf(c.head.FirstParent())
	}
	report := status.Collect(worktree.Open(view), query)
	report.Print(out, style)
	return report
}

func (c *request) refuseEmpty(view *repo.Repo) error {
	c.printStatus(view, c.Stdout)
	if c.amend {
		c.Notef("You asked to amend the most recent commit, but doing so would make\n" +
			"it empty. You can repeat your command with --allow-empty, or you can\n" +
			"remove the commit entirely with \"git reset HEAD^\".")
	} else if c.HasState("CHERRY_PICK_HEAD") {
		c.Notef("The previous cherry-pick is now empty, possibly due to conflict resolution.\n"+
			"If you wish to commit it anyway, use:\n\n    git commit --allow-empty\n\n"+
			"Otherwise, please use 'git %s --skip'", c.operation())
	}
	return command.Exit(1)
}

func (c *request) parents() []object.ID {
	switch {
	case c.head == nil:
		return nil
	case c.amend && c.Objects.IsShallow(c.head.ID):
		_, data := c.Objects.Read(c.head.ID)
		return fatal.Must(object.ParseCommit(c.head.ID, data)).Parents
	case c.amend:
		return c.head.Parents
	}
	parents := []object.ID{c.head.ID}
	for word := range strings.FieldsSeq(c.State("MERGE_HEAD")) {
		id, ok := revision.Commit(c.Repo, word)
		if !ok {
			fatal.Stopf("Corrupt MERGE_HEAD file (%s)", word)
		}
		parents = append(parents, id)
	}
	if len(parents) > 1 && c.State("MERGE_MODE") != "no-ff" {
		return revision.Independent(c.Repo, parents)
	}
	return parents
}

func (c *request) lookup(name string) *object.Commit {
	id, ok := revision.Commit(c.Repo, name)
	if !ok {
		fatal.Stopf("could not lookup commit %s", name)
	}
	return c.Reusable(id)
}

func (c *request) chooseAuthor() (author object.Signature) {
	switch {
	case c.resetAuthor:
	case c.HasState("CHERRY_PICK_HEAD"):
		c.original = c.lookup("CHERRY_PICK_HEAD")
	case c.reuse != "":
		c.original = c.lookup(c.reuse)
	case c.amend:
		c.original = c.head
	}
	if c.original != nil {
		author = c.original.Author
	} else {
		author = c.Author()
	}
	if c.author != "" {
		named := c.findAuthor()
		author.Name, author.Email = named.Name, named.Email
	}
	if author.Name == "" {
		fatal.Stopf("empty ident name (for <%s>) not allowed", author.Email)
	}
	if c.date != "" {
		var ok bool
		if author.When, ok = c.ParseDate(c.date); !ok {
			fatal.Stopf("invalid date format: %s", c.date)
		}
	}
	return author
}

// findAuthor reads --author: a whole identity, or a pattern for one that the history has.
func (c *request) findAuthor() object.Signature {
	text := c.author
	if !strings.Contains(text, ">") {
		text = c.Capture("log", "--all", "-1", "-i", "--format=%aN <%aE>", "--author="+text)
	}
	author := object.ParseSignature(text)
	author.Name, author.Email = repo.TidyIdentity(author.Name), repo.TidyIdentity(author.Email)
	if !strings.Contains(text, "<") {
		fatal.Stopf("--author '%s' is not 'Name <email>' and matches no existing author", c.author)
	}
	return author
}

func (c *request) moveHead() error {
	action, old := "commit", object.ID{}
	switch {
	case c.head == nil:
		action += " (initial)"
	case c.amend:
		action += " (amend)"
	case c.operation() != "":
		action += " (" + c.operation() + ")"
	}
	if c.head != nil {
		old = c.head.ID
	}
	return c.MoveHead(old, c.made.ID, c.ReflogAction(action)+": "+FirstLine(c.made.Message))
}
