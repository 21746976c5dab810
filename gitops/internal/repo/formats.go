package repo

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// AbbrevOption returns --abbrev, which stores a length within git's bounds, or 0 for the usual one,
// and then calls each of then.
func AbbrevOption(length *int, then ...func()) command.Option {
	return command.Func("--abbrev[=DIGITS]", func(value string) error {
		digits, err := strconv.Atoi(value)
		*length = min(max(digits, 4), object.HexSize)
		if value == "" {
			*length = 0
		} else if value == "0" {
			*length = object.HexSize
		} else if err != nil {
			return command.Usagef("option `abbrev' expects a numerical value")
		}
		for _, step := range then {
			step()
		}
		return nil
	}, "shorten object names to DIGITS")
}

// AbbrevTo is Abbrev for the length that an AbbrevOption stored.
func (r *Repo) AbbrevTo(id object.ID, length int) string {
	switch {
	case length >= object.HexSize:
		return id.String()
	case length == 0:
		return r.Abbrev(id)
	}
	return r.Objects.Abbreviate(id, length)
}

// FillFormat replaces each %(NAME) of a listing's format with a field, and knows %%, %n and %xNN.
func FillFormat(format string, fields map[string]string) string {
	var text []byte
	for {
		before, rest, found := strings.Cut(format, "%")
		text = append(text, before...)
		if !found {
			return string(text)
		}
		name, after, closed := strings.Cut(strings.TrimPrefix(rest, "("), ")")
		code, badCode := strconv.ParseUint((rest + "...")[1:3], 16, 8)
		switch value, known := fields[name]; {
		case strings.HasPrefix(rest, "(") && closed && known:
			text, format = append(text, value...), after
		case strings.HasPrefix(rest, "%"):
			text, format = append(text, '%'), rest[1:]
		case strings.HasPrefix(rest, "n"):
			text, format = append(text, '\n'), rest[1:]
		case strings.HasPrefix(rest, "x") && badCode == nil:
			text, format = append(text, byte(code)), rest[3:]
		default:
			fatal.Stopf("unknown format element: %%%s", rest)
		}
	}
}

// Plural returns a count and a noun, such as "2 commits".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// ShellQuote puts text in single quotes, as git writes a word for a shell.
func ShellQuote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(text) + "'"
}
