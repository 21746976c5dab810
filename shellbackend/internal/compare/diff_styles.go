package compare

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/cells"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// The terminal's codes for each part of the output.
const (
	colorHeader  = "1"
	colorNumbers = "36"
	colorOld     = "31"
	colorNew     = "32"
)

func (d *differ) print(p *pair, script *diff.Script) {
	if p.parent != nil {
		d.env.Stdout.Printf("diff%s %s %s\n", d.switches, d.quotedName(p, 0), d.quotedName(p, 1))
	}
	changes := slices.DeleteFunc(slices.Clone(script.Changes), func(c diff.Change) bool { return c.Ignored })
	switch d.style {
	case styleUnified:
		d.printHeader(p, "--- ", "+++ ")
		d.printUnified(script)
	case styleContext:
		d.printHeader(p, "*** ", "--- ")
		d.printContext(script)
	case styleEd:
		d.printEd(script, changes)
	case styleRCS:
		d.printRCS(script, changes)
	case styleColumns:
		d.printColumns(script, changes)
	case styleFormatted:
		d.printFormatted(script, changes)
	default:
		d.printNormal(script, changes)
	}
}

// quotedName puts a name in C's quotes if patch could not read it back without.
func (d *differ) quotedName(p *pair, side int) string {
	name := d.shownName(p, side)
	if side < len(d.labels) ||
		!strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' || r >= utf8.RuneSelf }) {
		return name
	}
	return `"` + wording.Escape(name, `"`, true) + `"`
}

func (d *differ) setPaint(color string) {
	if d.color && color != "" {
		d.env.Stdout.Text("\x1b[" + color + "m")
	}
}

func (d *differ) clearPaint(color string) {
	if color != "" {
		d.setPaint("0")
	}
}

func (d *differ) paint(color, text string) {
	d.setPaint(color)
	d.env.Stdout.Text(text)
	d.clearPaint(color)
}

func (d *differ) paintLine(color, text string) {
	d.paint(color, text)
	d.env.Stdout.Byte('\n')
}

func (d *differ) printHeader(p *pair, marks ...string) {
	layout := "\t%Y-%m-%d %H:%M:%S.%N %z"
	if d.style == styleContext && d.env.ByteLocale() {
		layout = "\t%a %b %e %T %Y"
	}
	for side, mark := range marks {
		text := mark + d.quotedName(p, side)
		if side >= len(d.labels) {
			text += datetime.Format(layout, p.files[side].Mtime.In(datetime.Zone(d.env.Getenv("TZ"))))
		}
		d.paintLine(colorHeader, text)
	}
}

// printLine prints a line after its sign. A space parts them, but for the unified style.
func (d *differ) printLine(sign byte, color string, line []byte) {
	out := d.env.Stdout
	text, terminated := bytes.CutSuffix(line, []byte("\n"))
	bare := d.bareBlanks && len(text) == 0
	d.setPaint(color)
	if sign != ' ' || !bare && (d.style != styleUnified || !d.initialTab) {
		out.Byte(sign)
	}
	if !bare && d.initialTab {
		out.Byte('\t')
	} else if !bare && d.style != styleUnified {
		out.Byte(' ')
	}
	d.printText(text)
	d.clearPaint(color)
	out.Byte('\n')
	if !terminated {
		out.Line(diff.NoNewline)
	}
}

func (d *differ) printText(text []byte) {
	for column := 0; d.expandTabs; {
		before, after, found := bytes.Cut(text, []byte("\t"))
		if !found {
			break
		}
		d.env.Stdout.Bytes(before)
		column += cells.Width(string(before))
		column, text = d.pad(column, column+d.tabSize-column%d.tabSize), after
	}
	d.env.Stdout.Bytes(text)
}

func (d *differ) heading(line []byte) ([]byte, bool) {
	first := line[0]
	isFunction := d.showFunction && (first == '$' || first == '_' || 'a' <= first|0x20 && first|0x20 <= 'z')
	if !isFunction && !matchesAny(d.headings, line) {
		return nil, false
	}
	line = bytes.TrimLeft(line, " \t")
	return append([]byte{' '}, bytes.TrimRight(line[:min(len(line), 40)], " \t\r\n")...), true
}

func (d *differ) hunks(script *diff.Script) []diff.Hunk {
	if d.showFunction || len(d.headings) > 0 {
		return script.Hunks(diff.Layout{Heading: d.heading})
	}
	return script.Hunks(diff.Layout{})
}

func (d *differ) printUnified(script *diff.Script) {
	for _, hunk := range d.hunks(script) {
		d.paint(colorNumbers, string(hunk.AppendRanges(nil)))
		d.env.Stdout.Line(string(hunk.Heading))
		for sign, line := range script.Lines(hunk) {
			switch sign {
			case '-':
				d.printLine(sign, colorOld, line)
			case '+':
				d.printLine(sign, colorNew, line)
			default:
				d.printLine(sign, "", line)
			}
		}
	}
}

