package regex

import (
	"strings"
	"unicode/utf8"
)

// operator returns how the dialect writes one of ( ) | { } + ?.
func (p *parser) operator(symbol string) string {
	if p.extended() || p.Syntax == Emacs && (symbol == "+" || symbol == "?") {
		return symbol
	}
	return `\` + symbol
}

func (p *parser) extended() bool { return p.Syntax == Extended || p.Syntax == Awk }
func (p *parser) lenient() bool  { return p.Lenient || p.Syntax == Awk }

func (p *parser) posixChoice() *node {
	branches := []*node{p.posixBranch()}
	for p.take(p.operator("|")) {
		branches = append(branches, p.posixBranch())
	}
	return p.either(branches)
}

func (p *parser) atBranchEnd() bool {
	return !p.more() || p.sees(p.operator("|")) || p.depth > 0 && p.sees(p.operator(")"))
}

func (p *parser) posixBranch() *node {
	var items []*node
	for !p.atBranchEnd() {
		atom := p.posixAtom(len(items) == 0)
		// After an anchor, a * starts afresh: it is a plain star, or a mistake.
		if atom.kind != kindAssertion {
			atom = p.posixRepeats(atom)
		}
		items = append(items, atom)
	}
	return sequence(items...)
}

func (p *parser) posixRepeats(atom *node) *node {
	defer func(depth int) { p.depth = depth }(p.depth)
	for ; ; p.descend() {
		switch {
		case p.take("*"):
			atom = repeat(atom, 0, unbounded)
		case p.take(p.operator("+")):
			atom = repeat(atom, 1, unbounded)
		case p.take(p.operator("?")):
			atom = repeat(atom, 0, 1)
		default:
			least, most, ok := p.posixInterval()
			if !ok {
				return atom
			}
			atom = repeat(atom, least, most)
		}
	}
}

func (p *parser) posixInterval() (least, most int, ok bool) {
	start := p.at
	if p.Syntax == Emacs || !p.take(p.operator("{")) {
		return 0, 0, false
	}
	least, most, comma := p.counts()
	closed := p.take(p.operator("}"))
	switch {
	case !closed && p.extended() && p.lenient(), least < 0 && !comma && p.Syntax == Awk:
		p.at = start
		return 0, 0, false
	case !closed && !strings.Contains(p.rest(), p.operator("}")):
		p.fail(unclosedCount, start)
	case !closed || least < 0 && !comma:
		p.fail(badCount, start)
	}
	p.checkCounts(least, most, start)
	return max(least, 0), most, true
}

func (p *parser) posixAtom(first bool) *node {
	start := p.at
	if p.take(p.operator("(")) {
		return p.posixGroup(start)
	}
	if p.sees(p.operator(")")) && (!p.extended() || p.Strict) {
		p.fail(unopenedGroup, start)
	}
	if p.Syntax == Extended && strings.Contains("*+?{", p.rest()[:1]) || p.Syntax == Basic && p.sees(`\{`) {
		if !p.Lenient {
			p.fail(noOperand, start)
		} else if p.extended() && (!p.sees("{") || p.seesInterval()) {
			p.warnings = append(p.warnings, strings.Replace(p.rest()[:1], "{", "{...}", 1)+" at start of expression")
			return sequence()
		}
	}
	switch character := p.next(); {
	case character == '.':
		return p.dot(!p.Multiline)
	case character == '[':
		return p.posixBracket(start)
	case character == '^' && (first || p.extended()):
		return p.anchor(atTextStart, atLineStart)
	case character == '$' && (p.extended() || p.atBranchEnd()):
		return p.anchor(atTextEnd, atLineEnd)
	case character == '\\':
		return p.posixEscape(start)
	default:
		return p.literal(character)
	}
}

func (p *parser) seesInterval() bool {
	defer func(at int) { p.at = at }(p.at)
	p.take("{")
	least, most, comma := p.counts()
	return p.take("}") && (least >= 0 || comma) && (most == unbounded || least <= most)
}

func (p *parser) posixGroup(start int) *node {
	p.descend()
	number := p.newGroup("")
	group := wrap(kindGroup, p.posixChoice())
	group.group = number
	if !p.take(p.operator(")")) {
		p.fail(unclosedGroup, start)
	}
	p.depth--
	if p.closed == nil {
		p.closed = map[int]bool{}
	}
	p.closed[number] = true
	return group
}

func (p *parser) posixEscape(start int) *node {
	if !p.more() {
		p.fail(lastBackslash, start)
	}
	if character, ok := p.awkEscape(); ok {
		return p.literal(character)
	}
	character := p.next()
	if character == 'y' && p.Syntax == Awk {
		character = 'b'
	}
	if i := strings.IndexRune("bB<>`'", character); i >= 0 {
		return asserting([]assertion{atWordEdge, notAtWordEdge, atWordStart, atWordEnd, atTextStart, atTextEnd}[i])
	}
	if i := strings.IndexRune("wWsS", character); i >= 0 {
		return p.classNode([]class{isWord, class(isWord).not(), isSpace, class(isSpace).not()}[i])
	}
	if character < '1' || character > '9' {
		return p.literal(character)
	}
	group := p.firstGroup + int(character-'0')
	if !p.closed[group] {
		p.fail(badReference, start)
	}
	return &node{kind: kindBackReference, group: group, fold: p.FoldCase}
}

