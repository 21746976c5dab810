package script

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// mvdan's parser refuses some things that bash takes: m[src/a.go]=1, $((1 $op 2)), ${x!} in a
// branch that never runs. Most are mended by hiding them behind filler of the same length. The
// parser then sees a plain word, and the scanner reads the true one from the source.

const (
	filler = '%'
	// repairReach is how far before an error the construct that holds it may start.
	repairReach = 4096
	// maxRepairs bounds the attempts at one compound command.
	maxRepairs = 2000
)

// repair changes what the parser will see of the construct that caused an error, if it can.
func (p *Parser) repair(err error, offset int) bool {
	for {
		p.pause()
		p.awaited = p.awaited[:0]
		if p.repairHeld(err, offset) {
			return true
		}
		if !p.pullAwaited() {
			return false
		}
	}
}

// repairHeld is repair, within the lines that have been read.
func (p *Parser) repairHeld(err error, offset int) bool {
	if errors.Is(err, errTooDeep) || p.attempts > maxRepairs+len(p.aliases) {
		return false
	}
	if failure, _ := errors.AsType[syntax.ParseError](err); strings.HasPrefix(failure.Text, "unclosed here-document") {
		return p.closeDocument(offset)
	}
	if len(p.dialect.Aliases) > 0 && !p.nested && p.expandAliasBefore(offset) {
		return true
	}
	for at := min(offset, len(p.text)-1); at >= max(0, offset-repairReach); at-- {
		if !p.masked(at) && p.repairAt(at, offset) {
			return true
		}
	}
	if p.nested && !p.closed && strings.HasPrefix(p.text[offset:], ")") {
		p.text, p.closed, p.remaining = p.text[:offset], true, len(p.text)-offset-1
		return true
	}
	return p.hideDocuments(offset)
}

// repairAt mends the construct that starts at text[at], if there is one and it reaches the error.
func (p *Parser) repairAt(at, offset int) bool {
	rest := p.text[at:]
	startsWord := at == 0 || strings.IndexByte(metacharacters, p.text[at-1]) >= 0
	end := -1
	switch {
	case strings.HasPrefix(rest, "${"), strings.HasPrefix(rest, "$["), strings.HasPrefix(rest, "$(("):
		end = closer(p.text, at+1) + 1
		if end == 0 {
			p.await(string(")]}"[strings.IndexByte("([{", rest[1])]))
		}
	case rest[0] == '`' && p.opensBackquotes(at):
		end = quoteEnd(p.text, at, true) + 1
		if end == 0 {
			p.await("`")
		}
	case strings.HasPrefix(rest, "((") && (at == 0 || p.text[at-1] != '$'):
		return p.repairParentheses(at, offset)
	case !startsWord:
	case strings.HasPrefix(rest, "[[") && p.testEnd(at) > offset:
		return p.hide(at+3, p.testEnd(at)-3, filler)
	case strings.HasPrefix(rest, "! !") && at == offset:
		return p.hide(at, at+3, ' ')
	case isDeclaration(rest) && !strings.ContainsAny(p.text[at:offset], ";\n"):
		return p.hide(at, at+1, filler)
	default:
		end = p.assignmentEnd(at)
	}
	return end > offset && p.hide(at, end, filler)
}

func isDeclaration(text string) bool {
	switch text[:NameLength(text)] {
	case "let", "declare", "typeset", "local", "export", "readonly", "nameref":
		return true
	}
	return false
}

// endOf returns where a scan from at stops, or -1 if it fails. The construct ends with closing.
func (p *Parser) endOf(at int, closing string, scan func(*scanner)) int {
	trial := &scanner{text: p.text, at: at, lineAt: at, depth: p.depth}
	failure := catch(func() { scan(trial) })
	if failure == nil {
		return trial.at
	}
	if failure.Incomplete || trial.at >= len(p.text) {
		p.await(closing)
	}
	return -1
}

func (p *Parser) testEnd(at int) int { return p.endOf(at, "]]", func(s *scanner) { s.test() }) }

// assignmentEnd returns the end of the name[…] or name=(…) at text[at], or -1.
func (p *Parser) assignmentEnd(at int) int {
	name, subscript, rest := SplitReference(p.text[at:])
	if name != "" && (strings.HasPrefix(rest, "=(") || strings.HasPrefix(rest, "+=(")) {
		return p.endOf(at, ")", func(s *scanner) { s.assignment() })
	}
	if subscript != nil {
		return len(p.text) - len(rest)
	}
	return -1
}

func (p *Parser) opensBackquotes(at int) bool {
	before := p.text[strings.LastIndexByte(p.text[:at], '\n')+1 : at]
	return !strings.HasSuffix(before, `\`) && (strings.Count(before, "`")-strings.Count(before, "\\`"))%2 == 0
}

// repairParentheses hides the inside of an arithmetic command, or parts two subshells: ((a) | b).
func (p *Parser) repairParentheses(at, offset int) bool {
	end := arithmeticEnd(p.text, at)
	switch {
	case end < 0 && closer(p.text, at) >= offset:
		p.replace(at+1, at+1, " ")
		return true
	case end < 0 && closer(p.text, at) < 0:
		p.await(")")
		return false
	case end <= offset:
		return false
	case end == at+4:
		p.replace(at+2, at+2, "0")
		return true
	}
	changed, start := false, at+2
	for _, clause := range splitClauses(p.text[start : end-2]) {
		changed = p.hide(start, start+len(clause), '0') || changed
		start += len(clause) + 1
	}
	return changed
}

// splitClauses splits the head of an arithmetic for loop at its semicolons.
func splitClauses(text string) []string {
	var clauses []string
	start := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '(', '{':
			at = max(at, closer(text, at))
		case ';':
			clauses, start = append(clauses, text[start:at]), at+1
		}
	}
	return append(clauses, text[start:])
}

// replace edits the text, and moves what is known of the places after the edit.
func (p *Parser) replace(start, end int, with string) {
	p.lineOf(0)
	p.text = p.text[:start] + with + p.text[end:]
	move := func(offset *int) {
		if *offset >= end && *offset > start {
			*offset += len(with) - (end - start)
		}
	}
	move(&p.foreseen)
	if start < len(p.masks) {
		p.masks = slices.Replace(p.masks, start, min(end, len(p.masks)), make([]byte, len(with))...)
	}
	for i := range p.aliases {
		move(&p.aliases[i].start)
		move(&p.aliases[i].end)
	}
}
