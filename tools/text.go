package tools

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// These stand for what no answer may hold. edit takes each for the byte that it stands for.
const (
	shownInvalid = utf8.RuneError // one byte that is not UTF-8
	shownNUL     = '␀'
	shownEscape  = '␛'
)

func shown(r rune) rune {
	switch r {
	case 0:
		return shownNUL
	case '\x1b':
		return shownEscape
	}
	return r
}

func isStandIn(r rune) bool { return r == shownInvalid || r == shownNUL || r == shownEscape }

// visible returns text as a model is shown it.
func visible(text string) string { return strings.Map(shown, text) }

// withControlsOf turns the signs for NUL and escape back into those, in text for a file that has them,
// and not the signs themselves.
func withControlsOf(file []byte, text string) string {
	for _, control := range []rune{0, '\x1b'} {
		sign := shown(control)
		if strings.ContainsRune(text, sign) && bytes.ContainsRune(file, control) && !bytes.ContainsRune(file, sign) {
			text = strings.ReplaceAll(text, string(sign), string(control))
		}
	}
	return text
}

// terminalCodes matches a terminal's control sequences, its commands such as a link or a title, and its
// choices of character set.
var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|[()][0-9A-Za-z])`)
})

func withoutTerminalCodes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCodes().ReplaceAllString(text, "")
}

// sniffed is how much of a file decides whether it is text.
const sniffed = 8000

func looksBinary(text []byte) bool { return bytes.IndexByte(text[:min(len(text), sniffed)], 0) >= 0 }

// textEncoding is what a file's byte order mark says.
type textEncoding struct {
	name, mark string
	encoding.Encoding
}

// markedEncodings has UTF-32 first, as one of its marks starts with one of UTF-16's. UTF-8 is passed
// through, so that bytes which are not valid in it are kept.
var markedEncodings = []textEncoding{
	{"UTF-32LE", "\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"UTF-32BE", "\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"UTF-16LE", "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"UTF-16BE", "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	{"UTF-8", byteOrderMark, encoding.Nop},
}

const byteOrderMark = "\ufeff"

// encodingOf returns the encoding of a file that starts with those bytes.
func encodingOf(start []byte) textEncoding {
	for _, marked := range markedEncodings {
		if bytes.HasPrefix(start, []byte(marked.mark)) {
			return marked
		}
	}
	return textEncoding{"UTF-8", "", encoding.Nop}
}

func (e textEncoding) isUTF8() bool { return e.name == "UTF-8" }

// decode returns a file's text, without its mark.
func (e textEncoding) decode(content []byte) ([]byte, error) {
	return e.NewDecoder().Bytes(content[len(e.mark):])
}

// encode returns the content of a file with that text, and its mark.
func (e textEncoding) encode(text []byte) ([]byte, error) {
	encoded, err := e.NewEncoder().Bytes(text)
	return append([]byte(e.mark), encoded...), err
}

// notUTF8 names the cause of most trouble with a file's bytes.
const notUTF8 = "the file has bytes that are not UTF-8, and its encoding is unknown"
