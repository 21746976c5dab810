package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/stage"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// restorer copies some paths from a tree or the index.
type restorer struct {
	*repo.Repo
	// source is "" for the index.
	source, style string
	// staged and working are the destinations.
	staged, working bool
	// prune removes what the source lacks.
	prune bool
	// overlay is its opposite, if the command line says.
	overlay                *bool
	patch, quiet           bool
	submodules             submodule.Follower
	force, merge, counting bool
	// side is the stage to take of a conflict, or 0.
	side int

	updated, recreated int
}

func (f *restorer) options() []command.Option {
	return []command.Option{
		command.Set("-2 --ours", &f.side, index.Ours, "take our side of a conflict"),
		command.Set("-3 --theirs", &f.side, index.Theirs, "take their side"),
		command.Flag("-p --patch", &f.patch, "ask about each hunk"),
		command.Set("--overlay", &f.overlay, new(true), "remove no file that the source lacks"),
	}
}

func runRestore(git *repo.Session) error {
	f := restorer{prune: true}
	var file repo.PathspecFile
	var staged, working *bool
	words := git.Parse(file.Options(append(f.options(),
		command.Text("-s --source=TREE", &f.source, "take the files from this tree"),
		command.Set("-S --staged", &staged, new(true), "restore the index"),
		command.Set("-W --worktree", &working, new(true), "restore the working files"),
		command.Flag("-m --merge", &f.merge, "write a conflict's markers again"),
		command.Func("--conflict=STYLE", func(style string) error {
			f.style, f.merge = style, true
			return nil
		}, "as --merge, with merge, diff3 or zdiff3 markers"),
		command.Flag("--ignore-unmerged", &f.force, "skip the paths in conflict"),
		command.Flag("-q --quiet", &f.quiet, "print only errors"),
		command.Implied("--progress --no-progress", "there is no progress to show"),
		f.submodules.Option(),
	)...)...)
	f.Repo, f.staged = git.WorkRepo(), staged != nil && *staged
	f.working = working != nil && *working || working == nil && staged == nil
	if !f.staged && !f.working {
		return errors.New("neither '--staged' or '--worktree' is specified")
	}
	file.Excludes("--patch", f.patch)
	if words = file.Words(git, words); len(words) == 0 && !f.patch {
		return errors.New("you must specify path(s) to restore")
	}
	if f.staged {
		f.source = cmp.Or(f.source, refs.Head)
	}
	return f.run(words)
}

// chooseHunks is --patch. source is "" for the index.
func chooseHunks(r *repo.Repo, spec pathspec.Set, source string, toIndex, toFiles bool) error {
	if source == "" {
		return stage.ChooseHunks(r, spec, stage.DiscardHunks)
	}
	tree, ok := revision.Tree(r, source)
	if !ok && source != refs.Head {
		return fmt.Errorf("could not resolve %s", source)
	}
	action := stage.RestoreHunks(cmp.Or(tree, object.EmptyTree), source == refs.Head, toIndex, toFiles)
	return stage.ChooseHunks(r, spec, action)
}

func (f *restorer) checkOptions() error {
	switch {
	case f.patch && f.overlay != nil && *f.overlay:
		return errors.New("options '-p' and '--overlay' cannot be used together")
	case f.patch && (f.force || f.merge):
		return errors.New("'--patch' cannot be used with '--force', '--ignore-unmerged' or '--merge'")
	case !f.working && (f.side != 0 || f.merge):
		return errors.New("'--ours', '--theirs', '--merge' or '--conflict' cannot be used with --staged")
	case f.force && (f.merge || f.side != 0), f.merge && f.side != 0:
		return errors.New("git checkout: --ours/--theirs, --force and --merge are incompatible when\n" +
			"checking out of the index.")
	}
	return checkStyle(f.style)
}

