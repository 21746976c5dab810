package text

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// maxSetLength bounds what repeats such as [x*99999999999] may ask for.
const maxSetLength = 1 << 20

// byteSet is an operand of tr, spelled out.
type byteSet struct {
	bytes []byte
	// fillAt is where [c*] stands, or -1, and filler is its c.
	fillAt int
	filler byte
	// cases holds the places at which [:upper:] or [:lower:] start.
	cases                                      []int
	hasOtherClass, hasEquivalence, endsInClass bool
}

// setText is an operand with its escapes expanded. An escaped byte has no special meaning.
type setText struct {
	bytes   []byte
	escaped []bool
}

func (t setText) has(i int, c byte) bool { return i < len(t.bytes) && t.bytes[i] == c && !t.escaped[i] }

func unescapeSet(env *command.Env, operand string) (text setText) {
	for operand != "" {
		length, escaped := 1, operand[0] == '\\' && len(operand) > 1
		if operand == `\` {
			env.Warnf("warning: an unescaped backslash at end of string is not portable")
		}
		if escaped {
			escape := operand
			if operand[1] > '3' {
				escape = operand[:min(3, len(operand))] // a third digit would pass 255
			}
			if text.bytes, length, _ = cformat.Octal.AppendOne(text.bytes, escape); length == 1 {
				text.bytes[len(text.bytes)-1], length = operand[1], 2
			}
		} else {
			text.bytes = append(text.bytes, operand[0])
		}
		text.escaped, operand = append(text.escaped, escaped), operand[length:]
	}
	return text
}

func parseByteSet(env *command.Env, operand string) (byteSet, error) {
	set, text := byteSet{fillAt: -1}, unescapeSet(env, operand)
	for i := 0; i < len(text.bytes); {
		set.endsInClass = false
		end, err := set.addBracketed(env, text, i)
		first := text.bytes[i]
		switch {
		case err != nil:
			return set, err
		case end > i:
			i = end
		case text.has(i+1, '-') && i+2 < len(text.bytes):
			last := text.bytes[i+2]
			if last < first {
				return set, command.Errorf("range-endpoints of '%c-%c' are in reverse collating sequence order",
					first, last)
			}
			set.addWhere(func(c byte) bool { return first <= c && c <= last })
			i += 3
		default:
			set.bytes = append(set.bytes, first)
			i++
		}
	}
	return set, nil
}

// addBracketed adds the [:class:], [=c=] or [c*N] at i, and returns its end, or i if there is none.
func (s *byteSet) addBracketed(env *command.Env, text setText, i int) (end int, err error) {
	if !text.has(i, '[') {
		return i, nil
	}
	if text.has(i+2, '*') {
		for end = i + 3; end < len(text.bytes) && !text.escaped[end]; end++ {
			if text.bytes[end] == ']' {
				return end + 1, s.addRepeat(env, text.bytes[i+1], string(text.bytes[i+3:end]))
			}
		}
	}
	for end = i + 2; end < len(text.bytes); end++ {
		name := text.bytes[i+2 : end]
		switch {
		case !text.has(end+1, ']'):
		case text.has(i+1, ':') && text.has(end, ':'):
			return end + 2, s.addClass(env, string(name))
		case text.has(i+1, '=') && text.has(end, '='):
			s.bytes, s.hasEquivalence = append(s.bytes, name...), true
			if len(name) != 1 {
				err = command.Errorf("%s: equivalence class operand must be a single character", name)
			}
			return end + 2, err
		}
	}
	return i, nil
}

func (s *byteSet) addRepeat(env *command.Env, c byte, digits string) error {
	base := 10
	if strings.HasPrefix(digits, "0") {
		base = 8
	}
	count, err := strconv.ParseUint("0"+digits, base, 63)
	switch {
	case err != nil:
		return command.Errorf("invalid repeat count %s in [c*n] construct", wording.Cite(env, digits))
	case count+uint64(len(s.bytes)) > maxSetLength:
		return errors.New("a set exceeds the limit of 1048576 bytes")
	case count > 0:
		s.bytes = append(s.bytes, bytes.Repeat([]byte{c}, int(count))...)
	case s.fillAt >= 0:
		return errors.New("only one [c*] repeat construct may appear in string2")
	default:
		s.fillAt, s.filler = len(s.bytes), c
	}
	return nil
}

func (s *byteSet) addClass(env *command.Env, name string) error {
	member := classTest(name)
	switch {
	case name == "":
		return errors.New("missing character class name '[::]'")
	case member == nil:
		return command.Errorf("invalid character class %s", wording.Cite(env, name))
	case name == "upper" || name == "lower":
		s.cases = append(s.cases, len(s.bytes))
	default:
		s.hasOtherClass = true
	}
	s.addWhere(member)
	s.endsInClass = true
	return nil
}

func classTest(name string) func(c byte) bool {
	return map[string]func(c byte) bool{
		"alnum":  func(c byte) bool { return ascii.IsLetter(c) || ascii.IsDigit(c) },
		"alpha":  ascii.IsLetter,
		"blank":  func(c byte) bool { return c == ' ' || c == '\t' },
		"cntrl":  func(c byte) bool { return c < ' ' || c == 0x7f },
		"digit":  ascii.IsDigit,
		"graph":  func(c byte) bool { return ascii.IsPrint(c) && c != ' ' },
		"lower":  func(c byte) bool { return 'a' <= c && c <= 'z' },
		"print":  ascii.IsPrint,
		"punct":  isPunctuation,
		"space":  ascii.IsSpace,
		"upper":  func(c byte) bool { return 'A' <= c && c <= 'Z' },
		"xdigit": func(c byte) bool { return ascii.IsDigit(c) || ascii.IsLetter(c) && c|0x20 <= 'f' },
	}[name]
}

func (s *byteSet) addWhere(member func(c byte) bool) {
	for c := range 256 {
		if member(byte(c)) {
			s.bytes = append(s.bytes, byte(c))
		}
	}
}

func (s *byteSet) invert() {
	members := s.bytes
	s.bytes = nil
	s.addWhere(func(c byte) bool { return bytes.IndexByte(members, c) < 0 })
}

// fill repeats the c of [c*] until the set has the given length.
func (s *byteSet) fill(length int) {
	missing := length - len(s.bytes)
	if s.fillAt < 0 || missing <= 0 {
		return
	}
	s.bytes = slices.Insert(s.bytes, s.fillAt, bytes.Repeat([]byte{s.filler}, missing)...)
	for i, at := range s.cases {
		if at >= s.fillAt {
			s.cases[i] += missing
		}
	}
}
