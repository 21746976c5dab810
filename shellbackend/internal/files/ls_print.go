package files

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/computerfs/computerfs/internal/pure/cells"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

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
		items[i] = item{prefixes[i] + l.decoratedName(&files[i]), cells.Width(plain)}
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
		lines[i] = alignRow(row, widths) + " "
		if l.layout == "long" && files[i].unknown {
			lines[i] += fmt.Sprintf("%*s ", cells.Width(l.formatTime(time.Unix(0, 0))), "?")
		} else if l.layout == "long" {
			lines[i] += l.formatTime(l.timeOf(&files[i])) + " "
		}
	}
	return lines
}

func (l *lister) cells(file *listed) []cell {
	var row []cell
	add := func(wanted bool, next cell) {
		if file.unknown {
			next.text = "?"
		}
		if wanted {
			row = append(row, next)
		}
	}
	add(l.inodes, cell{text: strconv.FormatUint(uint64(file.Ino), 10)})
	add(l.blocks, cell{text: l.blockScale.format(512 * file.Blocks)})
	if l.layout != "long" {
		return row
	}
	mode := filemode.String(file.Mode)
	if file.unknown {
		mode = "l?????????"
	}
	row = append(row, cell{text: mode})
	add(true, cell{text: strconv.Itoa(int(file.Links))})
	add(!l.noOwner, l.account(accounts.Users, file.UID))
	add(!l.noGroup, l.account(accounts.Groups, file.GID))
	add(l.author, l.account(accounts.Users, file.UID))
	if isDevice(file.Mode) {
		major, minor := splitDevice(file.Rdev)
		return append(row, cell{text: fmt.Sprintf("%d, %d", major, minor)})
	}
	add(true, cell{text: l.sizeScale.format(file.Size)})
	return row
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
	if file.unknown {
		return name
	}
	text, err := lowlevel.FS.Inodes(l.env.FS).Readlink(file.Ino)
	report(l.env, failed("cannot read symbolic link", file.path, err))
	name += " -> " + l.quote(text)
	if l.indicators != "slash" {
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
		name = wording.ReplaceUnprintable(name, l.env.ByteLocale(), func(byte) string { return "?" })
	}
	return name
}
