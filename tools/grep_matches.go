package tools

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"
)

// maxColumns is how many bytes of a line are shown.
const maxColumns = 500

// matches takes what rg prints, keeps the first lines of it, and then stops the search.
type matches struct {
	// dir is the directory that was searched, as it was typed, or "" for a file.
	dir string

	partial []byte
	text    strings.Builder
	lines   []fields
	// binary has what rg says of matches in a binary file.
	binary []string
	count  int
	cut    bool
}

func (m *matches) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		m.partial = append(m.partial, line...)
		if line[len(line)-1] != '\n' {
			break
		}
		m.add(strings.TrimSuffix(strings.TrimSuffix(string(m.partial), "\n"), "\r"))
		m.partial = m.partial[:0]
		if m.cut {
			return 0, syscall.EPIPE
		}
	}
	return len(p), nil
}

// add takes a line of rg's. Its fields end in a NUL, and then ":" for a match or "-" for a line near one.
func (m *matches) add(printed string) {
	name, rest, hasFields := strings.Cut(printed, "\x00")
	if printed == "--" {
		m.text.WriteString("--\n")
		return
	}
	if m.dir != "" {
		name = pathIn(m.dir, strings.TrimPrefix(name, "./"))
	}
	if !hasFields {
		m.binary = append(m.binary, name)
		m.count++
		m.cut = m.count >= maxMatches
		return
	}
	mark := rest[:1]
	number, text, _ := strings.Cut(rest[1:], "\x00"+mark)
	column := "1"
	if mark == ":" {
		column, text, _ = strings.Cut(text, "\x00:")
	}
	start, _ := strconv.Atoi(column)
	name, text = visible(name), visible(excerpt(text, start-1))
	line := name + mark + number + mark + text + "\n"
	m.cut = mark == ":" && m.count == maxMatches || m.text.Len()+len(line) > maxText-1500
	if m.cut {
		return
	}
	m.text.WriteString(line)
	found := fields{"path": name, "text": text}
	found["line"], _ = strconv.Atoi(number)
	if mark == ":" {
		m.count++
	} else {
		found["context"] = true
	}
	m.lines = append(m.lines, found)
}

// excerpt returns the part of a long line around an offset, and says how much is left out.
func excerpt(line string, offset int) string {
	if len(line) <= maxColumns {
		return line
	}
	start := max(0, min(offset-maxColumns/3, len(line)-maxColumns))
	start, end := characterStart(line, start), characterStart(line, start+maxColumns)
	shown := line[start:end]
	if start > 0 {
		shown = fmt.Sprintf("[%d bytes cut]%s", start, shown)
	}
	if end < len(line) {
		shown += fmt.Sprintf("[%d bytes cut]", len(line)-end)
	}
	return shown
}

// characterStart returns the nearest offset, going back, that is not inside a character.
func characterStart(text string, offset int) int {
	for back := range utf8.UTFMax {
		if at := offset - back; at <= 0 || at == len(text) || utf8.RuneStart(text[at]) {
			return at
		}
	}
	return offset
}

func (m *matches) answer() answer {
	result := answer{body: m.text.String(), fields: fields{"matches": append([]fields{}, m.lines...), "truncated": m.cut}}
	if m.count == 0 {
		result.body = cmp.Or(result.body, "No matches.")
	}
	for _, note := range m.binary {
		result.note(note)
	}
	if m.cut {
		result.note(fmt.Sprintf("Truncated at the limit: these are the first %d, and there are more. "+
			"Narrow the pattern or the path.", m.count))
	}
	return result
}
