package sed

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/regex"
)

// position is where a piece of the script stands, which decides what its backslashes mean.
type position int

const (
	inPattern position = iota
	inReplacement
	inText
)

func (p *parser) patternAddress(delimiter int) *address {
	text := p.delimited(delimiter, inPattern, "unterminated address regex")
	var options regex.Options
	for {
		switch {
		case p.take('I'):
			options.FoldCase = true
		case p.take('M'):
			options.Multiline = true
		default:
			return &address{kind: atPattern, pattern: p.compile(text, options)}
		}
	}
}

func (p *parser) compile(text string, options regex.Options) *regex.Regexp {
	if text == "" {
		if options.FoldCase || options.Multiline {
			p.fail("cannot specify modifiers on empty regexp")
		}
		return nil
	}
	if p.extended {
		options.Syntax = regex.Extended
	}
	// A pattern that holds part of a character, such as \xce, finds it inside whole ones too.
	text = p.unescape(text, inPattern)
	options.Bytes, options.Strict, options.Pause = p.byBytes || !utf8.ValidString(text), true, p.pause
	pattern, err := regex.Compile(text, options)
	if err != nil && strings.HasPrefix(err.Error(), "character class syntax") {
		panic(&mistake{err.Error(), statusFailure}) // sed finds this one at a later stage
	}
	if err != nil {
		p.fail("%v", err)
	}
	return pattern
}

// delimited reads up to a delimiter. A backslash before one makes it an ordinary character.
func (p *parser) delimited(delimiter int, where position, unterminated string) string {
	if delimiter >= utf8.RuneSelf && !p.byBytes {
		p.fail("delimiter character is not a single-byte character")
	}
	var text []byte
	for {
		if c := p.peek(); c == endOfSource || c == '\n' {
			p.fail("%s", unterminated)
		}
		c := p.next()
		switch {
		case c == delimiter:
			return string(text)
		case c == '\\' && p.peek() != endOfSource:
			if c = p.next(); c != '\n' && (c != delimiter || c == '&' && where == inReplacement) {
				text = append(text, '\\')
			}
			text = append(text, byte(c))
		case c == '[' && where == inPattern:
			text = append(text, p.bracket()...)
		default:
			text = append(text, byte(c))
		}
	}
}

// bracket returns the bracket expression that has just opened, in which a delimiter is ordinary.
// One that is not closed takes the rest of the line.
func (p *parser) bracket() string {
	start := p.at - 1
	for _, opening := range "^]" {
		if p.peek() == int(opening) {
			p.at++
		}
	}
	for p.peek() != endOfSource && p.peek() != '\n' {
		c := p.next()
		if c == ']' {
			break
		}
		if mark := p.peek(); c == '[' && (mark == ':' || mark == '.' || mark == '=') {
			line, _, _ := strings.Cut(p.text[p.at+1:], "\n")
			name, _, closed := strings.Cut(line, string(rune(mark))+"]")
			p.at += 1 + len(name)
			if closed {
				p.at += 2
			}
		}
	}
	return p.text[start:p.at]
}

// unescape turns \n, \t, \x41 and their like into bytes. In text it drops other backslashes.
func (p *parser) unescape(text string, where position) string {
	var result []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			result = append(result, text[i])
			continue
		}
		c, size := escapedByte(text[i+1:])
		if size == 0 {
			c = text[i+1]
		}
		if size == 0 && where != inText || where == inReplacement && (c == '&' || c == '\\') {
			result = append(result, '\\')
		}
		result, i = append(result, c), i+max(size, 1)
	}
	return string(result)
}

