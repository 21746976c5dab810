// Package cells tells how many columns of a terminal some text takes.
package cells

import (
	"unicode"

	"golang.org/x/text/width"
)

// RuneWidth returns the columns that a printable character takes.
func RuneWidth(r rune) int {
	if r < 0x300 {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Width returns the columns that text takes. A control character takes none.
func Width(text string) (columns int) {
	for _, r := range text {
		if r >= ' ' {
			columns += RuneWidth(r)
		}
	}
	return columns
}
