package pretty

import (
	"slices"
	"strings"
	"unicode"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// Trailer is a line such as "Signed-off-by: …" in the last paragraph of a message. A line among
// them that has no such form has no Key.
type Trailer struct {
	Key, Value string
	// text is the trailer as it was written.
	text string
}

// Trailers returns the last paragraph's lines if all are trailers, or if a quarter are and git
// itself wrote one of them.
func Trailers(message string) (trailers []Trailer) {
	_, body := object.SplitMessage(message)
	body = "\n\n" + strings.TrimRight(body, " \t\r\n")
	keyed, generated := 0, false
	for line := range strings.Lines(body[strings.LastIndex(body, "\n\n")+2:]) {
		line = strings.TrimSuffix(line, "\n")
		key, value, found := strings.Cut(line, ":")
		key = strings.TrimRight(key, " \t")
		isToken := !strings.ContainsFunc(key, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-'
		})
		switch {
		case len(trailers) > 0 && strings.TrimLeft(line, " \t") != line:
			trailers[len(trailers)-1].Value += "\n" + line
			trailers[len(trailers)-1].text += "\n" + line
		case found && key != "" && isToken:
			trailers, keyed = append(trailers, Trailer{key, strings.TrimSpace(value), line}), keyed+1
		default:
			trailers = append(trailers, Trailer{Value: line, text: line})
		}
		generated = generated || key == "Signed-off-by" || strings.HasPrefix(line, "(cherry picked from commit ")
	}
	if keyed < len(trailers) && (!generated || 4*keyed < len(trailers)) {
		return nil
	}
	return trailers
}

// FormatTrailers prints a message's trailers by the options of %(trailers:…).
func FormatTrailers(message, options string) (text string, ok bool) {
	var keys []string
	separator, between, ending, flags := "\n", ": ", "\n", map[string]bool{}
	unescape := func(value string) string { return (&Printer{}).Expand(value, nil) }
	for option := range strings.SplitSeq(options, ",") {
		switch name, value, valued := strings.Cut(option, "="); name {
		case "":
		case "key":
			if !valued {
				return "", false
			}
			keys, flags["only"] = append(keys, strings.ToLower(strings.TrimSuffix(value, ":"))), true
		case "separator":
			separator, ending = unescape(value), ""
		case "key_value_separator":
			between = unescape(value)
		case "only", "unfold", "keyonly", "valueonly":
			on, isBool := config.ParseBool(value)
			if !isBool {
				return "", false
			}
			flags[name] = on || !valued
		default:
			return "", false
		}
	}
	var lines []string
	for _, trailer := range Trailers(message) {
		if flags["unfold"] {
			trailer.Value = unfold(trailer.Value)
		}
		switch {
		case trailer.Key == "" && flags["only"]:
		case trailer.Key == "" || options == "":
			lines = append(lines, trailer.text)
		case len(keys) > 0 && !slices.Contains(keys, strings.ToLower(trailer.Key)):
		case flags["keyonly"] && flags["valueonly"]:
			lines = append(lines, "")
		case flags["valueonly"]:
			lines = append(lines, trailer.Value)
		case flags["keyonly"]:
			lines = append(lines, trailer.Key)
		default:
			lines = append(lines, trailer.Key+between+trailer.Value)
		}
	}
	if len(lines) == 0 {
		return "", true
	}
	return strings.Join(lines, separator) + ending, true
}

// unfold joins the lines of a value with one space.
func unfold(value string) string {
	lines := strings.Split(value, "\n")
	for i := range lines {
		lines[i] = strings.TrimLeft(lines[i], " \t")
	}
	return strings.TrimSpace(strings.Join(lines, " "))
}
