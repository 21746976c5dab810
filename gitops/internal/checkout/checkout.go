// Package checkout holds the subcommands that change the working files to match a commit or the index.
package checkout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "checkout", Usage: "[OPTION]... [BRANCH] [--] [PATH]...", Summary: "Switch or restore.", Run: runCheckout},
	{Name: "switch", Usage: "[OPTION]... [BRANCH]", Summary: "Switch branches.", Run: runSwitch},
	{Name: "restore", Usage: "[OPTION]... PATHSPEC...", Summary: "Restore files, or unstage them.", Run: runRestore},
	{Name: "reset", Usage: "[OPTION]... [COMMIT] [--] [PATH]...", Summary: "Move the branch, or unstage.", Run: runReset},
	{
		Name: "worktree", Usage: "add|list|remove|prune|move|lock|unlock ...", Summary: "Manage working trees.",
		Run: runWorktree,
	},
}

func runCheckout(git *repo.Session) error {
	var s switcher
	var file repo.PathspecFile
	files := restorer{working: true}
	options := append(slices.Concat(s.options("-b", "-B"), files.options()),
		command.Flag("-l", &s.startLog, "keep a reflog of the new branch, whatever the settings say"))
	before, paths, dashes := git.ParseDashes(file.Options(options...)...)
	s.Repo = git.WorkRepo()
	if dashes && len(before) > 1 {
		return fmt.Errorf("only one reference expected, %d given.", len(before))
	}
	var name string
	if len(before) > 0 && (dashes || s.namesRevision(before)) {
		name, before = before[0], before[1:]
		if !dashes && len(before) > 0 && s.Exists(name) {
			return revision.BothError(name)
		}
	}
	file.Excludes("--detach", s.detach)
	file.Excludes("--patch", files.patch)
	paths = file.Words(git, append(before, paths...))
	if len(paths) == 0 && !files.patch {
		if files.side != 0 {
			return errors.New("'--ours/--theirs' cannot be used with switching branches")
		}
		if files.overlay != nil {
			return errors.New("'--[no]-overlay' cannot be used with switching branches")
		}
		s.alwaysCompare = len(git.Args) != 2 || git.Args[0] != "-b"
		return s.run(name)
	}
	switch {
	case s.track != branch.TrackDefault && (name != "" || s.create == ""):
		return errors.New("'--track' cannot be used with updating paths")
	case s.create != "" && name == "" && len(paths) == 1:
		return fmt.Errorf("'%s' is not a commit and a branch '%s' cannot be created from it", paths[0], s.create)
	case s.create != "":
		return fmt.Errorf("Cannot update paths and switch to branch '%s' at the same time.", s.create)
	case s.detach && files.patch:
		return errors.New("'--patch' cannot be used with '--detach'")
	case s.detach:
		return fmt.Errorf("git checkout: --detach does not take a path argument '%s'", paths[0])
	}
	if base, ok := commitNamed(s.Repo, name); ok && strings.Contains(name, "...") {
		name = base.String()
	}
	unborn := files.patch && name == refs.Head
	if _, ok := revision.Tree(s.Repo, revision.ExpandDash(name)); name != "" && !ok && !unborn {
		return fmt.Errorf("invalid reference: %s", name)
	}
	files.Repo, files.source = s.Repo, revision.ExpandDash(name)
	files.staged, files.counting = name != "", !dashes && !s.quiet
	files.force, files.merge, files.style = s.force, s.merge, s.style
	files.quiet, files.submodules = s.quiet, s.submodules
	return files.run(paths)
}

// namesRevision reports whether the first of some words with no "--" among them is not a path.
func (s *switcher) namesRevision(words []string) bool {
	if _, ok := revision.Tree(s.Repo, revision.ExpandDash(words[0])); ok {
		return true
	}
	if _, ok := commitNamed(s.Repo, words[0]); ok || s.Refs.Exists(refs.Heads+words[0]) {
		return true
	}
	if len(words) > 1 || !s.guesses() || s.create != "" {
		return false
	}
	_, remote := branch.GuessRemote(s.Repo, words[0])
	if remote && s.Exists(words[0]) {
		fatal.Stopf("'%s' could be both a local file and a tracking branch.\n"+
			"Please use -- (and optionally --no-guess) to disambiguate", words[0])
	}
	return remote
}

func runSwitch(git *repo.Session) error {
	s := switcher{strict: true}
	names := git.Parse(append(s.options("-c --create", "-C --force-create"),
		command.Flag("--discard-changes", &s.force, "the same as --force"))...)
	s.Repo = git.WorkRepo()
	switch {
	case len(names) > 1:
		return errors.New("only one reference expected")
	case len(names) == 0 && s.create == "" && !s.detach:
		return errors.New("missing branch or commit argument")
	case len(names) > 0 && s.orphan:
		return errors.New("'--orphan' cannot take <start-point>")
	}
	for _, busy := range [...]struct{ file, doing, name string }{
		{"MERGE_HEAD", "while merging", "merge"}, {"rebase-apply/applying", "in the middle of an am session", "am"},
		{"rebase-merge", "while rebasing", "rebase"}, {"CHERRY_PICK_HEAD", "while cherry-picking", "cherry-pick"},
		{"REVERT_HEAD", "while reverting", "revert"},
	} {
		if s.HasState(busy.file) {
			return fmt.Errorf("cannot switch branch %s\nConsider \"git %s --quit\" or \"git worktree add\".", busy.doing,
				busy.name)
		}
	}
	if s.HasState("BISECT_LOG") {
		s.Notef("warning: you are switching branch while bisecting")
	}
	return s.run(strings.Join(names, ""))
}
