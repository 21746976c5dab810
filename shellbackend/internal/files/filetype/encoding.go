package filetype

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// textSize is how much of a file decides its encoding and its line endings.
const textSize = 64 << 10

// text is a file's start, decoded to UTF-8. The zero text stands for bytes that are not text.
type text struct {
	content, encoding, charset string
}

func isBinary(r rune) bool { return r < ' ' && (r < '\a' || r > '\r') && r != '\x1b' || r == '\x7f' }

func decode(head []byte) text {
	cut := len(head) > textSize
	head = head[:min(len(head), textSize)]
	whole := head
	for i := 0; cut && i < utf8.UTFMax-1 && !utf8.Valid(whole); i++ {
		whole = whole[:len(whole)-1]
	}
	var decoded text
	switch content := string(whole); {
	case strings.HasPrefix(content, "\xff\xfe"):
		decoded = text{fromUTF16(head, binary.LittleEndian), "Unicode text, UTF-16, little-endian", "utf-16le"}
	case strings.HasPrefix(content, "\xfe\xff"):
		decoded = text{fromUTF16(head, binary.BigEndian), "Unicode text, UTF-16, big-endian", "utf-16be"}
	case !utf8.ValidString(content):
		decoded = fromEightBits(head)
	case strings.HasPrefix(content, "\ufeff"):
		decoded = text{content[len("\ufeff"):], "Unicode text, UTF-8 (with BOM)", "utf-8"}
	case utf8.RuneCountInString(content) < len(content):
		decoded = text{content, "Unicode text, UTF-8", "utf-8"}
	default:
		decoded = text{content, "ASCII", "us-ascii"}
	}
	if strings.ContainsFunc(decoded.content, isBinary) {
		return text{}
	}
	return decoded
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	var codes []uint16
	for i := 2; i+1 < len(data); i += 2 {
		codes = append(codes, order.Uint16(data[i:]))
	}
	return string(utf16.Decode(codes))
}

func fromEightBits(data []byte) text {
	decoded := text{encoding: "ISO-8859", charset: "iso-8859-1"}
	runes := make([]rune, len(data))
	for i, b := range data {
		runes[i] = rune(b)
		if 0x80 <= b && b < 0xa0 && b != 0x85 {
			decoded = text{encoding: "Non-ISO extended-ASCII", charset: "unknown-8bit"}
		}
	}
	decoded.content = string(runes)
	return decoded
}

// remarks tells of long lines, line endings other than LF, and terminal controls.
func (t text) remarks() (remarks string) {
	const longLine = 300
	longest := 0
	for line := range strings.FieldsFuncSeq(t.content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		longest = max(longest, utf8.RuneCountInString(line))
	}
	if longest > longLine {
		remarks += fmt.Sprintf(", with very long lines (%d)", longest)
	}
	var endings []string
	pairs := strings.Count(t.content, "\r\n")
	for i, count := range []int{
		pairs, strings.Count(t.content, "\r") - pairs, strings.Count(t.content, "\n") - pairs,
		strings.Count(t.content, "\u0085"),
	} {
		if count > 0 {
			endings = append(endings, []string{"CRLF", "CR", "LF", "NEL"}[i])
		}
	}
	if list := strings.Join(endings, ", "); list != "LF" {
		remarks += ", with " + cmp.Or(list, "no") + " line terminators"
	}
	if strings.Contains(t.content, "\x1b") {
		remarks += ", with escape sequences"
	}
	if strings.Contains(t.content, "\b") {
		remarks += ", with overstriking"
	}
	return remarks
}
