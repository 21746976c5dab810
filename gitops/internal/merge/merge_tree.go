package merge

import (
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// mergeTree tries a merge without touching the index or the files. A conflict gives status 1.
func mergeTree(git *repo.Session) error {
	var namesOnly, unrelated, always, never bool
	names := git.Parse(
		command.Implied("--write-tree", "the merged tree is always stored"),
		command.Flag("--name-only", &namesOnly, "list only the paths in conflict"),
		command.Flag("--messages", &always, "tell what happened, even with no conflict"),
		command.Flag("--no-messages", &never, "never tell it"),
		command.Flag("--allow-unrelated-histories", &unrelated, "merge commits with no common ancestor"),
	)
	if len(names) != 2 {
		return command.Usagef("two commits are needed: the form with a base tree is not supported")
	}
	r := git.Repo()
	var tips [2]object.ID
	for i, name := range names {
		var ok bool
		if tips[i], ok = revision.Commit(r, name); !ok {
			git.Notef("merge-tree: %s - not something we can merge", name)
			return command.Exit(1)
		}
	}
	if !unrelated && len(revision.MergeBases(r, tips[0], tips[1])) == 0 {
		return errors.New("refusing to merge unrelated histories")
	}
	options := Options{Labels: Labels{Ours: names[0], Theirs: names[1]}}
	result := mergeCommits(worktree.Open(r), tips[:1], r.Objects.Commit(tips[0]).Tree, tips[1], options)
	git.Stdout.Line(result.Tree(r).String())
	result.listConflicts(r, namesOnly)
	if !never && (always || !result.Clean()) {
		git.Stdout.Line(strings.Join(append([]string{""}, result.Messages...), "\n"))
	}
	if !result.Clean() {
		return command.Exit(1)
	}
	return nil
}

func (r *Result) listConflicts(in *repo.Repo, namesOnly bool) {
	if namesOnly {
		for _, path := range (&index.Index{Entries: r.Conflicts}).Unmerged() {
			in.Stdout.Line(in.Quote(in.Relative(path)))
		}
		return
	}
	for _, entry := range r.Conflicts {
		in.Stdout.Printf("%s %s %d\t%s\n", entry.Mode, entry.ID, entry.Stage, in.Quote(in.Relative(entry.Path)))
	}
}
