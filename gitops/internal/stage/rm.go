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
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func remove(git *repo.Session) error {
	var cached, force, recursive, dryRun, quiet, ignoreUnmatched, sparse bool
	var file repo.PathspecFile
	words := git.Parse(file.Options(
		command.Flag("--cached", &cached, "remove from the index only"),
		command.Flag("-f --force", &force, "remove even files with changes"),
		command.Flag("-r", &recursive, "remove directories"),
		command.Flag("-n --dry-run", &dryRun, "only say what would be removed"),
		command.Flag("-q --quiet", &quiet, "do not list the files"),
		command.Flag("--sparse", &sparse, "remove the paths that are marked skip-worktree too"),
		command.Flag("--ignore-unmatch", &ignoreUnmatched, "let a pathspec match nothing"),
	)...)
	r := git.WorkRepo()
	if words = file.Words(git, words); len(words) == 0 {
		return errors.New("No pathspec was given. Which files should I remove?")
	}
	spec := r.PathspecHere(words)
	var paths []string
	err := worktree.Edit(r, func(tx *worktree.Transaction) error {
		var dirs, skipped []string
		for _, name := range tx.Staged.Paths() {
			switch entry := tx.Staged.Stages(name)[0]; {
			case !spec.Match(entry.Path):
			case entry.SkipWorktree && !sparse:
				skipped = append(skipped, entry.Path)
			case entry.Mode == object.ModeSubmodule:
				dirs = append(dirs, name)
				fallthrough
			default:
				paths = append(paths, name)
			}
		}
		if unmatched := spec.Unmatched(paths, skipped); len(unmatched) > 0 && !ignoreUnmatched {
			return fmt.Errorf("pathspec '%s' did not match any files", unmatched[0].Original)
		}
		if unmatched := spec.Unmatched(paths); len(unmatched) > 0 && !ignoreUnmatched {
			adviseOfSkipped(r, unmatched)
		}
		if len(dirs) > 0 {
			fatal.Check(submodule.CheckStaged(tx.Tree))
		}
		for _, pattern := range spec {
			if !recursive && !pattern.Exclude && len(tx.Staged.Below(pattern.Path)) > 0 {
				return fmt.Errorf("not removing '%s' recursively without -r", pattern.Original)
			}
		}
		if !force {
			if err := checkRemovable(tx.Tree, paths, cached); err != nil {
				return err
			}
		}
		if !dryRun && !cached {
			if err := removeFiles(tx, paths, dirs); err != nil {
				return err
			}
		}
		if !dryRun {
			tx.Staged.Remove(paths...)
		}
		return nil
	})
	for i := 0; err == nil && !quiet && i < len(paths); i++ {
		git.Stdout.Printf("rm '%s'\n", paths[i])
	}
	return err
}

// adviseOfSkipped fails the command over patterns that match only what is marked skip-worktree.
func adviseOfSkipped(r *repo.Repo, patterns pathspec.Set) {
	r.Notef("The following paths and/or pathspecs matched paths that exist\n" +
		"outside of your sparse-checkout definition, so will not be\nupdated in the index:")
	for _, pattern := range patterns {
		r.Notef("%s", pattern.Original)
	}
	r.Advise("updateSparsePath", "If you intend to update such entries, try one of the following:\n"+
		"* Use the --sparse option.\n* Disable or modify the sparsity rules.\n"+
		`Disable this message with "git config advice.updateSparsePath false"`)
	r.Status = 1
}

// removeFiles removes working files, of which those in submodules are directories.
func removeFiles(tx *worktree.Transaction, paths, submodules []string) error {
	for _, name := range paths {
		if tx.IsDir(name) && !slices.Contains(submodules, name) {
			return fmt.Errorf("git rm: '%s': Is a directory", name)
		}
	}
	// Removing .gitmodules comes first, since there is then nothing to edit.
	tx.Remove(slices.DeleteFunc(slices.Clone(paths), tx.IsDir)...)
	return submodule.Remove(tx, submodules)
}

// checkRemovable refuses to drop content that is held nowhere else.
func checkRemovable(tree *worktree.Tree, paths []string, cached bool) (err error) {
	var both, staged, local []string
	head := tree.HeadTree()
	for _, name := range paths {
		entry := tree.Staged.Find(name)
		if ours := tree.Staged.FindStage(name, index.Ours); ours != nil && ours.Mode == object.ModeSubmodule {
			if _, populated := tree.NestedHead(name); populated {
				entry = index.NewEntry(ours.Version())
			}
		}
		if entry == nil || tree.Mode(name) == 0 {
			continue
		}
		committed, _ := tree.Objects.Lookup(head, name)
		isStaged := committed.ID != entry.ID || committed.Mode != entry.Mode
		_, isModified := tree.Compare(entry)
		isModified = isModified || entry.Mode == object.ModeSubmodule && submodule.HoldsWork(tree, name)
		switch {
		case isStaged && isModified && !(cached && entry.IntentToAdd):
			both = append(both, name)
		case isStaged && !cached:
			staged = append(staged, name)
		case isModified && !cached:
			local = append(local, name)
		}
	}
	const keepOrForce = "use --cached to keep the file, or -f to force removal"
	refuse := func(names []string, what, advice string) {
		if len(names) == 0 {
			return
		}
		subject := "file has"
		if len(names) > 1 {
			subject = "files have"
		}
		err = tree.Failf("the following %s %s:\n    %s", subject, what, strings.Join(names, "\n    "))
		if tree.Config().Bool("advice.rmHints", true) {
			tree.Notef("(%s)", advice)
		}
	}
	refuse(both, "staged content different from both the\nfile and the HEAD", "use -f to force removal")
	refuse(staged, "changes staged in the index", keepOrForce)
	refuse(local, "local modifications", keepOrForce)
	return err
}
