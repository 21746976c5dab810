package gitops

import (
	"cmp"
	"context"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// DiffOptions say what to compare. With none set, it is the index and the working files.
type DiffOptions struct {
	// From and To are revisions. From alone is compared with the working files, and To alone with HEAD.
	From, To string
	// Staged compares From, or HEAD, with the index.
	Staged bool
	Paths  []string
}

// FileDiff is the change to one file.
type FileDiff struct {
	// From is the old path of a renamed file.
	Path, From string
	// Status is git's letter: 'A', 'D', 'M', 'R', 'T' or 'U'.
	Status                byte
	Insertions, Deletions int
	Binary                bool
	// Patch is the file's part of what git diff prints.
	Patch string
}

// Diff returns the files that differ, in order.
func (c *Client) Diff(ctx context.Context, options DiffOptions) (files []FileDiff, err error) {
	_, err = c.do(ctx, "Diff", []string{"diff"}, func(git *repo.Session) error {
		r := git.Repo()
		differ := changes.New(git)
		differ.Paths = r.Pathspec(options.Paths)
		for _, counted := range differ.Count(differ.Refine(listChanges(r, differ, options))) {
			file := FileDiff{
				Path: counted.New.Path, Status: byte(counted.Status), Binary: counted.IsBinary,
				Patch: string(differ.AppendPatch(nil, counted.Change)),
			}
			if counted.Moved() {
				file.From = counted.Old.Path
			}
			if !counted.IsBinary {
				file.Insertions, file.Deletions = counted.Insertions, counted.Deletions
			}
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

func listChanges(r *repo.Repo, differ *changes.Differ, options DiffOptions) []changes.Change {
	tree := func(name string) object.ID {
		id, ok := revision.Tree(r, cmp.Or(name, refs.Head))
		if !ok && name != "" {
			fatal.Stopf("bad revision '%s'", name)
		}
		return id
	}
	switch {
	case options.To != "":
		return differ.Trees(tree(options.From), tree(options.To))
	case options.Staged:
		return differ.TreeToIndex(tree(options.From))
	case options.From != "":
		return differ.TreeToFiles(tree(options.From))
	}
	return differ.IndexToFiles(index.Ours)
}
