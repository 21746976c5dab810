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
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// addOptions are the flags of git add.
type addOptions struct {
	dryRun, verbose, force, trackedOnly, keepRemoved, intentOnly, renormalize, ignoreMissing bool
	// skipErrors goes on past a repository that has no commit.
	skipErrors bool
	// embeds adds a repository without a warning.
	embeds bool
	// sparse lets a sparse checkout take any path.
	sparse bool
	// chmod is "+x", "-x" or "".
	chmod string
}

func add(git *repo.Session) error {
	var options addOptions
	var patch, refresh bool
	var all, skipErrors *bool
	var file repo.PathspecFile
	words := git.Parse(file.Options(
		command.Set("-A --all", &all, new(true), "stage new, changed and removed files"),
		command.Set("--ignore-removal", &all, new(false), "do not stage removals"),
		command.Flag("-u --update", &options.trackedOnly, "stage tracked files only"),
		command.Flag("-p --patch", &patch, "ask about each hunk"),
		command.Flag("-f --force", &options.force, "stage ignored files too"),
		command.Flag("-n --dry-run", &options.dryRun, "only say what would be staged"),
		command.Flag("-v --verbose", &options.verbose, "say what is staged"),
		command.Flag("-N --intent-to-add", &options.intentOnly, "track new files without their content"),
		command.Flag("--renormalize", &options.renormalize, "convert the line endings of tracked files again"),
		command.Flag("--ignore-missing", &options.ignoreMissing, "let a pathspec match nothing"),
		command.Flag("--refresh", &refresh, "stage nothing, and only compare the files with the index"),
		command.Set("--ignore-errors", &skipErrors, new(true), "stage the rest if a path cannot be staged"),
		command.Flag("--no-warn-embedded-repo", &options.embeds, "add a repository without a warning"),
		command.Flag("--sparse", &options.sparse, "add new files even in a sparse checkout"),
		command.Text("--chmod=(+|-)x", &options.chmod, "set the staged executable bit"),
	)...)
	r := git.WorkRepo()
	if err := checkPopulated(r); err != nil {
		return err
	}
	options.keepRemoved = all != nil && !*all && !options.trackedOnly
	options.skipErrors = r.Config().Bool("add.ignoreErrors", r.Config().Bool("add.ignore-errors", false))
	if skipErrors != nil {
		options.skipErrors = *skipErrors
	}
	everything := all != nil && *all
	file.Excludes("--interactive/--patch", patch)
	switch words = file.Words(git, words); {
	case patch && options.dryRun:
		return errors.New("options '--dry-run' and '--interactive/--patch' cannot be used together")
	case patch:
		return ChooseHunks(r, r.Pathspec(words), StageHunks)
	case everything && options.trackedOnly:
		return errors.New("options '-A' and '-u' cannot be used together")
	case options.ignoreMissing && !options.dryRun:
		return errors.New("the option '--ignore-missing' requires '--dry-run'")
	case options.chmod != "" && options.chmod != "+x" && options.chmod != "-x":
		return fmt.Errorf("--chmod param '%s' must be either -x or +x", options.chmod)
	case len(words) == 0 && !everything && !options.trackedOnly && !options.renormalize:
		git.Notef("Nothing specified, nothing added.")
		git.Advise("addEmptyPathspec", "Maybe you wanted to say 'git add .'?"+howToSilence("addEmptyPathspec"))
		return nil
	case refresh:
		return refreshFiles(r, r.Pathspec(words))
	}
	return addFiles(r, r.Pathspec(words), options)
}

// checkPopulated refuses to run in the directory of a submodule that is not checked out.
func checkPopulated(r *repo.Repo) error {
	for dir := strings.TrimSuffix(r.Prefix, "/"); dir != ""; dir = index.Parent(dir) {
		if stages := r.Index().Stages(dir); len(stages) > 0 && stages[0].Mode == object.ModeSubmodule {
			return fmt.Errorf("in unpopulated submodule '%s'", dir)
		}
	}
	return nil
}

func refreshFiles(r *repo.Repo, spec pathspec.Set) error {
	return worktree.Edit(r, func(tx *worktree.Transaction) error {
		if unmatched := spec.Unmatched(tx.Staged.Paths()); len(unmatched) > 0 {
			return fmt.Errorf("pathspec '%s' did not match any files", unmatched[0].Original)
		}
		tx.Changes(spec)
		return nil
	})
}

const embeddedAdvice = `You've added another git repository inside your current repository.
Clones of the outer repository will not contain the contents of
the embedded repository and will not know how to obtain it.
If you meant to add a submodule, use:

	git submodule add <url> %[1]s

If you added this path by mistake, you can remove it from the
index with:

	git rm --cached %[1]s

See "git help submodule" for more information.`

func howToSilence(advice string) string {
	return "\nTurn this message off by running\n\"git config advice." + advice + " false\""
}

// addFiles stages the files that match spec. As in git, naming an ignored one fails after the rest are staged.
func addFiles(r *repo.Repo, spec pathspec.Set, options addOptions) error {
	var ignored []string
	err := worktree.Edit(r, func(tx *worktree.Transaction) (err error) {
		var untracked []string
		if !options.trackedOnly && !options.renormalize {
			untracked = tx.Others(worktree.Search{Pathspec: spec, NoStandardRules: options.force}).Untracked
		}
		if ignored, err = checkNamed(tx.Tree, spec, untracked, options); err != nil {
			return err
		}
		if !options.sparse {
			checkSkipped(tx.Tree, spec, untracked)
		}
		return stageAll(tx, spec, untracked, options)
	})
	if err != nil || len(ignored) == 0 {
		return err
	}
	r.Notef("The following paths are ignored by one of your .gitignore files:\n%s", strings.Join(ignored, "\n"))
	r.Advise("addIgnoredFile", "Use -f if you really want to add them."+howToSilence("addIgnoredFile"))
	return command.Exit(1)
}

