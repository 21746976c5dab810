package sed

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// substitute runs an s command on the pattern space, and reports whether it replaced anything.
func (e *editor) substitute(s *substitution) bool {
	pattern, text := e.use(s.pattern), e.pattern.text
	result, copied, count, replaced := e.scratch[:0], 0, 0, false
	for from, previous := 0, -1; from <= len(text); e.env.CheckInterrupt() {
		match := e.offsets[:2]
		if s.groups == 0 {
			if match[0], match[1] = pattern.Locate(text, from); match[0] < 0 {
				break
			}
		} else if match = pattern.FindInto(match, text, from); match == nil {
			break
		}
		start, end := match[0], match[1]
		from = end
		if start == end {
			from += pattern.Width(text[end:])
		}
		if end == previous { // an empty match that touches the one before
			continue
		}
		if previous, count = end, count+1; count < s.occurrence {
			continue
		}
		result = e.expand(append(result, text[copied:start]...), s.replacement, text, match)
		copied, replaced = end, true
		if !s.global {
			break
		}
		e.checkSize(result)
	}
	e.checkSearch(pattern)
	if replaced {
		e.pattern.text, e.scratch = append(result, text[copied:]...), text
	}
	return replaced
}

func (e *editor) expand(result []byte, replacement []piece, text []byte, match []int) []byte {
	var lasting, once byte
	for i := range replacement {
		piece := &replacement[i]
		part := piece.text
		switch {
		case piece.conversion == 'u' || piece.conversion == 'l':
			once = piece.conversion
		case piece.conversion != 0:
			lasting, once = piece.conversion, 0
		case piece.group >= 0 && 2*piece.group < len(match) && match[2*piece.group] >= 0:
			part = text[match[2*piece.group]:match[2*piece.group+1]]
		}
		for ; len(part) > 0 && (once != 0 || lasting == 'U' || lasting == 'L'); once = 0 {
			e.env.CheckInterrupt()
			result, part = e.convertFirst(result, part, once == 'u' || once == 0 && lasting == 'U')
		}
		result = append(result, part...)
	}
	return result
}

// convertFirst moves a character from text to result, in upper or lower case.
func (e *editor) convertFirst(result, text []byte, upper bool) (longer, rest []byte) {
	character, size := utf8.DecodeRune(text)
	switch {
	case character >= utf8.RuneSelf && (e.byBytes || size == 1):
		return append(result, text[0]), text[1:]
	case upper:
		return utf8.AppendRune(result, unicode.ToUpper(character)), text[size:]
	}
	return utf8.AppendRune(result, unicode.ToLower(character)), text[size:]
}

func newTranslation(from, to []string, narrow bool) *translation {
	t := &translation{characters: map[string]string{}}
	for i := range slices.Backward(from) {
		t.characters[from[i]] = to[i]
	}
	if narrow {
		t.bytes = new([256]byte)
		for i := range t.bytes {
			t.bytes[i] = byte(i)
		}
		for from, to := range t.characters {
			t.bytes[from[0]] = to[0]
		}
	}
	return t
}

func (e *editor) translate(t *translation) {
	text := e.pattern.text
	if t.bytes != nil {
		for i, c := range text {
			text[i] = t.bytes[c]
		}
		return
	}
	result := e.scratch[:0]
	for rest := text; len(rest) > 0; e.env.CheckInterrupt() {
		_, size := utf8.DecodeRune(rest)
		if other, ok := t.characters[string(rest[:size])]; ok {
			result = append(result, other...)
		} else {
			result = append(result, rest[:size]...)
		}
		rest = rest[size:]
	}
	e.pattern.text, e.scratch = result, text
}
