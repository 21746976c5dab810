package changes

import (
	"bytes"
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
	old, new := d.load(c.Old), d.load(c.New)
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
	for _, hunk := range hunks {
		to = d.appendHunkHeader(to, hunk)
		if d.words != nil {
			to = d.appendWords(to, script, hunk)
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
	options.WholeFile, layout.Heading = layout.WholeFunctions, d.Headings(old.Path)
	script := d.compare(old.data, new.data, options)
	return script, script.Hunks(layout)
}

func (d *Differ) appendMeta(to []byte, format string, args ...any) []byte {
	return append(append(to, d.Paint(Bold, fmt.Sprintf(format, args...))...), '\n')
}

// appendLabel ends a name that has a space with a tab, so that patch can tell where it ends.
func (d *Differ) appendLabel(to []byte, mark, label string) []byte {
	to = append(to, d.Paint(Bold, mark+label)...)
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
	to = append(to, d.Paint(Cyan, string(hunk.AppendRanges(nil)))...)
	heading := hunk.Heading
	for !utf8.Valid(heading) {
		heading = heading[:len(heading)-1]
	}
	if len(hunk.Heading) > 0 {
		to = append(append(to, d.Paint("", " ")...), d.Paint("", string(heading))...)
	}
	return append(to, '\n')
}

// AppendLine appends a line of a hunk.
func (d *Differ) AppendLine(to []byte, sign byte, line []byte) []byte {
	text, terminated := bytes.CutSuffix(line, []byte("\n"))
	if !d.Color {
		to = append(append(to, sign), text...)
	} else if sign == '+' {
		to = d.appendChecked(append(to, d.Paint(Green, "+")...), text)
	} else {
		color := ""
		if sign == '-' {
			color = Red
		}
		bare := bytes.TrimSuffix(text, []byte("\r"))
		to = append(append(to, d.Paint(color, string(sign)+string(bare))...), text[len(bare):]...)
	}
	to = append(to, '\n')
	if !terminated {
		to = append(append(to, d.Paint("", diff.NoNewline)...), '\n')
	}
	return to
}
