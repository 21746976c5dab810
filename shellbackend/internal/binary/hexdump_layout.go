package binary

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// layoutUnit is COUNT/SIZE "FORMAT".
type layoutUnit struct {
	count, size int
	counted     bool
	pieces      []layoutPiece
}

// layoutPiece is text, and then perhaps a conversion such as "x" or "_p" of size bytes.
type layoutPiece struct {
	text, conversion string
	directive        cformat.Directive
	size             int
}

func (u layoutUnit) closes() bool {
	return slices.ContainsFunc(u.pieces, func(piece layoutPiece) bool { return piece.conversion == "_A" })
}

func layoutSize(units []layoutUnit) (size int) {
	for _, unit := range units {
		size += unit.count * unit.size
	}
	return size
}

func parseLayout(text string) (units []layoutUnit, err error) {
	for rest := text; strings.TrimSpace(rest) != ""; {
		counts, after, _ := strings.Cut(rest, `"`)
		format, after, closed := strings.Cut(after, `"`)
		count, size, _ := strings.Cut(counts, "/")
		count, size = strings.TrimSpace(count), strings.TrimSpace(size)
		repeats, countErr := strconv.ParseUint(cmp.Or(count, "1"), 10, 20)
		width, sizeErr := strconv.ParseUint(cmp.Or(size, "0"), 10, 20)
		if !closed || countErr != nil || sizeErr != nil {
			return nil, command.Errorf("bad format {%s}", text)
		}
		unit := layoutUnit{count: int(repeats), counted: count != ""}
		unescaped, _ := cformat.Escapes(0).Expand(nil, format)
		if err := unit.addPieces(string(unescaped), int(width)); err != nil {
			return nil, err
		}
		units, rest = append(units, unit), after
	}
	return units, nil
}

func (u *layoutUnit) addPieces(format string, size int) (err error) {
	for format != "" {
		start := strings.IndexByte(format, '%')
		if start < 0 {
			u.pieces = append(u.pieces, layoutPiece{text: format})
			break
		}
		piece := layoutPiece{text: format[:start]}
		if format, err = piece.readConversion(format[start:], size); err != nil {
			return err
		}
		if size > 0 && u.size > 0 && piece.size > 0 {
			return errors.New("byte count with multiple conversion characters")
		}
		u.pieces, u.size = append(u.pieces, piece), u.size+piece.size
	}
	return nil
}

func (p *layoutPiece) readConversion(format string, size int) (rest string, err error) {
	var length int
	if p.directive, length, err = cformat.ParseBare(format); err != nil {
		return "", err
	}
	if p.conversion, rest = format[length-1:length], format[length:]; p.conversion == "_" && rest != "" {
		p.conversion, rest = "_"+rest[:1], rest[1:]
	}
	var sizes []int // the first is the usual one
	switch p.conversion {
	case "_a", "_A":
		if rest == "" || !strings.Contains("dox", rest[:1]) {
			return "", command.Errorf("bad conversion character %%%s", p.conversion)
		}
		p.directive.Verb = rest[0]
		return rest[1:], nil
	case "c", "_c", "_p", "_u":
		sizes = []int{1}
	case "d", "i", "o", "u", "x", "X":
		sizes = []int{4, 1, 2, 8}
	case "e", "E", "f", "g", "G":
		sizes = []int{8, 4}
	case "s":
		if sizes = []int{cmp.Or(size, p.directive.Precision)}; sizes[0] < 0 {
			return "", errors.New("%s requires a precision or a byte count")
		}
	default:
		return "", command.Errorf("bad conversion character %%%s", p.conversion)
	}
	if p.size = cmp.Or(size, sizes[0]); !slices.Contains(sizes, p.size) {
		return "", command.Errorf("bad byte count for conversion character %s", p.conversion)
	}
	return rest, nil
}

func (p *layoutPiece) appendValue(out, data []byte, address int64) []byte {
	data = data[:min(p.size, len(data))]
	value := littleEndian(data)
	c := byte(value)
	switch p.conversion {
	case "":
		return out
	case "_a", "_A":
		return p.directive.AppendInt(out, address)
	case "_p":
		return p.directive.AppendString(out, string([]byte{printableOrDot(c)}))
	case "_c":
		return p.directive.AppendString(out, escapedByte(c))
	case "_u":
		if c >= 0x80 {
			return p.directive.AppendString(out, fmt.Sprintf("%x", c))
		}
		return p.directive.AppendString(out, namedByte(c))
	case "c":
		return p.directive.AppendString(out, string(data))
	case "s":
		text, _, _ := bytes.Cut(data, []byte{0})
		return p.directive.AppendString(out, string(text))
	case "d", "i":
		return p.directive.AppendInt(out, signExtended(value, p.size))
	case "o", "u", "x", "X":
		return p.directive.AppendUint(out, value)
	}
	return p.directive.AppendFloat(out, floatOf(value, p.size))
}
