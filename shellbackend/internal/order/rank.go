package order

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// appendKey appends the rank of one key. No rank of a kind is a prefix of another, so ranks can be
// joined, and inverted for the reverse order.
func (o *Order) appendKey(rank []byte, kind Kind, text []byte) []byte {
	switch kind {
	case Numeric, Human:
		return appendDecimal(rank, text, kind == Human)
	case General:
		return appendFloat(rank, text)
	case Month:
		return append(rank, monthOf(text))
	case Version:
		return appendVersion(rank, text)
	case Random:
		rank = binary.BigEndian.AppendUint64(rank, xxh3.HashSeed(text, o.Seed))
	}
	return appendText(rank, text)
}

// appendText ends text with a zero, having escaped its own zeros and ones.
func appendText(rank, text []byte) []byte {
	start := 0
	for i, c := range text {
		if c <= 1 {
			rank, start = append(append(rank, text[start:i]...), 1, c+1), i+1
		}
	}
	return append(append(rank, text[start:]...), 0)
}

// appendWhole appends digits that have no leading zero, after their count.
func appendWhole(rank, digits []byte) []byte {
	if len(digits) < 0xff {
		return append(append(rank, byte(len(digits))), digits...)
	}
	return append(binary.BigEndian.AppendUint32(append(rank, 0xff), uint32(len(digits))), digits...)
}

func isZero(c byte) bool { return c == '0' }

// zeroRank opens the rank of zero. Positive numbers open higher, and negative ones are inverted.
const zeroRank = 0x80

// appendDecimal ranks a number of any length exactly. With suffixes, 1K is above any plain number.
func appendDecimal(rank, text []byte, suffixes bool) []byte {
	text, negative := bytes.CutPrefix(text[skipWhile(text, 0, isBlank):], []byte("-"))
	end := skipWhile(text, 0, ascii.IsDigit)
	whole := text[skipWhile(text, 0, isZero):end]
	var fraction []byte
	if end < len(text) && text[end] == '.' {
		point := end
		end = skipWhile(text, point+1, ascii.IsDigit)
		fraction = bytes.TrimRight(text[point+1:end], "0")
	}
	if len(whole)+len(fraction) == 0 {
		return append(rank, zeroRank)
	}
	start, magnitude := len(rank), 0
	if suffixes && end < len(text) {
		magnitude = 1 + strings.IndexByte("KMGTPEZY", text[end])
		if text[end] == 'k' {
			magnitude = 1
		}
	}
	rank = appendWhole(append(rank, zeroRank+1+byte(magnitude)), whole)
	rank = append(append(rank, fraction...), 0)
	if negative {
		invert(rank[start:])
	}
	return rank
}

// appendFloat puts what is not a number first, then NaN, then the numbers.
func appendFloat(rank, text []byte) []byte {
	long, length := cformat.ParseLong(string(text))
	value, start := long.Big(), len(rank)
	switch {
	case length == 0:
		return append(rank, 0)
	case value == nil:
		return append(rank, 1)
	case value.Sign() == 0:
		return append(rank, zeroRank)
	case value.IsInf():
		rank = append(rank, zeroRank+2)
	default:
		var mantissa big.Float
		exponent := value.MantExp(&mantissa)
		bits, _ := mantissa.SetMantExp(mantissa.Abs(&mantissa), 64).Uint64()
		rank = binary.BigEndian.AppendUint16(append(rank, zeroRank+1), uint16(exponent+1<<15))
		rank = binary.BigEndian.AppendUint64(rank, bits)
	}
	if value.Signbit() {
		invert(rank[start:])
	}
	return rank
}

func monthOf(text []byte) byte {
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	text = text[skipWhile(text, 0, isBlank):]
	for i := 0; len(text) >= 3 && i < len(names); i += 3 {
		if text[0]|0x20 == names[i] && text[1]|0x20 == names[i+1] && text[2]|0x20 == names[i+2] {
			return byte(1 + i/3)
		}
	}
	return 0
}

// appendVersion puts "", ".", ".." and hidden names first. The rest go by the name without its
// extensions, and then by the whole name.
func appendVersion(rank, name []byte) []byte {
	switch {
	case len(name) <= 2 && string(name) == ".."[:len(name)]:
		return append(rank, byte(len(name)))
	case name[0] == '.':
		rank = append(rank, 3)
	default:
		rank = append(rank, 4)
	}
	return appendVersionParts(appendVersionParts(rank, name[:extensionsStart(name)]), name)
}

// extensionsStart finds the longest ending that matches (\.[A-Za-z~][A-Za-z0-9~]*)*.
func extensionsStart(name []byte) int {
	start := len(name)
	for i := len(name) - 1; i >= 0; i-- {
		if c := name[i]; c == '.' && i+1 < start && !ascii.IsDigit(name[i+1]) {
			start = i
		} else if !ascii.IsLetter(c) && !ascii.IsDigit(c) && c != '~' {
			break
		}
	}
	return start
}

// appendVersionParts ranks words and numbers in turn, as Debian does.
func appendVersionParts(rank, name []byte) []byte {
	const tilde, wordEnd, afterLetters = 1, 2, 0xff
	for i := 0; ; {
		for ; i < len(name) && !ascii.IsDigit(name[i]); i++ {
			switch c := name[i]; {
			case c == '~':
				rank = append(rank, tilde)
			case ascii.IsLetter(c):
				rank = append(rank, c)
			default:
				rank = append(rank, afterLetters, c)
			}
		}
		start := skipWhile(name, i, isZero)
		i = skipWhile(name, start, ascii.IsDigit)
		rank = appendWhole(append(rank, wordEnd), name[start:i])
		if i == len(name) {
			return append(rank, wordEnd)
		}
	}
}

// CompareVersions orders two names as sort -V does.
func CompareVersions(a, b string) int {
	return bytes.Compare(appendVersion(nil, []byte(a)), appendVersion(nil, []byte(b)))
}
