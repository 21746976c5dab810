package reflist

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// part is some literal text, and then a field unless that is "".
type part struct{ text, field string }

func parseFormat(format string) (parts []part) {
	var text []byte
	for format != "" {
		code, notHex := hex.DecodeString(format[1:min(3, len(format))])
		switch {
		case strings.HasPrefix(format, "%("):
			field, rest, closed := strings.Cut(format[2:], ")")
			if !closed {
				fatal.Check(command.Usagef("malformed format string %s", format))
			}
			parts, text, format = append(parts, part{string(text), field}), nil, rest
		case strings.HasPrefix(format, "%%"):
			text, format = append(text, '%'), format[2:]
		case format[0] == '%' && notHex == nil && len(code) == 1:
			text, format = append(text, code[0]), format[3:]
		default:
			text, format = append(text, format[0]), format[1:]
		}
	}
	return append(parts, part{text: string(text)})
}

// expand fills in parts up to a %(then), %(else) or %(end), with which the rest starts.
func (l *Lister) expand(parts []part, ref refs.Ref, depth int) (text string, rest []part) {
	const deepest = 100
	if depth > deepest {
		fatal.Stopf("format: blocks nest past the limit of %d", deepest)
	}
	block := func(closers ...string) (inside string) {
		if inside, parts = l.expand(parts[1:], ref, depth+1); len(parts) == 0 || !slices.Contains(closers, parts[0].field) {
			fatal.Stopf("format: %%(%s) atom missing", closers[0])
		}
		return inside
	}
	for ; len(parts) > 0; parts = parts[1:] {
		text += parts[0].text
		var value string
		switch name, argument, _ := strings.Cut(parts[0].field, ":"); name {
		case "":
			continue
		case "then", "else", "end":
			if depth == 0 {
				fatal.Stopf("format: %%(%s) atom used without corresponding atom", name)
			}
			return text, parts
		case "align":
			value = align(block("end"), argument)
		case "if":
			holds, otherwise := satisfies(block("then"), argument), ""
			value = block("end", "else")
			if parts[0].field == "else" {
				otherwise = block("end")
			}
			if !holds {
				value = otherwise
			}
		default:
			value = l.field(ref, parts[0].field)
		}
		if l.quote != nil && depth == 0 {
			value = l.quote(value)
		}
		text += value
	}
	return text, nil
}

func satisfies(value, test string) bool {
	kind, wanted, compares := strings.Cut(test, "=")
	if compares && (kind == "equals" || kind == "notequals") {
		return (value == wanted) == (kind == "equals")
	}
	if test != "" {
		fatal.Stopf("unrecognized %%(if) argument: %s", test)
	}
	return strings.TrimSpace(value) != ""
}

func align(text, arguments string) string {
	width, position := -1, "left"
	for word := range strings.SplitSeq(arguments, ",") {
		side := strings.TrimPrefix(word, "position=")
		number, err := strconv.ParseUint(strings.TrimPrefix(word, "width="), 10, 14)
		switch {
		case err == nil:
			width = int(number)
		case side == "left" || side == "middle" || side == "right":
			position = side
		default:
			fatal.Stopf("unrecognized %%(align) argument: %s", word)
		}
	}
	if width < 0 {
		fatal.Stopf("positive width expected with the %%(align) atom")
	}
	room := max(width-pretty.VisibleWidth(text), 0)
	before := map[string]int{"middle": room / 2, "right": room}[position]
	return strings.Repeat(" ", before) + text + strings.Repeat(" ", room-before)
}
