package history

import (
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

type revList struct {
	*logger
	count, objects, noObjectNames, quiet, timestamp, noHeader bool
}

func runRevList(git *repo.Session) error {
	r := git.Repo()
	l := revList{logger: newLogger(r, changes.NewPlain(git))}
	named := l.walk.Parse(slices.Concat([]command.Option{
		command.Flag("--count", &l.count, "only count them"),
		command.Flag("--objects", &l.objects, "list their trees and files too"),
		command.Flag("--no-object-names", &l.noObjectNames, "without their paths"),
		command.Flag("--quiet", &l.quiet, "print nothing"),
		command.Flag("--timestamp", &l.timestamp, "put the commit time first"),
		command.Flag("--no-commit-header", &l.noHeader, "with a format, leave out the line with the name"),
		command.Flag("--graph", &l.drawsGraph, "draw the lines of history"),
		command.Flag("--parents", &l.showsParents, "name each commit's parents"),
		command.Flag("--children", &l.walk.WithChildren, "name its children"),
		l.differ.AbbrevOption(),
	}, l.format.Table(), changes.ColorOptions(&l.differ.Color))...)
	if !named {
		return command.Usagef("a revision is required")
	}
	l.settle()
	var listed []*revwalk.Node
	for n := range l.walk.All {
		if l.count || l.objects {
			listed = append(listed, n)
		}
		if !l.count && !l.quiet {
			l.print(n)
		}
	}
	others := 0
	if l.objects {
		others = l.listObjects(listed)
	}
	if l.count {
		l.printCounts(listed, others)
	}
	return nil
}

func (l *revList) print(n *revwalk.Node) {
	l.addToGraph(n)
	l.drawToCommit()
	if l.timestamp {
		l.out.Printf("%d ", n.Committer.When.Unix())
	}
	oneline := l.format.Style == pretty.Oneline
	if !l.noHeader || l.format.Style != pretty.Custom {
		if l.format.Chosen && !oneline {
			l.out.Text("commit ")
		}
		if l.graph == nil {
			l.out.Text(l.walk.Mark(n))
		}
		l.out.Text(l.format.Name(n.ID) + l.relatives(n, object.ID.String))
		if oneline {
			l.out.Byte(' ')
		} else {
			l.out.Byte('\n')
		}
	}
	body := ""
	if l.format.Chosen {
		body = l.format.Body(n)
	}
	if body == "" && !oneline {
		for l.graph != nil && !l.graph.Finished() {
			l.drawRow()
			l.out.Byte('\n')
		}
		return
	}
	if !oneline {
		l.drawRow()
	}
	l.printMessage(body)
	l.out.Byte('\n')
}

func (l *revList) printCounts(listed []*revwalk.Node, right int) {
	var left, same int
	for _, n := range listed {
		switch {
		case n.IsEquivalent():
			same++
		case n.IsLeft() && l.walk.LeftRight:
			left++
		default:
			right++
		}
	}
	if l.walk.LeftRight {
		l.out.Printf("%d\t", left)
	}
	l.out.Printf("%d", right)
	if l.walk.CherryMark {
		l.out.Printf("\t%d", same)
	}
	l.out.Byte('\n')
}

// listObjects lists the tags, trees and files that the excluded commits do not have.
func (l *revList) listObjects(listed []*revwalk.Node) (count int) {
	seen, silent := map[object.ID]bool{}, true
	note := func(id object.ID, name string) bool {
		if seen[id] {
			return false
		}
		seen[id] = true
		if silent {
			return true
		}
		if count++; !l.count && !l.quiet && l.noObjectNames {
			l.out.Line(id.String())
		} else if !l.count && !l.quiet {
			l.out.Line(id.String() + " " + name)
		}
		return true
	}
	noteTree := func(tree object.ID) {
		l.CheckInterrupt()
		if note(tree, "") {
			l.Objects.Walk(tree, func(entry object.Entry) bool {
				wanted := l.walk.Paths.Match(entry.Name) || entry.Mode == object.ModeTree && l.walk.Paths.MayContain(entry.Name)
				return entry.Mode != object.ModeSubmodule && wanted && note(entry.ID, entry.Name)
			})
		}
	}
	for _, n := range listed {
		for _, parent := range n.Shown {
			if parent.IsExcluded() {
				noteTree(parent.Tree)
			}
		}
	}
	for _, tip := range l.walk.Tips {
		silent = tip.Excluded
		kind, _ := l.Objects.Info(tip.ID)
		for ; kind == object.TypeTag; kind, _ = l.Objects.Info(tip.ID) {
			tag := l.Objects.Tag(tip.ID)
			note(tag.ID, tag.Name)
			tip.ID = tag.Target
		}
		if kind == object.TypeTree {
			noteTree(tip.ID)
		} else if kind == object.TypeBlob {
			note(tip.ID, "")
		}
	}
	silent = false
	for _, n := range listed {
		noteTree(n.Tree)
	}
	return count
}
