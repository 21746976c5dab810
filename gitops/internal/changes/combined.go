package changes

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// Merged is a file that differs from its version in every parent: one change for each.
type Merged []Change

// maxParents is how many parents a set of them can hold.
const maxParents = 64

// againstAll lists the files of a tree that differ from every one of some others.
func (d *Differ) againstAll(parents []object.ID, tree object.ID) (files []Merged) {
	if len(parents) > maxParents {
		fatal.Stopf("a combined diff has a limit of %d parents", maxParents)
	}
	for i, parent := range parents {
		list := d.Refine(d.Trees(parent, tree))
		byPath := map[string]Change{}
		for _, change := range list {
			byPath[change.New.Path] = change
			if i == 0 {
				files = append(files, Merged{change})
			}
		}
		for j := 0; i > 0 && j < len(files); j++ {
			if change, ok := byPath[files[j][0].New.Path]; ok {
				files[j] = append(files[j], change)
			}
		}
		files = slices.DeleteFunc(files, func(file Merged) bool { return len(file) <= i })
	}
	return files
}

// PrintMerge prints a merge: its counts against the first parent, and the rest against all.
// If dense is set, a hunk that takes one parent's side is left out.
func (d *Differ) PrintMerge(parents []object.ID, tree object.ID, dense bool) {
	files := d.againstAll(parents, tree)
	const countForms = NumStat | Stat | ShortStat | DirStat | Summary
	format, forms := d.Format, d.Forms()
	if d.Format = forms & countForms; d.Format != 0 {
		d.Print(d.Refine(d.Trees(parents[0], tree)))
	}
	d.Format = format
	for i := 0; forms&(Raw|NameOnly|NameStatus) != 0 && i < len(files); i++ {
		d.printMergedName(files[i], forms)
	}
	if forms&Patch == 0 || len(files) == 0 {
		return
	}
	if forms&(Raw|countForms) != 0 {
		d.printf("%s", d.Terminator())
	}
	for _, file := range files {
		d.PrintCombined(file, dense)
	}
}

func (m Merged) join(separator string, field func(c Change) string) string {
	words := make([]string, len(m))
	for i, change := range m {
		words[i] = field(change)
	}
	return strings.Join(words, separator)
}

func oldMode(c Change) string { return c.Old.Mode.String() }

func (d *Differ) printMergedName(file Merged, forms Format) {
	result := file[0].New
	if forms&Raw != 0 {
		d.printf("%s%s %s %s %s ", strings.Repeat(":", len(file)), file.join(" ", oldMode), result.Mode,
			file.join(" ", func(c Change) string { return d.rawID(c.Old.ID) }), d.rawID(result.ID))
	}
	if forms != NameOnly {
		d.printf("%s%s", file.join("", func(c Change) string { return string(c.Status) }), d.separator())
	}
	d.printf("%s%s", d.name(result.Path), d.Terminator())
}

// PrintCombined prints the patch of one file against all its parents.
func (d *Differ) PrintCombined(file Merged, dense bool) {
	result := d.loadText(file[0].New)
	var parents [][]byte
	binary := false
	for _, change := range file {
		parent := d.loadText(change.Old)
		parents, binary = append(parents, parent.data), binary || d.isBinary(parent, result)
	}
	d.Found = true
	if binary {
		d.write(append(d.combinedHeader(file, dense), "Binary files differ\n"...))
		return
	}
	c := d.combine(parents, result.data)
	if dense {
		c.hideOneSided()
	}
	if !c.addContext() && !file.modeDiffers() && file[0].New.Load == nil {
		return
	}
	labels := [2]string{d.git.Quote(d.OldPrefix + result.Path), d.git.Quote(d.NewPrefix + result.Path)}
	if file.added() {
		labels[0] = patch.NoFile
	} else if !result.Exists() {
		labels[1] = patch.NoFile
	}
	text := d.appendMeta(d.appendMeta(d.combinedHeader(file, dense), "--- %s", labels[0]), "+++ %s", labels[1])
	if result.Exists() {
		text = d.appendCombinedHunks(text, c)
	}
	d.write(text)
}

