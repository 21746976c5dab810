package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/linerange"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// tracedLines holds, by path, the lines that git log -L follows.
type tracedLines map[string][]linerange.Range

// lineLog holds the lines that are still to be explained at each commit.
type lineLog struct{ waiting map[object.ID]tracedLines }

// traceLines sets the walk up for some arguments of -L.
func (l *logger) traceLines(arguments []string) {
	w := l.walk
	tips := slices.DeleteFunc(slices.Clone(w.Tips), func(tip revwalk.Tip) bool { return tip.Excluded })
	if len(w.Paths) > 0 {
		fatal.Stopf("-L<range>:<file> cannot be used with pathspec")
	} else if len(tips) != 1 {
		fatal.Stopf("-L needs exactly one commit to dig from")
	}
	start := w.Node(fatal.Must(revision.As(l.Repo, tips[0].ID.String(), object.TypeCommit)))
	specs := map[string][]string{}
	for _, argument := range arguments {
		colon := strings.LastIndexByte(argument, ':')
		if colon <= 0 || colon == len(argument)-1 {
			fatal.Stopf("-L argument not 'start,end:file' or ':funcname:file': %s", argument)
		}
		path := l.TreePath(argument[colon+1:])
		specs[path] = append(specs[path], argument[:colon])
	}
	traced := tracedLines{}
	for path := range specs {
		entry, ok := l.Objects.Lookup(start.Tree, path)
		if !ok || entry.Mode.Type() != object.TypeBlob {
			fatal.Stopf("There is no path %s in the commit", path)
		}
		file := linerange.File{Path: path, Lines: diff.Lines(l.Objects.Blob(entry.ID)), Heading: l.differ.Headings(path)}
		traced[path] = file.Resolve(specs[path])
	}
	l.lines, w.Order = &lineLog{map[object.ID]tracedLines{start.ID: traced}}, cmp.Or(w.Order, revwalk.Topological)
	if w.Reverse {
		fatal.Stopf("-L is not supported with --reverse")
	}
}

func (t *lineLog) pass(to object.ID, lines tracedLines) {
	if t.waiting[to] == nil {
		t.waiting[to] = tracedLines{}
	}
	for path, ranges := range lines {
		t.waiting[to][path] = linerange.Join(append(t.waiting[to][path], ranges...))
	}
}

// showLines hands a commit's lines on to its parents, and shows it if it changed any.
func (l *logger) showLines(n *revwalk.Node) bool {
	lines := l.lines.waiting[n.ID]
	delete(l.lines.waiting, n.ID)
	parents := n.Parents
	if len(parents) == 0 {
		parents = []object.ID{{}}
	} else if l.walk.FirstParent {
		parents = parents[:1]
	}
	var before []tracedLines
	var text []byte
	for _, parent := range parents {
		var earlier tracedLines
		if earlier, text = l.linesBefore(l.Objects.TreeOf(parent), n.Tree, lines); len(text) == 0 {
			l.lines.pass(parent, earlier)
			return false
		}
		before = append(before, earlier)
	}
	for i, parent := range parents {
		l.lines.pass(parent, before[i])
	}
	l.printCommit(n, object.ID{})
	if l.differ.Format&changes.NoOutput == 0 {
		fmt.Fprintln(l.differ.Out)
		if len(parents) == 1 {
			fmt.Fprintf(l.differ.Out, "%s", text)
		}
	}
	return true
}

// linesBefore returns where lines were in an earlier tree, and the patch of those that changed.
func (l *logger) linesBefore(base, tree object.ID, lines tracedLines) (before tracedLines, text []byte) {
	before, d := tracedLines{}, l.differ
	for _, path := range slices.Sorted(maps.Keys(lines)) {
		d.Paths, l.followed = pathspec.Literal(path), path
		list := d.Trees(base, tree)
		if len(list) == 0 || len(lines[path]) == 0 {
			before[path] = lines[path]
			continue
		}
		if list[0].Status == changes.Added {
			list = l.followRename(base, tree, list)
		}
		old, new := list[0].Old, list[0].New
		script := fatal.Must(diff.Compare(l.Context, d.Content(old), d.Content(new), diff.Options{NoIndentHeuristic: true}))
		var hunks []byte
		for _, traced := range lines[path] {
			earlier, hunk := l.rangeBefore(script, traced)
			hunks = append(hunks, hunk...)
			if old.Exists() {
				before[old.Path] = append(before[old.Path], earlier)
			}
		}
		label := "a/" + old.Path
		if len(hunks) > 0 {
			if !old.Exists() {
				label = patch.NoFile
			}
			text = fmt.Appendf(text, "diff --git a/%s b/%s\n--- %s\n+++ b/%s\n%s", old.Path, path, label, path, hunks)
		}
	}
	return before, text
}

func (l *logger) rangeBefore(script *diff.Script, traced linerange.Range) (earlier linerange.Range, text []byte) {
	earlier = traced
	hunk := diff.Hunk{NewStart: traced.Start, NewEnd: traced.End}
	for _, c := range script.Changes {
		shift := c.OldEnd - c.NewEnd
		if c.NewEnd <= traced.Start {
			earlier = linerange.Range{Start: traced.Start + shift, End: traced.End + shift}
		} else if c.NewStart < traced.End {
			earlier.End = max(traced.End, c.NewEnd) + shift
			if c.NewStart < traced.Start {
				earlier.Start = c.OldStart
			}
			c.NewStart, c.NewEnd = max(c.NewStart, traced.Start), min(c.NewEnd, traced.End)
			hunk.Changes = append(hunk.Changes, c)
		}
	}
	if len(hunk.Changes) == 0 {
		return earlier, nil
	}
	first := earlier.Start + 1
	if earlier.End == 0 {
		first = 0
	}
	header := fmt.Sprintf("@@ -%d,%d +%d,%d @@", first, earlier.End-earlier.Start, traced.Start+1, traced.End-traced.Start)
	text = []byte(l.differ.Paint(changes.Fragment, header) + "\n")
	for sign, line := range script.Lines(hunk) {
		text = l.differ.AppendLine(text, sign, line)
	}
	return earlier, text
}
