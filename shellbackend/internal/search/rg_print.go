package search

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"syscall"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

type rgPrinter struct {
	heading, column, byteOffsets, vimgrep bool
	onlyMatching, trim, preview           bool
	nullNames, includeZero, silent, stats bool
	maxColumns                            int
	replacement                           *string
	separator, matchMark, contextMark     string
	// summaryEnd ends the lines of -c and -l.
	summaryEnd string
	colors     rgColors
}

// row is a line of output.
type row struct {
	line
	column int    // 0 for none
	spans  []span // the matches in the text, if they were looked for
}

func (r *rgPrinter) line(s *searcher, l line) {
	if !s.began {
		r.begin(s)
	} else if l.gap {
		s.text(r.separator)
	}
	// A match in the context that follows -m's last line still looks like one.
	l.selected = l.selected || s.selected >= s.maxCount && s.shown >= 0 && s.owed > 0 &&
		s.pattern.Match(s.content(l.text)) != s.invert
	whole := row{line: l}
	if r.needsSpans() && l.selected != s.invert {
		if r.replacement != nil {
			whole.text = s.replace(l.text, *r.replacement)
		} else {
			s.findSpans(s.content(l.text))
		}
		whole.spans, s.matches = s.spans, s.matches+len(s.spans)
	}
	if len(whole.spans) == 0 || !r.onlyMatching && !r.vimgrep {
		r.rows(s, whole)
		return
	}
	for _, match := range whole.spans {
		r.oneMatch(s, whole, match)
	}
}

func (r *rgPrinter) needsSpans() bool {
	return r.column || r.onlyMatching || r.vimgrep || r.stats || r.replacement != nil || r.colors.enabled
}

func (r *rgPrinter) begin(s *searcher) {
	if !s.labelled && r.heading {
		s.began = true
		return
	}
	s.openFile()
	if r.heading {
		r.name(s, "\n")
	}
}

// oneMatch prints a match on its own, or for --vimgrep the line that it starts on.
func (r *rgPrinter) oneMatch(s *searcher, whole row, match span) {
	one, lineStart := whole, 0
	if s.multiline {
		lineStart = bytes.LastIndexByte(whole.text[:match.start], s.delimiter) + 1
		one.number += bytes.Count(whole.text[:lineStart], []byte{s.delimiter})
	}
	one.offset, one.column = whole.offset+int64(match.start), match.start-lineStart+1
	if r.onlyMatching {
		one.text, one.spans = whole.text[match.start:match.end], []span{{0, match.end - match.start}}
	} else {
		one.text = whole.text[lineStart:s.lineEnd(whole.text, match.start)]
		one.spans = []span{{match.start - lineStart, match.end - lineStart}}
	}
	r.rows(s, one)
}

// rows prints text that may be several lines.
func (r *rgPrinter) rows(s *searcher, all row) {
	if all.column == 0 && len(all.spans) > 0 {
		all.column = all.spans[0].start + 1
	}
	if !s.multiline {
		r.row(s, all, 0)
		return
	}
	one := all
	for start := 0; start == 0 || start < len(all.text); one.number++ {
		end := s.lineEnd(all.text, start)
		one.text, one.offset = all.text[start:end], all.offset+int64(start)
		for len(one.spans) > 1 && one.spans[0].end < start {
			one.spans = one.spans[1:]
		}
		r.row(s, one, start)
		start = max(end, 1)
	}
}

