package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a named kind of character, such as [:alpha:] or \d.
type class func(character rune) bool

type span struct{ low, high rune }

// charSet is a set of characters. Those past ASCII are tested as they are met, so that a Unicode
// class costs nothing to compile.
type charSet struct {
	low     [4]uint64 // the answers for characters below 256, once sealed
	spans   []span
	classes []class
	negated bool
	fold    bool
}

func (s *charSet) add(low, high rune) { s.spans = append(s.spans, span{low, high}) }

func (s *charSet) has(character rune) bool {
	if character < 256 {
		return s.hasByte(byte(character))
	}
	return s.test(character)
}

func (s *charSet) hasByte(c byte) bool { return s.low[c>>6]&(1<<(c&63)) != 0 }

// seal fills in the table. With bytes, those past ASCII have no case and no class.
func (s *charSet) seal(bytes bool) *charSet {
	first, last := rune(0), rune(255)
	if only, ok := s.single(); ok && !s.fold {
		first, last = only, min(only, last)
	}
	for c := first; c <= last; c++ {
		var member bool
		if bytes && c >= utf8.RuneSelf {
			member = (s.spanned(c) || s.classed(invalidByte)) != s.negated
		} else {
			member = s.test(c)
		}
		if member {
			s.low[c>>6] |= 1 << (c & 63)
		}
	}
	return s
}

func (s *charSet) test(character rune) bool {
	if character >= invalidByte {
		return !s.negated && s.spanned(character)
	}
	member := s.spanned(character) || s.classed(character)
	if s.fold {
		for other := otherCase(character); !member && other != character; other = otherCase(other) {
			member = s.spanned(other) || s.classed(other)
		}
	}
	return member != s.negated
}

func (s *charSet) spanned(character rune) bool {
	for _, span := range s.spans {
		if span.low <= character && character <= span.high {
			return true
		}
	}
	return false
}

func (s *charSet) classed(character rune) bool {
	for _, class := range s.classes {
		if class(character) {
			return true
		}
	}
	return false
}

// single returns the set's one character, which stands for each of its cases if s.fold is set.
func (s *charSet) single() (character rune, ok bool) {
	if s.negated || len(s.classes) > 0 || len(s.spans) != 1 || s.spans[0].low != s.spans[0].high {
		return 0, false
	}
	return s.spans[0].low, true
}

// otherCase is unicode.SimpleFold, but keeps ASCII apart from the Kelvin sign and the long s.
func otherCase(character rune) rune {
	switch {
	case isASCIILetter(character):
		return character ^ 0x20
	case character < utf8.RuneSelf || character == 'ſ' || character == '\u212a':
		return character
	}
	return unicode.SimpleFold(character)
}

func sameFolded(a, b rune) bool {
	for other := otherCase(a); other != a; other = otherCase(other) {
		if other == b {
			return true
		}
	}
	return a == b
}

func isASCIILetter(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c rune) bool       { return '0' <= c && c <= '9' }
func isHexDigit(c rune) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isAlphanumeric(c rune) bool {
	return unicode.IsLetter(c) || unicode.IsDigit(c) || c >= utf8.RuneSelf && unicode.Is(unicode.Other_Alphabetic, c)
}

func isWord(c rune) bool {
	if c < utf8.RuneSelf {
		return isASCIILetter(c) || isDigit(c) || c == '_'
	}
	return isAlphanumeric(c)
}

// isSpace leaves out the spaces that do not break a line, as the C library does.
func isSpace(c rune) bool {
	return unicode.IsSpace(c) && c != 0x85 && c != 0xa0 && c != 0x2007 && c != 0x202f
}

func isPrint(c rune) bool { return unicode.In(c, unicode.Cf, unicode.Co) || unicode.IsGraphic(c) }

func (c class) not() class { return func(character rune) bool { return !c(character) } }

func (c class) ascii() class {
	return func(character rune) bool { return character < utf8.RuneSelf && c(character) }
}

// posixClass returns the class written [:name:], or nil.
func posixClass(name string) class {
	switch name {
	case "alnum":
		return isAlphanumeric
	case "alpha":
		return func(c rune) bool { return isAlphanumeric(c) && !isDigit(c) }
	case "blank":
		return func(c rune) bool { return c == '\t' || isSpace(c) && unicode.Is(unicode.Zs, c) }
	case "cntrl":
		return unicode.IsControl
	case "digit":
		return isDigit
	case "graph":
		return func(c rune) bool { return isPrint(c) && !isSpace(c) }
	case "lower":
		return unicode.IsLower
	case "print":
		return isPrint
	case "punct":
		return func(c rune) bool { return isPrint(c) && !isSpace(c) && !isAlphanumeric(c) }
	case "space":
		return isSpace
	case "upper":
		return unicode.IsUpper
	case "xdigit":
		return isHexDigit
	}
	return nil
}

// unicodeClass returns the class written \p{name}, or nil.
func unicodeClass(name string) class {
	if _, value, found := strings.Cut(name, "="); found {
		name = value
	}
	if alias, ok := unicode.CategoryAliases[name]; ok {
		name = alias
	}
	for _, tables := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts, unicode.Properties} {
		if table := tables[name]; table != nil {
			return func(c rune) bool { return unicode.Is(table, c) }
		}
	}
	switch name = strings.ToLower(name); name {
	case "any":
		return func(rune) bool { return true }
	case "ascii":
		return func(c rune) bool { return c < utf8.RuneSelf }
	case "word":
		return isWord
	case "alphabetic", "uppercase", "lowercase":
		return posixClass(name[:5])
	}
	return posixClass(name)
}
