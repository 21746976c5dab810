package patch

import (
	"bytes"
	"strconv"
	"strings"
)

// parsePair reads "3" or "3,5". Second is -1 if there is no comma.
func parsePair(text string) (first, second int, ok bool) {
	before, after, paired := strings.Cut(text, ",")
	a, err := strconv.ParseUint(before, 10, 31)
	if err != nil || !paired {
		return int(a), -1, err == nil
	}
	b, err := strconv.ParseUint(after, 10, 31)
	return int(a), int(b), err == nil
}

func parseUnifiedHeader(text string) (hunk Hunk, ok bool) {
	ranges, heading, closed := strings.Cut(strings.TrimPrefix(text, "@@ -"), " @@")
	old, new, _ := strings.Cut(ranges, " +")
	oldStart, oldCount, oldOK := parsePair(old)
	newStart, newCount, newOK := parsePair(new)
	return Hunk{
		OldStart: oldStart, OldCount: max(oldCount, -oldCount), NewStart: newStart, NewCount: max(newCount, -newCount),
		Heading: heading,
	}, closed && oldOK && newOK
}

// take consumes the current line, from the given column, and any remark on its missing newline.
func (r *Reader) take(sign byte, column int) Line {
	text := r.peek(0)
	line := Line{Sign: sign, Text: text[min(column, len(text)-1):], Number: r.at + 1}
	r.at++
	if r.sees(0, `\`) {
		line.Text = bytes.TrimSuffix(line.Text, []byte("\n"))
		r.at++
	}
	return line
}

func (r *Reader) readUnified() (Hunk, error) {
	hunk, ok := parseUnifiedHeader(r.text())
	if !ok {
		return hunk, r.fault(Malformed)
	}
	r.at++
	if r.Recount {
		hunk.OldCount, hunk.NewCount = r.count()
	}
	changes := false
	for old, new := hunk.OldCount, hunk.NewCount; old > 0 || new > 0; {
		text := r.peek(0)
		sign, column := byte(' '), 1
		switch {
		case !bytes.HasSuffix(text, []byte("\n")):
			r.file.CutShort = len(text) > 0
			// Blank lines at the very end are often lost on the way.
			if r.Strict || new > 3 {
				return hunk, r.fault(Truncated)
			}
			if old != new {
				return hunk, &SyntaxError{Fault: Malformed, Line: r.at, Text: " \n"}
			}
			hunk.Lines = append(hunk.Lines, Line{Sign: ' ', Text: []byte("\n")})
			old, new = old-1, new-1
			continue
		case text[0] == '\n', text[0] == '\t' && !r.Strict:
			column = 0
		default:
			sign = text[0]
		}
		if sign != '+' {
			old--
		}
		if sign != '-' {
			new--
		}
		if old < 0 || new < 0 || sign != ' ' && sign != '+' && sign != '-' {
			return hunk, r.fault(Malformed)
		}
		hunk.Lines, changes = append(hunk.Lines, r.take(sign, column)), changes || sign != ' '
	}
	if !changes {
		return hunk, r.fault(Malformed)
	}
	return hunk, nil
}

// count measures the hunk whose lines start here.
func (r *Reader) count() (old, new int) {
	for i := 0; r.peek(i) != nil && !(r.sees(i, "--- ") && r.sees(i+1, "+++ ")); i++ {
		switch r.peek(i)[0] {
		case ' ', '\n':
			old, new = old+1, new+1
		case '-':
			old++
		case '+':
			new++
		case '\\':
		default:
			return old, new
		}
	}
	return old, new
}

// takeMarked consumes up to count lines that start with one of marks and a space.
func (r *Reader) takeMarked(count int, marks string) []Line {
	var lines []Line
	for len(lines) < count {
		text := r.peek(0)
		if len(text) < 2 || strings.IndexByte(marks, text[0]) < 0 || strings.IndexByte(" \t\n", text[1]) < 0 {
			break
		}
		lines = append(lines, r.take(text[0], 2))
	}
	return lines
}

// readContextHalf reads "*** 1,3 ****" or "--- 1,3 ----" and the lines below it.
func (r *Reader) readContextHalf(opening, marks string) (start int, lines []Line, err error) {
	fields := strings.Fields(r.text())
	if len(fields) < 2 || fields[0] != opening {
		return 0, nil, r.fault(Malformed)
	}
	start, last, ok := parsePair(fields[1])
	if !ok {
		return 0, nil, r.fault(Malformed)
	}
	r.at++
	count := max(last, start) - max(start, 1) + 1
	if lines = r.takeMarked(count, marks); len(lines) != 0 && len(lines) != count {
		return 0, nil, r.fault(Malformed)
	}
	return start, lines, nil
}

func (r *Reader) readContext() (hunk Hunk, err error) {
	hunk.Heading = strings.TrimLeft(r.text(), "*")
	r.at++
	var old, new []Line
	if hunk.OldStart, old, err = r.readContextHalf("***", " -!"); err != nil {
		return hunk, err
	}
	if hunk.NewStart, new, err = r.readContextHalf("---", " +!"); err != nil {
		return hunk, err
	}
	// A half with no changes of its own is left out, so unchanged lines come from either.
	for len(old)+len(new) > 0 {
		switch {
		case len(old) > 0 && old[0].Sign != ' ':
			hunk.add('-', old[0])
			old = old[1:]
		case len(new) > 0 && new[0].Sign != ' ':
			hunk.add('+', new[0])
			new = new[1:]
		case len(old) > 0:
			hunk.add(' ', old[0])
			old, new = old[1:], new[min(1, len(new)):]
		default:
			hunk.add(' ', new[0])
			new = new[1:]
		}
	}
	return hunk, nil
}

func (h *Hunk) add(sign byte, lines ...Line) {
	for _, line := range lines {
		line.Sign = sign
		h.Lines = append(h.Lines, line)
	}
	if sign != '+' {
		h.OldCount += len(lines)
	}
	if sign != '-' {
		h.NewCount += len(lines)
	}
}

// parseNormalHeader reads "2,3c2". The counts are those that the header promises.
func parseNormalHeader(text string) (hunk Hunk, ok bool) {
	at := strings.IndexAny(text, "acd")
	if at < 0 {
		return hunk, false
	}
	oldStart, oldLast, oldOK := parsePair(text[:at])
	newStart, newLast, newOK := parsePair(text[at+1:])
	hunk = Hunk{OldStart: oldStart, NewStart: newStart}
	if text[at] != 'a' {
		hunk.OldCount = max(oldLast-oldStart, 0) + 1
	}
	if text[at] != 'd' {
		hunk.NewCount = max(newLast-newStart, 0) + 1
	}
	return hunk, oldOK && newOK
}

func (r *Reader) seesNormalHunk() bool {
	if !r.sees(1, "<") && !r.sees(1, ">") {
		return false
	}
	_, ok := parseNormalHeader(r.text())
	return ok
}

func (r *Reader) readNormal() (Hunk, error) {
	promised, _ := parseNormalHeader(r.text())
	hunk := Hunk{OldStart: promised.OldStart, NewStart: promised.NewStart}
	r.at++
	hunk.add('-', r.takeMarked(promised.OldCount, "<")...)
	if promised.OldCount > 0 && promised.NewCount > 0 && r.sees(0, "---") {
		r.at++
	}
	hunk.add('+', r.takeMarked(promised.NewCount, ">")...)
	if hunk.OldCount != promised.OldCount || hunk.NewCount != promised.NewCount {
		return hunk, r.fault(Malformed)
	}
	return hunk, nil
}
