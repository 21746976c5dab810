package history

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// comparison is one run of git diff, or of the plumbing that compares with the index.
type comparison struct {
	git    *repo.Session
	differ *changes.Differ
	walk   *revwalk.Walk

	cached, mergeBase, noIndex, quiet, keepsMissing bool
	// statOnly is for the plumbing, which does not read a file whose attributes have changed.
	statOnly bool
	// stage is what a file in conflict is compared with, or 0 for both sides at once.
	stage int
}

func (c *comparison) parse(standard changes.Format) (operands []string) {
	d := c.differ
	operands = c.git.ParseWith(command.Parser{KeepDashes: true, Exact: true, Options: append([]command.Option{
		command.Flag("--cached --staged", &c.cached, "compare the index, not the files"),
		command.Flag("--merge-base", &c.mergeBase, "compare from where two histories part"),
		command.Flag("--no-index", &c.noIndex, "compare two files or directories"),
		command.Flag("--quiet", &c.quiet, "only set the status"),
		command.Set("-1 --base", &c.stage, index.Base, "in a conflict, compare with the base"),
		command.Set("-2 --ours", &c.stage, index.Ours, "with our side"),
		command.Set("-3 --theirs", &c.stage, index.Theirs, "with their side"),
		command.Set("-0", &c.stage, -1, "with nothing"),
		command.Do("-c --cc", func() { d.Format |= changes.Patch }, "with both sides"),
		command.Flag("-m", &c.keepsMissing, "against a tree, take a missing file to be as it is staged"),
		command.Implied("-r", "subtrees are always entered"),
		command.Set("--ita-visible-in-index", &d.ShowsPlaceholders, true, "take a file of git add -N as staged"),
		command.Set("--ita-invisible-in-index", &d.ShowsPlaceholders, false, "do not"),
	}, d.Table()...)})
	d.Format = cmp.Or(d.Format, standard)
	if c.quiet {
		d.Format, d.ExitCode = changes.NoOutput, true
	}
	return operands
}

func (c *comparison) readWords(operands []string) {
	c.walk = revwalk.New(c.git.Repo())
	for _, word := range operands {
		c.walk.AddWord(word)
	}
	c.walk.ReadWords()
	c.differ.Paths = c.walk.Paths
}

func (c *comparison) print(list func() []changes.Change) error {
	return printTo(c.git, c.differ, func(*command.Output) { c.differ.Print(c.differ.Refine(list())) })
}

func runDiff(git *repo.Session) error {
	c := comparison{git: git, differ: changes.New(git)}
	c.differ.ForPeople()
	c.statOnly = !git.Config().Bool("diff.autoRefreshIndex", true)
	c.differ.External, c.differ.NeedsFirstPath = true, true
	operands := c.parse(changes.Patch)
	paths := slices.DeleteFunc(slices.Clone(operands), func(word string) bool { return word == "--" })
	if c.noIndex || c.isOutside(paths) {
		return c.comparePaths(paths)
	}
	c.readWords(operands)
	r, d, tips := git.Repo(), c.differ, c.walk.Tips
	if len(tips) > 0 {
		if kind, _ := r.Objects.Info(tips[0].ID); kind == object.TypeBlob {
			return c.compareBlobs(r)
		}
	}
	trees := c.trees(r)
	switch {
	case len(trees) == 0 && !c.cached:
		return c.compareFiles(r)
	case len(trees) == 0:
		return c.compareTree(r.HeadTree())
	case len(trees) == 1:
		return c.compareTree(trees[0])
	case c.cached:
		return command.Usagef("--cached takes at most one revision")
	case len(trees) == 2:
		return c.print(func() []changes.Change { return d.Trees(trees[0], trees[1]) })
	}
	result := slices.IndexFunc(tips, func(tip revwalk.Tip) bool { return !tip.Excluded })
	tree := trees[max(result, 0)]
	parents := slices.Delete(trees, max(result, 0), max(result, 0)+1)
	return printTo(git, d, func(*command.Output) { d.PrintMerge(parents, tree, true) })
}

// trees returns what the revisions mean to a diff, in which A...B starts at their merge base.
func (c *comparison) trees(r *repo.Repo) (trees []object.ID) {
	tips := c.walk.Tips
	c.checkRanges()
	switch left := slices.IndexFunc(tips, func(tip revwalk.Tip) bool { return tip.Left }); {
	case left == 0:
		fatal.Stopf("%s...%s: no merge base", tips[0].Name, tips[1].Name)
	case left > 1:
		r.Notef("warning: %s...%s: multiple merge bases, using %s", tips[left].Name, tips[left+1].Name, tips[0].Name)
		fallthrough
	case left > 0:
		tips = []revwalk.Tip{tips[0], tips[left+1]}
	case len(tips) == 2 && tips[1].Excluded:
		tips = []revwalk.Tip{tips[1], tips[0]}
	case c.mergeBase && len(tips) > 0:
		ends := [2]object.ID{1: r.HeadID()}
		for i, tip := range tips[:min(len(tips), 2)] {
			ends[i], _ = r.Objects.Peel(tip.ID, object.TypeCommit)
			if ends[i].IsZero() {
				fatal.Stopf("--merge-base only works with commits")
			}
		}
		bases := revision.MergeBases(r, ends[0], ends[1])
		if len(bases) == 0 {
			fatal.Stopf("no merge base found")
		}
		if len(bases) > 1 {
			fatal.Stopf("multiple merge bases found")
		}
		tips[0].ID = bases[0]
	}
	for _, tip := range tips {
		tree, ok := r.Objects.Peel(tip.ID, object.TypeTree)
		if !ok {
			fatal.Check(command.Usagef("'%s' is not a tree", tip.Name))
		}
		trees = append(trees, tree)
	}
	return trees
}

