package checkout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

type resetter struct {
	*repo.Repo
	mode                            string
	quiet, intent, patch, noRefresh bool
	submodules                      submodule.Follower
}

func runReset(git *repo.Session) error {
	var c resetter
	var file repo.PathspecFile
	before, paths, dashes := git.ParseDashes(file.Options(
		command.Set("--soft", &c.mode, "soft", "move only the branch"),
		command.Set("--mixed", &c.mode, "mixed", "and the index"),
		command.Set("--hard", &c.mode, "hard", "and the files, discarding changes"),
		command.Set("--merge", &c.mode, "merge", "and the files, keeping unstaged changes"),
		command.Set("--keep", &c.mode, "keep", "and the files, keeping all local changes"),
		command.Flag("-N --intent-to-add", &c.intent, "keep tracking the files that are unstaged"),
		command.Flag("-p --patch", &c.patch, "ask about each staged hunk"),
		command.Flag("-q --quiet", &c.quiet, "print only errors"),
		command.Flag("--no-refresh", &c.noRefresh, "do not compare the files with the index afterwards"),
		c.submodules.Option(),
	)...)
	c.Repo = git.Repo()
	name := refs.Head
	if len(before) > 0 {
		_, isTree := revision.Tree(c.Repo, before[0])
		switch exists := c.Exists(before[0]); {
		case dashes || isTree && !exists:
			name, before = before[0], before[1:]
		case isTree:
			return revision.BothError(before[0])
		case !exists && !strings.ContainsAny(before[0], "*?[") && !strings.HasPrefix(before[0], ":"):
			return revision.NeitherError(before[0])
		}
	}
	file.Excludes("--patch", c.patch)
	paths = file.Words(git, append(before, paths...))
	switch mixed := c.mode == "" || c.mode == "mixed"; {
	case mixed && c.IsBare() && c.WorkTree == "":
		return errors.New("mixed reset is not allowed in a bare repository")
	case mixed:
		c.noRefresh = c.noRefresh || c.WorkTree == ""
	case c.mode != "soft":
		git.WorkRepo()
	}
	switch {
	case c.intent && c.mode != "" && c.mode != "mixed":
		return errors.New("the option '-N' requires '--mixed'")
	case c.patch && c.mode != "":
		return errors.New("options '--patch' and '--{hard,mixed,soft}' cannot be used together")
	case c.patch:
		return chooseHunks(c.Repo, c.Pathspec(paths), name, true, false)
	case len(paths) > 0:
		return c.resetPaths(name, paths)
	}
	return c.resetHead(name)
}

func (c *resetter) resetPaths(name string, paths []string) error {
	if c.mode != "" && c.mode != "mixed" {
		return fmt.Errorf("Cannot do %s reset with paths.", c.mode)
	}
	if c.mode == "mixed" {
		c.Notef("warning: --mixed with paths is deprecated; use 'git reset -- <paths>' instead.")
	}
	tree, ok := revision.Tree(c.Repo, name)
	if !ok && name != refs.Head {
		return fmt.Errorf("Failed to resolve '%s' as a valid tree.", name)
	}
	return worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
		c.unstage(tx, tree, c.Pathspec(paths))
		return nil
	})
}

func (c *resetter) unstage(tx *worktree.Transaction, tree object.ID, spec pathspec.Set) {
	before := tx.Staged.Paths()
	tx.IsReset = true
	tx.ResetIndex(tx.Files(tree), spec)
	if c.intent {
		tx.Staged.Add(tx.Placeholders(slices.DeleteFunc(before, tx.Staged.Has))...)
	}
	if c.noRefresh {
		return
	}
	for i, path := range tx.Outdated(nil) {
		if c.quiet {
			break
		}
		if i == 0 {
			c.Stdout.Line("Unstaged changes after reset:")
		}
		letter := "M"
		switch entry, mode := tx.Staged.Find(path), tx.Mode(path); {
		case entry == nil:
			letter = "U"
		case mode == 0:
			letter = "D"
		case entry.IntentToAdd:
			letter = "A"
		case !mode.SameKind(entry.Mode):
			letter = "T"
		}
		c.Stdout.Line(letter + "\t" + path)
	}
}

func (c *resetter) resetHead(name string) error {
	old := c.HeadID()
	target, ok := revision.Commit(c.Repo, name)
	if !ok && name != refs.Head {
		return fmt.Errorf("Failed to resolve '%s' as a valid revision.", name)
	}
	if (c.mode == "soft" || c.mode == "keep") && (c.HasState("MERGE_HEAD") || len(c.Index().Unmerged()) > 0) {
		return fmt.Errorf("Cannot do a %s reset in the middle of a merge.", c.mode)
	}
	moveHead := func() error {
		if !ok {
			return nil
		}
		message := "reset: moving to " + name
		if action := c.ReflogAction(""); action != "" {
			message = action + ": updating HEAD"
		}
		return c.JumpHead(old, target, message)
	}
	var err error
	if c.mode == "soft" {
		err = moveHead()
	} else {
		err = worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
			defer tx.Finally(moveHead)
			if c.mode == "" || c.mode == "mixed" {
				c.unstage(tx, c.Objects.TreeOf(target), nil)
				return nil
			}
			return c.submodules.Around(tx, nil, c.mode == "hard", func() error {
				return c.resetFiles(tx, c.Objects.TreeOf(target), name)
			})
		})
	}
	if err != nil {
		return err
	}
	if c.mode == "hard" && !c.quiet && ok {
		c.Stdout.Line("HEAD is now at " + c.Oneline(target))
	}
	commit.SaveAutostash(c.Repo, "MERGE_AUTOSTASH", "")
	commit.ClearOperation(c.Repo)
	return nil
}

func (c *resetter) resetFiles(tx *worktree.Transaction, tree object.ID, name string) (err error) {
	switch c.mode {
	case "hard":
		tx.AssumesNothing = true
		err = fatal.Catch(func() error { tx.Reset(tree); return nil })
	case "merge":
		err = tx.SwitchFiles(tx.StagedFiles(), tx.Files(tree))
	case "keep":
		err = tx.Switch(c.HeadTree(), tree)
		tx.ResetIndex(tx.Files(tree), nil)
	}
	if obstacles, ok := errors.AsType[*worktree.Obstacles](err); ok {
		c.Notef("error: %w", obstacles)
		return fmt.Errorf("Could not reset index file to revision '%s'.", name)
	}
	return err
}
