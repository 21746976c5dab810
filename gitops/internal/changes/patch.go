package changes

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// AppendPatch appends the patch of one change.
func (d *Differ) AppendPatch(to []byte, c Change) []byte {
	switch c.Status {
	case Unmerged:
		return fmt.Appendf(to, "* Unmerged path %s\n", d.shown(c.New.Path))
	case TypeChanged:
		to = d.AppendPatch(to, Between(c.Old, Version{Path: c.Old.Path}))
		return d.AppendPatch(to, Between(Version{Path: c.New.Path}, c.New))
	}
	if d.expandsSubmodule(c) {
		return d.appendSubmodule(to, c)
	}
	old, new := d.loadText(c.Old), d.loadText(c.New)
	binary := old.ID != new.ID && d.isBinary(old, new)
	start := len(to)
	to, oldLabel, newLabel := d.appendHeader(to, c, old, new, binary)
	switch {
	case d.omitDeleted && c.Status == Deleted:
		return to
	case binary && d.Binary:
		return patch.AppendLiteral(patch.AppendLiteral(append(to, "GIT binary patch\n"...), new.data), old.data)
	case binary:
		return fmt.Appendf(to, "Binary files %s and %s differ\n", oldLabel, newLabel)
	}
	script, hunks := d.hunks(old, new)
	if len(hunks) == 0 {
		if c.Status == Modified && old.Mode == new.Mode {
			return to[:start]
		}
		return to
	}
	to = d.appendLabel(d.appendLabel(to, "--- ", oldLabel), "+++ ", newLabel)
	if d.words != nil {
		d.chooseWords(old.Path)
	}
	for _, hunk := range hunks {
		to = d.appendHunkHeader(to, hunk)
		if d.words != nil {
			to = d.appendWords(to, script, hunk)
			continue
		}
		if d.Color {
			to = d.appendColored(to, new.Path, script, hunk)
			continue
		}
		for sign, line := range script.Lines(hunk) {
			to = d.AppendLine(to, sign, line)
		}
	}
	return to
}

func (d *Differ) hunks(old, new loaded) (*diff.Script, []diff.Hunk) {
	if old.ID == new.ID && old.Dirt == new.Dirt {
		return nil, nil
	}
	options, layout := d.Lines, d.Layout
	options.WholeFile, layout.Heading = layout.WholeFunctions, d.headingsOf(old.Path, new.Path)
	script := d.compare(old.data, new.data, options)
	return script, script.Hunks(layout)
}

func (d *Differ) appendMeta(to []byte, format string, args ...any) []byte {
	return append(append(to, d.Paint(Meta, fmt.Sprintf(format, args...))...), '\n')
}

// appendLabel ends a name that has a space with a tab, so that patch can tell where it ends.
func (d *Differ) appendLabel(to []byte, mark, label string) []byte {
	to = append(to, d.Paint(Meta, mark+label)...)
	if strings.Contains(label, " ") {
		to = append(to, '\t')
	}
	return append(to, '\n')
}

func (d *Differ) appendHeader(to []byte, c Change, old, new loaded, binary bool) (_ []byte, oldLabel, newLabel string) {
	oldPath, newPath, oldPrefix, newPrefix := d.shown(old.Path), d.shown(new.Path), d.OldPrefix, d.NewPrefix
	if d.Reverse {
		oldPrefix, newPrefix = newPrefix, oldPrefix
	}
	if !old.Exists() {
		oldPath = newPath
	} else if !new.Exists() {
		newPath = oldPath
	}
	oldLabel = d.git.Quote(oldPrefix + strings.TrimPrefix(oldPath, "/"))
	newLabel = d.git.Quote(newPrefix + strings.TrimPrefix(newPath, "/"))
	to = d.appendMeta(to, "diff --git %s %s", oldLabel, newLabel)
	mode := ""
	switch {
	case !old.Exists():
		to, oldLabel = d.appendMeta(to, "new file mode %s", new.Mode), patch.NoFile
	case !new.Exists():
		to, newLabel = d.appendMeta(to, "deleted file mode %s", old.Mode), patch.NoFile
	case old.Mode != new.Mode:
		to = d.appendMeta(d.appendMeta(to, "old mode %s", old.Mode), "new mode %s", new.Mode)
	default:
		mode = " " + old.Mode.String()
	}
	if c.Moved() {
		to = d.appendMeta(to, "similarity index %d%%", c.Score)
		to = d.appendMeta(to, "%s from %s", c.verb(), d.git.Quote(oldPath))
		to = d.appendMeta(to, "%s to %s", c.verb(), d.git.Quote(newPath))
	}
	switch {
	case old.ID == new.ID:
	case d.FullIndex || d.Binary && binary:
		to = d.appendMeta(to, "index %s..%s%s", old.ID, new.ID, mode)
	default:
		to = d.appendMeta(to, "index %s..%s%s", d.shortID(old.ID), d.shortID(new.ID), mode)
	}
	return to, oldLabel, newLabel
}