func (f *restorer) run(words []string) error {
	spec, origin := f.Pathspec(words), "the index"
	if err := f.checkOptions(); err != nil {
		return err
	}
	if f.patch {
		return chooseHunks(f.Repo, spec, f.source, f.staged, f.working)
	}
	if f.overlay != nil {
		f.prune = !*f.overlay
	}
	restore := func(tx *worktree.Transaction) error {
		if f.source == "" {
			return f.fromIndex(tx, spec)
		}
		tree, ok := revision.Tree(f.Repo, f.source)
		if !ok {
			return fmt.Errorf("could not resolve %s", f.source)
		}
		if f.side != 0 || f.merge {
			return errors.New("'--merge', '--ours', or '--theirs' cannot be used when checking out of a tree")
		}
		origin = f.Abbrev(tree)
		return f.fromTree(tx, tx.Files(tree), spec)
	}
	err := worktree.Edit(f.Repo, func(tx *worktree.Transaction) error {
		if !f.working {
			return restore(tx)
		}
		tx.AssumesNothing = true
		return f.submodules.Around(tx, spec, true, func() error { return restore(tx) })
	})
	if err != nil {
		return err
	}
	if f.counting && f.recreated > 0 {
		f.Notef("Recreated %s", repo.Plural(f.recreated, "merge conflict"))
	}
	if f.counting && (f.updated > 0 || f.recreated == 0) {
		f.Notef("Updated %s from %s", repo.Plural(f.updated, "path"), origin)
	}
	if head := f.HeadID().String(); !f.Hook("post-checkout", "", head, head, "0") {
		return command.Exit(1)
	}
	return nil
}

func (f *restorer) fromTree(tx *worktree.Transaction, files []object.Entry, spec pathspec.Set) error {
	var tracked []string
	if f.prune {
		tracked = tx.Staged.Paths()
	}
	if err := f.RequireKnown(spec, object.Names(files), tracked); err != nil {
		return err
	}
	for _, path := range tx.Staged.Unmerged() {
		if f.working && f.prune && spec.Match(path) && !slices.Contains(object.Names(files), path) {
			return f.Failf("path '%s' is unmerged", path)
		}
	}
	switch {
	case !f.working:
		tx.ResetIndex(files, spec)
	case f.staged:
		f.updated = tx.Restore(files, spec, f.prune)
	default:
		staged := tx.Staged.Clone()
		tx.Restore(files, spec, f.prune)
		tx.Staged = staged
	}
	return nil
}

func (f *restorer) fromIndex(tx *worktree.Transaction, spec pathspec.Set) (err error) {
	if f.merge {
		for path := range tx.Staged.Resolved {
			if spec.Match(path) {
				tx.Staged.Unresolve(path)
			}
		}
	}
	var known []string
	for _, entry := range tx.Staged.Entries {
		if !entry.SkipWorktree {
			known = append(known, entry.Path)
		}
	}
	if err := f.RequireKnown(spec, known); err != nil {
		return err
	}
	var written []*index.Entry
	for _, change := range tx.Changes(spec) {
		written = append(written, change.Entry)
	}
	for _, path := range tx.Staged.Unmerged() {
		switch side := tx.Staged.FindStage(path, f.side); {
		case !spec.Match(path), f.force && f.quiet:
		case f.force:
			f.Notef("warning: path '%s' is unmerged", path)
		case side != nil:
			written = append(written, index.NewEntry(side.Version()))
		case f.side != 0 && f.prune:
			tx.Remove(path)
		case f.side != 0:
			err = f.Failf("path '%s' does not have %s version", path, [...]string{"our", "their"}[f.side-index.Ours])
		case f.merge:
			err = cmp.Or(f.recreateConflict(tx, path), err)
		default:
			err = f.Failf("path '%s' is unmerged", path)
		}
	}
	f.updated = len(written)
	if err == nil {
		tx.Checkout(written...)
	}
	return err
}

func (f *restorer) recreateConflict(tx *worktree.Transaction, path string) error {
	var versions [3]object.Entry
	for _, entry := range tx.Staged.Stages(path) {
		versions[entry.Stage-1] = entry.Version()
	}
	if versions[1].Mode == 0 || versions[2].Mode == 0 {
		return f.Failf("path '%s' does not have all necessary versions", path)
	}
	options := merge.Options{Style: f.style, Labels: merge.Labels{Base: "base", Ours: "ours", Theirs: "theirs"}}
	tx.Checkout(index.NewEntry(merge.File(tx.Tree, path, versions, options)))
	f.recreated++
	return nil
}
