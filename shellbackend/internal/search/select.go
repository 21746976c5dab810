package search

import "bytes"

// searchLines selects among the lines of text from s.at on, and prints them with their context.
func (s *searcher) searchLines(text []byte) {
	for s.at < len(text) && !s.done {
		if s.selected >= s.maxCount {
			s.pass(len(text))
			s.done = s.owed == 0
			return
		}
		start, end := s.nextMatch(text)
		if !s.invert {
			s.pass(start)
			if start < end {
				s.choose(end)
			}
			continue
		}
		for s.at < start && !s.done && s.selected < s.maxCount {
			s.choose(s.lineEnd(text, s.at))
		}
		if s.at == start && !s.done {
			s.pass(end)
		}
	}
}

// nextMatch returns the next line that matches, with its delimiter, or the end of the text twice.
func (s *searcher) nextMatch(text []byte) (start, end int) {
	if s.multiline {
		return s.nextBlock(text)
	}
	if start, end = s.pattern.FindLine(text[s.at:], s.delimiter); start < 0 {
		return len(text), len(text)
	}
	return s.at + start, min(s.at+end+1, len(text))
}

// nextBlock returns the next lines that matches touch, with no line left out between them.
func (s *searcher) nextBlock(text []byte) (start, end int) {
	start, end = len(text), len(text)
	for from := s.at; from < len(text) && s.context.Err() == nil; {
		first, last := s.pattern.Locate(text, from)
		if first < 0 || first == len(text) && text[first-1] == s.delimiter {
			break
		}
		if start == len(text) {
			start = bytes.LastIndexByte(text[:first], s.delimiter) + 1
		} else if first > end && bytes.IndexByte(text[end:first], s.delimiter) >= 0 {
			break
		}
		from = last
		if first == last {
			from += s.pattern.Width(text[last:])
		}
		if end == len(text) || from > end {
			end = s.lineEnd(text, min(from, len(text))-1)
		}
	}
	return start, end
}

func (s *searcher) lineEnd(text []byte, at int) int {
	if length := bytes.IndexByte(text[at:], s.delimiter); length >= 0 {
		return at + length + 1
	}
	return len(text)
}

// pass moves over lines that are not selected, printing those that are owed as context.
func (s *searcher) pass(end int) {
	for s.at < end && (s.owed > 0 || s.passthru) && s.nul < 0 {
		next := s.lineEnd(s.buffer, s.at)
		s.show(s.at, next, false)
		s.at, s.owed = next, max(s.owed-1, 0)
	}
	s.at = end
}

// choose selects the text from s.at to end.
func (s *searcher) choose(end int) {
	start := s.at
	s.at, s.selected, s.selectedEnd = end, s.selected+1, s.base+int64(end)
	switch {
	case s.report == reportCount && !s.countMatches:
	case s.report == reportCount || s.report == reportMatchCount:
		s.matches += len(s.findSpans(s.content(s.buffer[start:end])))
	case s.report != reportLines:
		s.done = true
	case s.nul >= 0:
		s.done, s.withheld = true, true
	default:
		for at := s.contextStart(start); at < start; at = s.shown {
			s.show(at, s.lineEnd(s.buffer, at), false)
		}
		s.show(start, end, true)
		s.owed = s.after
	}
	s.done = s.done || s.selected >= s.maxCount && s.owed == 0
}

// contextStart returns the first line not yet printed that is context for the line at start.
func (s *searcher) contextStart(start int) int {
	for n := 0; n < s.before && start > max(s.shown, 0); n++ {
		start = bytes.LastIndexByte(s.buffer[:start-1], s.delimiter) + 1
	}
	return start
}

func (s *searcher) show(start, end int, selected bool) {
	s.printer.line(s, line{
		text: s.buffer[start:end], number: s.numberAt(start), offset: s.base + int64(start),
		selected: selected, gap: s.began && start != s.shown,
	})
	s.shown = end
	if len(s.out) >= deliverySize {
		s.flush()
	}
}

// numberAt returns the number of the line at start. Lines are counted only when one is asked for.
func (s *searcher) numberAt(start int) int {
	if s.numbered {
		s.number += bytes.Count(s.buffer[s.counted:start], []byte{s.delimiter})
	}
	s.counted = start
	return s.number + 1
}

// content returns what a pattern sees of a line: its delimiter only if matches may span lines.
func (s *searcher) content(text []byte) []byte {
	if s.multiline {
		return text
	}
	return s.trimDelimiter(text)
}

func (s *searcher) trimDelimiter(text []byte) []byte {
	if last := len(text) - 1; last >= 0 && text[last] == s.delimiter {
		return text[:last]
	}
	return text
}

// findSpans returns the matches in text. They are valid until the next call.
func (s *searcher) findSpans(text []byte) []span {
	s.spans = s.spans[:0]
	for from, previous := 0, -1; s.context.Err() == nil; {
		start, end := s.pattern.Locate(text, from)
		if start < 0 {
			break
		}
		if end > previous {
			s.spans = append(s.spans, span{start, end})
		}
		from, previous = end, end
		if start == end {
			from += s.pattern.Width(text[end:])
		}
	}
	return s.spans
}
