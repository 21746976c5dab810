package text

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
)

type tableColumn struct {
	index, width  int
	heading       string
	right, placed bool
}

func (t *tableColumn) of(row []cell) cell {
	if t.index < len(row) {
		return row[t.index]
	}
	return cell{}
}

func (c *columnist) printTable() error {
	var headings []cell
	for name := range strings.FieldsFuncSeq(c.headings, func(r rune) bool { return r == ',' }) {
		headings = append(headings, c.measure(name))
	}
	if len(headings) > 0 && !c.hideHeadings && !c.json {
		c.rows = slices.Insert(c.rows, 0, headings)
	}
	columns, err := c.arrange(measureColumns(headings, c.rows))
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(columns)
	}
	for _, row := range c.rows {
		for i, column := range columns {
			content := column.of(row)
			if column.right && (content.text != "" || i < len(columns)-1) {
				writeRepeated(c.out, ' ', column.width-content.width)
				content.width = column.width
			}
			c.out.Text(content.text)
			if i < len(columns)-1 {
				writeRepeated(c.out, ' ', column.width-content.width)
				c.out.Text(c.joiner)
			}
		}
		c.out.Byte('\n')
	}
	return nil
}

func measureColumns(headings []cell, rows [][]cell) (columns []*tableColumn) {
	for i, heading := range headings {
		columns = append(columns, &tableColumn{index: i, heading: heading.text, width: heading.width})
	}
	for _, row := range rows {
		for i, content := range row {
			if i == len(columns) {
				columns = append(columns, &tableColumn{index: i})
			}
			columns[i].width = max(columns[i].width, content.width)
		}
	}
	return columns
}

// arrange applies -R, -H and -O.
func (c *columnist) arrange(columns []*tableColumn) ([]*tableColumn, error) {
	right, rightErr := pickColumns(columns, c.rightList)
	hidden, hiddenErr := pickColumns(columns, c.hideList)
	first, orderErr := pickColumns(columns, c.order)
	var arranged []*tableColumn
	for _, column := range append(first, columns...) {
		if !column.placed && !slices.Contains(hidden, column) {
			column.placed, column.right = true, slices.Contains(right, column)
			arranged = append(arranged, column)
		}
	}
	return arranged, cmp.Or(rightErr, hiddenErr, orderErr)
}

// pickColumns reads a list of numbers and headings. 0 is every column, and - those with no heading.
func pickColumns(columns []*tableColumn, list string) (picked []*tableColumn, err error) {
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		before := len(picked)
		number, notNumber := strconv.Atoi(name)
		for _, column := range columns {
			if name == "0" || number == column.index+1 || name == cmp.Or(column.heading, "-") {
				picked = append(picked, column)
			}
		}
		if len(picked) == before && notNumber != nil && name != "-" {
			return nil, command.Errorf("undefined column name '%s'", name)
		}
	}
	return picked, nil
}

func (c *columnist) printJSON(columns []*tableColumn) error {
	if i := slices.IndexFunc(columns, func(column *tableColumn) bool { return column.heading == "" }); i >= 0 {
		return command.Errorf("for JSON the name of the column %d is required", columns[i].index+1)
	}
	c.out.Printf("{\n   %s: [\n      ", jsonString(strings.ToLower(c.tableName)))
	for i, row := range c.rows {
		members := make([]string, len(columns))
		for j, column := range columns {
			members[j] = jsonString(strings.ToLower(column.heading)) + ": " + jsonString(column.of(row).text)
		}
		if i > 0 {
			c.out.Byte(',')
		}
		c.out.Printf("{\n         %s\n      }", strings.Join(members, ",\n         "))
	}
	c.out.Text("\n   ]\n}\n")
	return nil
}

func jsonString(text string) string {
	if text == "" {
		return "null"
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSuffix(quoted.String(), "\n")
}
