// Package graph draws the lines of git log --graph, a row at a time.
//
// Each line of history has a column, two characters wide, that waits for a commit. Around each
// commit come rows that make room for its parents, fork to them, and close the gaps again.
package graph

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// phase says what the next row is.
type phase int

const (
	// resting rows only carry each column down.
	resting phase = iota
	// skipping is the "..." after a commit whose rows were not all drawn.
	skipping
	widening
	atCommit
	forking
	collapsing
)

type column struct {
	awaits object.ID
	color  int
}

const none = -1

// Graph is the state between rows.
type Graph struct {
	// palette holds the code of each colour that the lines take in turn. It is empty for no colours.
	palette   []string
	nextColor int

	commit  object.ID
	mark    string
	parents []object.ID
	// above holds the columns before the commit, with the commit's own at place, and below after.
	// If it had none, it is the last, and isNew is set.
	above, below         []column
	place, previousPlace int
	isNew                bool
	// targets says, for each character of the row, which column below the line there heads for.
	targets, previousTargets []int
	width                    int
	// leansLeft is set for a merge whose first parent is to its left.
	leansLeft bool
	// added is how many columns a merge pushes to the right.
	added, previousAdded int
	phase, previousPhase phase
	widened              int
	row                  strings.Builder
	rowWidth             int
}

// New returns an empty graph.
func New(palette []string) *Graph { return &Graph{palette: palette, nextColor: max(len(palette)-1, 0)} }

// Width returns how wide the rows of the current commit are.
func (g *Graph) Width() int { return g.width }

// Finished reports whether all the rows that the current commit needs have been drawn.
func (g *Graph) Finished() bool { return g.phase == resting }

func find(columns []column, id object.ID) int {
	return slices.IndexFunc(columns, func(c column) bool { return c.awaits == id })
}

// Add moves on to the next commit, which is drawn as mark.
func (g *Graph) Add(commit object.ID, mark string, parents []object.ID) {
	g.commit, g.mark, g.parents, g.previousPlace = commit, mark, parents, g.place
	g.above, g.below = g.below, nil
	if g.place = find(g.above, commit); g.place < 0 {
		g.place, g.above, g.isNew = len(g.above), append(g.above, column{awaits: commit}), true
	} else {
		g.isNew = false
	}
	g.targets = slices.Repeat([]int{none}, 2*(len(g.above)+len(parents)))
	g.width, g.widened, g.added, g.previousAdded = 0, 0, 0, g.added
	for i, c := range g.above {
		if i != g.place {
			g.route(g.columnBelow(c.awaits))
		} else {
			g.routeParents()
		}
	}
	for len(g.targets) > 1 && g.targets[len(g.targets)-1] == none {
		g.targets = g.targets[:len(g.targets)-1]
	}
	if g.phase != resting {
		g.phase = skipping
	} else {
		g.phase = g.opening()
	}
}

func (g *Graph) columnBelow(id object.ID) int {
	if at := find(g.below, id); at >= 0 {
		return at
	}
	next := column{awaits: id, color: g.nextColor}
	if at := find(g.above, id); at >= 0 {
		next.color = g.above[at].color
	}
	g.below = append(g.below, next)
	return len(g.below) - 1
}

func (g *Graph) route(target int) {
	// A merge's last parent that is already in the next column joins it at once.
	if g.added > 0 && g.targets[g.width-2] == target {
		g.added = -1
		return
	}
	g.targets[g.width] = target
	g.width += 2
}

func (g *Graph) routeParents() {
	if len(g.parents) == 0 {
		g.width += 2
	}
	for i, parent := range g.parents {
		if len(g.parents) > 1 || g.isNew {
			g.nextColor = (g.nextColor + 1) % max(len(g.palette), 1)
		}
		target := g.columnBelow(parent)
		if i > 0 || len(g.parents) == 1 {
			g.route(target)
		} else if g.leansLeft = target < g.place; g.leansLeft {
			g.targets[g.width-max(2*(g.place-target)-3, 1)], g.added = target, len(g.parents)-2
		} else {
			g.route(target)
			g.added = len(g.parents) - 1
		}
	}
}

// dashes is how many parents of an octopus are reached along its row.
func (g *Graph) dashes() int {
	if g.leansLeft {
		return len(g.parents) - 3
	}
	return len(g.parents) - 2
}

func (g *Graph) opening() phase {
	if len(g.parents) > 2 && g.place < len(g.above)-1 && g.widened < 2*g.dashes() {
		return widening
	}
	return atCommit
}

func (g *Graph) closing() phase {
	for i, target := range g.targets {
		if target != none && target != i/2 {
			return collapsing
		}
	}
	return resting
}

func (g *Graph) enter(next phase) { g.previousPhase, g.phase = g.phase, next }

func (g *Graph) put(text string) {
	g.row.WriteString(text)
	g.rowWidth += len(text)
}

func (g *Graph) draw(c column, sign byte) {
	if len(g.palette) == 0 {
		g.row.WriteByte(sign)
	} else {
		g.row.WriteString(g.palette[c.color] + string(sign) + colors.Reset)
	}
	g.rowWidth++
}

func (g *Graph) takeRow() string {
	g.put(strings.Repeat(" ", max(g.width-g.rowWidth, 0)))
	row := g.row.String()
	g.row.Reset()
	g.rowWidth = 0
	return row
}

