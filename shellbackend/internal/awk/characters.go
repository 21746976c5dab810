package awk

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// length counts the characters of text. A byte that is not valid UTF-8 is one.
func (m *machine) length(text string) int {
	if m.bytes {
		return len(text)
	}
	ascii := asciiPrefix(text)
	return ascii + utf8.RuneCountInString(text[ascii:])
}

func asciiPrefix(text string) (length int) {
	for ; length+8 <= len(text); length += 8 {
		if t := text[length : length+8]; t[0]|t[1]|t[2]|t[3]|t[4]|t[5]|t[6]|t[7] >= utf8.RuneSelf {
			break
		}
	}
	for length < len(text) && text[length] < utf8.RuneSelf {
		length++
	}
	return length
}

// byteOffset returns how many bytes the first count characters of text take.
func (m *machine) byteOffset(text string, count int) int {
	if m.bytes || count >= len(text) {
		return min(count, len(text))
	}
	offset := asciiPrefix(text[:count])
	for count -= offset; count > 0 && offset < len(text); count-- {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

// cursor remembers a character's place in a text, so that a loop of substr calls over a long text
// does not count from its start each time.
type cursor struct {
	text              string
	character, offset int
}

const longText = 256

func (c *cursor) seek(m *machine, text string, character int) (offset int) {
	if m.bytes || len(text) < longText {
		return m.byteOffset(text, character)
	}
	// Strings that share their bytes are compared without reading them.
	if c.text != text || character < c.character {
		c.character, c.offset = 0, 0
	}
	c.offset += m.byteOffset(text[c.offset:], character-c.character)
	c.text, c.character = text, character
	return c.offset
}

func (m *machine) toLower(text string) string { return m.mapCase(text, unicode.ToLower) }
func (m *machine) toUpper(text string) string { return m.mapCase(text, unicode.ToUpper) }

// mapCase is strings.Map, but it keeps bytes that are not characters.
func (m *machine) mapCase(text string, change func(rune) rune) string {
	if asciiPrefix(text) == len(text) {
		return strings.Map(change, text)
	}
	changed := make([]byte, 0, len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r >= utf8.RuneSelf && (m.bytes || size == 1) {
			changed = append(changed, text[:size]...)
		} else {
			changed = utf8.AppendRune(changed, change(r))
		}
		text = text[size:]
	}
	return string(changed)
}
