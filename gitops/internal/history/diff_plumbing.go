package history

import (
	"cmp"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func newPlumbing(git *repo.Session) *comparison {
	c := &comparison{git: git, differ: changes.NewPlain(git), statOnly: true}
	c.differ.FullRaw = true
	c.readWords(c.parse(changes.Raw))
	return c
}

func runDiffFiles(git *repo.Session) error {
	c := newPlumbing(git)
	if len(c.walk.Tips) > 0 {
		return command.Usagef("no revision is taken")
	}
	return c.compareFiles(git.Repo())
}

func runDiffIndex(git *repo.Session) error {
	c := newPlumbing(git)
	if len(c.walk.Tips) != 1 {
		return command.Usagef("one tree is required")
	}
	return c.compareTree(c.trees(git.Repo())[0])
}

func runDiffTree(git *repo.Session) error {
	r := git.Repo()
	l := newLogger(r, changes.NewPlain(git))
	d := l.differ
	d.FullRaw, d.TopLevel = true, true
	var always, quiet, verbose, fromInput bool
	l.walk.ParseOptions(append(l.table(),
		command.Flag("--no-commit-id", &l.hidesName, "leave out the commit's name"),
		command.Flag("--always", &always, "show a commit even if it changes nothing"),
		command.Flag("-v", &verbose, "show its message"),
		command.Flag("--quiet", &quiet, "only set the status"),
		command.Flag("--stdin", &fromInput, "read commits, one a line"),
	))
	l.walk.ReadWords()
	l.namesOnly, l.hidesUnchanged = !verbose && !l.format.Chosen, !always
	l.impliesPatch = l.impliesPatch && l.merges != mergesCombined
	l.settle()
	d.Format = cmp.Or(d.Format, changes.Raw)
	if quiet {
		d.Format, d.ExitCode, l.hidesName = changes.NoOutput, true, true
	}
	d.TopLevel = d.TopLevel && !d.ShowTrees && d.Forms()&^(changes.Raw|changes.NameOnly|changes.NameStatus) == 0
	c := comparison{git: git, differ: d, walk: l.walk}
	if len(l.walk.Tips) == 2 {
		trees := c.trees(r)
		return c.print(func() []changes.Change { return d.Trees(trees[0], trees[1]) })
	}
	var names []string
	if fromInput {
		names = git.Records("-", false)
	} else if len(l.walk.Tips) != 1 {
		return command.Usagef("one commit or two trees are required")
	} else {
		names = []string{l.walk.Tips[0].ID.String()}
	}
	return l.run(func() {
		for _, name := range names {
			l.show(l.walk.Node(fatal.Must(revision.As(r, name, object.TypeCommit))))
		}
	})
}
