// Package columns prints a list in columns, as --column and the column.* settings ask.
package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/cells"
)

// Layout says how a list is printed. The zero Layout prints an item on each line.
type Layout struct {
	// Indent comes before each line, and Padding is the least gap between two columns.
	Indent  string
	Padding int
	// Asked is set if the command line turned columns on.
	Asked bool

	on, plain, byRow, dense bool
	given                   []string
}

// Options returns the other options, and then --column and --no-column.
func (l *Layout) Options(others ...command.Option) []command.Option {
	return append(others,
		command.Func("--column[=STYLE]", func(style string) error {
			l.given = append(l.given, "always", style)
			return nil
		}, "list in columns: by column or by row, dense or nodense"),
		command.Do("--no-column", func() { l.given = append(l.given, "never") }, "do not"))
}

// Configure reads column.ui and column.NAME, and then what the options said.
func (l *Layout) Configure(git *repo.Session, name string) error {
	for _, entry := range git.Config() {
		if entry.Key != "column.ui" && entry.Key != "column."+name {
			continue
		}
		if err := l.read(entry.Value); err != nil {
			return fmt.Errorf("invalid %s mode %s", entry.Key, entry.Value)
		}
	}
	for _, style := range l.given {
		if err := l.read(style); err != nil {
			return err
		}
		l.Asked = l.on
	}
	return nil
}

func (l *Layout) read(style string) error {
	var decided, shaped bool
	for _, word := range strings.Fields(strings.ReplaceAll(style, ",", " ")) {
		switch word {
		case "always", "never", "auto": // no stream is a terminal
			l.on, decided = word == "always", true
		case "column", "row", "plain":
			l.byRow, l.plain, shaped = word == "row", word == "plain", true
		case "dense", "nodense":
			l.dense = word == "dense"
		default:
			return command.Usagef("unsupported option '%s'", word)
		}
	}
	l.on = l.on || shaped && !decided
	return nil
}

// IsOn reports whether columns are wanted.
func (l *Layout) IsOn() bool { return l.on }

// Print prints the items within the width that COLUMNS gives.
func (l *Layout) Print(git *repo.Session, out *command.Output, items []string) {
	if !l.on || l.plain || len(items) == 0 {
		for _, item := range items {
			out.Line(l.Indent + item)
		}
		return
	}
	screen, _ := strconv.Atoi(git.Getenv("COLUMNS"))
	room := cmp.Or(max(screen, 0), 80) - 1 - len(l.Indent)
	lengths := make([]int, len(items))
	for i, item := range items {
		lengths[i] = visibleWidth(item) + max(l.Padding, 1)
	}
	chosen := l.fit(lengths, room)
	for row := range chosen.rows {
		out.Text(l.Indent)
		gap := 0
		for column, width := range chosen.widths {
			at := chosen.item(row, column)
			if at >= len(items) {
				break
			}
			out.Text(strings.Repeat(" ", gap) + items[at])
			gap = width - visibleWidth(items[at])
		}
		out.Line("")
	}
}

// visibleWidth leaves out the codes of colours.
func visibleWidth(text string) (width int) {
	for text != "" {
		before, after, _ := strings.Cut(text, "\x1b[")
		_, text, _ = strings.Cut(after, "m")
		width += cells.Width(before)
	}
	return width
}

type grid struct {
	byRow  bool
	rows   int
	widths []int
}

func (g grid) item(row, column int) int {
	if g.byRow {
		return row*len(g.widths) + column
	}
	return column*g.rows + row
}

// fit starts from columns that are all alike. A dense layout then drops rows for as long as it can.
func (l *Layout) fit(lengths []int, room int) grid {
	widest := slices.Max(lengths)
	count := max(room/widest, 1)
	best := grid{l.byRow, (len(lengths) + count - 1) / count, slices.Repeat([]int{widest}, count)}
	if !l.dense {
		return best
	}
	best.tighten(lengths)
	for rows := best.rows - 1; rows > 0; rows-- {
		next := grid{l.byRow, rows, make([]int, (len(lengths)+rows-1)/rows)}
		if next.tighten(lengths) > room {
			break
		}
		best = next
	}
	return best
}

// tighten makes each column as wide as its widest item, and returns their sum.
func (g grid) tighten(lengths []int) (total int) {
	for column := range g.widths {
		g.widths[column] = 0
		for row := range g.rows {
			if at := g.item(row, column); at < len(lengths) {
				g.widths[column] = max(g.widths[column], lengths[at])
			}
		}
		total += g.widths[column]
	}
	return total
}