func (m Merged) modeDiffers() bool {
	return slices.ContainsFunc(m, func(c Change) bool { return c.Old.Mode != c.New.Mode })
}

func (m Merged) added() bool {
	return !slices.ContainsFunc(m, func(c Change) bool { return c.Status != Added })
}

func (d *Differ) combinedHeader(file Merged, dense bool) []byte {
	result, kind := file[0].New, "combined"
	if dense {
		kind = "cc"
	}
	text := d.appendMeta(nil, "diff --%s %s", kind, d.git.Quote(result.Path))
	ids := file.join(",", func(c Change) string { return d.shortID(c.Old.ID) })
	text = d.appendMeta(text, "index %s..%s", ids, d.shortID(result.listedID()))
	switch {
	case file.added():
		return d.appendMeta(text, "new file mode %s", result.Mode)
	case !result.Exists():
		return d.appendMeta(text, "deleted file mode %s", file.join(",", oldMode))
	case file.modeDiffers():
		return d.appendMeta(text, "mode %s..%s", file.join(",", oldMode), result.Mode)
	}
	return text
}

// parentSet has a bit for each parent.
type parentSet uint64

// lostLine is a line that some parents have and the result does not.
type lostLine struct {
	text []byte
	from parentSet
}

// combinedLine is a line of the result, with the lines that were lost just before it.
type combinedLine struct {
	text  []byte
	newTo parentSet
	lost  []lostLine
	// numbers holds the line of each parent at which this one's lost lines start.
	numbers []int
	// A line that is shown only as leading context keeps its lost lines hidden.
	shown, hidesLost bool
}

// combination is a result's lines, then one for what was lost at its end, then one for numbers.
type combination struct {
	lines   []combinedLine
	end     int
	all     parentSet
	context int
}

func (d *Differ) combine(parents [][]byte, result []byte) *combination {
	texts := diff.Lines(result)
	c := &combination{lines: make([]combinedLine, len(texts)+2), end: len(texts) + 1, context: d.Lines.Context}
	for i, text := range texts {
		c.lines[i].text = text
	}
	options := d.Lines
	options.Context = 0
	for i, parent := range parents {
		bit := parentSet(1) << i
		c.all |= bit
		script := d.compare(parent, result, options)
		lostCounts := make([]int, len(c.lines))
		for _, change := range script.Changes {
			line := &c.lines[change.NewStart]
			line.lost = d.mergeLost(line.lost, script.Old[change.OldStart:change.OldEnd], bit)
			lostCounts[change.NewStart] = change.OldEnd - change.OldStart
			for j := change.NewStart; j < change.NewEnd; j++ {
				c.lines[j].newTo |= bit
			}
		}
		for j, number := 0, 1; j < len(c.lines); j++ {
			line := &c.lines[j]
			line.numbers, line.shown = append(line.numbers, number), line.newTo != 0 || len(line.lost) > 0
			number += lostCounts[j]
			if j < len(texts) && line.newTo&bit == 0 {
				number++
			}
		}
	}
	return c
}

// mergeLost adds one parent's lost lines to the others', and says once each that they share.
func (d *Differ) mergeLost(known []lostLine, texts [][]byte, parent parentSet) (merged []lostLine) {
	knownTexts := make([][]byte, len(known))
	for i, line := range known {
		knownTexts[i] = line.text
	}
	options := diff.Options{Ignore: d.Lines.Ignore, Minimal: true, NoIndentHeuristic: true, WholeFile: true}
	script := fatal.Must(diff.CompareLines(d.git.Context, knownTexts, texts, options))
	at := 0
	share := func(until int) {
		for ; at < until; at++ {
			merged = append(merged, lostLine{known[at].text, known[at].from | parent})
		}
	}
	for _, change := range script.Changes {
		share(change.OldStart)
		merged, at = append(merged, known[at:change.OldEnd]...), change.OldEnd
		for _, text := range texts[change.NewStart:change.NewEnd] {
			merged = append(merged, lostLine{text, parent})
		}
	}
	share(len(known))
	return merged
}

