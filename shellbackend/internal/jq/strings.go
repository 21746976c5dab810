package jq

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

func (l library) addStrings() {
	l.plain("tostring", func(in value) (value, error) { return toText(in), nil })
	l.plain("tojson", func(in value) (value, error) { return toJSON(in), nil })
	l.plain("tonumber", toNumber)
	l.plain("toboolean", toBoolean)
	l.plain("implode", implode)
	l.unary("join", join)
	l.unary("format", func(in, name value) (value, error) {
		if kindOf(name) != stringKind {
			return nil, wrongType(name, "is not a valid format")
		}
		return applyFormat(in, name.(string))
	})
	l.plain("fromjson", func(in value) (value, error) {
		if text, ok := in.(string); ok {
			return parseJSON(text)
		}
		return nil, wrongType(in, "only strings can be parsed")
	})
	l.plain("utf8bytelength", func(in value) (value, error) {
		if text, ok := in.(string); ok {
			return float64(len(text)), nil
		}
		return nil, wrongType(in, "only strings have UTF-8 byte length")
	})
	l.textual("explode", "explode", func(text string) value {
		return arrayFrom([]rune(text), func(r rune) value { return float64(r) })
	})
	l.textual("ascii_downcase", "explode", shiftCase('A', 'a'))
	l.textual("ascii_upcase", "explode", shiftCase('a', 'A'))
	l.textual("trim", "trim", func(text string) value { return strings.TrimSpace(text) })
	l.textual("ltrim", "trim", func(text string) value { return strings.TrimLeftFunc(text, unicode.IsSpace) })
	l.textual("rtrim", "trim", func(text string) value { return strings.TrimRightFunc(text, unicode.IsSpace) })
	l.unary("startswith", onTexts(strings.HasPrefix, "startswith() requires string inputs"))
	l.unary("endswith", onTexts(strings.HasSuffix, "endswith() requires string inputs"))
	l.unary("split", onTexts(splitText, "split input and separator must be strings"))
	l.unary("ltrimstr", onTexts(strings.TrimPrefix, ""))
	l.unary("rtrimstr", onTexts(strings.TrimSuffix, ""))
}

// textual adds a function of a string. Its message blames the function that jq builds it on.
func (l library) textual(name, blamed string, apply func(text string) value) {
	l.plain(name, func(in value) (value, error) {
		if text, ok := in.(string); ok {
			return apply(text), nil
		}
		return nil, failf("%s input must be a string", blamed)
	})
}

// onTexts adapts a function of two strings. With no complaint, other inputs pass through.
func onTexts[T any](apply func(a, b string) T, complaint string) func(in, a value) (value, error) {
	return func(in, a value) (value, error) {
		if x, y, ok := both[string](in, a); ok {
			return apply(x, y), nil
		}
		if complaint == "" {
			return in, nil
		}
		return nil, &failure{complaint}
	}
}

func shiftCase(from, to rune) func(string) value {
	return func(text string) value {
		return strings.Map(func(r rune) rune {
			if from <= r && r <= from+'z'-'a' {
				return r - from + to
			}
			return r
		}, text)
	}
}

func splitText(text, separator string) *array {
	if text == "" {
		return arrayOf()
	}
	checkItems(strings.Count(text, separator))
	return arrayFrom(strings.Split(text, separator), boxed)
}

func toNumber(in value) (value, error) {
	parsed, err := in, error(nil)
	if text, ok := in.(string); ok {
		if number, ok := parseNumber(text); ok {
			return number, nil
		}
		parsed, err = parseJSON(text)
	}
	if err == nil && kindOf(parsed) != numberKind {
		err = wrongType(in, "cannot be parsed as a number")
	}
	return parsed, err
}

func toBoolean(in value) (value, error) {
	switch in {
	case true, "true":
		return true, nil
	case false, "false":
		return false, nil
	}
	return nil, wrongType(in, "cannot be parsed as a boolean")
}

func implode(in value) (value, error) {
	codes, ok := in.(*array)
	if !ok {
		return nil, failf("implode input must be an array")
	}
	var text []byte
	for _, code := range codes.items {
		number, ok := asNumber(code)
		if !ok || math.IsNaN(number) {
			return nil, wrongType(code, "can't be imploded, unicode codepoint needs to be numeric")
		}
		text = utf8.AppendRune(text, rune(max(-1, min(toInt(number), unicode.MaxRune+1))))
	}
	return string(text), nil
}

func join(in, separator value) (value, error) {
	items, err := elements(in)
	between, isText := separator.(string)
	var joined strings.Builder
	for i, item := range items {
		if i > 0 && !isText && separator != nil {
			return addScalars(joined.String(), separator)
		}
		if i > 0 {
			joined.WriteString(between)
		}
		if kindOf(item) >= arrayKind {
			return addScalars(joined.String(), item)
		}
		if item != nil {
			joined.WriteString(toText(item))
		}
		checkBytes(joined.Len())
	}
	return joined.String(), err
}

// textIndices lists where part occurs, counting characters so that the result suits a slice.
func textIndices(text, part string) value {
	found, position := &array{}, 0
	for offset := range text {
		if part != "" && strings.HasPrefix(text[offset:], part) {
			found.items = append(found.items, float64(position))
		}
		position++
	}
	return found
}