// checkSkipped keeps add from passing in silence over what it is told to leave alone.
func checkSkipped(tree *worktree.Tree, spec pathspec.Set, untracked []string) {
	if len(untracked) > 0 {
		tree.RefuseSparse()
	}
	isSkipped := func(entry *index.Entry) bool { return entry.SkipWorktree }
	if !slices.ContainsFunc(tree.Staged.Entries, isSkipped) {
		return
	}
	others := &index.Index{Entries: slices.DeleteFunc(slices.Clone(tree.Staged.Entries), isSkipped)}
	tracked := tree.Staged.Paths()
	onlySkipped := slices.DeleteFunc(spec.Unmatched(untracked, others.Paths()), func(pattern *pathspec.Pattern) bool {
		return !slices.ContainsFunc(tracked, pattern.Match)
	})
	if len(onlySkipped) > 0 {
		adviseOfSkipped(tree.Repo, onlySkipped)
	}
}

// checkNamed refuses a pathspec that names nothing, and returns the ignored paths that were named.
func checkNamed(tree *worktree.Tree, spec pathspec.Set, untracked []string, options addOptions) ([]string, error) {
	var ignored []string
	for _, pattern := range spec.Unmatched(untracked, tree.Staged.Paths()) {
		_, exists := tree.Lstat(pattern.Path)
		if err := checkWay(tree, pattern.Path, pattern.Original); err != nil {
			return nil, err
		}
		if !exists && !options.ignoreMissing {
			return nil, fmt.Errorf("pathspec '%s' did not match any files", pattern.Original)
		}
		if top := topmostIgnored(tree, pattern.Path); top != "" && !options.force && !options.trackedOnly {
			ignored = append(ignored, top)
		}
	}
	slices.Sort(ignored)
	return slices.Compact(ignored), nil
}

// checkWay refuses a path that leads through a link or into a submodule. given is the user's word for it.
func checkWay(tree *worktree.Tree, name, given string) error {
	for dir := index.Parent(name); dir != ""; dir = index.Parent(dir) {
		if attr, _ := tree.Lstat(dir); attr.Mode.IsSymlink() {
			return fmt.Errorf("pathspec '%s' is beyond a symbolic link", given)
		}
		if stages := tree.Staged.Stages(dir); len(stages) > 0 && stages[0].Mode == object.ModeSubmodule {
			return fmt.Errorf("Pathspec '%s' is in submodule '%s'", given, dir)
		}
	}
	return nil
}

func topmostIgnored(tree *worktree.Tree, name string) (top string) {
	for ; name != "" && tree.IgnoreRule(name, tree.IsDir(name)).Ignores(); name = index.Parent(name) {
		top = name
	}
	return top
}

func stageAll(tx *worktree.Transaction, spec pathspec.Set, untracked []string, options addOptions) error {
	paths := tx.Outdated(spec)
	if options.renormalize {
		paths = slices.DeleteFunc(tx.Staged.Paths(), func(name string) bool {
			entry := tx.Staged.Find(name)
			return !spec.Match(name) || entry == nil || entry.SkipWorktree || entry.Mode == object.ModeSubmodule
		})
		tx.Renormalize = true
	}
	paths = slices.DeleteFunc(paths, func(name string) bool {
		if tx.Mode(name) == 0 {
			if options.keepRemoved && tx.Staged.Find(name) == nil {
				fatal.Stopf("unable to stat '%s': No such file or directory", name)
			}
			return options.keepRemoved
		}
		return options.intentOnly
	})
	tracked, advised := len(paths), false
	for _, name := range untracked {
		name, isRepository := strings.CutSuffix(name, "/")
		if isRepository && tx.Mode(name) == 0 {
			tx.Notef("error: '%s/' does not have a commit checked out", name)
			if !options.skipErrors {
				return errors.New("adding files failed")
			}
			tx.Status = 1
			continue
		}
		if isRepository && !options.embeds {
			tx.Notef("warning: adding embedded git repository: %s", name)
			if !advised {
				tx.Advise("addEmbeddedRepo", fmt.Sprintf(embeddedAdvice, name))
			}
			advised = true
		}
		paths = append(paths, name)
	}
	if options.dryRun || options.verbose {
		announce(tx.Tree, paths)
	}
	switch {
	case options.dryRun:
	case options.intentOnly:
		tx.Stage(paths[:tracked])
		tx.Staged.Add(tx.Placeholders(paths[tracked:])...)
	default:
		tx.Stage(paths)
	}
	if options.chmod != "" {
		changeModes(tx.Tree, spec, options)
	}
	return nil
}

func changeModes(tree *worktree.Tree, spec pathspec.Set, options addOptions) {
	for _, entry := range tree.Staged.Entries {
		if options.dryRun {
			entry = new(*entry)
		}
		if spec.Match(entry.Path) && !entry.SkipWorktree && !setExecutable(entry, options.chmod) {
			tree.Notef("error: cannot chmod %s '%s'", options.chmod, entry.Path)
			tree.Status = 255 // git's -1
		}
	}
}

func announce(tree *worktree.Tree, paths []string) {
	for _, name := range paths {
		if tree.Mode(name) == 0 {
			tree.Stdout.Printf("remove '%s'\n", name)
		} else {
			tree.Stdout.Printf("add '%s'\n", name)
		}
	}
}

// setExecutable applies "+x" or "-x", and reports whether the entry is a file, which can take it.
func setExecutable(entry *index.Entry, change string) bool {
	if !entry.Mode.IsFile() {
		return false
	}
	entry.Mode = object.ModeFile
	if change == "+x" {
		entry.Mode = object.ModeExecutable
	}
	return true
}
