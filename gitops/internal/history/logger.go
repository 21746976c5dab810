package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/colors"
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

var mergeDiffNames = map[string]mergeDiffs{
	"off": mergesHidden, "none": mergesHidden, "1": mergesFirstParent, "first-parent": mergesFirstParent,
	"m": mergesSeparate, "on": mergesSeparate, "separate": mergesSeparate,
	"c": mergesCombined, "combined": mergesCombined, "cc": mergesDense, "dense-combined": mergesDense,
}

// logger shows commits, each with its changes if they are asked for.
type logger struct {
	*repo.Repo
	walk   *revwalk.Walk
	format *pretty.Printer
	differ *changes.Differ
	out    *command.Output
	graph  *graph.Graph

	merges mergeDiffs
	// usualMerges is what -m and --diff-merges=on stand for.
	usualMerges string
	// mayFollow follows a lone path, for log.follow.
	mayFollow, showsSize bool
	// linearBreak goes between two commits of which the second is no parent of the first.
	linearBreak string
	previous    *revwalk.Node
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
	return &logger{
		Repo: r, walk: revwalk.New(r), format: pretty.New(r), differ: differ, out: r.Stdout, usualMerges: "separate",
	}
}

// newPorcelain returns a logger with the defaults of git log and git show.
func newPorcelain(r *repo.Repo) *logger {
	l, settings := newLogger(r, changes.New(r.Session)), r.Config()
	l.differ.ForPeople()
	l.showsRoot = settings.Bool("log.showRoot", true)
	l.mayFollow, l.usualMerges = settings.Bool("log.follow", false), cmp.Or(settings.Get("log.diffMerges"), "separate")
	if _, known := mergeDiffNames[l.usualMerges]; !known {
		fatal.Stopf("the setting log.diffMerges=%s is not supported", l.usualMerges)
	}
	l.format.Configure()
	return l
}

func (l *logger) setMerges(name string) error {
	if name == "m" || name == "on" {
		name = l.usualMerges
	}
	var known bool
	l.merges, known = mergeDiffNames[name]
	l.impliesPatch = l.merges != mergesHidden
	if !known {
		return command.Errorf("invalid value for '--diff-merges': '%s'", name)
	}
	return nil
}

func (l *logger) table() []command.Option {
	return slices.Concat([]command.Option{
		command.Flag("--graph", &l.drawsGraph, "draw the lines of history"),
		command.Func("--show-linear-break[=TEXT]", func(text string) error {
			l.linearBreak = cmp.Or(text, "                    ..........")
			return nil
		}, "mark where the line of history breaks"),
		command.Flag("--log-size", &l.showsSize, "give the length of each message"),
		command.Flag("--parents", &l.showsParents, "name each commit's parents"),
		command.Flag("--children", &l.walk.WithChildren, "name its children"),
		command.Flag("--source", &l.showsSource, "name the argument that reached it"),
		command.Flag("--follow", &l.walk.Follows, "follow one file through renames").
			Negated(func() { l.walk.Follows, l.mayFollow = false, false }),
		command.Flag("--full-diff", &l.fullDiff, "show changes outside the paths too"),
		command.Flag("--root", &l.showsRoot, "show the changes of a first commit"),
		command.Flag("-t", &l.differ.ShowTrees, "list changed trees too"),
		command.Set("-r", &l.differ.TopLevel, false, "list the files in subtrees"),
		command.Func("-m", func(string) error {
			defer func() { l.impliesPatch = false }()
			return l.setMerges("m")
		}, "compare a merge with each parent"),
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
	if len(w.Paths) == 1 && !w.Paths[0].HasWildcard() && l.mayFollow {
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
	if l.showsParents && w.WithChildren {
		fatal.Stopf("options '--parents' and '--children' cannot be used together")
	}
	l.format.Settle()
	w.View, w.IsDecorated, l.format.Highlight = l.format.Searchable, l.format.IsDecorated, w.Matches
	if l.drawsGraph {
		l.startGraph()
	}
}

func (l *logger) startGraph() {
	w := l.walk
	switch {
	case w.Reverse:
		fatal.Stopf("options '--reverse' and '--graph' cannot be used together")
	case l.linearBreak != "":
		fatal.Stopf("options '--show-linear-break' and '--graph' cannot be used together")
	case w.NoWalk:
		fatal.Stopf("options '--no-walk' and '--graph' cannot be used together")
	case w.Reflogs:
		fatal.Stopf("options '--walk-reflogs' and '--graph' cannot be used together")
	}
	var palette []string
	const usual = "red,green,yellow,blue,magenta,cyan,bold red,bold green,bold yellow,bold blue,bold magenta,bold cyan"
	for name := range strings.SplitSeq(strings.TrimSuffix(cmp.Or(l.Config().Get("log.graphColors"), usual), ","), ",") {
		code, err := colors.Parse(name)
		if err != nil {
			l.Notef("error: %w\nwarning: ignored invalid color '%s' in log.graphColors", err, name)
		} else if l.differ.Color {
			palette = append(palette, code)
		}
	}
	l.graph, w.Order = graph.New(palette), cmp.Or(w.Order, revwalk.Topological)
}

// run calls work with the output in place.
func (l *logger) run(work func()) error {
	return printTo(l.Session, l.differ, func(out *command.Output) {
		l.out = out
		if l.graph != nil {
			l.differ.Out = &margin{out: out, text: l.graph.Padding}
		}
		work()
	})
}

func (l *logger) showAll() {
	for n := range l.walk.All {
		l.addToGraph(n)
		breaks := l.linearBreak != "" && l.previous != nil && !slices.Contains(l.previous.ShownIDs(), n.ID) &&
			(!l.walk.Reverse || !slices.Contains(n.ShownIDs(), l.previous.ID))
		if breaks {
			l.out.Text("\n" + l.linearBreak + "\n")
		}
		l.previous = n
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
