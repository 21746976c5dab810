package history

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/graph"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

// mergeDiffs says how the changes of a merge are shown.
type mergeDiffs int

const (
	mergesUnset mergeDiffs = iota
	mergesHidden
	mergesFirstParent
	mergesSeparate
	mergesCombined
	mergesDense
)

// logger shows commits, each with its changes if they are asked for.
type logger struct {
	*repo.Repo
	walk   *revwalk.Walk
	format *pretty.Printer
	differ *changes.Differ
	out    *command.Output
	graph  *graph.Graph

	merges mergeDiffs
	// impliesPatch is set by an option for merges that is pointless without some form.
	impliesPatch                                     bool
	drawsGraph, showsParents, showsSource, showsRoot bool
	fullDiff, namesOnly, hidesName, hidesUnchanged   bool
	followed                                         string
	lines                                            *lineLog
	// shownOne is set once there is something to part the next commit from.
	shownOne, lacksNewline bool
}

func newLogger(r *repo.Repo, differ *changes.Differ) *logger {
	return &logger{Repo: r, walk: revwalk.New(r), format: pretty.New(r), differ: differ, out: r.Stdout}
}

// newPorcelain returns a logger with the defaults of git log and git show.
func newPorcelain(r *repo.Repo) *logger {
	l, settings := newLogger(r, changes.New(r.Session)), r.Config()
	l.showsRoot, l.format.AbbrevCommit = settings.Bool("log.showRoot", true), settings.Bool("log.abbrevCommit", false)
	if format := settings.Get("format.pretty"); format != "" {
		fatal.Check(l.format.SetFormat(format))
	}
	if style := settings.Get("log.date"); style != "" {
		l.format.Date = fatal.Must(pretty.ParseDateStyle(style))
	}
	fatal.Check(l.format.Decorations.Set(cmp.Or(settings.Word("log.decorate"), "auto")))
	return l
}

func (l *logger) setMerges(name string) error {
	var known bool
	l.merges, known = map[string]mergeDiffs{
		"off": mergesHidden, "none": mergesHidden, "1": mergesFirstParent, "first-parent": mergesFirstParent,
		"m": mergesSeparate, "on": mergesSeparate, "separate": mergesSeparate,
		"c": mergesCombined, "combined": mergesCombined, "cc": mergesDense, "dense-combined": mergesDense,
	}[name]
	l.impliesPatch = l.merges != mergesHidden
	if !known {
		return command.Errorf("invalid value for '--diff-merges': '%s'", name)
	}
	return nil
}

func (l *logger) table() []command.Option {
	return slices.Concat([]command.Option{
		command.Flag("--graph", &l.drawsGraph, "draw the lines of history"),
		command.Set("--no-graph", &l.drawsGraph, false, "do not"),
		command.Flag("--parents", &l.showsParents, "name each commit's parents"),
		command.Flag("--children", &l.walk.WithChildren, "name its children"),
		command.Flag("--source", &l.showsSource, "name the argument that reached it"),
		command.Flag("--follow", &l.walk.Follows, "follow one file through renames"),
		command.Flag("--full-diff", &l.fullDiff, "show changes outside the paths too"),
		command.Flag("--root", &l.showsRoot, "show the changes of a first commit"),
		command.Flag("-t", &l.differ.ShowTrees, "list changed trees too"),
		command.Set("-r", &l.differ.TopLevel, false, "list the files in subtrees"),
		command.Set("-m", &l.merges, mergesSeparate, "compare a merge with each parent"),
		command.Func("-c", func(string) error { return l.setMerges("c") }, "with all parents at once"),
		command.Func("--cc", func(string) error { return l.setMerges("cc") }, "the same, but only where it had to choose"),
		command.Func("--diff-merges=HOW", l.setMerges, "off, first-parent, separate, combined or dense-combined"),
		command.Set("--no-diff-merges", &l.merges, mergesHidden, "off"),
	}, l.format.Table(), l.differ.Table())
}

// settle passes on what one option means for another, once all are read.
func (l *logger) settle() {
	w, d := l.walk, l.differ
	l.format.Abbrev, l.format.Color, d.FoldCase = d.Abbrev, d.Color, w.FoldCase
	if d.NoAbbrev {
		l.format.Abbrev = object.HexSize
	}
	if l.impliesPatch && d.Format == 0 {
		d.Format = changes.Patch
	}
	if w.FirstParent && (l.merges == mergesUnset || l.merges == mergesSeparate) {
		l.merges = mergesFirstParent
	}
	if len(w.Paths) == 1 && !w.Paths[0].HasWildcard() && l.Config().Bool("log.follow", false) {
		w.Follows = true
	}
	if w.Follows && len(w.Paths) != 1 {
		fatal.Stopf("--follow requires exactly one pathspec")
	}
	if !l.fullDiff || w.Follows {
		d.Paths = w.Paths
	}
	if w.Follows {
		l.followed = w.Paths[0].Path
	}
	l.hidesUnchanged = l.hidesUnchanged || w.Follows || d.Searches() || d.Statuses != ""
	w.KeepsAncestry = w.KeepsAncestry || l.drawsGraph || l.showsParents || w.WithChildren
	if l.drawsGraph {
		if w.Reverse {
			fatal.Stopf("options '--reverse' and '--graph' cannot be used together")
		}
		l.graph, w.Order = graph.New(d.Color), cmp.Or(w.Order, revwalk.Topological)
	}
}

