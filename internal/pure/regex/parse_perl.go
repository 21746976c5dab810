package regex

import (
	"slices"
	"strconv"
	"strings"
)

// reference is a use of a group, which may come before the group does.
type reference struct {
	node  *node
	name  string // or its number
	start int
}

func (p *parser) perlPattern() *node {
	p.references = nil
	tree := p.perlChoice()
	if p.take(")") {
		p.fail(unopenedGroup, p.at-1)
	}
	for _, use := range p.references {
		group, err := strconv.Atoi(use.name)
		if err != nil {
			group = slices.Index(p.names[1:], use.name) + 1
		} else if group > 0 {
			group += p.firstGroup
		}
		wholePattern := use.name == "0" && use.node.kind == kindCall
		if group < 1 && !wholePattern || group >= len(p.names) {
			p.fail(badReference, use.start)
		}
		use.node.group = group
	}
	return tree
}

func (p *parser) refer(kind kind, name string, start int) *node {
	if p.Syntax == Rust {
		p.fail(badReference, start)
	}
	if back, err := strconv.Atoi(name); err == nil && back < 0 {
		name = strconv.Itoa(len(p.names) - p.firstGroup + back)
	}
	use := &node{kind: kind, fold: p.FoldCase}
	p.references = append(p.references, reference{use, name, start})
	return use
}

func (p *parser) perlChoice() *node {
	branches := []*node{p.perlBranch()}
	for p.take("|") {
		branches = append(branches, p.perlBranch())
	}
	return choice(branches...)
}

func (p *parser) perlBranch() *node {
	var items []*node
	for p.skipSpace(); p.more() && !p.sees("|") && !p.sees(")"); p.skipSpace() {
		if p.Syntax != Rust && p.take(`\Q`) {
			for p.more() && !p.take(`\E`) {
				items = append(items, p.literal(p.next()))
			}
		} else if atom := p.perlAtom(); atom != nil {
			items = append(items, atom)
		}
		if last := len(items) - 1; last >= 0 {
			items[last] = p.perlRepeats(items[last])
		}
	}
	return sequence(items...)
}

func (p *parser) skipSpace() {
	for p.IgnoreSpace && p.more() {
		if p.sees("#") {
			comment, _, _ := strings.Cut(p.rest(), "\n")
			p.at += len(comment)
		} else if strings.Contains(" \t\n\v\f\r", p.rest()[:1]) {
			p.at++
		} else {
			return
		}
	}
}

func (p *parser) perlRepeats(atom *node) *node {
	defer func(depth int) { p.depth = depth }(p.depth)
	for ; ; p.descend() {
		p.skipSpace()
		least, most, ok := p.perlQuantifier()
		if !ok {
			return atom
		}
		atom = repeat(atom, least, most)
		lazy := p.take("?")
		atom.lazy = lazy != p.ungreedy
		if !lazy && p.Syntax != Rust && p.take("+") {
			atom = wrap(kindAtomic, atom)
		}
		if p.Syntax == Perl {
			return atom
		}
	}
}

func (p *parser) perlQuantifier() (least, most int, ok bool) {
	start := p.at
	switch {
	case p.take("*"):
		return 0, unbounded, true
	case p.take("+"):
		return 1, unbounded, true
	case p.take("?"):
		return 0, 1, true
	case !p.take("{"):
		return 0, 0, false
	}
	least, most, _ = p.counts()
	if least >= 0 && p.take("}") {
		p.checkCounts(least, most, start)
		return least, most, true
	}
	if p.Syntax == Rust && least < 0 && p.more() {
		p.at = start + 1
		p.fail(emptyCount, p.at)
	} else if p.Syntax == Rust {
		p.fail(unclosedCount, start)
	}
	p.at = start
	return 0, 0, false
}

