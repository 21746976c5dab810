package regex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// perlEscape reads what follows a backslash outside brackets.
func (p *parser) perlEscape(start int) *node {
	if class := p.escapedClass(start); class != nil {
		return p.classNode(class)
	}
	switch {
	case p.take("b"):
		return asserting(atWordEdge)
	case p.take("B"):
		return asserting(notAtWordEdge)
	case p.take("A"):
		return asserting(atTextStart)
	case p.take("z"):
		return asserting(atTextEnd)
	case p.Syntax == Rust:
		if p.number(10, 1) >= 0 {
			p.fail(badReference, start)
		}
	case p.take("Z"):
		return asserting(atFinalNewline)
	case p.take("K"):
		return &node{kind: kindKeep}
	case p.take("E"):
		return nil
	case p.take("N"):
		return p.dot(false)
	case p.take("R"):
		return wrap(kindAtomic, choice(sequence(p.literal('\r'), p.literal('\n')), p.classNode(isVerticalSpace)))
	default:
		if use := p.escapedReference(start); use != nil {
			return use
		}
	}
	return p.literal(p.escapedCharacter(start))
}

func (p *parser) escapedReference(start int) *node {
	switch {
	case p.take("k<"):
		return p.refer(kindBackReference, p.until(">", badReference, start), start)
	case p.take("k'"):
		return p.refer(kindBackReference, p.until("'", badReference, start), start)
	case p.take("k{") || p.take("g{"):
		return p.refer(kindBackReference, p.until("}", badReference, start), start)
	case p.take("g<"):
		return p.refer(kindCall, p.until(">", badReference, start), start)
	case p.sees("0"):
		return nil
	}
	certain := p.take("g")
	if group := p.number(10, 3); certain || group > 0 && group < max(10, len(p.names)) {
		return p.refer(kindBackReference, strconv.Itoa(group), start)
	}
	p.at = start + 1 // a larger number is a character in octal
	return nil
}

func isVerticalSpace(c rune) bool {
	return '\n' <= c && c <= '\r' || c == 0x85 || c == 0x2028 || c == 0x2029
}

// escapedClass reads what follows a backslash, if it names a class.
func (p *parser) escapedClass(start int) class {
	if !p.more() {
		p.fail(lastBackslash, start)
	}
	var named class
	letter := p.next()
	switch lower := letter | 0x20; {
	case lower == 'd':
		named = p.narrowed(unicode.IsDigit)
	case lower == 's':
		named = p.narrowed(unicode.IsSpace)
	case lower == 'w':
		named = p.narrowed(isWord)
	case lower == 'h' && p.Syntax == Perl:
		named = func(c rune) bool { return c == '\t' || unicode.Is(unicode.Zs, c) }
	case lower == 'v' && p.Syntax == Perl:
		named = isVerticalSpace
	case lower == 'p':
		named = p.property(start)
	default:
		p.at = start + 1
		return nil
	}
	if unicode.IsUpper(letter) {
		return named.not()
	}
	return named
}

func (p *parser) narrowed(c class) class {
	if p.Syntax == Perl && !p.UnicodeClasses {
		return c.ascii()
	}
	return c
}

func (p *parser) property(start int) class {
	name := string(p.next())
	if name == "{" {
		name = p.until("}", badProperty, start)
	}
	name, negated := strings.CutPrefix(name, "^")
	named := unicodeClass(name)
	if named == nil {
		p.fail(badProperty, start)
	} else if negated {
		return named.not()
	}
	return named
}

// escapedCharacter reads what follows a backslash and stands for one character.
func (p *parser) escapedCharacter(start int) rune {
	if value := p.number(8, 3); value >= 0 {
		return rune(value)
	}
	character := p.next()
	if i := strings.IndexRune("abefnrtv", character); i >= 0 {
		return rune("\a\b\x1b\f\n\r\t\v"[i])
	}
	switch {
	case character == 'x':
		return p.codePoint(2, start)
	case character == 'u' && p.Syntax != Perl:
		return p.codePoint(4, start)
	case character == 'c' && p.Syntax != Rust && p.more():
		return unicode.ToUpper(p.next()) ^ 0x40
	case isASCIILetter(character) && (p.Syntax != Oniguruma || strings.ContainsRune("GXy", character)),
		p.Syntax == Rust && (character == '<' || character == '>'):
		p.fail(badEscape, start)
	}
	return character
}

func (p *parser) codePoint(digits, start int) rune {
	if !p.take("{") {
		return rune(max(p.number(16, digits), 0))
	}
	value := p.number(16, 8)
	if value < 0 || value > utf8.MaxRune || !p.take("}") {
		p.fail(badEscape, start)
	}
	return rune(value)
}

func (p *parser) perlBracket(start int) *charSet {
	p.descend()
	defer func() { p.depth-- }()
	set := &charSet{negated: p.take("^")}
	for first := p.at; p.at == first || !p.take("]"); {
		if p.Syntax == Rust && p.at > first && (p.sees("&&") || p.sees("--[")) {
			return p.combine(set, start)
		}
		member := p.at
		low, class := p.perlMember(start)
		if class != nil {
			set.classes = append(set.classes, class)
			continue
		}
		high := low
		if !p.sees("-]") && !p.sees("--[") && p.take("-") {
			if high, class = p.perlMember(start); class != nil || high < low {
				p.fail(badRange, member)
			}
		}
		set.add(low, high)
	}
	return set
}

// combine reads the rest of Rust's [left&&right] or [left--[right]].
func (p *parser) combine(left *charSet, start int) *charSet {
	wanted, negated := p.sees("&&"), left.negated
	p.at += 2
	right := p.perlBracket(start)
	left.negated = false
	both := func(c rune) bool { return left.test(c) && right.test(c) == wanted }
	return &charSet{negated: negated, classes: []class{both}}
}

func (p *parser) perlMember(start int) (rune, class) {
	member := p.at
	switch {
	case !p.more():
		p.at = start
		p.fail(unclosedSet, start)
	case p.take(`\`):
		if class := p.escapedClass(member); class != nil {
			return 0, class
		}
		return p.escapedCharacter(member), nil
	case p.sees("[:") && strings.Contains(p.rest()[2:], ":]"):
		p.at += 2
		name, negated := strings.CutPrefix(p.until(":]", unclosedSet, start), "^")
		named := unicodeClass(name)
		if named == nil {
			p.fail(badClass, member)
		} else if p.Syntax != Oniguruma {
			named = named.ascii()
		}
		if negated {
			named = named.not()
		}
		return 0, named
	case p.Syntax == Rust && p.take("["):
		return 0, p.perlBracket(member).test
	}
	return p.next(), nil
}
