package stage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func readTree(git *repo.Session) error {
	var reset, update, empty bool
	var prefix string
	names := git.Parse(
		command.Implied("-m", "entries that stay the same keep their attributes"),
		command.Flag("--reset", &reset, "discard local changes"),
		command.Flag("-u", &update, "change the files too"),
		command.Flag("--empty", &empty, "empty the index"),
		command.Text("--prefix=DIR", &prefix, "add the tree below this directory"),
	)
	r := git.Repo()
	if len(names) > 2 || len(names) == 2 && !update || len(names) == 0 && !empty {
		return command.Usagef("read-tree takes one tree, or two with -u")
	}
	return worktree.Edit(r, func(tx *worktree.Transaction) error {
		from, to := tx.StagedFiles(), []object.Entry(nil)
		for i, name := range names {
			tree, ok := revision.Tree(r, name)
			if !ok {
				return fmt.Errorf("Not a valid object name %s", name)
			}
			if i > 0 {
				from = to
			}
			to = tx.Files(tree)
		}
		if prefix != "" {
			to = graft(tx.Tree, to, strings.TrimSuffix(prefix, "/"))
		}
		switch {
		case update && reset:
			tx.Restore(to, nil, true)
		case update:
			return tx.SwitchFiles(from, to)
		default:
			tx.ResetIndex(to, nil)
		}
		return nil
	})
}

// graft returns what is staged, with files added below dir.
func graft(tree *worktree.Tree, files []object.Entry, dir string) []object.Entry {
	if !object.SafePath(dir) || tree.Staged.Has(dir) || len(tree.Staged.Below(dir)) > 0 {
		fatal.Stopf("cannot read a tree into '%s': the path is taken or invalid", dir)
	}
	for i := range files {
		files[i].Name = dir + "/" + files[i].Name
	}
	return slices.SortedFunc(slices.Values(append(files, tree.StagedFiles()...)), object.CompareEntries)
}
