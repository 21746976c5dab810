package text

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/cells"
)

type cell struct {
	text  string
	width int
}

type columnist struct {
	out                                             *command.Output
	table, json, across, keepEmpty, hideHeadings    bool
	width, limit                                    int
	separators, joiner                              string
	tableName, headings, rightList, hideList, order string
	utf8                                            bool
	rows                                            [][]cell
}

func column(env *command.Env) error {
	c := columnist{out: env.Stdout, width: 80, joiner: "  ", tableName: "table", utf8: !env.ByteLocale()}
	if columns, err := strconv.Atoi(env.Getenv("COLUMNS")); err == nil && columns > 0 {
		c.width = columns
	}
	names, err := env.Parse(
		command.Flag("-t --table", &c.table, "align the fields of each line"),
		command.Text("-s --separator=CHARACTERS", &c.separators, "fields end at each of these, not at blanks"),
		command.Text("-o --output-separator=STRING", &c.joiner, "put STRING between columns"),
		command.Text("-N --table-columns=NAMES", &c.headings, "give the columns these headings"),
		command.Flag("-d --table-noheadings", &c.hideHeadings, "do not print the headings"),
		command.Text("-R --table-right=COLUMNS", &c.rightList, "align these columns to the right"),
		command.Text("-H --table-hide=COLUMNS", &c.hideList, "leave these columns out"),
		command.Text("-O --table-order=COLUMNS", &c.order, "put these columns first"),
		numberOption(env, "-l --table-columns-limit=N", &c.limit, 1, math.MaxInt, "invalid columns limit argument",
			"the Nth field is the rest of the line"),
		command.Do("-J --json", func() { c.table, c.json = true, true }, "print the table as JSON"),
		command.Text("-n --table-name=NAME", &c.tableName, "its name in JSON"),
		command.Flag("-L --keep-empty-lines", &c.keepEmpty, "keep empty lines"),
		numberOption(env, "-c --output-width=N", &c.width, 0, math.MaxInt, "invalid columns argument",
			"fill N columns"),
		command.Flag("-x --fillrows", &c.across, "fill each row before the next"),
	)
	switch {
	case err != nil:
		return err
	case !c.table && c.headings+c.rightList+c.hideList+c.order != "":
		return command.Errorf("option --table required for all --table-*")
	case c.json && c.headings == "":
		return command.Errorf("option --table-columns required for --json")
	}
	if err := eachLine(env, names, '\n', c.addLine); err != nil || len(c.rows) == 0 {
		return err
	}
	if c.table {
		return c.printTable()
	}
	c.printList()
	return nil
}

func (c *columnist) addLine(line []byte, _ bool) {
	if len(bytes.TrimSpace(line)) == 0 {
		if c.keepEmpty {
			c.rows = append(c.rows, []cell{{}})
		}
		return
	}
	var row []cell
	for rest, more := string(line), true; more; {
		var field string
		field, rest, more = c.cutField(rest, !c.table || len(row)+1 == c.limit)
		if more || field != "" || c.separators != "" {
			row = append(row, c.measure(field))
		}
	}
	c.rows = append(c.rows, row)
}

func (c *columnist) cutField(text string, last bool) (field, rest string, more bool) {
	separators := c.separators
	if separators == "" && c.table {
		separators = " \t"
		text = strings.TrimLeft(text, separators)
	}
	end := strings.IndexAny(text, separators)
	if end < 0 || last {
		return text, "", false
	}
	_, size := utf8.DecodeRuneInString(text[end:])
	return text[:end], text[end+size:], true
}

// measure finds the width of text, having spelled out the bytes that are not characters.
// A colour takes no room.
func (c *columnist) measure(text string) (measured cell) {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r >= utf8.RuneSelf && (size == 1 || !c.utf8) {
			escape := fmt.Sprintf(`\x%02x`, text[i])
			measured.text += text[:i] + escape
			measured.width, text, i = measured.width+len(escape), text[i+1:], 0
			continue
		}
		i += size
		if !unicode.IsControl(r) {
			measured.width += cells.RuneWidth(r)
		} else if colour, found := strings.CutPrefix(text[i-size:], "\x1b["); found {
			if after, found := strings.CutPrefix(strings.TrimLeft(colour, "0123456789;"), "m"); found {
				i = len(text) - len(after)
			}
		}
	}
	measured.text += text
	return measured
}

func (c *columnist) printList() {
	widest := 0
	for _, row := range c.rows {
		widest = max(widest, row[0].width)
	}
	pitch := (widest + 8) &^ 7
	columns := min(max(1, c.width/pitch), len(c.rows))
	rows := (len(c.rows) + columns - 1) / columns
	for row := range rows {
		first, step, end := row, rows, len(c.rows)
		if c.across {
			first, step, end = row*columns, 1, min(end, (row+1)*columns)
		}
		for i := first; i < end; i += step {
			c.out.Text(c.rows[i][0].text)
			if i+step < end {
				writeRepeated(c.out, '\t', pitch/8-c.rows[i][0].width/8)
			}
		}
		c.out.Byte('\n')
	}
}
