package history

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

func runCherry(git *repo.Session) error {
	var verbose bool
	r := git.Repo()
	format := pretty.New(r)
	names := git.Parse(
		command.Flag("-v --verbose", &verbose, "show subjects"),
		repo.AbbrevOption(&format.Abbrev, func() { format.AbbrevCommit = true }),
	)
	if len(names) == 0 {
		branch, _ := r.Head()
		if names = []string{r.Upstream(refs.Short(branch))}; names[0] == "" {
			return command.Usagef("Could not find a tracked remote branch, please specify <upstream> manually.")
		}
	}
	if len(names) == 1 {
		names = append(names, refs.Head)
	}
	for _, name := range names {
		if _, ok := revision.Commit(r, name); !ok {
			return command.Errorf("unknown commit %s", name)
		}
	}
	w := revwalk.New(r)
	w.CherryMark, w.RightOnly, w.MaxParents, w.Reverse = true, true, 1, true
	w.AddRevision(names[0] + "..." + names[1])
	for _, limit := range names[2:] {
		w.AddRevision("^" + limit)
	}
	for n := range w.All {
		git.Stdout.Text(strings.Replace(w.Mark(n), "=", "-", 1) + " " + format.Name(n.ID))
		if verbose {
			git.Stdout.Text(" " + n.Subject())
		}
		git.Stdout.Byte('\n')
	}
	return nil
}