// row prints a line, which starts shift bytes into the text that its spans count in.
func (r *rgPrinter) row(s *searcher, one row, shift int) {
	r.head(s, one)
	text, note := s.trimDelimiter(one.text), ""
	if r.trim {
		trimmed := bytes.TrimLeft(text, " \t\v\f\r")
		text, shift = trimmed, shift+len(text)-len(trimmed)
	}
	if r.maxColumns > 0 && len(one.text) > r.maxColumns {
		text, note = r.shorten(text, one, shift)
	}
	at := 0
	for i := 0; r.colors.enabled && i < len(one.spans) && one.spans[i].start-shift < len(text); i++ {
		start := max(one.spans[i].start-shift, at)
		for i+1 < len(one.spans) && one.spans[i+1].start == one.spans[i].end {
			i++ // matches that touch are painted as one
		}
		if end := min(one.spans[i].end-shift, len(text)); start < end {
			s.out = r.colors.paint(append(s.out, text[at:start]...), colorOfMatch, text[start:end])
			at = end
		}
	}
	s.out = append(append(append(s.out, text[at:]...), note...), s.delimiter)
}

func (r *rgPrinter) shorten(text []byte, one row, shift int) (kept []byte, note string) {
	counted := len(one.spans) > 0
	switch {
	case r.preview:
	case counted && !r.onlyMatching:
		return nil, fmt.Sprintf("[Omitted long line with %d matches]", len(one.spans))
	case one.selected:
		return nil, "[Omitted long matching line]"
	default:
		return nil, "[Omitted long context line]"
	}
	end := 0
	for n := 0; n < r.maxColumns && end < len(text); n++ {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	if !counted {
		return text[:end], " [... omitted end of long line]"
	}
	hidden := len(slices.DeleteFunc(slices.Clone(one.spans), func(match span) bool { return match.start-shift < end }))
	if hidden == 1 {
		return text[:end], " [... 1 more match]"
	}
	return text[:end], fmt.Sprintf(" [... %d more matches]", hidden)
}

func (r *rgPrinter) head(s *searcher, one row) {
	mark := r.contextMark
	if one.selected {
		mark = r.matchMark
	}
	number := func(part colorPart, value int64) {
		var storage [20]byte
		s.out = append(r.colors.paint(s.out, part, strconv.AppendInt(storage[:0], value, 10)), mark...)
	}
	if s.labelled && !r.heading {
		r.name(s, mark)
	}
	if s.numbered {
		number(colorOfLine, int64(one.number))
	}
	if r.column && one.column > 0 {
		number(colorOfColumn, int64(one.column))
	}
	if r.byteOffsets {
		number(colorOfColumn, one.offset)
	}
}

func (r *rgPrinter) name(s *searcher, end string) {
	s.out = append(r.colors.paint(s.out, colorOfPath, []byte(s.name)), r.nameEnd(end)...)
}

func (r *rgPrinter) nameEnd(usual string) string {
	if r.nullNames {
		return "\x00"
	}
	return usual
}

func (r *rgPrinter) end(s *searcher) {
	skipped := s.binary == binarySkip && s.nul >= 0
	switch {
	case s.report == reportLines && s.nul >= 0 && s.selected > 0:
		r.binaryNote(s, skipped)
	case skipped:
		s.selected = 0
	case s.report == reportMatching && s.selected > 0, s.report == reportNotMatching && s.selected == 0:
		r.name(s, r.summaryEnd)
	case (s.report == reportCount || s.report == reportMatchCount) && (s.selected > 0 || r.includeZero):
		if s.labelled {
			r.name(s, ":")
		}
		if s.report == reportCount {
			s.integer(int64(s.selected))
		} else {
			s.integer(int64(s.matches))
		}
		s.text(r.summaryEnd)
	}
}

func (r *rgPrinter) binaryNote(s *searcher, skipped bool) {
	if s.labelled {
		s.text(s.name + ": ")
	}
	if skipped {
		s.text("WARNING: stopped searching binary file after match")
	} else {
		s.text("binary file matches")
	}
	s.out = fmt.Appendf(s.out, " (found \"\\0\" byte around offset %d)\n", s.nul)
}

func (r *rgPrinter) failure(name string, err error) string {
	if r.silent {
		return ""
	}
	if code, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Sprintf("%s: %s (os error %d)", name, wording.Reason(err), int(code))
	}
	return name + ": " + wording.Reason(err)
}
