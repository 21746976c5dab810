package stage

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/pathname"
)

func move(git *repo.Session) error {
	var force, skipErrors, dryRun, verbose bool
	words := git.Parse(
		command.Flag("-f --force", &force, "replace a file at the destination"),
		command.Flag("-k", &skipErrors, "skip what cannot be moved"),
		command.Flag("-n --dry-run", &dryRun, "only say what would be moved"),
		command.Flag("-v --verbose", &verbose, "say what is moved"),
	)
	r := git.WorkRepo()
	if len(words) < 2 {
		return command.Usagef("a source and a destination are needed")
	}
	sources, last := words[:len(words)-1], words[len(words)-1]
	return worktree.Edit(r, func(tx *worktree.Transaction) error {
		tx.RefuseSparse()
		destination := r.TreePath(last)
		intoDir := tx.IsDir(destination)
		if !intoDir && len(sources) > 1 {
			return fmt.Errorf("destination '%s' is not a directory", destination+trailingSlash(last))
		}
		taken := map[string]bool{}
		var submodules submodule.Move
		for _, word := range sources {
			from, to := r.TreePath(word), destination
			if intoDir {
				to = path.Join(destination, path.Base(from))
			} else if !tx.IsDir(from) {
				to += trailingSlash(last)
			}
			if dryRun {
				git.Stdout.Printf("Checking rename of '%s' to '%s'\n", from, to)
			}
			problem := checkMove(tx.Tree, from, to, force, taken)
			if problem != "" && skipErrors {
				continue
			}
			if problem != "" {
				return fmt.Errorf("%s, source=%s, destination=%s", problem, from, to)
			}
			taken[to] = true
			if dryRun || verbose {
				git.Stdout.Printf("Renaming %s to %s\n", from, to)
			}
			if !dryRun {
				moveTracked(tx, from, to, &submodules)
			}
		}
		submodules.Finish(tx)
		if !dryRun && len(taken) > 0 {
			tx.Changes(pathspec.Literal(destination)) // a rename changes the attributes that the index has
		}
		return nil
	})
}

func trailingSlash(word string) string { return word[len(strings.TrimSuffix(word, "/")):] }

// checkMove returns why a move is refused, or "".
func checkMove(tree *worktree.Tree, from, to string, force bool, taken map[string]bool) string {
	source, exists := tree.Lstat(from)
	target, occupied := tree.Lstat(to)
	entries := slices.Concat(tree.Staged.Stages(from), tree.Staged.Below(from))
	switch isDir := source.Mode.IsDir(); {
	case !exists:
		return "bad source"
	case pathname.IsWithin(to, from):
		return "can not move directory into itself"
	case isDir && occupied:
		return "cannot move directory over file"
	case isDir && len(entries) == 0:
		return "source directory is empty"
	case len(entries) == 0:
		return "not under version control"
	case slices.ContainsFunc(entries, func(entry *index.Entry) bool { return entry.Stage != index.Merged }):
		return "conflicted"
	case taken[to]:
		return "multiple sources for the same target"
	case occupied && !force:
		return "destination exists"
	case target.Mode.IsDir():
		return "Cannot overwrite"
	case strings.HasSuffix(to, "/"):
		return "destination directory does not exist"
	}
	return ""
}

func moveTracked(tx *worktree.Transaction, from, to string, submodules *submodule.Move) {
	if !tx.IsDir(index.Parent(to)) {
		fatal.Stopf("renaming '%s' failed: No such file or directory", from)
	}
	var old []string
	var moved []*index.Entry
	for _, entry := range slices.Concat(tx.Staged.Stages(from), tx.Staged.Below(from)) {
		renamed := *entry
		renamed.Path = to + entry.Path[len(from):]
		old, moved = append(old, entry.Path), append(moved, &renamed)
		if entry.Mode == object.ModeSubmodule {
			fatal.Check(submodule.CheckStaged(tx.Tree))
			submodules.Plan(tx.Tree, entry.Path, renamed.Path)
		}
	}
	tx.Move(from, to)
	tx.Staged.Remove(old...)
	tx.Staged.Add(moved...)
}
