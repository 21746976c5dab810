package changes

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// SpaceRules say which white space is a fault, as core.whitespace does.
type SpaceRules struct {
	BlankAtEOF                                            bool
	blankAtEOL, spaceBeforeTab, crAtEOL, noTabs, tabsOnly bool
}

// SpaceRules returns the rules for a file.
func (d *Differ) SpaceRules(path string) SpaceRules {
	attribute := ""
	if d.repo != nil {
		attribute = d.files().Attribute(path, "whitespace")
	}
	rules := SpaceRules{BlankAtEOF: true, blankAtEOL: true, spaceBeforeTab: true}
	if attribute == worktree.Unset {
		return SpaceRules{}
	}
	for word := range strings.SplitSeq(cmp.Or(attribute, d.git.Config().Get("core.whitespace")), ",") {
		switch name, off := strings.CutPrefix(strings.TrimSpace(word), "-"); name {
		case "trailing-space":
			rules.BlankAtEOF, rules.blankAtEOL = !off, !off
		case "blank-at-eof":
			rules.BlankAtEOF = !off
		case "blank-at-eol":
			rules.blankAtEOL = !off
		case "space-before-tab":
			rules.spaceBeforeTab = !off
		case "cr-at-eol":
			rules.crAtEOL = !off
		case "tab-in-indent":
			rules.noTabs = !off
		case "indent-with-non-tab":
			rules.tabsOnly = !off
		}
	}
	return rules
}

// AllowingCR returns the rules for a file whose lines end in CRLF.
func (r SpaceRules) AllowingCR() SpaceRules {
	r.crAtEOL = true
	return r
}

// split cuts a line into its indentation, its text, faulty space after that, and its ending.
func (r SpaceRules) split(line []byte) (indent, text, trailing, ending []byte) {
	body := bytes.TrimSuffix(line, []byte("\n"))
	if r.crAtEOL {
		body = bytes.TrimSuffix(body, []byte("\r"))
	}
	kept := body
	if r.blankAtEOL {
		kept = bytes.TrimRight(body, " \t\r")
	}
	text = bytes.TrimLeft(kept, " \t")
	return kept[:len(kept)-len(text)], text, body[len(kept):], line[len(body):]
}

// Faults names what is wrong with a line, or returns "".
func (r SpaceRules) Faults(line []byte) string {
	indent, _, trailing, _ := r.split(line)
	var faults []string
	if len(trailing) > 0 {
		faults = append(faults, "trailing whitespace")
	}
	if r.spaceBeforeTab && bytes.Contains(indent, []byte(" \t")) {
		faults = append(faults, "space before tab in indent")
	}
	if r.tabsOnly && bytes.HasSuffix(indent, []byte("        ")) {
		faults = append(faults, "indent with spaces")
	}
	if r.noTabs && bytes.Contains(indent, []byte("\t")) {
		faults = append(faults, "tab in indent")
	}
	return strings.Join(faults, ", ")
}

// Fix returns a line without trailing space, and without spaces before a tab in its indentation.
func (r SpaceRules) Fix(line []byte) []byte {
	indent, text, _, ending := r.split(line)
	if tabs := bytes.LastIndexByte(indent, '\t') + 1; r.spaceBeforeTab && tabs > 0 {
		head := bytes.ReplaceAll(indent[:tabs], []byte("        "), []byte("\t"))
		indent = append(bytes.ReplaceAll(head, []byte(" "), nil), indent[tabs:]...)
	}
	return slices.Concat(indent, text, ending)
}

// appendChecked appends the text of an added line, with its faults picked out.
func (d *Differ) appendChecked(to, line []byte) []byte {
	indent, text, trailing, _ := SpaceRules{blankAtEOL: true}.split(line)
	for {
		spaces, rest, found := bytes.Cut(indent, []byte("\t"))
		if !found {
			break
		}
		if len(spaces) > 0 {
			to = append(to, d.Paint(onRed, string(spaces))...)
		}
		to, indent = append(to, '\t'), rest
	}
	if len(indent)+len(text) > 0 {
		to = append(to, d.Paint(Green, string(indent)+string(text))...)
	}
	if len(trailing) > 0 {
		to = append(to, d.Paint(onRed, string(trailing))...)
	}
	return to
}

func isConflictMarker(line []byte) bool {
	const size = 7
	return len(line) > size && strings.IndexByte("<=>|", line[0]) >= 0 && bytes.Count(line[:size], line[:1]) == size &&
		strings.IndexByte(" \t\r\n", line[size]) >= 0
}

func trailingBlanks(lines [][]byte) (count int) {
	for count < len(lines) && len(bytes.TrimSpace(lines[len(lines)-1-count])) == 0 {
		count++
	}
	return count
}

// check reports the faults that a change brings in.
func (d *Differ) check(change Change) {
	if change.Status == Unmerged {
		return
	}
	new := d.load(change.New)
	if d.IsBinary(new.Path, new.data) {
		return
	}
	report := func(number int, fault string) {
		d.printf("%s:%d: %s\n", d.shown(new.Path), number, fault)
		d.Faulty = true
	}
	rules, script := d.SpaceRules(new.Path), d.compare(d.Content(change.Old), new.data, diff.Options{Context: 1})
	for _, c := range script.Changes {
		for i, line := range script.New[c.NewStart:c.NewEnd] {
			if isConflictMarker(line) {
				report(c.NewStart+i+1, "leftover conflict marker")
			}
			if faults := rules.Faults(line); faults != "" {
				report(c.NewStart+i+1, faults+".")
				d.write(d.AppendLine(nil, '+', append(slices.Clip(bytes.TrimSuffix(line, []byte("\n"))), '\n')))
			}
		}
	}
	if blanks := trailingBlanks(script.New); rules.BlankAtEOF && blanks > trailingBlanks(script.Old) {
		report(len(script.New)-blanks+1, "new blank line at EOF.")
	}
}
