package pretty

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/cells"
)

// maxWidth bounds the widths that a format can ask for.
const maxWidth = 16 << 10

// padding is what %<(N) and its kin ask of the next placeholder.
type padding struct {
	alignment, truncation string
	// width is that of the placeholder, or with toColumn that of the line up to its end.
	width    int
	toColumn bool
}

func (e *expansion) setPadding(name, arguments string) bool {
	number, truncation, _ := strings.Cut(arguments, ",")
	pad := padding{truncation: truncation}
	pad.alignment, pad.toColumn = strings.CutSuffix(name, "|")
	pad.width, _ = strconv.Atoi(strings.TrimSpace(number))
	if pad.width < 0 && pad.toColumn {
		columns, _ := strconv.Atoi(e.repo.Getenv("COLUMNS"))
		pad.width += cmp.Or(max(columns, 0), 80)
	}
	if pad.width <= 0 || pad.width > maxWidth || !slices.Contains([]string{"", "trunc", "ltrunc", "mtrunc"}, truncation) {
		return false
	}
	e.pad = &pad
	return true
}

// padded expands a placeholder, with the colours that come before it, to the width that was asked for.
func (e *expansion) padded(text string) (length int) {
	pad, before, wrapFrom := *e.pad, e.text, e.wrapFrom
	if pad.toColumn {
		pad.width -= e.Indent + VisibleWidth(string(before[bytes.LastIndexByte(before, '\n')+1:]))
	}
	e.text, e.wrapFrom = nil, 0
	for {
		isColor := strings.HasPrefix(text[length:], "C")
		read := e.placeholder(text[length:])
		length += read
		if !isColor || read == 0 || !strings.HasPrefix(text[length:], "%") {
			break
		}
		length++
	}
	value := string(e.text)
	for pad.alignment == ">>" && VisibleWidth(value) > pad.width && len(before) > 1 {
		// The spaces before the placeholder are given up to it. A colour among them moves along.
		escape := bytes.LastIndex(before, []byte("\x1b["))
		if before[len(before)-1] == ' ' {
			before, pad.width = before[:len(before)-1], pad.width+1
		} else if escape >= 0 && escapeLength(string(before[escape:])) == len(before)-escape {
			before, value = before[:escape], string(before[escape:])+value
		} else {
			break
		}
	}
	e.text, e.wrapFrom, e.pad = append(before, pad.fit(value)...), wrapFrom, nil
	return length
}

func (p padding) fit(value string) string {
	room := p.width - VisibleWidth(value)
	switch {
	case room < 0 && p.truncation == "":
		return value
	case room < 0:
		from := map[string]int{"trunc": p.width - 2, "ltrunc": 0, "mtrunc": p.width/2 - 1}[p.truncation]
		return elide(value, from, from+len("..")-room)
	case p.alignment == "<":
		return value + strings.Repeat(" ", room)
	case p.alignment == "><":
		return strings.Repeat(" ", room/2) + value + strings.Repeat(" ", room-room/2)
	}
	return strings.Repeat(" ", room) + value
}

// elide puts ".." for the characters that start within some columns. What takes no room stays.
func elide(text string, from, to int) string {
	var kept strings.Builder
	dots := ".."
	for column := 0; text != ""; {
		size, width := nextGlyph(text)
		if width > 0 && column >= from && column < to {
			kept.WriteString(dots)
			dots = ""
		} else {
			kept.WriteString(text[:size])
		}
		column, text = column+width, text[size:]
	}
	return kept.String()
}

// escapeLength returns the length of the colour code that text starts with, or 0.
func escapeLength(text string) int {
	parameters, ok := strings.CutPrefix(text, "\x1b[")
	if rest := strings.TrimLeft(parameters, "0123456789;"); ok && strings.HasPrefix(rest, "m") {
		return len(text) - len(rest) + 1
	}
	return 0
}

func nextGlyph(text string) (size, width int) {
	if length := escapeLength(text); length > 0 {
		return length, 0
	}
	if text[0] < ' ' || text[0] == 0x7f {
		return 1, 0
	}
	_, size = utf8.DecodeRuneInString(text)
	return size, cells.Width(text[:size])
}

// VisibleWidth returns the columns that text takes, leaving out its colours.
func VisibleWidth(text string) (total int) {
	for text != "" {
		size, width := nextGlyph(text)
		total, text = total+width, text[size:]
	}
	return total
}
