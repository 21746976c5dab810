package syntax

import (
	"cmp"
	"strconv"
	"strings"
)

// Error is a fault in a program's text.
type Error struct {
	Position
	Message string
	// Excerpt is the source line, if the message points into it, at Column.
	Excerpt string
	Column  int
}

// String returns the position as gawk's messages give it.
func (p Position) String() string {
	return cmp.Or(p.Source.Name, "cmd. line") + ":" + strconv.Itoa(p.Line)
}

// Lines returns the lines of the message, each of which follows the command's name.
func (e *Error) Lines() []string {
	prefix := e.Position.String() + ": "
	if e.Excerpt == "" {
		return []string{prefix + e.Message}
	}
	margin := []byte(e.Excerpt[:min(e.Column, len(e.Excerpt))])
	for i, c := range margin {
		if c != '\t' {
			margin[i] = ' '
		}
	}
	return []string{prefix + e.Excerpt, prefix + string(margin) + "^ " + e.Message}
}

func (e *Error) Error() string { return strings.Join(e.Lines(), "\n") }
