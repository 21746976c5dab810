package changes

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/cells"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// Counted is a change with its size: in lines, or for a binary file in bytes before and after.
type Counted struct {
	Change
	Insertions, Deletions int
	IsBinary              bool
}

// Count measures each change, and leaves out those in which all is ignored.
func (d *Differ) Count(list []Change) (counts []Counted) {
	for _, change := range list {
		count := Counted{Change: change}
		if change.Status != Unmerged {
			d.measure(&count)
		}
		if !d.ignoresSome() || count.IsBinary || count.Insertions+count.Deletions > 0 ||
			change.Status != Modified || change.Old.Mode != change.New.Mode {
			counts = append(counts, count)
		}
	}
	return counts
}

func (d *Differ) measure(count *Counted) {
	old, new := d.load(count.Old), d.load(count.New)
	switch count.IsBinary = d.isBinary(old, new); {
	case old.ID == new.ID:
	case count.IsBinary:
		count.Insertions, count.Deletions = len(new.data), len(old.data)
	case len(old.data) == 0 || len(new.data) == 0:
		count.Insertions, count.Deletions = countLines(new.data), countLines(old.data)
	default:
		for _, hunk := range d.compare(old.data, new.data, d.Lines).Hunks(diff.Layout{Between: d.Layout.Between}) {
			for _, c := range hunk.Changes {
				count.Insertions, count.Deletions = count.Insertions+c.NewEnd-c.NewStart, count.Deletions+c.OldEnd-c.OldStart
			}
		}
	}
}

func countLines(data []byte) int {
	if len(data) == 0 {
		return 0
	}
	return bytes.Count(data[:len(data)-1], []byte("\n")) + 1
}

// PrintCounts prints those of --numstat, --stat and --shortstat that are in Format.
func (d *Differ) PrintCounts(counts []Counted) {
	if len(counts) == 0 {
		return
	}
	for i := 0; d.Format&NumStat != 0 && i < len(counts); i++ {
		d.printNumbers(counts[i])
	}
	if d.Format&Stat != 0 {
		d.printBars(counts)
		d.printf("%s\n", Totals(counts))
	}
	if d.Format&ShortStat != 0 {
		d.printf("%s\n", Totals(counts))
	}
}

func (d *Differ) printNumbers(c Counted) {
	if c.IsBinary {
		d.printf("-\t-\t")
	} else {
		d.printf("%d\t%d\t", c.Insertions, c.Deletions)
	}
	switch {
	case !d.NulTerminated:
		d.printf("%s\n", d.statName(c.Change))
	case c.Old.Path != c.New.Path:
		d.printf("\x00%s\x00%s\x00", d.shown(c.Old.Path), d.shown(c.New.Path))
	default:
		d.printf("%s\x00", d.shown(c.New.Path))
	}
}

// Totals returns the line that ends --stat.
func Totals(counts []Counted) string {
	var files, insertions, deletions int
	for _, c := range counts {
		if c.Status != Unmerged {
			files++
		}
		if !c.IsBinary {
			insertions, deletions = insertions+c.Insertions, deletions+c.Deletions
		}
	}
	text := " " + repo.Plural(files, "file") + " changed"
	if files > 0 && (insertions > 0 || deletions == 0) {
		text += ", " + repo.Plural(insertions, "insertion") + "(+)"
	}
	if files > 0 && (deletions > 0 || insertions == 0) {
		text += ", " + repo.Plural(deletions, "deletion") + "(-)"
	}
	return text
}

func (d *Differ) statName(c Change) string {
	name := d.git.Quote(d.shown(c.New.Path))
	if c.Old.Path != c.New.Path {
		name = d.moveName(d.shown(c.Old.Path), d.shown(c.New.Path))
	}
	if remark := c.remark(); d.compactSummary && remark != "" {
		name += " (" + remark + ")"
	}
	return name
}

func (c Change) remark() string {
	letters := map[object.Mode]string{object.ModeSymlink: "l", object.ModeExecutable: "x"}
	old, new := letters[c.Old.Mode], letters[c.New.Mode]
	switch {
	case c.Status == Added:
		return strings.TrimSuffix("new +"+new, " +")
	case c.Status == Deleted:
		return "gone"
	case old == new:
		return ""
	case old == "l" || new == "":
		return "mode -" + old
	}
	return "mode +" + new
}

