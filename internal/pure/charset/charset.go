// Package charset converts a character at a time, so that iconv can say where its input is bad.
package charset

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/transform"
)

// What Decode returns for bytes that are not a character.
const (
	Invalid rune = -1
	Mark    rune = -2 // a byte-order mark that the encoding uses up
)

// Codec reads or writes one stream.
type Codec struct {
	// Decode returns the first character of text, which is not empty. Size 0 asks for more text.
	Decode func(text []byte) (r rune, size int)
	// Encode appends r, or reports that the encoding lacks it.
	Encode func(out []byte, r rune) ([]byte, bool)
}

// family is an encoding, and its names. The first is the usual one.
type family struct {
	names string
	open  func() *Codec
}

func families() []family {
	known := []family{
		{"UTF-8", newUTF8}, {"ASCII US-ASCII ANSI_X3.4-1968", newASCII},
		{"UTF-16 UNICODE", wide{size: 2, marked: true}.open}, {"UTF-32", wide{size: 4, marked: true}.open},
		{"UTF-16LE UCS-2 UCS-2LE", wide{size: 2}.open}, {"UTF-16BE UCS-2BE", wide{size: 2, big: true}.open},
		{"UTF-32LE UCS-4LE", wide{size: 4}.open}, {"UTF-32BE UCS-4 UCS-4BE", wide{size: 4, big: true}.open},
		{"LATIN1 L1", singleByte(charmap.ISO8859_1)}, {"LATIN2 L2", singleByte(charmap.ISO8859_2)},
		{"LATIN9", singleByte(charmap.ISO8859_15)}, {"MAC", singleByte(charmap.Macintosh)},
		{"SHIFT_JIS SJIS CP932 WINDOWS-31J", multiByte(japanese.ShiftJIS)}, {"EUC-JP", multiByte(japanese.EUCJP)},
		{"GBK GB2312 CP936", multiByte(simplifiedchinese.GBK)}, {"GB18030", multiByte(simplifiedchinese.GB18030)},
		{"BIG5 CP950", multiByte(traditionalchinese.Big5)}, {"EUC-KR CP949", multiByte(korean.EUCKR)},
	}
	spell := strings.NewReplacer("IBM CODE PAGE ", "CP", "WINDOWS CODE PAGE ", "CP", " ", "-")
	for _, entry := range charmap.All {
		if table, ok := entry.(*charmap.Charmap); ok {
			names := spell.Replace(strings.ToUpper(table.String()))
			if number, found := strings.CutPrefix(names, "WINDOWS-"); found {
				names += " CP" + number
			} else if number, found := strings.CutPrefix(names, "CP"); found {
				names += " IBM" + number
			}
			known = append(known, family{names, singleByte(table)})
		}
	}
	return known
}

// Names lists the encodings.
func Names() (names []string) {
	for _, known := range families() {
		names = append(names, strings.Fields(known.names)...)
	}
	slices.Sort(names)
	return names
}

// Open returns the named encoding, or nil. Case, dashes and underscores do not matter.
func Open(name string) *Codec {
	bare := strings.NewReplacer("-", "", "_", "")
	name = bare.Replace(strings.ToUpper(name))
	for _, known := range families() {
		if slices.Contains(strings.Fields(bare.Replace(known.names)), name) {
			return known.open()
		}
	}
	return nil
}

func newUTF8() *Codec {
	return &Codec{
		Decode: func(text []byte) (rune, int) {
			switch r, size := utf8.DecodeRune(text); {
			case r != utf8.RuneError || size > 1:
				return r, size
			case utf8.FullRune(text):
				return Invalid, 1
			}
			return Invalid, 0
		},
		Encode: func(out []byte, r rune) ([]byte, bool) { return utf8.AppendRune(out, r), true },
	}
}

func newASCII() *Codec {
	return newSingleByte(func(c byte) rune {
		if c >= utf8.RuneSelf {
			return utf8.RuneError
		}
		return rune(c)
	}, func(r rune) (byte, bool) { return byte(r), r < utf8.RuneSelf })
}

func singleByte(table *charmap.Charmap) func() *Codec {
	return func() *Codec {
		// The library leaves out the controls from 0x80 to 0x9f, which every part of ISO 8859 has.
		iso := strings.HasPrefix(table.String(), "ISO")
		return newSingleByte(func(c byte) rune {
			if iso && c < 0xa0 {
				return rune(c)
			}
			return table.DecodeByte(c)
		}, func(r rune) (byte, bool) {
			if iso && r < 0xa0 {
				return byte(r), true
			}
			return table.EncodeRune(r)
		})
	}
}

func newSingleByte(decode func(byte) rune, encode func(rune) (byte, bool)) *Codec {
	return &Codec{
		Decode: func(text []byte) (rune, int) { return valid(decode(text[0])), 1 },
		Encode: func(out []byte, r rune) ([]byte, bool) {
			if c, found := encode(r); found {
				return append(out, c), true
			}
			return out, false
		},
	}
}

// valid undoes the library's habit of replacing what it cannot read.
func valid(r rune) rune {
	if r == utf8.RuneError {
		return Invalid
	}
	return r
}

func multiByte(scheme encoding.Encoding) func() *Codec {
	return func() *Codec {
		decoder, encoder := scheme.NewDecoder(), scheme.NewEncoder()
		var from, to [4 * utf8.UTFMax]byte
		return &Codec{
			Decode: func(text []byte) (rune, int) {
				for size := 1; size <= len(text); size++ {
					n, used, err := decoder.Transform(to[:], text[:size], false)
					if used > 0 || !errors.Is(err, transform.ErrShortSrc) {
						r, _ := utf8.DecodeRune(to[:n])
						return valid(r), max(used, 1)
					}
				}
				return Invalid, 0
			},
			Encode: func(out []byte, r rune) ([]byte, bool) {
				n, _, err := encoder.Transform(to[:], utf8.AppendRune(from[:0], r), true)
				return append(out, to[:n]...), err == nil
			},
		}
	}
}
