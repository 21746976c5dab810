package files

import "slices"

// item is a name with all that goes with it, and the number of columns that it takes.
type item struct {
	text  string
	width int
}

func (l *lister) printJoined(items []item, separator string) {
	position := 0
	for i, item := range items {
		if i > 0 && (l.width == 0 || position+item.width+2 < l.width) {
			l.env.Stdout.Text(separator + " ")
			position += 2
		} else if i > 0 {
			l.env.Stdout.Line(separator)
			position = 0
		}
		l.env.Stdout.Text(item.text)
		position += item.width
	}
	l.env.Stdout.Byte(l.end)
}

func (l *lister) printGrid(items []item) {
	var widths []int
	for columns := min(len(items), max(1, (l.width+2)/3)); widths == nil; columns-- {
		l.env.CheckInterrupt()
		widths = l.fitGrid(items, columns)
	}
	rows := (len(items) + len(widths) - 1) / len(widths)
	for row := range rows {
		start, position := 0, 0
		for column, width := range widths {
			index := row*len(widths) + column
			if l.layout == "vertical" {
				index = column*rows + row
			}
			if index >= len(items) {
				break
			}
			l.indent(position, start)
			l.env.Stdout.Text(items[index].text)
			start, position = start+width, start+items[index].width
		}
		l.env.Stdout.Byte(l.end)
	}
}

// fitGrid returns the width of each column, or nil if that many do not fit.
func (l *lister) fitGrid(items []item, columns int) []int {
	const narrowest, gap = 3, 2
	widths, total := slices.Repeat([]int{narrowest}, columns), narrowest*columns
	rows := (len(items) + columns - 1) / columns
	for i, item := range items {
		column := i % columns
		if l.layout == "vertical" {
			column = i / rows
		}
		if column < columns-1 {
			item.width += gap
		}
		if item.width > widths[column] {
			total, widths[column] = total+item.width-widths[column], item.width
			if total >= l.width && columns > 1 {
				return nil
			}
		}
	}
	return widths
}

func (l *lister) indent(from, to int) {
	for from < to {
		if l.tabSize > 0 && l.colors == nil && to/l.tabSize > (from+1)/l.tabSize {
			l.env.Stdout.Byte('\t')
			from += l.tabSize - from%l.tabSize
		} else {
			l.env.Stdout.Byte(' ')
			from++
		}
	}
}