// perlAtom returns nil for text that only sets flags or is a comment.
func (p *parser) perlAtom() *node {
	start := p.at
	if p.Syntax == Rust && p.sees("{") {
		p.fail(noOperand, start)
	} else if _, _, ok := p.perlQuantifier(); ok {
		p.fail(noOperand, start)
	}
	switch character := p.next(); character {
	case '(':
		return p.perlGroup(start)
	case '[':
		return p.setNode(p.perlBracket(start))
	case '.':
		return p.dot(p.DotAll)
	case '^':
		return p.anchor(atTextStart, atLineStart)
	case '$':
		if p.Syntax == Rust {
			return p.anchor(atTextEnd, atLineEnd)
		}
		return p.anchor(atFinalNewline, atLineEnd)
	case '\\':
		return p.perlEscape(start)
	default:
		return p.literal(character)
	}
}

func (p *parser) perlGroup(start int) *node {
	switch {
	case !p.take("?"):
		return p.capturingGroup("", start)
	case p.take("#"):
		p.until(")", unclosedGroup, start)
		return nil
	case p.sees("=") || p.sees("!") || p.sees("<=") || p.sees("<!"):
		return p.lookAround(start)
	case p.take("P<") || p.take("<"):
		return p.capturingGroup(p.until(">", badGroup, start), start)
	case p.take("'"):
		return p.capturingGroup(p.until("'", badGroup, start), start)
	case p.take("P="):
		return p.refer(kindBackReference, p.until(")", unclosedGroup, start), start)
	case p.take("R)"):
		return p.refer(kindCall, "0", start)
	case p.take("&") || p.take("P>") || p.more() && isDigit(rune(p.pattern[p.at])):
		return p.refer(kindCall, p.until(")", unclosedGroup, start), start)
	case p.Syntax != Rust && p.take(">"):
		return wrap(kindAtomic, p.groupBody(start))
	}
	return p.flagGroup(start)
}

// until reads the text before end, and end.
func (p *parser) until(end string, missing fault, start int) string {
	text, _, found := strings.Cut(p.rest(), end)
	if !found {
		p.fail(missing, start)
	}
	p.at += len(text) + len(end)
	return text
}

func (p *parser) groupBody(start int) *node {
	options, ungreedy := p.Options, p.ungreedy
	p.descend()
	body := p.perlChoice()
	if !p.take(")") {
		p.at = start
		p.fail(unclosedGroup, start)
	}
	p.Options, p.ungreedy, p.depth = options, ungreedy, p.depth-1
	return body
}

func (p *parser) capturingGroup(name string, start int) *node {
	number := p.newGroup(name)
	group := wrap(kindGroup, p.groupBody(start))
	group.group = number
	return group
}

func (p *parser) lookAround(start int) *node {
	look := &node{kind: kindLookAhead}
	if p.take("<") {
		look.kind = kindLookBehind
	}
	look.negated = p.next() == '!'
	if p.Syntax == Rust {
		p.fail(lookAround, start)
	}
	look.children = []*node{p.groupBody(start)}
	if look.min, look.max = look.children[0].width(); look.kind == kindLookBehind && look.max == unbounded {
		p.fail(lookAround, start)
	}
	return look
}

// flagGroup reads the rest of (?i) or (?i-s:...).
func (p *parser) flagGroup(start int) *node {
	options, ungreedy := p.Options, p.ungreedy
	for on := true; ; {
		switch flag := p.next(); flag {
		case ')':
			return nil
		case ':':
			body := p.groupBody(start)
			p.Options, p.ungreedy = options, ungreedy
			return &node{kind: kindSequence, children: []*node{body}}
		case '-':
			on = false
		case 'i':
			p.FoldCase = on
		case 'm':
			p.Multiline = on
		case 's':
			p.DotAll = on
		case 'x':
			p.IgnoreSpace = on
		case 'U':
			p.ungreedy = on
		default:
			if flag != 'u' || !on || p.Syntax != Rust {
				p.fail(badGroup, p.at-1)
			}
		}
	}
}
