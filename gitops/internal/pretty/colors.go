package pretty

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/cells"
)

// parseColor returns the terminal's code for words such as "bold red" or "#ff0000 blue".
func parseColor(words string) (code string, err error) {
	names := []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white", "", "default"}
	effects := []string{"", "bold", "dim", "italic", "ul", "blink", "", "reverse", "", "strike"}
	var attributes, colors []string
	ground := 30
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		if effect := slices.Index(effects, word); effect > 0 {
			attributes = append(attributes, strconv.Itoa(effect))
			continue
		}
		if word == "reset" {
			attributes = append(attributes, "")
			continue
		}
		bare, bright := strings.CutPrefix(word, "bright")
		number, notNumber := strconv.ParseUint(word, 10, 8)
		rgb, notHex := strconv.ParseUint(strings.TrimPrefix(word, "#"), 16, 24)
		switch named := slices.Index(names, bare); {
		case word == "normal":
		case named >= 0 && bright:
			colors = append(colors, strconv.Itoa(ground+60+named))
		case named >= 0:
			colors = append(colors, strconv.Itoa(ground+named))
		case notNumber == nil && number < 16:
			colors = append(colors, strconv.Itoa(ground+int(number/8*60+number%8)))
		case notNumber == nil:
			colors = append(colors, fmt.Sprintf("%d;5;%d", ground+8, number))
		case notHex == nil && len(word) == len("#rrggbb"):
			colors = append(colors, fmt.Sprintf("%d;2;%d;%d;%d", ground+8, rgb>>16, rgb>>8&0xff, rgb&0xff))
		default:
			return "", command.Errorf("invalid color value: %s", words)
		}
		ground = 40
	}
	slices.Sort(attributes)
	if len(attributes)+len(colors) == 0 {
		return "", nil
	}
	return "\x1b[" + strings.Join(append(attributes, colors...), ";") + "m", nil
}

// VisibleWidth returns the columns that text takes, leaving out its colours.
func VisibleWidth(text string) (width int) {
	for text != "" {
		before, after, _ := strings.Cut(text, "\x1b[")
		_, text, _ = strings.Cut(after, "m")
		width += cells.Width(before)
	}
	return width
}
