package stage

import (
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func writeTree(git *repo.Session) error {
	var prefix string
	git.Parse(command.Text("--prefix=DIR", &prefix, "print the tree of this directory"))
	r := git.Repo()
	entry, ok := r.Objects.Lookup(r.WriteTree(r.Index()), prefix)
	if !ok {
		return fmt.Errorf("git-write-tree: prefix %s not found", prefix)
	}
	git.Stdout.Line(entry.ID.String())
	return nil
}
