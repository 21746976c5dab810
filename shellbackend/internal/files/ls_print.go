package files

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/datetime"
	"github.com/computerfs/computerfs/internal/filemode"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/sqlfs"
)

// cell is a column's text for one file.
type cell struct {
	text      string
	alignLeft bool
}

// print shows files in the chosen layout. The columns also leave room for others, as GNU's do
// for the directories among the operands.
func (l *lister) print(files, others []listed) {
	prefixes := l.columns(slices.Concat(files, others))
	if l.layout == "long" || l.layout == "single-column" {
		for i := range files {
			l.env.Stdout.Text(prefixes[i])
			writeRecord(l.env, l.decoratedName(&files[i]), l.end)
		}
		return
	}
	items := make([]item, len(files))
	for i := range files {
		plain := prefixes[i] + l.quote(files[i].Name) + l.indicator(files[i].Mode)
		items[i] = item{prefixes[i] + l.decoratedName(&files[i]), displayWidth(plain)}
	}
	switch {
	case len(items) == 0:
	case l.layout == "commas":
		l.printJoined(items, ",")
	case l.width == 0:
		l.printJoined(items, " ")
	default:
		l.printGrid(items)
	}
}

// columns returns, for each file, the aligned text that goes before its name.
func (l *lister) columns(files []listed) []string {
	lines := make([]string, len(files))
	if l.layout != "long" && !l.inodes && !l.blocks {
		return lines
	}
	rows := make([][]cell, len(files))
	for i := range files {
		rows[i] = l.cells(&files[i])
	}
	widths := columnWidths(rows)
	if l.layout == "commas" {
		clear(widths)
	}
	for i, row := range rows {
		if lines[i] = alignRow(row, widths) + " "; l.layout == "long" {
			lines[i] += l.formatTime(l.timeOf(&files[i])) + " "
		}
	}
	return lines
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
		if padding := strings.Repeat(" ", max(0, widths[column]-len(cell.text))); cell.alignLeft {
			line.WriteString(cell.text + padding)
		} else {
			line.WriteString(padding + cell.text)
		}
	}
	return line.String()
}

func (l *lister) cells(file *listed) []cell {
	var row []cell
	add := func(wanted bool, next cell) {
		if wanted {
			row = append(row, next)
		}
	}
	add(l.inodes, cell{text: strconv.FormatUint(uint64(file.Ino), 10)})
	add(l.blocks, cell{text: l.blockScale.format(512 * file.Blocks)})
	if l.layout != "long" {
		return row
	}
	row = append(row, cell{text: filemode.String(file.Mode)}, cell{text: strconv.Itoa(int(file.Links))})
	add(!l.noOwner, l.account(accounts.Users, file.UID))
	add(!l.noGroup, l.account(accounts.Groups, file.GID))
	add(l.author, l.account(accounts.Users, file.UID))
	if isDevice(file.Mode) {
		major, minor := splitDevice(file.Rdev)
		return append(row, cell{text: fmt.Sprintf("%d, %d", major, minor)})
	}
	return append(row, cell{text: l.sizeScale.format(file.Size)})
}

func (l *lister) account(table accounts.Table, id uint32) cell {
	if name, ok := table.Name(id); ok && !l.numeric {
		return cell{name, true}
	}
	return cell{text: strconv.FormatUint(uint64(id), 10)}
}

func (l *lister) formatTime(t time.Time) string {
	if t.After(l.now) {
		l.now = time.Now()
	}
	if datetime.IsRecent(t, l.now) {
		return datetime.Format(l.timeFormats[1], t.In(l.zone))
	}
	return datetime.Format(l.timeFormats[0], t.In(l.zone))
}

func (l *lister) decoratedName(file *listed) string {
	if !file.Mode.IsSymlink() || l.layout != "long" && l.colors == nil {
		return l.colors.paint(l.quote(file.Name), file.Entry, false) + l.indicator(file.Mode)
	}
	target, unreachable := l.env.FS.Stat(file.path)
	name := l.colors.paint(l.quote(file.Name), file.Entry, unreachable != nil)
	if l.layout != "long" {
		return name + l.indicator(file.Mode)
	}
	text, err := l.env.FS.Inodes().Readlink(file.Ino)
	report(l.env, failed("cannot read symbolic link", file.path, err))
	if name += " -> " + l.quote(text); l.indicators != "slash" {
		name += l.indicator(target.Mode)
	}
	return name
}

func (l *lister) indicator(mode sqlfs.Mode) string {
	if l.indicators == "none" || l.indicators == "slash" && !mode.IsDir() ||
		l.indicators == "file-type" && mode.IsRegular() {
		return ""
	}
	return typeMark(mode)
}

// typeMark returns what ls -F and tree -F put after a name.
func typeMark(mode sqlfs.Mode) string {
	switch mode.Type() {
	case sqlfs.TypeDir:
		return "/"
	case sqlfs.TypeSymlink:
		return "@"
	case sqlfs.TypeFIFO:
		return "|"
	case sqlfs.TypeSocket:
		return "="
	}
	if mode.IsRegular() && mode&0o111 != 0 {
		return "*"
	}
	return ""
}

func (l *lister) quote(name string) string {
	name = quoteName(l.env, l.quoting, name)
	if l.hideControls {
		name = replaceUnprintable(l.env, name, func(byte) string { return "?" })
	}
	return name
}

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
