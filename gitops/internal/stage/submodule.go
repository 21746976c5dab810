package stage

import (
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// submodule succeeds where there is no submodule to act on, since setup scripts run it regardless.
func submodule(git *repo.Session) error {
	words := git.ParseWith(command.Parser{InOrder: true, Options: []command.Option{
		command.Implied("-q --quiet", "only errors are printed"),
	}})
	hasAny := slices.ContainsFunc(git.WorkRepo().Index().Entries, func(entry *index.Entry) bool {
		return entry.Mode == object.ModeSubmodule
	})
	if hasAny || len(words) > 0 && !slices.Contains([]string{"status", "init", "update", "sync", "foreach"}, words[0]) {
		return git.Failf("submodules are not supported by this git")
	}
	return nil
}
