package sqlite

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// beforeNUL returns what C would take for the whole string.
func beforeNUL(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return text
}

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func isAlphanumeric(c byte) bool { return ascii.IsLetter(c) || ascii.IsDigit(c) }

func (s *shell) quoteIfNeeded(name string) string {
	plain := name != "" && !ascii.IsDigit(name[0]) && !s.process.IsKeyword(name)
	for _, c := range []byte(name) {
		plain = plain && (isAlphanumeric(c) || c == '_')
	}
	if plain {
		return name
	}
	return quoteName(name)
}

func (s *shell) quoteEachIfNeeded(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = s.quoteIfNeeded(name)
	}
	return quoted
}

func needsCSVQuotes(field []byte, separator string) bool {
	for _, c := range field {
		if c <= ' ' || c == '"' || c == '\'' || c >= 0x7f {
			return true
		}
	}
	return len(field) == 0 || bytes.Contains(field, []byte(separator))
}

func printJSONString(out *command.Output, text []byte) {
	out.Byte('"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			out.Byte('\\')
			out.Byte(c)
		case c >= ' ':
			out.Byte(c)
		case '\b' <= c && c <= '\r' && c != '\v':
			out.Byte('\\')
			out.Byte("btnvfr"[c-'\b'])
		default:
			out.Printf(`\u%04x`, c)
		}
	}
	out.Byte('"')
}

// quoteC returns text as a string of the C language.
func quoteC(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		switch special := strings.IndexByte("\\\"\t\n\r", c); {
		case special >= 0:
			quoted = append(quoted, '\\', `\"tnr`[special])
		case c < ' ' || c >= 0x7f:
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// literal returns a value as SQL.
func literal(statement *engine.Statement, column int) string {
	switch statement.Type(column) {
	case engine.Null:
		return "NULL"
	case engine.Integer:
		return string(statement.Bytes(column))
	case engine.Real:
		if math.IsInf(statement.Float(column), 0) {
			return string(statement.Bytes(column))
		}
		return longReal(statement.Float(column))
	case engine.Blob:
		return "X'" + hex.EncodeToString(statement.Bytes(column)) + "'"
	}
	return quoteText(string(beforeNUL(statement.Bytes(column))))
}

// insertedValue returns a value as SQL that is on one line, unless rawNewlines is set.
func insertedValue(statement *engine.Statement, column int, rawNewlines bool) string {
	if statement.Type(column) == engine.Real {
		value := statement.Float(column)
		if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
			return strconv.FormatInt(int64(value), 10) + ".0"
		}
		return longReal(value)
	}
	text := literal(statement, column)
	if rawNewlines || !strings.ContainsAny(text, "\n\r") {
		return text
	}
	var before, after string
	for _, ending := range []struct{ character, escape, octal string }{{"\r", `\r`, `\015`}, {"\n", `\n`, `\012`}} {
		if strings.Contains(text, ending.character) {
			standIn := unusedIn(text, ending.escape, ending.octal)
			text = strings.ReplaceAll(text, ending.character, standIn)
			before += "replace("
			after += fmt.Sprintf(",'%s',char(%d))", standIn, ending.character[0])
		}
	}
	return before + text + after
}

// unusedIn returns a string that text lacks: one of two, if it can.
func unusedIn(text, first, second string) string {
	if !strings.Contains(text, first) {
		return first
	}
	candidate := second
	for i := 0; strings.Contains(text, candidate); i++ {
		candidate = fmt.Sprintf("(%s%d)", first, i)
	}
	return candidate
}
