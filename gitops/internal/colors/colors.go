// Package colors reads git's names of colours, and the settings that choose them.
package colors

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// Reset ends every colour.
const Reset = "\x1b[m"

// Wanted reports whether a key such as color.diff, or else color.ui, turns colours on. No stream is a
// terminal, so only "always" does.
func Wanted(settings config.Config, key string) bool {
	entry, ok := settings.Lookup(key)
	if !ok {
		entry, _ = settings.Lookup("color.ui")
	}
	when := strings.ToLower(entry.Value)
	if when != "always" && when != "never" && when != "auto" {
		entry.Bool()
	}
	return when == "always"
}

// Slot returns the terminal's code for the colour that the last of some keys sets, or else for usual.
func Slot(settings config.Config, usual string, keys ...string) string {
	for _, entry := range settings {
		if slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, entry.Key) }) {
			usual = entry.Value
		}
	}
	return fatal.Must(Parse(usual))
}

// Paint returns text in a colour, or as it is if the code is empty.
func Paint(code, text string) string {
	if code == "" {
		return text
	}
	return code + text + Reset
}

// Parse returns the terminal's code for words such as "bold red" or "#ff0000 blue".
func Parse(words string) (code string, err error) {
	var effects []int
	var reset, grounds []string
	for word := range strings.FieldsSeq(words) {
		if effect, ok := parseEffect(word); ok {
			effects = append(effects, effect)
			continue
		}
		if strings.EqualFold(word, "reset") {
			reset = []string{""}
			continue
		}
		color, ok := parseColor(strings.ToLower(word), 30+10*len(grounds))
		if !ok || len(grounds) == 2 {
			return "", command.Errorf("invalid color value: %s", words)
		}
		grounds = append(grounds, color)
	}
	slices.Sort(effects)
	parts := reset
	for _, effect := range slices.Compact(effects) {
		parts = append(parts, strconv.Itoa(effect))
	}
	parts = append(parts, slices.DeleteFunc(grounds, func(color string) bool { return color == "" })...)
	if len(parts) == 0 {
		return "", nil
	}
	return "\x1b[" + strings.Join(parts, ";") + "m", nil
}

func parseEffect(word string) (code int, ok bool) {
	name, negated := strings.CutPrefix(word, "no")
	if negated {
		name = strings.TrimPrefix(name, "-")
	}
	code = slices.Index([]string{"", "bold", "dim", "italic", "ul", "blink", "", "reverse", "", "strike"}, name)
	if negated && code > 0 {
		return 20 + max(code, 2), true // one code ends both bold and dim
	}
	return code, code > 0
}

// parseColor returns a colour's part of a code. ground is 30 for the text, and 40 for what is behind it.
func parseColor(word string, ground int) (part string, ok bool) {
	names := []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
	bare, bright := strings.CutPrefix(word, "bright")
	number, notNumber := strconv.ParseUint(word, 10, 8)
	rgb, notHex := strconv.ParseUint(word[1:], 16, 24)
	switch named := slices.Index(names, bare); {
	case word == "normal" || word == "-1":
		return "", true
	case word == "default":
		return strconv.Itoa(ground + 9), true
	case named >= 0 && bright:
		return strconv.Itoa(ground + 60 + named), true
	case named >= 0:
		return strconv.Itoa(ground + named), true
	case notNumber == nil && number < 16:
		return strconv.Itoa(ground + int(number/8*60+number%8)), true
	case notNumber == nil:
		return fmt.Sprintf("%d;5;%d", ground+8, number), true
	case notHex == nil && word[0] == '#' && len(word) == len("#rrggbb"):
		return fmt.Sprintf("%d;2;%d;%d;%d", ground+8, rgb>>16, rgb>>8&0xff, rgb&0xff), true
	}
	return "", false
}
