package compare

import (
	"bytes"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/cells"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// columns returns how wide each half is, and where the right one starts.
func (d *differ) columns() (half, right int) {
	const gutter = 3
	step := d.tabSize
	if d.expandTabs {
		step = 1
	}
	right = (d.width + step + gutter) / (2 * step) * step
	if half = max(0, min(right-gutter, d.width-right)); half == 0 {
		return 0, d.width
	}
	return half, right
}

func (d *differ) printColumns(script *diff.Script, changes []diff.Change) {
	eachGroup(script, changes, func(group diff.Change, changed bool) {
		left, right := script.Old[group.OldStart:group.OldEnd], script.New[group.NewStart:group.NewEnd]
		signs := "|<>"
		switch {
		case changed:
		case d.hideCommon:
			return
		case d.leftOnly:
			signs, right = " ()", nil
		default:
			signs = " ()"
		}
		for i := range max(len(left), len(right)) {
			switch {
			case i >= len(right):
				d.printRow(left[i], signs[1], nil)
			case i >= len(left):
				d.printRow(nil, signs[2], right[i])
			default:
				d.printRow(left[i], signs[0], right[i])
			}
		}
	})
}

func (d *differ) printRow(left []byte, sign byte, right []byte) {
	half, rightStart := d.columns()
	left, leftEnds := bytes.CutSuffix(left, []byte("\n"))
	right, rightEnds := bytes.CutSuffix(right, []byte("\n"))
	color := ""
	switch {
	case sign == '<':
		color = colorOld
	case sign == '>':
		color = colorNew
	case sign == '|' && leftEnds && !rightEnds:
		sign = '/'
	case sign == '|' && rightEnds && !leftEnds:
		sign = '\\'
	}
	d.setPaint(color)
	column := d.printHalf(left, 0, half)
	if sign != ' ' {
		column = d.pad(column, (half+rightStart-1)/2) + 1
		d.env.Stdout.Byte(sign)
	}
	if len(right) > 0 {
		d.printHalf(right, d.pad(column, rightStart), half)
	}
	if leftEnds || rightEnds {
		d.env.Stdout.Byte('\n')
	}
	d.clearPaint(color)
}

// pad moves from one column to another, and returns the latter.
func (d *differ) pad(from, to int) int {
	for stop := from + d.tabSize - from%d.tabSize; !d.expandTabs && stop <= to; stop += d.tabSize {
		d.env.Stdout.Byte('\t')
		from = stop
	}
	for ; from < to; from++ {
		d.env.Stdout.Byte(' ')
	}
	return to
}

// printHalf prints as much of text as fits in room, and returns how many columns that took.
func (d *differ) printHalf(text []byte, indent, room int) (printed int) {
	for read := 0; len(text) > 0; {
		r, size := utf8.DecodeRune(text)
		switch r {
		case '\t':
			stop := read + d.tabSize - read%d.tabSize
			if read == printed && (d.expandTabs || stop < room) {
				printed = d.pad(printed, min(stop, room))
			}
			read = stop
		case '\r':
			d.env.Stdout.Byte('\r')
			d.pad(0, indent)
			read, printed = 0, 0
		default:
			if read += cells.Width(string(r)); read <= room {
				d.env.Stdout.Bytes(text[:size])
				printed = read
			}
		}
		text = text[size:]
	}
	return printed
}
