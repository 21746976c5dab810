package sqlite

import (
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

const maxWidth, tabStop = 1_000_000, 8

// cellOptions are those of .mode for the modes that line values up.
type cellOptions struct {
	// wrap is the most characters on a line, or 0.
	wrap            int
	wordWrap, quote bool
}

// grid is a whole result, cut into lines of cells.
type grid struct {
	header []string
	lines  []gridLine
	widths []int
	// hasTallRow says that some row takes several lines, so that rows need rules between them.
	hasTallRow bool
	// size is the memory that has been reserved for it.
	size int
}

type gridLine struct {
	cells     []string
	startsRow bool
}

// width counts characters, as the real shell does, whatever room a terminal gives them.
func width(text string) (count int) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

func (s *shell) chosenWidth(column int) int {
	if column < len(s.widths) {
		return s.widths[column]
	}
	return 0
}

// cutCell returns the first line of a value, and the rest.
func (s *shell) cutCell(text string, column int) (line, rest string) {
	limit := s.chosenWidth(column)
	if limit == 0 {
		limit = s.cells.wrap
	}
	if limit == 0 {
		limit = maxWidth
	}
	limit = max(limit, -limit)
	end, used := 0, 0
	for used < limit && end < len(text) && (text[end] >= ' ' || text[end] == '\t') {
		used++
		if text[end] == '\t' {
			used = min(limit, (used+tabStop-1)/tabStop*tabStop)
		}
		end++
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
	}
	line, rest = text[:end], text[end:]
	if used >= limit && s.cells.wordWrap {
		if cut := wordBreak(text, end); cut > 0 {
			line, rest = text[:cut], strings.TrimLeft(text[cut:], " ")
		}
	}
	switch {
	case rest == "" || used >= limit && rest[0] >= ' ':
	case strings.HasPrefix(rest, "\r\n"):
		rest = rest[2:]
	default:
		rest = rest[1:]
	}
	return expandTabs(line, limit), rest
}

func expandTabs(line string, limit int) string {
	if !strings.Contains(line, "\t") {
		return line
	}
	var expanded strings.Builder
	used := 0
	for part := range strings.SplitAfterSeq(line, "\t") {
		text, hasTab := strings.CutSuffix(part, "\t")
		expanded.WriteString(text)
		used += width(text)
		if hasTab {
			gap := max(0, min(tabStop-used%tabStop, limit-used))
			expanded.WriteString(blanks(gap))
			used += gap
		}
	}
	return expanded.String()
}

// wordBreak returns where to end a line in the second half of text[:end], or 0 if no place is good.
func wordBreak(text string, end int) int {
	for cut := end; cut > end/2; cut-- {
		if ascii.IsSpace(text[cut-1]) {
			return cut
		}
	}
	for cut := end; cut > end/2; cut-- {
		var next byte
		if cut < len(text) {
			next = text[cut]
		}
		if isAlphanumeric(text[cut-1]) != isAlphanumeric(next) && utf8.RuneStart(next) {
			return cut
		}
	}
	return 0
}

func (s *shell) readGrid(statement *engine.Statement, names []string) *grid {
	g := &grid{header: make([]string, len(names)), widths: make([]int, len(names))}
	for i, name := range names {
		g.header[i], _ = s.cutCell(name, i)
		g.widths[i] = max(width(g.header[i]), s.chosenWidth(i), -s.chosenWidth(i))
	}
	rests := make([]string, len(names))
	for more := true; more; more = statement.Step() {
		for i := range rests {
			if s.cells.quote && statement.Type(i) != engine.Real {
				rests[i] = literal(statement, i)
				if statement.Type(i) == engine.Blob {
					rests[i] = strings.ToLower(rests[i])
				}
			} else {
				rests[i] = string(s.text(statement, i))
			}
		}
		for first, unfinished := true, true; unfinished; first = false {
			s.env.CheckInterrupt()
			line := gridLine{cells: make([]string, len(names)), startsRow: first}
			unfinished = false
			size := 0
			for i := range rests {
				line.cells[i], rests[i] = s.cutCell(rests[i], i)
				g.widths[i] = max(g.widths[i], width(line.cells[i]))
				unfinished = unfinished || rests[i] != ""
				size += len(line.cells[i]) + engine.StringOverhead
			}
			g.size += size
			s.reserve(size)
			g.lines = append(g.lines, line)
			g.hasTallRow = g.hasTallRow || unfinished
		}
	}
	return g
}

// rule is a horizontal line. The zero rule is not drawn.
type rule struct{ left, dash, middle, right string }

// frame is how a mode draws a grid.
type frame struct {
	bar                               string
	top, belowHeader, between, bottom rule
}

func frameOf(m mode) frame {
	switch m {
	case modeBox:
		inner := rule{"├", "─", "┼", "┤"}
		return frame{"│", rule{"┌", "─", "┬", "┐"}, inner, inner, rule{"└", "─", "┴", "┘"}}
	case modeTable:
		line := rule{"+", "-", "+", "+"}
		return frame{"|", line, line, line, line}
	}
	return frame{bar: "|", belowHeader: rule{"|", "-", "|", "|"}}
}

func (s *shell) printColumns(statement *engine.Statement, names []string) {
	g := s.readGrid(statement, names)
	defer s.process.Release(g.size)
	if s.mode == modeColumn {
		s.printUnframed(g)
		return
	}
	frame := frameOf(s.mode)
	s.printRule(g, frame.top)
	for i, name := range g.header {
		room := g.widths[i] - width(name)
		s.out.Text(frame.bar + " " + blanks(room/2) + name + blanks(room-room/2) + " ")
	}
	s.out.Line(frame.bar)
	s.printRule(g, frame.belowHeader)
	for i, line := range g.lines {
		if i > 0 && line.startsRow && g.hasTallRow {
			s.printRule(g, frame.between)
		}
		s.out.Text(frame.bar + " ")
		s.printCells(g, line.cells, " "+frame.bar+" ")
		s.out.Line(" " + frame.bar)
	}
	s.printRule(g, frame.bottom)
}

func (s *shell) printUnframed(g *grid) {
	printLine := func(cells []string) {
		s.printCells(g, cells, "  ")
		s.out.Line("")
	}
	if s.headers {
		dashes := make([]string, len(g.widths))
		for i, width := range g.widths {
			dashes[i] = strings.Repeat("-", width)
		}
		printLine(g.header)
		printLine(dashes)
	}
	for i, line := range g.lines {
		if i > 0 && line.startsRow && g.hasTallRow {
			s.out.Line("")
		}
		printLine(line.cells)
	}
}

func (s *shell) printCells(g *grid, cells []string, gap string) {
	for i, cell := range cells {
		if i > 0 {
			s.out.Text(gap)
		}
		padding := blanks(g.widths[i] - width(cell))
		if s.chosenWidth(i) < 0 {
			s.out.Text(padding + cell)
		} else {
			s.out.Text(cell + padding)
		}
	}
}

func (s *shell) printRule(g *grid, r rule) {
	if r.dash == "" {
		return
	}
	joint := r.left
	for _, width := range g.widths {
		s.out.Text(joint + strings.Repeat(r.dash, width+2))
		joint = r.middle
	}
	s.out.Line(r.right)
}

func blanks(count int) string { return strings.Repeat(" ", count) }
