package plumbing

import (
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func mergeBase(git *repo.Session) error {
	var all bool
	var mode string
	names := git.Parse(
		command.Flag("-a --all", &all, "print every best ancestor"),
		modeOption("--is-ancestor", &mode, "say, by the status, whether the first is in the second's history"),
		modeOption("--octopus", &mode, "find the ancestors that all share"),
		modeOption("--independent", &mode, "print the commits that no other reaches"),
		modeOption("--fork-point", &mode, "find where a commit left any past state of a branch"),
	)
	if all && (mode == "--is-ancestor" || mode == "--independent") {
		return fmt.Errorf("options '%s' and '--all' cannot be used together", mode)
	}
	r := git.Repo()
	if mode == "--fork-point" && len(names) == 1 {
		names = append(names, refs.Head)
	}
	var commits, found []object.ID
	for _, name := range names {
		commits = append(commits, mustResolve(r, name, object.TypeCommit))
	}
	switch {
	case mode == "--independent":
		found, all = revision.Independent(r, commits), true
	case mode == "--octopus":
		found = revision.SharedBases(r, commits)
	case len(commits) < 2 || mode != "" && len(commits) > 2:
		return command.Usagef("two commits are needed")
	case mode == "--is-ancestor":
		if revision.IsAncestor(r, commits[0], commits[1]) {
			return nil
		}
	case mode == "--fork-point":
		if point, ok := revision.ForkPoint(r, revision.FullName(r, names[0]), commits[1]); ok {
			found = []object.ID{point}
		}
	default:
		found = revision.MergeBases(r, commits[0], commits[1:]...)
	}
	if len(found) == 0 {
		return command.Exit(1)
	}
	if !all {
		found = found[:1]
	}
	for _, id := range found {
		git.Stdout.Line(id.String())
	}
	return nil
}
