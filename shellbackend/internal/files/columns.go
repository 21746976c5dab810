package files

import "strings"

// cell is a column's text for one file.
type cell struct {
	text      string
	alignLeft bool
}

func columnWidths(rows [][]cell) []int {
	var widths []int
	for _, row := range rows {
		if widths == nil {
			widths = make([]int, len(row))
		}
		for column, cell := range row {
			widths[column] = max(widths[column], len(cell.text))
		}
	}
	return widths
}

func alignRow(row []cell, widths []int) string {
	var line strings.Builder
	for column, cell := range row {
		if column > 0 {
			line.WriteByte(' ')
		}
		padding := strings.Repeat(" ", max(0, widths[column]-len(cell.text)))
		if cell.alignLeft {
			line.WriteString(cell.text + padding)
		} else {
			line.WriteString(padding + cell.text)
		}
	}
	return line.String()
}
