package plumbing

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func checkRefFormat(git *repo.Session) error {
	var branch, oneLevel, normalize, pattern bool
	names := git.Parse(
		command.Flag("--branch", &branch, "check and print a branch's name"),
		command.Flag("--allow-onelevel", &oneLevel, "allow a name with no slash"),
		command.Flag("--refspec-pattern", &pattern, "allow one *"),
		command.Flag("--normalize --print", &normalize, "drop extra slashes, and print the name"),
	)
	if len(names) != 1 {
		return command.Usagef("one name is needed")
	}
	name := names[0]
	if normalize && !strings.HasSuffix(name, "/") {
		name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '/' }), "/")
	}
	if r, err := git.FindRepo(); branch && err == nil {
		name, _ = revision.ExpandBranch(r, name)
	}
	checked := name
	if pattern {
		checked = strings.Replace(name, "*", "x", 1)
	}
	switch {
	case branch && !refs.ValidBranch(name):
		return fmt.Errorf("'%s' is not a valid branch name", names[0])
	case !refs.ValidName(checked) || !branch && !oneLevel && !strings.Contains(name, "/"):
		return command.Exit(1)
	case branch || normalize:
		git.Stdout.Line(name)
	}
	return nil
}
