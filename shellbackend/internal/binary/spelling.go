package binary

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/units"
)

func printableOrDot(c byte) byte {
	if ascii.IsPrint(c) {
		return c
	}
	return '.'
}

// escapedByte spells c as C would: itself, \n, or three octal digits.
func escapedByte(c byte) string {
	if i := strings.IndexByte("\x00\a\b\f\n\r\t\v", c); i >= 0 {
		return `\0\a\b\f\n\r\t\v`[2*i : 2*i+2]
	}
	if ascii.IsPrint(c) {
		return string(rune(c))
	}
	return fmt.Sprintf("%03o", c)
}

// namedByte spells an ASCII character as itself, or by its name if it is a control.
func namedByte(c byte) string {
	const names = "nulsohstxetxeotenqackbelbs ht lf vt ff cr so si dledc1dc2dc3dc4naksynetbcanem subescfs gs rs us "
	switch {
	case c < ' ':
		return strings.TrimSpace(names[3*c : 3*c+3])
	case c == 0x7f:
		return "del"
	}
	return string(rune(c))
}

func littleEndian(data []byte) (value uint64) {
	for i, c := range data {
		value |= uint64(c) << (8 * i)
	}
	return value
}

func signExtended(value uint64, size int) int64 {
	unused := 64 - 8*size
	return int64(value<<unused) >> unused
}

func floatOf(bits uint64, size int) float64 {
	if size == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// parseOffset reads a count of bytes: hexadecimal after 0x, octal after 0, or with a suffix.
func parseOffset(text string) (int64, error) {
	if strings.HasPrefix(text, "0") {
		return strconv.ParseInt(text, 0, 64)
	}
	return units.Parse(strings.TrimPrefix(text, "+"))
}

func appendText(line, data []byte) []byte {
	for _, c := range data {
		line = append(line, printableOrDot(c))
	}
	return line
}

func padTo(line []byte, length int) []byte {
	for len(line) < length {
		line = append(line, ' ')
	}
	return line
}
