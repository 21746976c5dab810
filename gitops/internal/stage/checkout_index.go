package stage

import (
	"errors"
	"path"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

type indexCheckout struct {
	*worktree.Transaction
	all, force, quiet, noCreate, record bool
	stage                               int
	prefix                              string
}

func checkoutIndex(git *repo.Session) error {
	var c indexCheckout
	var fromInput, nul bool
	names := git.Parse(
		command.Flag("-a --all", &c.all, "write every file"),
		command.Flag("-f --force", &c.force, "overwrite"),
		command.Flag("-q --quiet", &c.quiet, "do not say which files are passed over"),
		command.Flag("-n --no-create", &c.noCreate, "write only the files that exist"),
		command.Flag("-u --index", &c.record, "record the files' attributes in the index"),
		command.Count("--stage=N", &c.stage, "take stage 1, 2 or 3 of a conflict"),
		command.Text("--prefix=PREFIX", &c.prefix, "put PREFIX before each name"),
		command.Flag("--stdin", &fromInput, "read the paths from the input"),
		command.Flag("-z", &nul, "those paths end in NUL"),
	)
	switch {
	case c.all && (fromInput || len(names) > 0), fromInput && len(names) > 0:
		return errors.New("git checkout-index: don't mix '--all', '--stdin' and explicit filenames")
	case c.stage > index.Theirs:
		return errors.New("stage should be between 1 and 3")
	case fromInput:
		for _, line := range git.Records("-", nul) {
			names = append(names, repo.Unquote(line, nul))
		}
	}
	return worktree.Edit(git.WorkRepo(), func(tx *worktree.Transaction) error {
		c.Transaction = tx
		c.write(c.choose(names))
		return nil
	})
}

func (c *indexCheckout) choose(names []string) (chosen []*index.Entry) {
	here := c.PathspecHere(nil)
	for _, entry := range c.Staged.Entries {
		if c.all && entry.Stage == c.stage && !entry.SkipWorktree && here.Match(entry.Path) {
			chosen = append(chosen, entry)
		}
	}
	for _, name := range names {
		name = c.TreePath(name)
		switch entry := c.Staged.FindStage(name, c.stage); {
		case !c.Staged.Has(name):
			c.passOver("git checkout-index: %s is not in the cache", name)
		case entry == nil && c.stage == index.Merged:
			c.passOver("git checkout-index: %s is unmerged", name)
		case entry == nil:
			c.passOver("git checkout-index: %s does not exist at stage %d", name, c.stage)
		case entry.SkipWorktree:
			c.passOver("git checkout-index: %s has skip-worktree enabled", name)
		default:
			chosen = append(chosen, entry)
		}
	}
	return chosen
}

func (c *indexCheckout) passOver(format string, args ...any) {
	c.Status = 1
	if !c.quiet {
		c.Notef(format, args...)
	}
}

func (c *indexCheckout) write(entries []*index.Entry) {
	var written []*index.Entry
	for _, entry := range entries {
		_, exists := c.Lstat(entry.Path)
		if c.prefix != "" {
			exists = c.Exists(c.exported(entry))
		} else if _, changed := c.Compare(index.NewEntry(entry.Version())); !changed {
			continue
		}
		switch {
		case exists && !c.force:
			c.passOver("%s already exists, no checkout", c.prefix+entry.Path)
		case !exists && c.noCreate:
		case c.prefix != "":
			c.export(entry)
		case c.record && entry.Stage == index.Merged:
			written = append(written, entry)
		default:
			written = append(written, index.NewEntry(entry.Version()))
		}
	}
	c.Checkout(written...)
}

// exported returns where --prefix puts a file.
func (c *indexCheckout) exported(entry *index.Entry) string {
	if path.IsAbs(c.prefix) {
		return c.prefix + entry.Path
	}
	return c.WorkTree + "/" + c.prefix + entry.Path
}

// export writes a file under the prefix, which may lead out of the working tree.
func (c *indexCheckout) export(entry *index.Entry) {
	name := c.exported(entry)
	if !object.SafePath(entry.Path) {
		fatal.Stopf("invalid path '%s'", entry.Path)
	}
	// The prefix may lead through a link, but the path may not: an earlier export could have left one.
	for dir := index.Parent(entry.Path); dir != ""; dir = index.Parent(dir) {
		if attr, _ := c.FS.Lstat(c.exported(&index.Entry{Path: dir})); attr.Mode.IsSymlink() {
			fatal.Stopf("cannot create directory at '%s': File exists", c.prefix+dir)
		}
	}
	fatal.Check(c.FS.MkdirAll(path.Dir(name), 0o777))
	if entry.Mode == object.ModeSubmodule {
		fatal.Check(c.FS.MkdirAll(name, 0o777))
		return
	}
	if c.Exists(name) {
		fatal.Check(c.FS.Unlink(name))
	}
	content := c.Objects.Blob(entry.ID)
	switch entry.Mode {
	case object.ModeSymlink:
		fatal.Check(c.FS.Symlink(string(content), name))
	case object.ModeExecutable:
		fatal.Check(c.FS.WriteFile(name, c.Smudge(entry.Path, content), 0o777))
	default:
		fatal.Check(c.FS.WriteFile(name, c.Smudge(entry.Path, content), 0o666))
	}
}
