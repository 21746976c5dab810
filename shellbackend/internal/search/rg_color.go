package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type colorPart int

const (
	colorOfPath colorPart = iota
	colorOfLine
	colorOfColumn
	colorOfMatch
	colorParts
)

// style holds the parameters of terminal escapes, in the order that they are written.
type style struct{ bold, underline, foreground, background string }

type rgColors struct {
	enabled bool
	styles  [colorParts]style
}

func defaultRgColors() rgColors {
	return rgColors{enabled: true, styles: [...]style{
		colorOfPath: {foreground: "35"}, colorOfLine: {foreground: "32"}, colorOfMatch: {bold: "1", foreground: "31"},
	}}
}

// set reads a value of --colors.
func (c *rgColors) set(spec string) error {
	name, setting, _ := strings.Cut(spec, ":")
	part := slices.Index([]string{"path", "line", "column", "match"}, name)
	attribute, value, _ := strings.Cut(setting, ":")
	color := slices.Index([]string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}, value)
	if part < 0 {
		return fmt.Errorf("unrecognized output type '%s'. Choose from: path, line, column, match.", name)
	}
	s := &c.styles[part]
	switch {
	case setting == "none":
		*s = style{}
	case attribute == "fg" && color >= 0:
		s.foreground = strconv.Itoa(30 + color)
	case attribute == "bg" && color >= 0:
		s.background = strconv.Itoa(40 + color)
	case setting == "style:bold":
		s.bold = "1"
	case setting == "style:nobold":
		s.bold = ""
	case setting == "style:underline":
		s.underline = "4"
	case setting == "style:nounderline":
		s.underline = ""
	default:
		return fmt.Errorf("unsupported color spec '%s'", spec)
	}
	return nil
}

func (c *rgColors) paint(out []byte, part colorPart, text []byte) []byte {
	if !c.enabled {
		return append(out, text...)
	}
	s := c.styles[part]
	for _, parameter := range []string{"0", s.bold, s.underline, s.foreground, s.background} {
		if parameter != "" {
			out = append(out, "\x1b["+parameter+"m"...)
		}
	}
	return append(append(out, text...), "\x1b[0m"...)
}
