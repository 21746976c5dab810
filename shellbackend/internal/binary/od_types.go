package binary

import (
	"math"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// dumpType is one of od's -t types. Its width includes the space before a field.
type dumpType struct {
	letter      byte
	size, width int
	showText    bool
}

func newDumpType(letter byte, size int) dumpType {
	largest := uint64(math.MaxUint64) >> (64 - 8*size)
	digits := 3
	switch letter {
	case 'd':
		digits = 1 + len(strconv.FormatUint(largest/2, 10))
	case 'u':
		digits = len(strconv.FormatUint(largest, 10))
	case 'o':
		digits = len(strconv.FormatUint(largest, 8))
	case 'x':
		digits = 2 * size
	case 'f':
		digits = 24
		if size == 4 {
			digits = 15
		}
	}
	return dumpType{letter: letter, size: size, width: digits + 1}
}

func (d *octalDumper) addTypes(spec string) error {
	for rest := spec; rest != ""; {
		letter, size := rest[0], 1
		rest = rest[1:]
		switch letter {
		case 'a', 'c':
		case 'd', 'o', 'u', 'x':
			if size, rest = cutSize(rest, "CSIL", 4); size == 0 || 8%size != 0 {
				return badSize(d.env, spec, size, "integral")
			}
		case 'f':
			if size, rest = cutSize(rest, "--FDL", 8); size != 4 && size != 8 {
				return badSize(d.env, spec, size, "floating point")
			}
		default:
			return command.Errorf("invalid character '%c' in type string %s", letter, wording.Cite(d.env, spec))
		}
		added := newDumpType(letter, size)
		rest, added.showText = strings.CutPrefix(rest, "z")
		d.types = append(d.types, added)
	}
	return nil
}

// cutSize reads digits, or one of the letters, which stand for 1, 2, 4 and so on.
func cutSize(text, letters string, usual int) (size int, rest string) {
	if rest = strings.TrimLeft(text, "0123456789"); rest != text {
		size, _ = strconv.Atoi(text[:len(text)-len(rest)]) // too large is as bad as any
		return size, rest
	}
	if text != "" && strings.Contains(letters, text[:1]) {
		return 1 << strings.Index(letters, text[:1]), text[1:]
	}
	return usual, text
}

func badSize(env *command.Env, spec string, size int, kind string) error {
	return command.Errorf("invalid type string %s;\nthis system doesn't provide a %d-byte %s type",
		wording.Cite(env, spec), size, kind)
}

func (t *dumpType) appendValue(out []byte, value uint64) []byte {
	switch t.letter {
	case 'a':
		switch c := byte(value & 0x7f); c {
		case '\n':
			return append(out, "nl"...)
		case ' ':
			return append(out, "sp"...)
		default:
			return append(out, namedByte(c)...)
		}
	case 'c':
		return append(out, escapedByte(byte(value))...)
	case 'd':
		return strconv.AppendInt(out, signExtended(value, t.size), 10)
	case 'u':
		return strconv.AppendUint(out, value, 10)
	case 'f':
		return appendShortest(out, floatOf(value, t.size), t.size)
	}
	directive := cformat.Directive{Verb: t.letter, Precision: t.width - 1}
	return directive.AppendUint(out, value)
}

// appendShortest is %g with the fewest digits that give the value back.
func appendShortest(out []byte, value float64, size int) []byte {
	directive, smallestNormal := cformat.Directive{Verb: 'g', Precision: 15}, 0x1p-1022
	if size == 4 {
		directive.Precision, smallestNormal = 6, 0x1p-126
	}
	if math.Abs(value) < smallestNormal {
		directive.Precision = 1
	}
	for ; ; directive.Precision++ {
		text := directive.AppendFloat(out, value)
		if back, _ := strconv.ParseFloat(string(text[len(out):]), 8*size); back == value || math.IsNaN(value) {
			return text
		}
	}
}