// run calls work with the output in place.
func (l *logger) run(work func()) error {
	return printTo(l.Session, l.differ, func(out *command.Output) {
		l.out = out
		if l.graph != nil {
			l.differ.Out = &margin{out: out, graph: l.graph}
		}
		work()
	})
}

func (l *logger) showAll() {
	for n := range l.walk.All {
		l.addToGraph(n)
		if !l.show(n) {
			l.walk.Uncount()
		}
	}
}

func (l *logger) addToGraph(n *revwalk.Node) {
	if l.graph == nil {
		return
	}
	mark := l.walk.Mark(n)
	if n.IsBoundary() {
		mark = "o"
	} else if mark == "" || mark == "+" {
		mark = "*"
	}
	l.graph.Add(n.ID, mark, revwalk.IDs(l.walk.Drawn(n)))
	l.differ.Indent, l.format.Indent = l.graph.Width(), l.graph.Width()
}

// show reports whether it showed the commit, which an option about changes may prevent.
func (l *logger) show(n *revwalk.Node) bool {
	if l.lines != nil {
		return l.showLines(n)
	}
	if (l.differ.Format&^changes.NoOutput != 0 || l.hidesUnchanged || l.differ.ExitCode) && l.showChanges(n) {
		return true
	}
	if !l.hidesUnchanged {
		l.printCommit(n, object.ID{})
	}
	return !l.hidesUnchanged
}

func (l *logger) showChanges(n *revwalk.Node) (shown bool) {
	parents := n.ShownIDs()
	if l.fullDiff {
		parents = n.Parents
	}
	switch {
	case len(parents) == 0:
		return l.showsRoot && l.showAgainst(n, object.ID{}, false)
	case len(parents) == 1 || l.merges == mergesFirstParent:
		return l.showAgainst(n, parents[0], false)
	case l.merges >= mergesCombined:
		l.showMerge(n, parents)
		return true
	}
	for i := 0; l.merges == mergesSeparate && i < len(parents); i++ {
		shown = l.showAgainst(n, parents[i], true) || shown
	}
	return shown
}

func (l *logger) showAgainst(n *revwalk.Node, parent object.ID, namesParent bool) bool {
	d, base := l.differ, l.Objects.TreeOf(parent)
	list := d.Trees(base, n.Tree)
	if l.followed != "" && len(list) == 1 && list[0].Status == changes.Added && !parent.IsZero() {
		list = d.Filter(l.followRename(base, n.Tree, list))
	} else {
		list = d.Refine(list)
	}
	if len(list) == 0 {
		return false
	}
	if !namesParent {
		parent = object.ID{}
	}
	l.printCommit(n, parent)
	if l.partsMessage() && l.format.Style != pretty.Oneline {
		const both = changes.Stat | changes.Patch
		if d.Forms()&both == both {
			fmt.Fprint(d.Out, "---")
		}
		fmt.Fprint(d.Out, "\n")
	}
	d.Print(list)
	return true
}

func (l *logger) partsMessage() bool {
	return l.differ.Forms()&^changes.NoOutput != 0 && !l.namesOnly && !l.hidesName && !l.format.IsEmpty()
}

// followRename looks for where the followed file came from, and follows that from here on.
func (l *logger) followRename(base, tree object.ID, added []changes.Change) []changes.Change {
	finder := changes.NewPlain(l.Session)
	finder.Detect, finder.OnlyRenamedTo = changes.DetectCopiesHarder, l.followed
	finder.MinimumScore = l.differ.MinimumScore
	for _, change := range finder.FindRenames(finder.Trees(base, tree)) {
		if change.Moved() {
			l.followed, l.differ.Paths = change.Old.Path, pathspec.Literal(change.Old.Path)
			return []changes.Change{change}
		}
	}
	return added
}

func (l *logger) showMerge(n *revwalk.Node, parents []object.ID) {
	trees := make([]object.ID, len(parents))
	for i, parent := range parents {
		trees[i] = l.Objects.TreeOf(parent)
	}
	l.printCommit(n, object.ID{})
	if l.partsMessage() {
		fmt.Fprint(l.differ.Out, l.differ.Terminator())
	}
	l.differ.PrintMerge(trees, n.Tree, l.merges == mergesDense)
}