// escapedByte reads what follows a backslash. The size is 0 if it does not stand for a byte.
func escapedByte(text string) (c byte, size int) {
	if i := strings.IndexByte("afnrtv\n", text[0]); i >= 0 {
		return "\a\f\n\r\t\v\n"[i], 1
	}
	if text[0] == 'c' && len(text) > 1 {
		return strings.ToUpper(text[1:2])[0] ^ 0x40, 2
	}
	i := strings.IndexByte("dox", text[0])
	if i < 0 {
		return 0, 0
	}
	base, digits := []int{10, 8, 16}[i], []int{3, 3, 2}[i]
	for size = min(1+digits, len(text)); size > 1; size-- {
		if value, err := strconv.ParseUint(text[1:size], base, 16); err == nil {
			return byte(value), size
		}
	}
	return text[0], 1
}

func (p *parser) substitute(in *instruction) {
	const unterminated = "unterminated `s' command"
	delimiter := p.next()
	pattern := p.delimited(delimiter, inPattern, unterminated)
	s := &substitution{}
	s.setReplacement(p.unescape(p.delimited(delimiter, inReplacement, unterminated), inReplacement))
	in.substitution = s
	if s.pattern = p.compile(pattern, p.substituteFlags(in)); s.pattern != nil && s.groups > s.pattern.Groups() {
		p.fail("invalid reference \\%d on `s' command's RHS", s.groups)
	}
}

func (p *parser) substituteFlags(in *instruction) (options regex.Options) {
	s := in.substitution
	for p.skip(" \t"); p.peek() != '}' && p.peek() != '#'; p.skip(" \t") {
		if p.seesDigit() {
			if s.occurrence > 0 {
				p.next()
				p.fail("multiple number options to `s' command")
			} else if s.occurrence = p.integer(); s.occurrence == 0 {
				p.fail("number option to `s' command may not be zero")
			}
			continue
		}
		switch flag := p.next(); flag {
		case endOfSource, '\n', ';':
			return options
		case 'i', 'I':
			options.FoldCase = true
		case 'm', 'M':
			options.Multiline = true
		case 'g':
			p.once(&s.global, flag)
		case 'p':
			p.once(&s.prints, flag)
		case 'w':
			in.text = p.fileName()
			return options
		case 'e':
			p.checkSandbox()
			s.evaluates, s.printsCommand = true, s.prints
		default:
			if flag != '\r' || p.peek() != '\n' {
				p.fail("unknown option to `s'")
			}
		}
	}
	return options
}

func (p *parser) once(flag *bool, letter int) {
	if *flag {
		p.fail("multiple `%c' options to `s' command", letter)
	}
	*flag = true
}

func (s *substitution) setReplacement(text string) {
	for i := 0; i < len(text); i++ {
		c, escaped := text[i], text[i] == '\\' && i+1 < len(text)
		if escaped {
			i++
			c = text[i]
		}
		last := len(s.replacement) - 1
		switch {
		case c == '&' && !escaped:
			s.replacement = append(s.replacement, piece{})
		case escaped && '0' <= c && c <= '9':
			s.replacement, s.groups = append(s.replacement, piece{group: int(c - '0')}), max(s.groups, int(c-'0'))
		case escaped && strings.IndexByte("ULEul", c) >= 0:
			s.replacement = append(s.replacement, piece{conversion: c})
		case last >= 0 && s.replacement[last].group < 0:
			s.replacement[last].text = append(s.replacement[last].text, c)
		default:
			s.replacement = append(s.replacement, piece{group: -1, text: []byte{c}})
		}
	}
}

func (p *parser) translate(in *instruction) {
	delimiter := p.next()
	var sides [2][]string
	narrow := true
	for i := range sides {
		text := p.unescape(p.delimited(delimiter, inText, "unterminated `y' command"), inText)
		for text != "" {
			size := 1
			if !p.byBytes {
				_, size = utf8.DecodeRuneInString(text)
				narrow = narrow && text[0] < utf8.RuneSelf
			}
			sides[i], text = append(sides[i], text[:size]), text[size:]
		}
	}
	if len(sides[0]) != len(sides[1]) {
		p.fail("strings for `y' command are different lengths")
	}
	in.translation = newTranslation(sides[0], sides[1], narrow)
	p.end()
}
