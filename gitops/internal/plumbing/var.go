package plumbing

import (
	"cmp"
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func printVariable(git *repo.Session) error {
	names := git.Parse()
	_, _ = git.FindRepo() // for its configuration, if there is one
	switch strings.Join(names, " ") {
	case "GIT_AUTHOR_IDENT":
		git.Stdout.Line(git.Author().String())
	case "GIT_COMMITTER_IDENT":
		git.Stdout.Line(git.Committer().String())
	case "GIT_DEFAULT_BRANCH":
		git.Stdout.Line(git.DefaultBranch())
	case "GIT_PAGER":
		git.Stdout.Line(cmp.Or(git.Getenv("GIT_PAGER"), git.Config().Get("core.pager"), git.Getenv("PAGER"), "cat"))
	case "GIT_EDITOR":
		if git.Editor() == "" {
			return errors.New("Terminal is dumb, but EDITOR unset")
		}
		git.Stdout.Line(git.Editor())
	default:
		return command.Usagef("unknown variable")
	}
	return nil
}