// checkRanges refuses revisions that do not say which two trees are meant.
func (c *comparison) checkRanges() {
	tips := slices.DeleteFunc(slices.Clone(c.walk.Tips), func(tip revwalk.Tip) bool { return tip.MergeBase })
	hasRange := slices.ContainsFunc(tips, func(tip revwalk.Tip) bool { return tip.InRange })
	switch {
	case hasRange && len(tips) > 2:
		fatal.Check(command.Usagef("a range comes with no other revision"))
	case c.mergeBase && hasRange:
		fatal.Stopf("--merge-base does not work with ranges")
	case c.mergeBase && (len(tips) > 2 || len(tips) == 0 && !c.cached):
		fatal.Check(command.Usagef("--merge-base takes one commit or two"))
	}
}

func (c *comparison) compareTree(tree object.ID) error {
	d := c.differ
	if c.cached {
		d.NamePrefixes("c/", "i/")
		return c.print(func() []changes.Change { return d.TreeToIndex(tree) })
	}
	d.Files = worktree.Open(c.git.WorkRepo())
	d.Files.StatOnly = c.statOnly
	d.NamePrefixes("c/", "w/")
	return c.print(func() (list []changes.Change) {
		for _, change := range d.TreeToFiles(tree) {
			entry := d.Files.Staged.FindStage(change.New.Path, index.Merged)
			if c.keepsMissing && change.Status == changes.Deleted && entry != nil {
				list = c.appendIfChanged(list, change.Old, changes.Version{Path: entry.Path, Mode: entry.Mode, ID: entry.ID})
			} else {
				list = append(list, change)
			}
		}
		return list
	})
}

func (c *comparison) compareFiles(r *repo.Repo) error {
	d := c.differ
	d.Files = worktree.Open(r.WorkRepo())
	d.Files.StatOnly = c.statOnly
	defer d.Files.SaveRefreshed()
	d.NamePrefixes("i/", "w/")
	return c.print(func() []changes.Change {
		list := d.IndexToFiles(cmp.Or(c.stage, index.Ours))
		if c.stage != 0 || d.Forms()&changes.Patch == 0 || c.git.Subcommand.Name == "diff-files" {
			return list
		}
		combined := map[string]bool{}
		for _, change := range list {
			path := change.New.Path
			ours, theirs := d.Files.Staged.FindStage(path, index.Ours), d.Files.Staged.FindStage(path, index.Theirs)
			if change.Status == changes.Unmerged && ours != nil && theirs != nil && strings.HasPrefix(path, d.Relative) {
				against := func(entry *index.Entry) changes.Change {
					return changes.Between(changes.Version{Path: path, Mode: entry.Mode, ID: entry.ID}, change.New)
				}
				d.PrintCombined(changes.Merged{against(ours), against(theirs)}, true)
				combined[path] = true
			}
		}
		return slices.DeleteFunc(list, func(change changes.Change) bool { return combined[change.New.Path] })
	})
}

// blobVersion describes a blob by the path and mode that its name, such as HEAD:a, gives it.
func blobVersion(r *repo.Repo, tip revwalk.Tip) changes.Version {
	path, mode, _ := revision.PathOf(r, tip.Name)
	return changes.Version{Path: cmp.Or(path, tip.Name), Mode: cmp.Or(mode, object.ModeFile), ID: tip.ID}
}

func (c *comparison) compareBlobs(r *repo.Repo) error {
	tips, paths := c.walk.Tips, c.walk.Paths
	old, new := blobVersion(r, tips[0]), changes.Version{}
	switch {
	case len(tips) == 2:
		new = blobVersion(r, tips[1])
	case len(tips) == 1 && len(paths) == 1:
		new = c.differ.Working(paths[0].Path)
	default:
		return command.Usagef("a blob is compared with another, or with one file")
	}
	return c.print(func() []changes.Change { return c.appendIfChanged(nil, old, new) })
}

func (c *comparison) appendIfChanged(list []changes.Change, old, new changes.Version) []changes.Change {
	if old.Mode == new.Mode && bytes.Equal(c.differ.Content(old), c.differ.Content(new)) {
		return list
	}
	return append(list, changes.Between(old, new))
}
