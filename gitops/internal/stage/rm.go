package stage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func remove(git *repo.Session) error {
	var cached, force, recursive, dryRun, quiet, ignoreUnmatched bool
	var file repo.PathspecFile
	words := git.Parse(file.Options(
		command.Flag("--cached", &cached, "remove from the index only"),
		command.Flag("-f --force", &force, "remove even files with changes"),
		command.Flag("-r", &recursive, "remove directories"),
		command.Flag("-n --dry-run", &dryRun, "only say what would be removed"),
		command.Flag("-q --quiet", &quiet, "do not list the files"),
		command.Flag("--ignore-unmatch", &ignoreUnmatched, "let a pathspec match nothing"),
	)...)
	r := git.WorkRepo()
	if words = file.Words(git, words); len(words) == 0 {
		return errors.New("No pathspec was given. Which files should I remove?")
	}
	spec := r.Pathspec(words)
	var paths []string
	err := worktree.Edit(r, func(tx *worktree.Transaction) error {
		paths = slices.DeleteFunc(tx.Staged.Paths(), func(name string) bool { return !spec.Match(name) })
		if unmatched := spec.Unmatched(paths); len(unmatched) > 0 && !ignoreUnmatched {
			return fmt.Errorf("pathspec '%s' did not match any files", unmatched[0].Original)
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
			tx.Remove(paths...)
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

// checkRemovable refuses to drop content that is held nowhere else.
func checkRemovable(tree *worktree.Tree, paths []string, cached bool) (err error) {
	var both, staged, local []string
	head := tree.HeadTree()
	for _, name := range paths {
		entry := tree.Staged.Find(name)
		if entry == nil || tree.Mode(name) == 0 {
			continue
		}
		committed, _ := tree.Objects.Lookup(head, name)
		isStaged := committed.ID != entry.ID || committed.Mode != entry.Mode
		switch _, isModified := tree.Compare(entry); {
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
		subject := "file has"
		if len(names) > 0 {
			if len(names) > 1 {
				subject = "files have"
			}
			err = tree.Failf("the following %s %s:\n    %s\n(%s)", subject, what, strings.Join(names, "\n    "), advice)
		}
	}
	refuse(both, "staged content different from both the\nfile and the HEAD", "use -f to force removal")
	refuse(staged, "changes staged in the index", keepOrForce)
	refuse(local, "local modifications", keepOrForce)
	return err
}