// next returns the first line from a place on that is shown, or that is not.
func (c *combination) next(from int, shown bool) int {
	for from < c.end && c.lines[from].shown != shown {
		from++
	}
	return from
}

// contextStart returns where the context after a run starts. A last line that is shown only for
// what was lost before it is itself context.
func (c *combination) contextStart(end int) int {
	if c.lines[end-1].newTo == 0 {
		return end - 1
	}
	return end
}

// runEnd returns the end of the run of changes at start, with those that context would join to it.
func (c *combination) runEnd(start int) int {
	for {
		end := c.next(start, false)
		if start = c.next(end, true); start == c.end || start >= c.contextStart(end)+c.context {
			return end
		}
	}
}

// hideOneSided hides each run that has only two versions, of which the result is one.
func (c *combination) hideOneSided() {
	for start := c.next(0, true); start < c.end; {
		end := c.runEnd(start)
		sets := map[parentSet]bool{}
		for _, line := range c.lines[start:end] {
			sets[line.newTo] = true
			for _, lost := range line.lost {
				sets[lost.from] = true
			}
		}
		delete(sets, 0)
		for i := start; len(sets) == 1 && !sets[c.all] && i < end; i++ {
			c.lines[i].shown = false
		}
		start = c.next(end, true)
	}
}

// addContext shows the lines around each run, and reports whether there is any.
func (c *combination) addContext() (some bool) {
	for start := c.next(0, true); start < c.end; some = true {
		end := c.runEnd(start)
		following := c.next(end, true)
		for i := max(start-c.context, 0); i < min(c.contextStart(end)+c.context, c.end); i++ {
			line := &c.lines[i]
			line.hidesLost, line.shown = line.hidesLost || i < start && !line.shown, true
		}
		start = following
	}
	return some
}

func (d *Differ) appendCombinedHunks(to []byte, c *combination) []byte {
	count := len(c.lines[0].numbers)
	fence := strings.Repeat("@", count+1)
	for end := 0; c.next(end, true) < c.end; {
		start, heading := c.next(end, true), ""
		for _, line := range c.lines[end:start] {
			if startsWithName(line.text) {
				// Git leaves the last character off.
				text := bytes.TrimRight(line.text[:min(len(line.text), 40)], " \t\r\n")
				heading = string(text[:len(text)-1])
			}
		}
		end = c.next(start, false)
		header := fence
		for i, number := range c.lines[start].numbers {
			header += fmt.Sprintf(" -%d,%d", number, c.lines[end].numbers[i]-number)
		}
		header += fmt.Sprintf(" +%d,%d %s", start+1, min(end, c.end-1)-start, fence)
		to = append(to, d.Paint(Fragment, header)...)
		if heading != "" {
			to = append(to, d.Paint(Context, " ")+d.Paint(Function, heading)...)
		}
		to = append(to, '\n')
		for _, line := range c.lines[start:end] {
			for i := 0; !line.hidesLost && i < len(line.lost); i++ {
				to = d.appendColumns(to, count, line.lost[i].from, '-', line.lost[i].text)
			}
			if line.text != nil && (line.newTo != 0 || c.context > 0) {
				to = d.appendColumns(to, count, line.newTo, '+', line.text)
			}
		}
	}
	return to
}

func (d *Differ) appendColumns(to []byte, count int, parents parentSet, sign byte, text []byte) []byte {
	signs, color := bytes.Repeat([]byte{' '}, count), Context
	for i := range signs {
		if parents>>i&1 != 0 {
			signs[i], color = sign, NewText
		}
	}
	if sign == '-' {
		color = OldText
	}
	return append(append(to, d.Paint(color, string(signs)+string(bytes.TrimSuffix(text, []byte("\n"))))...), '\n')
}