// awkEscape reads what follows a backslash, if it is one of C's escapes.
func (p *parser) awkEscape() (character rune, ok bool) {
	if p.Syntax != Awk || !p.more() {
		return 0, false
	}
	if i := strings.IndexByte("abfnrtv89", p.pattern[p.at]); i >= 0 {
		p.at++
		return rune("\a\b\f\n\r\t\v89"[i]), true
	}
	value := p.awkByte()
	if value < 0 {
		if c := p.pattern[p.at]; c < utf8.RuneSelf && strings.IndexByte("<>`'BywWsS{}()|*+?.^$\\[]/-x", c) < 0 {
			p.warnings = append(p.warnings, "regexp escape sequence `\\"+string(c)+"' is not a known regexp operator")
		}
		return 0, false
	}
	// Escaped bytes that spell a character are that character.
	encoded, end := []byte{byte(value)}, p.at
	for !p.Bytes && !utf8.FullRune(encoded) && p.take(`\`) {
		encoded = append(encoded, byte(p.awkByte()))
	}
	if character, size := utf8.DecodeRune(encoded); size > 1 {
		return character, true
	}
	p.at = end
	return p.byteCharacter(value), true
}

func (p *parser) awkByte() int {
	if rest := p.rest(); len(rest) > 1 && rest[0] == 'x' && isHexDigit(rune(rest[1])) {
		p.at++
		return p.number(16, 2)
	}
	return p.number(8, 3)
}

func (p *parser) posixBracket(start int) *node {
	set := &charSet{negated: p.take("^")}
	if set.negated && p.Multiline {
		set.add('\n', '\n')
	}
	if !p.more() {
		p.fail(fault{posix: "Invalid regular expression"}, start)
	}
	first := p.at
	for p.at == first || !p.take("]") {
		low, class := p.bracketMember(start)
		ranged := p.sees("-") && !p.sees("-]")
		switch {
		case class != nil && ranged && p.Syntax != Awk:
			p.fail(badRange, start)
		case class != nil:
			set.classes = append(set.classes, class)
		case ranged:
			p.at++
			high, class := p.bracketMember(start)
			if class != nil || high < low || p.sees("-") && !p.sees("-]") && p.Syntax != Awk {
				p.fail(badRange, start)
			}
			set.add(low, high)
		default:
			set.add(low, low)
		}
	}
	if body := p.pattern[first : p.at-1]; (p.Lenient || p.Strict) && looksLikeClass(body) {
		p.fail(bareClass, start)
	}
	return p.setNode(set)
}

// looksLikeClass reports whether a bracket's body is the common slip [:space:].
func looksLikeClass(body string) bool {
	return strings.HasPrefix(body, ":") && strings.HasSuffix(body, ":") &&
		strings.Trim(body, ":") != "" && !strings.ContainsAny(body, "-[")
}

func (p *parser) bracketMember(start int) (rune, class) {
	if !p.more() {
		p.fail(unclosedSet, start)
	}
	if p.sees("[:") || p.sees("[.") || p.sees("[=") {
		return p.bracketName(start)
	}
	if p.Syntax == Awk && p.take(`\`) {
		if character, ok := p.awkEscape(); ok {
			return character, nil
		}
	}
	return p.next(), nil
}

// bracketName reads [:alpha:], [.a.] or [=a=].
func (p *parser) bracketName(start int) (rune, class) {
	mark := p.rest()[1:2]
	name, _, closed := strings.Cut(p.rest()[2:], mark+"]")
	if !closed {
		p.fail(unclosedSet, start)
	}
	p.at += len(name) + len("[::]")
	if mark == ":" {
		class := posixClass(name)
		if class == nil {
			p.fail(badClass, start)
		}
		return 0, class
	}
	character, size := firstCharacter(view(name), p.Bytes)
	if size == 0 || size != len(name) {
		p.fail(badCollation, start)
	}
	return character, nil
}
