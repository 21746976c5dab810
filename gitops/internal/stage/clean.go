package stage

import (
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/ignore"
)

func clean(git *repo.Session) error {
	var dirs, dryRun, quiet, ignoredOnly bool
	force := 0
	search := worktree.Search{Collapse: true, EmptyDirs: true, Ignored: true, SplitMixed: true, Rules: &ignore.Rules{}}
	words := git.Parse(
		command.Do("-f --force", func() { force++ }, "really remove; twice, also repositories within the tree").
			Negated(func() { force = 0 }),
		command.Flag("-d", &dirs, "remove untracked directories too"),
		command.Flag("-n --dry-run", &dryRun, "only say what would be removed"),
		command.Flag("-q --quiet", &quiet, "do not list the files"),
		command.Flag("-x", &search.NoStandardRules, "remove ignored files too"),
		command.Flag("-X", &ignoredOnly, "remove only ignored files"),
		command.Func("-e --exclude=PATTERN", func(pattern string) error {
			search.Rules.Add(ignore.NewRule(pattern, false))
			return nil
		}, "also ignore what matches PATTERN"),
	)
	r := git.WorkRepo()
	if search.NoStandardRules && ignoredOnly {
		return errors.New("options '-x' and '-X' cannot be used together")
	}
	if force == 0 && !dryRun && r.Config().Bool("clean.requireForce", true) {
		how := "defaults"
		if _, isSet := r.Config().Lookup("clean.requireForce"); isSet {
			how = "set"
		}
		return errors.New("clean.requireForce " + how + " to true and neither -i, -n, nor -f given; refusing to clean")
	}
	search.Pathspec, search.SplitAtRepositories = r.PathspecHere(words), force < 2
	tree := worktree.Open(r)
	found := tree.Others(search)
	if ignoredOnly {
		found.Untracked = found.Ignored
	}
	for _, name := range found.Untracked {
		if dir, isDir := strings.CutSuffix(name, "/"); isDir {
			if !dirs && len(words) == 0 {
				continue
			}
			if _, nested := tree.NestedHead(dir); nested && force < 2 {
				announceSkipped(tree, dir, dryRun, quiet)
				continue
			}
		} else if !dirs && len(words) == 0 && !ignoredOnly && inUntrackedDir(tree, name) {
			continue
		}
		sweep(r, name, dryRun, quiet)
	}
	return nil
}

// announceSkipped names a repository that keeps the directory around it from being removed.
func announceSkipped(tree *worktree.Tree, dir string, dryRun, quiet bool) {
	verb := "Skipping"
	if dryRun {
		verb = "Would skip"
	}
	if !quiet && inUntrackedDir(tree, dir) {
		tree.Stdout.Printf("%s repository %s\n", verb, tree.Show(dir))
	}
}

func inUntrackedDir(tree *worktree.Tree, name string) bool {
	dir := index.Parent(name)
	return dir != "" && len(tree.Staged.Below(dir)) == 0
}

// sweep removes a file or a directory. Of the current directory it removes only what is inside.
func sweep(r *repo.Repo, name string, dryRun, quiet bool) {
	if name == r.Prefix {
		for _, entry := range lockfile.List(r.FS, r.FullPath(name)) {
			if entry.Mode.IsDir() {
				entry.Name += "/"
			}
			sweep(r, name+entry.Name, dryRun, quiet)
		}
		return
	}
	verb := "Would remove"
	if !dryRun {
		if err := r.FS.RemoveAll(r.FullPath(name)); err != nil {
			r.Notef("warning: failed to remove %s: %w", r.Show(name), err)
			r.Status = 1
			return
		}
		verb = "Removing"
	}
	if !quiet {
		r.Stdout.Printf("%s %s\n", verb, r.Show(name))
	}
}
