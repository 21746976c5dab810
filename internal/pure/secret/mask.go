package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
)

// mask overwrites patterns with asterisks, in either case.
type mask struct {
	// patterns are in lower case.
	patterns [][]byte
	longest  int
}

// addSpellings adds a value, and the forms in which servers commonly repeat one.
func (m *mask) addSpellings(value string) {
	quoted, _ := json.Marshal(value) // a string always encodes
	inJSON := string(quoted[1 : len(quoted)-1])
	m.add(value)
	m.add(inJSON)
	m.add(strings.ReplaceAll(inJSON, "/", `\/`))
	m.add(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value))
	m.add(url.QueryEscape(value))
	m.add(url.PathEscape(value))
	m.add(html.EscapeString(value))
	// Inside base64, a value has one of three spellings, by its offset. These are the digits that
	// depend on the value alone.
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		first := (offset*8 + 5) / 6
		end := (offset + len(value)) * 8 / 6
		m.add(encoded[first:max(first, end)])
	}
}

func (m *mask) add(text string) {
	pattern := lower([]byte(text))
	known := slices.ContainsFunc(m.patterns, func(other []byte) bool { return bytes.Equal(other, pattern) })
	if known || len(pattern) < MinLength {
		return
	}
	m.patterns = append(m.patterns, pattern)
	m.longest = max(m.longest, len(pattern))
}

func (m *mask) apply(data []byte) { m.overwrite(data, lower(data)) }

// overwrite masks data where folded, which is its original in lower case, has a pattern.
func (m *mask) overwrite(data, folded []byte) {
	for _, pattern := range m.patterns {
		for start := 0; ; {
			found := bytes.Index(folded[start:], pattern)
			if found < 0 {
				break
			}
			start += found
			for range pattern {
				data[start] = '*'
				start++
			}
		}
	}
}

// settled returns how much of data cannot be the start of a pattern that more data would complete.
// No pattern has a line break, so whole lines are never delayed. It does not look at the patterns'
// bytes: a script could guess them one by one from what is delayed.
func (m *mask) settled(data []byte) int {
	start := max(0, len(data)-m.longest)
	return start + bytes.LastIndexAny(data[start:], "\r\n") + 1
}

// lower folds ASCII alone, so that every byte keeps its offset.
func lower(data []byte) []byte {
	folded := make([]byte, len(data))
	for i, c := range data {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		folded[i] = c
	}
	return folded
}
