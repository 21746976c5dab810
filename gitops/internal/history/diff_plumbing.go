package history

import (
	"cmp"
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

func newPlumbing(git *repo.Session) *comparison {
	c := &comparison{git: git, differ: changes.NewPlain(git), statOnly: true}
	c.differ.FullRaw, c.differ.ShowsPlaceholders = true, git.Subcommand.Name == "diff-index"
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
	var always, quiet, mergeBase, verbose, fromInput bool
	l.walk.ParseOptions(append(l.table(),
		command.Flag("--no-commit-id", &l.hidesName, "leave out the commit's name"),
		command.Flag("--always", &always, "show a commit even if it changes nothing"),
		command.Flag("-v", &verbose, "show its message"),
		command.Flag("--quiet", &quiet, "only set the status"),
		command.Flag("--stdin", &fromInput, "read lines of a commit and any parents to use, or of two trees"),
		command.Flag("--merge-base", &mergeBase, "compare from where two histories part"),
	))
	l.walk.ReadWords()
	l.namesOnly, l.hidesUnchanged = !verbose && !l.format.Chosen, !always
	l.impliesPatch = l.impliesPatch && l.merges != mergesCombined
	l.settle()
	d.Format = cmp.Or(d.Format, changes.Raw)
	if quiet {
		d.Format, d.ExitCode = changes.NoOutput, true
	}
	d.TopLevel = d.TopLevel && !d.ShowTrees && d.Forms()&^(changes.Raw|changes.NameOnly|changes.NameStatus) == 0
	if mergeBase && fromInput {
		return errors.New("options '--merge-base' and '--stdin' cannot be used together")
	}
	if mergeBase && len(l.walk.Tips) != 2 {
		return errors.New("--merge-base only works with two commits")
	}
	c := comparison{git: git, differ: d, walk: l.walk, mergeBase: mergeBase}
	if len(l.walk.Tips) == 2 {
		trees := c.trees(r)
		return c.print(func() []changes.Change { return d.Trees(trees[0], trees[1]) })
	}
	if !fromInput && len(l.walk.Tips) != 1 {
		return command.Usagef("one commit or two trees are required")
	}
	return l.run(func() {
		for _, tip := range l.walk.Tips {
			l.show(l.walk.Node(fatal.Must(revision.As(r, tip.ID.String(), object.TypeCommit))))
		}
		if !fromInput {
			return
		}
		lines := command.NewLines(git.Stdin, '\n')
		for lines.Next() {
			l.showInputLine(string(lines.Bytes()))
		}
		fatal.Check(lines.Err())
	})
}

// showInputLine answers a line of diff-tree --stdin. One that names no object is only repeated.
func (l *logger) showInputLine(line string) {
	var ids []object.ID
	for word := range strings.SplitSeq(line, " ") {
		id, ok := object.ParseID(word)
		if !ok {
			break
		}
		ids = append(ids, id)
	}
	if len(ids) == 0 {
		l.out.Line(line)
		return
	}
	switch kind, _ := l.Objects.Info(ids[0]); {
	case kind == object.TypeCommit:
		commit := *l.Objects.Commit(ids[0])
		if len(ids) > 1 {
			commit.Parents = ids[1:]
		}
		l.show(&revwalk.Node{Commit: &commit})
	case kind != object.TypeTree:
		l.Notef("error: Object %s is a %s, not a commit or tree", ids[0], kind)
	case len(ids) != 2:
		l.Notef("error: Need exactly two trees, separated by a space")
	default:
		l.out.Printf("%s %s\n", ids[0], ids[1])
		l.differ.Print(l.differ.Refine(l.differ.Trees(ids[0], ids[1])))
	}
}