// lineRange numbers lines as "3,5", or as the last of them if there are fewer than two.
func lineRange(start, end int) string {
	if end-start < 2 {
		return strconv.Itoa(end)
	}
	return strconv.Itoa(start+1) + "," + strconv.Itoa(end)
}

func (d *differ) printContext(script *diff.Script) {
	for _, hunk := range d.hunks(script) {
		d.env.Stdout.Line("***************" + string(hunk.Heading))
		d.paintLine(colorNumbers, "*** "+lineRange(hunk.OldStart, hunk.OldEnd)+" ****")
		d.printContextHalf(script.Old[:hunk.OldEnd], hunk.OldStart, hunk.Changes, '-', colorOld)
		var swapped []diff.Change
		for _, c := range hunk.Changes {
			swapped = append(swapped,
				diff.Change{OldStart: c.NewStart, OldEnd: c.NewEnd, NewStart: c.OldStart, NewEnd: c.OldEnd})
		}
		d.paintLine(colorNumbers, "--- "+lineRange(hunk.NewStart, hunk.NewEnd)+" ----")
		d.printContextHalf(script.New[:hunk.NewEnd], hunk.NewStart, swapped, '+', colorNew)
	}
}

// printContextHalf prints the old side of changes, unless it has only unchanged lines.
func (d *differ) printContextHalf(lines [][]byte, from int, changes []diff.Change, alone byte, color string) {
	if !slices.ContainsFunc(changes, func(c diff.Change) bool { return c.OldStart < c.OldEnd }) {
		return
	}
	for _, c := range changes {
		sign := byte('!')
		if c.NewStart == c.NewEnd {
			sign = alone
		}
		d.printLines(' ', color, lines[from:c.OldStart])
		d.printLines(sign, color, lines[c.OldStart:c.OldEnd])
		from = c.OldEnd
	}
	d.printLines(' ', color, lines[from:])
}

func (d *differ) printLines(sign byte, color string, lines [][]byte) {
	for _, line := range lines {
		d.printLine(sign, color, line)
	}
}

func changeLetter(c diff.Change) string {
	switch {
	case c.OldStart == c.OldEnd:
		return "a"
	case c.NewStart == c.NewEnd:
		return "d"
	}
	return "c"
}

func (d *differ) printNormal(script *diff.Script, changes []diff.Change) {
	for _, c := range changes {
		d.paintLine(colorNumbers, lineRange(c.OldStart, c.OldEnd)+changeLetter(c)+lineRange(c.NewStart, c.NewEnd))
		d.printLines('<', colorOld, script.Old[c.OldStart:c.OldEnd])
		if changeLetter(c) == "c" {
			d.env.Stdout.Line("---")
		}
		d.printLines('>', colorNew, script.New[c.NewStart:c.NewEnd])
	}
}

func (d *differ) printEd(script *diff.Script, changes []diff.Change) {
	out := d.env.Stdout
	for _, c := range slices.Backward(changes) {
		out.Line(lineRange(c.OldStart, c.OldEnd) + changeLetter(c))
		inserting := c.NewStart < c.NewEnd
		for _, line := range script.New[c.NewStart:c.NewEnd] {
			if !inserting {
				out.Line("a")
			}
			// A lone dot would end the insertion, so it goes in doubled and is then mended.
			if inserting = string(line) != ".\n"; inserting {
				d.printText(bytes.TrimSuffix(line, []byte("\n")))
				out.Byte('\n')
			} else {
				out.Text("..\n.\ns/.//\n")
			}
		}
		if inserting {
			out.Line(".")
		}
	}
}

func (d *differ) printRCS(script *diff.Script, changes []diff.Change) {
	for _, c := range changes {
		if c.OldStart < c.OldEnd {
			d.env.Stdout.Printf("d%d %d\n", c.OldStart+1, c.OldEnd-c.OldStart)
		}
		if c.NewStart < c.NewEnd {
			d.env.Stdout.Printf("a%d %d\n", c.OldEnd, c.NewEnd-c.NewStart)
		}
		for _, line := range script.New[c.NewStart:c.NewEnd] {
			d.printText(line)
		}
	}
}

// eachGroup calls visit with the unchanged and the changed stretches in turn.
func eachGroup(script *diff.Script, changes []diff.Change, visit func(group diff.Change, changed bool)) {
	var common diff.Change
	flush := func(oldEnd, newEnd int) {
		common.OldEnd, common.NewEnd = oldEnd, newEnd
		if common.OldStart < oldEnd || common.NewStart < newEnd {
			visit(common, false)
		}
	}
	for _, c := range changes {
		flush(c.OldStart, c.NewStart)
		visit(c, true)
		common.OldStart, common.NewStart = c.OldEnd, c.NewEnd
	}
	flush(len(script.Old), len(script.New))
}
