package awk

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/regex"
)

type splitMode int

const (
	atBlanks splitMode = iota
	atByte
	intoCharacters
	atPattern
	// byContent takes the pattern's matches as the fields.
	byContent
	byWidths
	asCSV
)

// splitter is a way to cut text into fields.
type splitter struct {
	mode      splitMode
	separator byte
	pattern   *pattern
	columns   []column
}

// column is an item of FIELDWIDTHS.
type column struct{ skip, width int }

// chooseSplitter makes the named variable decide how later records are split.
func (m *machine) chooseSplitter(name string) {
	setting := m.globals[name].value
	text := m.toString(setting)
	chosen := m.separatorSplitter(setting)
	switch {
	case name == "FPAT":
		chosen = splitter{mode: byContent, pattern: m.pattern(text)}
	case name == "FIELDWIDTHS":
		chosen = splitter{mode: byWidths, columns: m.parseWidths(text)}
	case chosen.mode == atByte && m.input.recordEnd.paragraphs:
		// Between paragraphs, a newline also separates fields.
		chosen = splitter{mode: atPattern, pattern: m.pattern(regex.QuoteMeta(text) + "|\n")}
	}
	m.record.splitBy, m.record.nextSplitter = name, &chosen
	m.processInfo.set("FS", stringValue(name))
}

func (m *machine) separatorSplitter(separator value) splitter {
	switch text := m.toString(separator); {
	case text == "":
		return splitter{mode: intoCharacters}
	case separator.kind == regexKind || len(text) > 1:
		return splitter{mode: atPattern, pattern: m.pattern(text)}
	case text == " ":
		return splitter{mode: atBlanks}
	default:
		return splitter{mode: atByte, separator: text[0]}
	}
}

func (m *machine) parseWidths(text string) (columns []column) {
	for i, item := range strings.Fields(text) {
		skipText, widthText, ok := strings.Cut(item, ":")
		if !ok {
			skipText, widthText = "0", item
		}
		if widthText == "*" {
			widthText = strconv.Itoa(maxStringBytes)
		}
		skip, skipErr := strconv.Atoi(skipText)
		width, widthErr := strconv.Atoi(widthText)
		if skipErr != nil || widthErr != nil || skip < 0 || width <= 0 {
			m.fatalf("invalid FIELDWIDTHS value, for field %d, near `%s'", i+1, item)
		}
		columns = append(columns, column{skip, width})
	}
	return columns
}

// split appends the fields of text. If gaps is not nil, it receives what lies between them:
// element n is what follows field n.
func (m *machine) split(s *splitter, fields []string, text string, gaps *array) []string {
	if text == "" {
		return fields
	}
	switch s.mode {
	case atBlanks:
		fields, _ = splitAtBlanks(fields, text, 0, len(text))
		noteBlanks(gaps, text, fields)
	case atByte:
		fields, _ = splitAtByte(fields, text, 0, len(text)+1, s.separator)
		for i := 1; gaps != nil && i < len(fields); i++ {
			noteGap(gaps, i, string([]byte{s.separator}))
		}
	case intoCharacters:
		for text != "" {
			width := m.byteOffset(text, 1)
			fields, text = append(fields, text[:width]), text[width:]
		}
	case atPattern:
		return m.splitAtPattern(s.pattern, fields, text, gaps)
	case byContent:
		return m.splitByContent(s.pattern, fields, text, gaps)
	case asCSV:
		return splitCSV(fields, text, gaps)
	case byWidths:
		for i := 0; i < len(s.columns) && text != ""; i++ {
			text = text[m.byteOffset(text, s.columns[i].skip):]
			width := m.byteOffset(text, s.columns[i].width)
			fields, text = append(fields, text[:width]), text[width:]
		}
	}
	return fields
}

func noteGap(gaps *array, index int, text string) {
	if gaps != nil {
		gaps.at(integerKey(index)).value = inputValue(text)
	}
}

func noteBlanks(gaps *array, text string, fields []string) {
	for i := 0; gaps != nil && text != ""; i++ {
		rest := strings.TrimLeft(text, " \t\n")
		if len(rest) < len(text) {
			noteGap(gaps, i, text[:len(text)-len(rest)])
		}
		if i == len(fields) {
			return
		}
		text = rest[len(fields[i]):]
	}
}

func isBlank(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\n') }

// splitAtBlanks appends words from text[at:] until there are count, and returns where it stopped.
func splitAtBlanks(fields []string, text string, at, count int) ([]string, int) {
	for len(fields) < count {
		for at < len(text) && isBlank(text[at]) {
			at++
		}
		if at == len(text) {
			break
		}
		start := at
		for at < len(text) && !isBlank(text[at]) {
			at++
		}
		fields = append(fields, text[start:at])
	}
	return fields, at
}

// countWords counts what splitAtBlanks would find. It looks at eight bytes at a time, with no
// branch that depends on them.
func countWords(text string) (count int) {
	const ones, lows, highs = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x8080808080808080
	nonZero := func(word uint64) uint64 { return (word&lows + lows) | word }
	var previous uint64
	for at := 0; at < len(text); at += 8 {
		var word uint64
		switch missing := at + 8 - len(text); {
		case missing <= 0:
			word = eightBytes(text[at:])
		case at > 0: // the last eight bytes, less those already seen, and then blanks
			word = eightBytes(text[len(text)-8:])>>(8*missing) | ' '*ones<<(64-8*missing)
		default:
			word = ' ' * ones
			for i := len(text) - 1; i >= 0; i-- {
				word = word<<8 | uint64(text[i])
			}
		}
		solid := nonZero(word^' '*ones) & nonZero(word^'\t'*ones) & nonZero(word^'\n'*ones) & highs
		count += bits.OnesCount64(solid &^ (solid<<8 | previous))
		previous = solid >> 56
	}
	return count
}

// eightBytes returns the start of text as a number, the first byte lowest. It compiles to one load.
func eightBytes(text string) uint64 {
	_ = text[7]
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// splitAtByte is like splitAtBlanks. After the last field it stops beyond the end of text.
func splitAtByte(fields []string, text string, at, count int, separator byte) ([]string, int) {
	for len(fields) < count && at <= len(text) {
		length := strings.IndexByte(text[at:], separator)
		if length < 0 {
			length = len(text) - at
		}
		fields = append(fields, text[at:at+length])
		at += length + 1
	}
	return fields, at
}

func (m *machine) splitAtPattern(p *pattern, fields []string, text string, gaps *array) []string {
	start := 0
	for match := range m.matches(m.compiled(p), text) {
		if match[0] < match[1] {
			fields, start = append(fields, text[start:match[0]]), match[1]
			noteGap(gaps, len(fields), text[match[0]:match[1]])
		}
	}
	return append(fields, text[start:])
}

func (m *machine) splitByContent(p *pattern, fields []string, text string, gaps *array) []string {
	end := 0
	for match := range m.matches(m.compiled(p), text) {
		noteGap(gaps, len(fields), text[end:match[0]])
		fields, end = append(fields, text[match[0]:match[1]]), match[1]
	}
	noteGap(gaps, len(fields), text[end:])
	return fields
}
