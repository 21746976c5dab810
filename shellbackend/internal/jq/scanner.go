package jq

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const recordSeparator = 0x1e

// scanner reads the tokens of JSON. A string with no escapes shares its bytes with the block of input.
type scanner struct {
	// source is nil once it has ended.
	source io.Reader
	buffer []byte
	// text[at:] is unread.
	text string
	at   int
	// lines counts the newlines that were passed, and lineStart is where in text the last one ended.
	lines, lineStart int
	// sequence is set for --seq, where a record separator may stand between values.
	sequence bool
}

// syntaxError is a fault in JSON text.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

func (s *scanner) fault(message string) error {
	return syntaxError(fmt.Sprintf("%s at line %d, column %d", message, s.lines+1, s.at-s.lineStart))
}

// fill adds to the unread text, and reports whether there was more.
func (s *scanner) fill() bool {
	const blockSize = 64 << 10
	if s.source == nil {
		return false
	}
	// A long token is copied again only when it has doubled.
	unread, least := s.text[s.at:], 1
	checkBytes(len(unread))
	if len(unread) > blockSize {
		least = len(unread)
	}
	if len(s.buffer) < max(least, blockSize) {
		s.buffer = make([]byte, max(least, blockSize))
	}
	n, err := io.ReadAtLeast(s.source, s.buffer, least)
	if err != nil {
		s.source = nil // it reports its own errors
	}
	s.text, s.at, s.lineStart = unread+string(s.buffer[:n]), 0, s.lineStart-s.at
	return n > 0
}

func (s *scanner) skipByteOrderMark() {
	const mark = "\xef\xbb\xbf"
	for len(s.text) < len(mark) && strings.HasPrefix(mark, s.text) && s.fill() {
	}
	s.text = strings.TrimPrefix(s.text, mark)
}

// peek skips white space, and returns the byte that opens the next token.
func (s *scanner) peek() (c byte, ok bool) {
	for s.at < len(s.text) || s.fill() {
		switch c := s.text[s.at]; c {
		case ' ', '\t', '\r':
			s.at++
		case '\n':
			s.pass(1)
		default:
			return c, true
		}
	}
	return 0, false
}

// pass moves over text that may hold newlines.
func (s *scanner) pass(length int) {
	for end := s.at + length; s.at < end; s.at++ {
		if s.text[s.at] == '\n' {
			s.lines, s.lineStart = s.lines+1, s.at+1
		}
	}
}

func (s *scanner) endsWord(c byte) bool {
	switch c {
	case ' ', '\t', '\r', '\n', '"', '[', ']', '{', '}', ',', ':':
		return true
	}
	return c == recordSeparator && s.sequence
}

// word reads a number, true, false or null.
func (s *scanner) word() (value, error) {
	length := 0
	for (s.at+length < len(s.text) || s.fill()) && !s.endsWord(s.text[s.at+length]) {
		length++
	}
	word := s.text[s.at : s.at+length]
	s.at += length
	switch word {
	case "true":
		return true, nil
	case "false":
		return false, nil
	case "null":
		return nil, nil
	}
	if number, ok := parseNumber(word); ok {
		return number, nil
	}
	message := "Invalid numeric literal"
	if strings.Contains("tfn", word[:1]) {
		message = "Invalid literal"
	}
	if s.at == len(s.text) {
		return nil, s.fault(message + " at EOF")
	}
	s.pass(1)
	return nil, s.fault(message)
}

// quoted reads a string.
func (s *scanner) quoted() (string, error) {
	length, plain, seen := 1, true, byte(0)
	for {
		for rest := s.text[s.at:]; length < len(rest); length++ {
			c := rest[length]
			seen |= c
			if c == '"' {
				return s.finishString(rest[1:length], plain, seen < utf8.RuneSelf)
			}
			if c == '\\' {
				plain, length = false, length+1
			} else if c < ' ' {
				plain = false
			}
		}
		if !s.fill() {
			s.pass(len(s.text) - s.at)
			return "", s.fault("Unfinished string at EOF")
		}
	}
}

func (s *scanner) finishString(text string, plain, ascii bool) (string, error) {
	if plain {
		s.at += len(text) + 2
	} else {
		s.pass(len(text) + 2)
		var complaint string
		if text, complaint = unescape(text); complaint != "" {
			return "", s.fault(complaint)
		}
	}
	if ascii {
		return text, nil
	}
	return validText(text), nil
}

func unescape(text string) (plain, complaint string) {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] < ' ' {
			return "", "Invalid string: control characters from U+0000 through U+001F must be escaped"
		}
		if text[i] != '\\' {
			out = append(out, text[i])
		} else if known := strings.IndexByte(escapeLetters+"/", text[i+1]); known >= 0 {
			out, i = append(out, (escapedCharacters + "/")[known]), i+1
		} else if text[i+1] != 'u' {
			return "", "Invalid escape"
		} else if r, length, complaint := unicodeEscape(text[i:]); complaint == "" {
			out, i = utf8.AppendRune(out, r), i+length-1
		} else {
			return "", complaint
		}
	}
	return string(out), ""
}

// unicodeEscape reads \uXXXX, or a surrogate pair of them.
func unicodeEscape(text string) (r rune, length int, complaint string) {
	const size = len(`\uXXXX`)
	if len(text) < size {
		return 0, 0, `Invalid \uXXXX escape`
	}
	first, err := strconv.ParseUint(text[2:size], 16, 16)
	if err != nil {
		return 0, 0, `Invalid characters in \uXXXX escape`
	}
	if rest := text[size:]; len(rest) >= size && strings.HasPrefix(rest, `\u`) {
		second, _ := strconv.ParseUint(rest[2:size], 16, 16)
		if pair := utf16.DecodeRune(rune(first), rune(second)); pair != utf8.RuneError {
			return pair, 2 * size, ""
		}
	}
	return rune(first), size, ""
}
