package changes

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// SpaceRules say which white space is a fault, as core.whitespace does.
type SpaceRules struct {
	BlankAtEOF                                            bool
	blankAtEOL, spaceBeforeTab, crAtEOL, noTabs, tabsOnly bool
	tabWidth                                              int
}

// SpaceRules returns the rules for a file.
func (d *Differ) SpaceRules(path string) SpaceRules {
	attribute := d.attribute(path, "whitespace")
	rules := d.parseSpaceRules(d.git.Config().Get("core.whitespace"))
	switch attribute {
	case "":
		return rules
	case worktree.Unset:
		return SpaceRules{tabWidth: rules.tabWidth}
	case worktree.Set:
		return SpaceRules{BlankAtEOF: true, blankAtEOL: true, spaceBeforeTab: true, tabsOnly: true, tabWidth: rules.tabWidth}
	}
	return d.parseSpaceRules(attribute)
}

func (d *Differ) parseSpaceRules(words string) SpaceRules {
	rules := SpaceRules{BlankAtEOF: true, blankAtEOL: true, spaceBeforeTab: true, tabWidth: 8}
	for word := range strings.SplitSeq(words, ",") {
		name, off := strings.CutPrefix(strings.TrimSpace(word), "-")
		name, value, _ := strings.Cut(name, "=")
		switch fullRuleName(name) {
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
		case "tabwidth":
			if width, _ := strconv.Atoi(value); width > 0 && width < 64 {
				rules.tabWidth = width
			} else {
				d.git.Notef("warning: tabwidth %s out of range", value)
			}
		}
	}
	if rules.noTabs && rules.tabsOnly {
		fatal.Stopf("cannot enforce both tab-in-indent and indent-with-non-tab")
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
	if r.tabsOnly && bytes.HasSuffix(indent, r.tabOfSpaces()) {
		faults = append(faults, "indent with spaces")
	}
	if r.spaceBeforeTab {
		indent = bytes.ReplaceAll(indent, []byte(" \t"), nil) // those tabs have been named
	}
	if r.noTabs && bytes.Contains(indent, []byte("\t")) {
		faults = append(faults, "tab in indent")
	}
	return strings.Join(faults, ", ")
}

// Fix returns a line without trailing space, and with its indentation as the rules want it.
func (r SpaceRules) Fix(line []byte) []byte {
	indent, text, _, ending := r.split(line)
	tabs := bytes.LastIndexByte(indent, '\t') + 1
	switch {
	case r.tabsOnly && bytes.Contains(indent, r.tabOfSpaces()):
		tabs = bytes.LastIndex(indent, r.tabOfSpaces()) + r.tabWidth
		tabs = max(tabs, bytes.LastIndexByte(indent, '\t')+1)
		fallthrough
	case r.spaceBeforeTab && bytes.Contains(indent, []byte(" \t")):
		head := bytes.ReplaceAll(indent[:tabs], r.tabOfSpaces(), []byte("\t"))
		kept := bytes.LastIndexByte(head, '\t')
		indent = slices.Concat(bytes.ReplaceAll(head[:kept], []byte(" "), nil), head[kept:], indent[tabs:])
	case r.noTabs:
		width, _ := indentWidth(indent, r.tabWidth)
		indent = bytes.Repeat([]byte(" "), width)
	}
	return slices.Concat(indent, text, ending)
}

func (r SpaceRules) tabOfSpaces() []byte { return bytes.Repeat([]byte(" "), r.tabWidth) }

// indentWidth returns the columns that a line's indentation takes, and the text after it.
func indentWidth(line []byte, tabWidth int) (width int, text []byte) {
	text = bytes.TrimLeft(line, " \t")
	for _, c := range line[:len(line)-len(text)] {
		if c == '\t' {
			width += tabWidth - width%tabWidth
		} else {
			width++
		}
	}
	return width, text
}

// appendChecked appends the text of a line, with its faults picked out.
func (d *Differ) appendChecked(to, line []byte, rules SpaceRules, slot Slot) []byte {
	indent, text, trailing, ending := rules.split(line)
	for {
		spaces, rest, found := bytes.Cut(indent, []byte("\t"))
		if !found {
			break
		}
		switch {
		case len(spaces) > 0 && rules.spaceBeforeTab:
			to = append(to, d.Paint(badSpace, string(spaces))+"\t"...)
		case rules.noTabs:
			to = append(to, string(spaces)+d.Paint(badSpace, "\t")...)
		default:
			to = append(to, string(spaces)+"\t"...)
		}
		indent = rest
	}
	if rules.tabsOnly && len(indent) >= rules.tabWidth {
		to, indent = append(to, d.Paint(badSpace, string(indent))...), nil
	}
	if len(indent)+len(text) > 0 {
		to = append(to, d.Paint(slot, string(indent)+string(text))...)
	}
	if len(trailing) > 0 {
		to = append(to, d.Paint(badSpace, string(trailing))...)
	}
	return append(to, ending...)
}

func isConflictMarker(line []byte, size int) bool {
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
	markerSize, _ := strconv.Atoi(d.attribute(new.Path, "conflict-marker-size"))
	if markerSize <= 0 {
		markerSize = 7
	}
	rules, script := d.SpaceRules(new.Path), d.compare(d.Content(change.Old), new.data, diff.Options{Context: 1})
	for _, c := range script.Changes {
		for i, line := range script.New[c.NewStart:c.NewEnd] {
			if isConflictMarker(line, markerSize) {
				report(c.NewStart+i+1, "leftover conflict marker")
			}
			if faults := rules.Faults(line); faults != "" {
				report(c.NewStart+i+1, faults+".")
				line = append(slices.Clip(bytes.TrimSuffix(line, []byte("\n"))), '\n')
				d.write(d.appendLine(nil, '+', line, lineStyle{slot: NewText, rules: &rules}))
			}
		}
	}
	if blanks := trailingBlanks(script.New); rules.BlankAtEOF && blanks > trailingBlanks(script.Old) {
		report(len(script.New)-blanks+1, "new blank line at EOF.")
	}
}

// fullRuleName returns the rule that a word names, or is the start of.
func fullRuleName(word string) string {
	for _, name := range [...]string{
		"trailing-space", "space-before-tab", "indent-with-non-tab", "cr-at-eol", "blank-at-eol", "blank-at-eof",
		"tab-in-indent",
	} {
		if word != "" && strings.HasPrefix(name, word) {
			return name
		}
	}
	return word
}

// setSpaceSigns reads --ws-error-highlight.
func (o *Options) setSpaceSigns(kinds string) error {
	o.spaceSigns = ""
	for kind := range strings.SplitSeq(kinds, ",") {
		signs, known := map[string]string{
			"none": "", "default": "+", "all": "+- ", "new": "+", "old": "-", "context": " ",
		}[kind]
		if !known {
			return command.Usagef("unknown value after ws-error-highlight=%s", kinds)
		}
		if kind == "none" || kind == "default" {
			o.spaceSigns = ""
		}
		o.spaceSigns += signs
	}
	return nil
}