// Next returns the next row, and whether it is the commit's own.
func (g *Graph) Next() (row string, isCommit bool) {
	isCommit = g.phase == atCommit
	switch g.phase {
	case resting:
		for _, c := range g.below {
			g.draw(c, '|')
			g.put(" ")
		}
	case skipping:
		g.put("...")
		g.enter(g.opening())
	case widening:
		g.drawWidening()
	case atCommit:
		g.drawCommit()
	case forking:
		g.drawFork()
	case collapsing:
		g.drawCollapse()
	}
	return g.takeRow(), isCommit
}

// Padding returns a row that is never the commit's own.
func (g *Graph) Padding() string {
	if g.phase != atCommit {
		row, _ := g.Next()
		return row
	}
	for i, c := range g.above {
		if i == g.place && g.isNew {
			break
		}
		g.draw(c, '|')
		if i == g.place && len(g.parents) > 2 {
			g.put(strings.Repeat("  ", len(g.parents)-2))
		} else {
			g.put(" ")
		}
	}
	g.previousPhase = resting
	return g.takeRow()
}

func slantIf(slants bool) byte {
	if slants {
		return '\\'
	}
	return '|'
}

// stillSlants reports whether the row above, a fork, pushed a column to the right.
func (g *Graph) stillSlants(i int) bool { return g.previousPhase == forking && g.previousPlace < i }

func (g *Graph) drawWidening() {
	for i, c := range g.above {
		g.draw(c, slantIf(i > g.place && (g.widened > 0 || g.stillSlants(i))))
		if i == g.place {
			g.put(strings.Repeat(" ", g.widened))
		}
		g.put(" ")
	}
	g.widened++
	if g.opening() == atCommit {
		g.enter(atCommit)
	}
}

func targetAt(targets []int, i int) int {
	if i >= len(targets) {
		return none
	}
	return targets[i]
}

func (g *Graph) drawCommit() {
	for i, c := range g.above {
		switch {
		case i == g.place:
			g.put(g.mark)
			for dash := range g.dashes() {
				parent := g.below[find(g.below, g.parents[len(g.parents)-g.dashes()+dash])]
				g.draw(parent, '-')
				if dash < g.dashes()-1 {
					g.draw(parent, '-')
				} else {
					g.draw(parent, '.')
				}
			}
		case i > g.place && g.added > 0:
			g.draw(c, slantIf(g.added > 1 || g.previousAdded > 0 && g.stillSlants(i)))
		case g.previousPhase == collapsing && targetAt(g.previousTargets, 2*i+1) == i && targetAt(g.targets, 2*i) < i:
			g.draw(c, '/')
		default:
			g.draw(c, '|')
		}
		g.put(" ")
	}
	if len(g.parents) > 1 {
		g.enter(forking)
	} else {
		g.enter(g.closing())
	}
}

func (g *Graph) drawFork() {
	firstParent := find(g.above, g.parents[0])
	for i, c := range g.above {
		switch {
		case i == g.place:
			g.drawParents()
		case i > g.place:
			g.draw(c, slantIf(g.added > 0))
			g.put(" ")
		case g.leansLeft && i == g.place-1:
			g.draw(c, '|')
		case firstParent >= 0 && firstParent < i:
			g.draw(c, '|')
			g.draw(g.above[firstParent], '_')
		default:
			g.draw(c, '|')
			g.put(" ")
		}
	}
	g.enter(g.closing())
}

func (g *Graph) drawParents() {
	signs := `|\`
	if g.leansLeft {
		signs = `/|\`
	}
	for i, parent := range g.parents {
		sign := signs[min(i, len(signs)-1)]
		g.draw(g.below[find(g.below, parent)], sign)
		if sign == '\\' && (g.added > 0 || i < len(g.parents)-1) {
			g.put(" ")
		}
	}
	if g.added == 0 {
		g.put(" ")
	}
}

// shiftLeft moves each line that is not in its column one step. One line may also run along the
// row, from the character after edge to its column, which is runner.
func (g *Graph) shiftLeft() (edge, runner int) {
	edge, runner = none, none
	from := g.targets
	g.targets = slices.Repeat([]int{none}, len(from))
	for i, target := range from {
		to := i - 1
		switch {
		case target == none:
			continue
		case 2*target == i:
			g.targets[i] = target
			continue
		case g.targets[to] == target:
			continue
		case g.targets[to] != none:
			to-- // it crosses the line to its left
		}
		g.targets[to] = target
		if edge == none {
			edge, runner = to, target
			for j := 2*target + 3; j < i-2; j += 2 {
				g.targets[j] = target
			}
		}
	}
	return edge, runner
}

func (g *Graph) drawCollapse() {
	edge, runner := g.shiftLeft()
	g.previousTargets = slices.Clone(g.targets)
	if last := len(g.targets) - 1; g.targets[last] == none {
		g.targets = g.targets[:last]
	}
	running := false
	for i, target := range g.targets {
		switch {
		case target == none:
			g.put(" ")
		case 2*target == i:
			g.draw(g.below[target], '|')
		case target == runner && i != edge:
			g.draw(g.below[target], '_')
			if i != 2*target+3 {
				g.targets[i] = none
			}
			running = true
		default:
			g.draw(g.below[target], '/')
			if running && i <= edge {
				g.targets[i] = none
			}
		}
	}
	if g.closing() == resting {
		g.enter(resting)
	}
}
