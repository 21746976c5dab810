package stage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

type treeReader struct {
	merge, reset, update, indexOnly, dryRun, empty, quiet bool
	prefix                                                *string
}

// errDryRun takes back the changes of a dry run.
var errDryRun = errors.New("a dry run")

func readTree(git *repo.Session) error {
	var c treeReader
	var submodules submodule.Follower
	names := git.Parse(
		command.Flag("-m", &c.merge, "keep local changes, or fail"),
		command.Flag("--reset", &c.reset, "discard local changes"),
		command.Flag("-u", &c.update, "change the files too"),
		command.Flag("-i", &c.indexOnly, "do not look at the files"),
		command.Flag("-n --dry-run", &c.dryRun, "only check"),
		command.Flag("--empty", &c.empty, "empty the index"),
		command.Func("--prefix=DIR", func(dir string) error {
			c.prefix = new(strings.TrimSuffix(dir, "/"))
			return nil
		}, "add the tree below this directory"),
		command.Flag("-q --quiet", &c.quiet, "do not say what is in the way"),
		command.Implied("-v --verbose", "there is no progress to show"),
		submodules.Option(),
	)
	r := git.Repo()
	if err := c.check(r, len(names)); err != nil {
		return err
	}
	err := worktree.Edit(r, func(tx *worktree.Transaction) error {
		var trees [][]object.Entry
		for _, name := range names {
			tree, ok := revision.Tree(r, name)
			if !ok {
				return fmt.Errorf("Not a valid object name %s", name)
			}
			trees = append(trees, tx.Files(tree))
		}
		if !c.update || c.dryRun {
			return c.read(tx, trees)
		}
		return submodules.Around(tx, nil, c.reset, func() error { return c.read(tx, trees) })
	})
	if obstacles, ok := errors.AsType[*worktree.Obstacles](err); ok {
		if !c.quiet {
			r.Notef("error: %w", obstacles)
		}
		return command.Exit(repo.StatusFatal)
	}
	if errors.Is(err, errDryRun) {
		return nil
	}
	return err
}

func (c *treeReader) check(r *repo.Repo, trees int) error {
	merges := c.merge || c.reset || c.prefix != nil
	switch {
	case c.merge && c.reset, c.prefix != nil && (c.merge || c.reset):
		return errors.New("Which one? -m, --reset, or --prefix?")
	case c.empty && trees > 0:
		return errors.New("passing trees as arguments contradicts --empty")
	case c.update && c.indexOnly:
		return errors.New("-u and -i at the same time makes no sense")
	case (c.update || c.indexOnly) && !merges:
		return errors.New("-u and -i are meaningless without -m, --reset, or --prefix")
	case merges && trees == 0:
		return errors.New("you must specify at least one tree to merge")
	case trees > 2 || trees == 2 && !c.merge && !c.reset:
		return errors.New("read-tree of three trees, or of two without -m or --reset, is not supported")
	case merges && !c.reset && len(r.Index().Unmerged()) > 0:
		return errors.New("You need to resolve your current index first")
	case merges && !c.indexOnly:
		r.WorkRepo()
	case trees == 0 && !c.empty:
		r.Notef("warning: read-tree: emptying the index with no arguments is deprecated; use --empty")
	}
	return nil
}

func (c *treeReader) read(tx *worktree.Transaction, trees [][]object.Entry) (err error) {
	from, to := tx.StagedFiles(), []object.Entry(nil)
	if len(trees) > 0 {
		to = trees[len(trees)-1]
	}
	if len(trees) == 2 && !tx.Staged.Written.IsZero() {
		from = trees[0]
	}
	if c.prefix != nil {
		to = graft(tx.Tree, to, *c.prefix)
	}
	switch {
	case c.reset && c.update && !c.dryRun:
		tx.Restore(to, nil, true)
	case c.reset:
		tx.ResetIndex(to, nil)
	case !c.merge && c.prefix == nil:
		tx.Staged.Entries = index.FromFiles(to).Entries
	case c.update && !c.dryRun:
		err = tx.SwitchFiles(from, to)
	default:
		err = tx.SwitchIndex(from, to, !c.indexOnly, c.update)
	}
	if err == nil && c.dryRun {
		return errDryRun
	}
	return err
}

// graft returns what is staged, with files added below dir.
func graft(tree *worktree.Tree, files []object.Entry, dir string) []object.Entry {
	if dir != "" && !object.SafePath(dir) {
		fatal.Stopf("invalid prefix '%s'", dir)
	}
	for i := range files {
		name := strings.TrimPrefix(dir+"/"+files[i].Name, "/")
		overlaps := len(tree.Staged.Below(name)) > 0
		for above := name; above != ""; above = index.Parent(above) {
			overlaps = overlaps || tree.Staged.Has(above)
		}
		if overlaps {
			fatal.Stopf("Entry '%s' overlaps with what is staged.  Cannot bind.", name)
		}
		files[i].Name = name
	}
	return slices.SortedFunc(slices.Values(append(files, tree.StagedFiles()...)), func(a, b object.Entry) int {
		return strings.Compare(a.Name, b.Name)
	})
}
