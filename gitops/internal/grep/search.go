package grep

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// choose returns the lines of a file, and the numbers of those that are wanted.
func (s *searcher) choose(content []byte) (lines [][]byte, chosen []int) {
	occurs := func(pattern *regex.Regexp) bool {
		start, _ := pattern.FindLine(content, '\n')
		return start >= 0
	}
	if !s.invert && !s.negates && !slices.ContainsFunc(s.patterns, occurs) {
		return nil, nil
	}
	lines = diff.Lines(content)
	for i := range lines {
		lines[i] = bytes.TrimSuffix(lines[i], []byte("\n"))
		if i%1024 == 0 {
			s.CheckInterrupt()
		}
		if len(chosen) != s.maxCount && s.test.matches(lines[i]) != s.invert {
			chosen = append(chosen, i)
		}
	}
	for _, test := range s.test {
		if s.allMatch && !slices.ContainsFunc(lines, test) {
			return nil, nil
		}
	}
	return lines, chosen
}

// palette holds the codes of color.grep.*. They are empty when colours are off.
type palette struct {
	name, number, column, separator string
	// line and match are by a line's sign.
	line, match map[byte]string
}

func readPalette(settings config.Config) palette {
	slot := func(usual, name string) string { return colors.Slot(settings, usual, "color.grep."+name) }
	match := func(name string) string {
		return colors.Slot(settings, "bold red", "color.grep.match", "color.grep."+name)
	}
	return palette{
		name: slot("magenta", "filename"), number: slot("green", "lineNumber"), column: slot("green", "column"),
		separator: slot("cyan", "separator"),
		line:      map[byte]string{':': slot("", "selected"), '-': slot("", "context"), '=': slot("", "function")},
		match:     map[byte]string{':': match("matchSelected"), '-': match("matchContext"), '=': match("matchContext")},
	}
}

func (s *searcher) separator(sign string) string {
	if s.nul {
		return "\x00"
	}
	return colors.Paint(s.palette.separator, sign)
}

func (s *searcher) search(label, path string, content []byte) {
	content, converted := s.differ.Convert(path, content)
	lines, chosen := s.choose(content)
	if (len(chosen) == 0) != s.listOthers {
		return
	}
	binary := !s.asText && !converted && s.differ.IsBinary(path, content)
	if binary && s.skipBinary {
		return
	}
	s.found, label = true, colors.Paint(s.palette.name, label)
	switch {
	case s.quiet:
	case (s.listMatching || s.listOthers) && s.nul:
		s.Stdout.Text(label + "\x00")
	case s.listMatching || s.listOthers:
		s.Stdout.Line(label)
	case s.count && s.hideNames:
		s.Stdout.Printf("%d\n", len(chosen))
	case s.count:
		s.Stdout.Printf("%s%s%d\n", label, s.separator(":"), len(chosen))
	case binary:
		s.Stdout.Line("Binary file " + label + " matches")
	default:
		s.printLines(label, lines, s.signs(path, lines, chosen))
	}
}

// signs says how each line is shown: ':' if chosen, '=' as a function, '-' as context, or 0.
func (s *searcher) signs(path string, lines [][]byte, chosen []int) []byte {
	signs, heading := make([]byte, len(lines)), s.differ.Headings(path)
	seeks := s.showFunction || s.wholeFunction
	isBlank := func(i int) bool { return len(bytes.TrimSpace(lines[i])) == 0 }
	starts := func(i int) bool {
		_, ok := heading(lines[i])
		return ok && seeks
	}
	shown := 0
	for _, at := range chosen {
		from, to, function := max(at-s.before, shown), min(at+min(s.after, len(lines))+1, len(lines)), at
		for seeks && function >= 0 && !starts(function) && (function == at || signs[function] != ':') {
			function--
		}
		if s.wholeFunction {
			end := at + 1
			for end < len(lines) && !starts(end) {
				end++
			}
			for end > at+1 && isBlank(end-1) {
				end--
			}
			// The comment above a function belongs to it.
			top := function
			for top > shown && starts(function) && !isBlank(top-1) && !starts(top-1) {
				top--
			}
			from, to = max(min(from, top), shown), max(to, end)
		}
		for i := from; i < to; i++ {
			signs[i] = '-'
		}
		if function >= 0 && starts(function) && signs[function] != ':' {
			signs[function] = '='
		}
		signs[at], shown = ':', max(shown, to)
	}
	return signs
}

func (s *searcher) printLines(label string, lines [][]byte, signs []byte) {
	hasContext, last := s.before+s.after > 0 || s.wholeFunction, -1
	for i, sign := range signs {
		if sign == 0 {
			continue
		}
		if last < 0 && s.printed && s.breaks {
			s.Stdout.Byte('\n')
		} else if hasContext && s.printed && (last < 0 || i > last+1) {
			s.Stdout.Line(colors.Paint(s.palette.separator, "--"))
		}
		if last < 0 && s.heading {
			s.Stdout.Line(label)
		}
		prefix, separator := "", s.separator(string(sign))
		last, s.printed = i, true
		if !s.heading && !s.hideNames {
			prefix = label + separator
		}
		if s.numbers {
			prefix += colors.Paint(s.palette.number, strconv.Itoa(i+1)) + separator
		}
		if s.only || s.color || s.columns {
			s.printMatches(prefix, sign, lines[i])
		} else {
			s.Stdout.Line(prefix + string(lines[i]))
		}
	}
}

func (s *searcher) printMatches(prefix string, sign byte, line []byte) {
	first, _ := revwalk.FirstMatch(s.deciding, line, 0)
	printPrefix := func(skipped int) {
		s.Stdout.Text(prefix)
		if s.columns && sign == ':' {
			s.Stdout.Text(colors.Paint(s.palette.column, strconv.Itoa(max(first, 0)+skipped+1)) + s.separator(":"))
		}
	}
	if !s.only {
		printPrefix(0)
	}
	at := 0
	for {
		start, end := revwalk.FirstMatch(s.patterns, line, at)
		if start == end {
			break
		}
		match := colors.Paint(s.palette.match[sign], string(line[start:end]))
		if s.only {
			printPrefix(at) // git counts on from the first match's column, and not from the line's start
			s.Stdout.Line(match)
		} else {
			s.Stdout.Text(colors.Paint(s.palette.line[sign], string(line[at:start])) + match)
		}
		at = end
	}
	if !s.only {
		s.Stdout.Line(colors.Paint(s.palette.line[sign], string(line[at:])))
	}
}