// statLayout holds the width of each column, and the count that fills the last.
type statLayout struct{ name, number, bar, most int }

func digits(number int) int { return len(strconv.Itoa(number)) }

func (d *Differ) layOut(counts []Counted, names []string) (l statLayout) {
	// The room for what is not a bar is reckoned as "Bin 1 -> 2 bytes" is.
	words := 0
	for i, c := range counts {
		l.name = max(l.name, cells.Width(names[i]))
		switch {
		case c.Status == Unmerged:
			words = max(words, len("Unmerged"))
		case c.IsBinary:
			words, l.number = max(words, len("Bin  ->  bytes")+digits(c.Insertions)+digits(c.Deletions)), len("Bin")
		default:
			l.most = max(l.most, c.Insertions+c.Deletions)
		}
	}
	l.number = max(l.number, digits(l.most))
	columns, _ := strconv.Atoi(d.git.Getenv("COLUMNS")) // anything else means 80
	fixed := l.number + 6
	width := max(cmp.Or(d.StatWidth, cmp.Or(max(columns, 0), 80)-d.Indent-len(d.LinePrefix)), 16+fixed)
	l.bar = max(l.most, words-len("Bin "))
	l.bar, l.name = min(l.bar, cmp.Or(d.BarWidth, l.bar)), min(l.name, cmp.Or(d.statNameWidth, l.name))
	if l.name+fixed+l.bar <= width {
		return l
	}
	if l.bar > width*3/8-fixed {
		l.bar = max(width*3/8-fixed, 6)
	}
	l.bar = min(l.bar, cmp.Or(d.BarWidth, l.bar))
	if l.name > width-fixed-l.bar {
		l.name = width - fixed - l.bar
	} else {
		l.bar = width - fixed - l.name
	}
	return l
}

// FitName pads a name, or cuts its start off, at a slash if it can.
func FitName(name string, width int) string {
	if cells.Width(name) > width {
		for name != "" && cells.Width(name) > width-3 {
			_, size := utf8.DecodeRuneInString(name)
			name = name[size:]
		}
		name = "..." + name[max(strings.IndexByte(name, '/'), 0):]
	}
	return name + strings.Repeat(" ", max(width-cells.Width(name), 0))
}

func (l statLayout) scale(plus, minus int) (int, int) {
	if l.bar > l.most {
		return plus, minus
	}
	scaled := func(count int) int { return min(count, 1+count*(l.bar-1)/max(l.most, 1)) }
	total := max(scaled(plus+minus), min(plus, 1)+min(minus, 1))
	if plus < minus {
		return scaled(plus), total - scaled(plus)
	}
	return total - scaled(minus), scaled(minus)
}

func (d *Differ) printBars(all []Counted) {
	counts := all[:min(len(all), cmp.Or(d.statCount, len(all)))]
	names := make([]string, len(counts))
	for i, c := range counts {
		names[i] = d.statName(c.Change)
	}
	layout := d.layOut(counts, names)
	bar := func(color Slot, sign string, length int) string {
		if length <= 0 {
			return ""
		}
		return d.Paint(color, strings.Repeat(sign, length))
	}
	for i, c := range counts {
		d.printf(" %s | ", FitName(names[i], layout.name))
		switch total := c.Insertions + c.Deletions; {
		case c.Status == Unmerged:
			d.printf("Unmerged") // git 2.39 leaves the newline out
		case c.IsBinary && total == 0:
			d.printf("%*s\n", layout.number, "Bin")
		case c.IsBinary:
			d.printf("%*s %s -> %s bytes\n", layout.number, "Bin",
				d.Paint(OldText, strconv.Itoa(c.Deletions)), d.Paint(NewText, strconv.Itoa(c.Insertions)))
		case total == 0:
			d.printf("%*d\n", layout.number, 0)
		default:
			plus, minus := layout.scale(c.Insertions, c.Deletions)
			d.printf("%*d %s%s\n", layout.number, total, bar(NewText, "+", plus), bar(OldText, "-", minus))
		}
	}
	if len(counts) < len(all) {
		d.printf(" ...\n")
	}
}