func (d *Differ) appendHunkHeader(to []byte, hunk diff.Hunk) []byte {
	to = append(to, d.Paint(Fragment, string(hunk.AppendRanges(nil)))...)
	heading := hunk.Heading
	for !utf8.Valid(heading) {
		heading = heading[:len(heading)-1]
	}
	if len(hunk.Heading) > 0 {
		to = append(append(to, d.Paint(Context, " ")...), d.Paint(Function, string(heading))...)
	}
	return append(to, '\n')
}

// AppendLine appends a line of a hunk. It picks out no bad white space.
func (d *Differ) AppendLine(to []byte, sign byte, line []byte) []byte {
	return d.appendLine(to, sign, line, lineStyle{slot: slotOf(sign)})
}

func slotOf(sign byte) Slot {
	switch sign {
	case '+':
		return NewText
	case '-':
		return OldText
	}
	return Context
}

// lineStyle says how a line is coloured.
type lineStyle struct {
	slot Slot
	// rules, if set, say which white space to pick out.
	rules *SpaceRules
	// blankAtEOF marks an added blank line that ends the file.
	blankAtEOF bool
}

func (d *Differ) appendColored(to []byte, path string, script *diff.Script, hunk diff.Hunk) []byte {
	rules := d.SpaceRules(path)
	blanksFrom := len(script.New)
	if blanks := trailingBlanks(script.New); rules.BlankAtEOF && blanks > trailingBlanks(script.Old) {
		blanksFrom -= blanks
	}
	number := hunk.NewStart
	for sign, line := range script.Lines(hunk) {
		style := lineStyle{slot: cmp.Or(d.moved.next(sign, line, rules.tabWidth), slotOf(sign))}
		if strings.IndexByte(d.spaceSigns, sign) >= 0 && d.Code(badSpace) != "" {
			style.rules, style.blankAtEOF = &rules, sign == '+' && number >= blanksFrom
		}
		if sign != '-' {
			number++
		}
		to = d.appendLine(to, sign, line, style)
	}
	d.moved.next(' ', nil, 0)
	return to
}

func (d *Differ) appendLine(to []byte, sign byte, line []byte, style lineStyle) []byte {
	text, terminated := bytes.CutSuffix(line, []byte("\n"))
	mark := d.indicators[strings.IndexByte(usualIndicators, sign):][:1]
	if sign == ' ' && len(text) == 0 && d.bareBlanks {
		mark = ""
	}
	if style.blankAtEOF {
		style = lineStyle{slot: badSpace}
	}
	switch {
	case !d.Color:
		to = append(append(to, mark...), text...)
	case style.rules != nil:
		to = append(to, d.Paint(style.slot, mark)...)
		to = d.appendChecked(to, text, *style.rules, style.slot)
	case mark != "" || len(text) > 0:
		bare := bytes.TrimSuffix(text, []byte("\r"))
		to = append(append(to, d.Paint(style.slot, mark+string(bare))...), text[len(bare):]...)
	}
	to = append(to, '\n')
	if !terminated {
		to = append(append(to, d.Paint(Context, diff.NoNewline)...), '\n')
	}
	return to
}
