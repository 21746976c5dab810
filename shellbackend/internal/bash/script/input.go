package script

import "strings"

// NewInputParser returns a parser that asks for a script's lines only as it needs them, since the
// commands may read the rest themselves. more is told how many bytes are held, and returns the next
// line, or "" at the end. It may panic to end the work.
func NewInputParser(more func(held int) string) *Parser {
	p := NewParser("", 1)
	p.more = more
	return p
}

// pull adds a line to the text, and returns it, or "" if there is none.
func (p *Parser) pull() string {
	if p.more == nil {
		return ""
	}
	line := p.more(len(p.text))
	if line == "" {
		p.more = nil
		return ""
	}
	if p.grown.String() != p.text { // which takes no time when they are the same bytes
		p.grown.Reset()
		p.grown.WriteString(p.text)
	}
	p.grown.WriteString(line)
	p.text = p.grown.String()
	return line
}

// await notes that a repair found no end to its construct, which a line that holds closing might give.
func (p *Parser) await(closing string) {
	if p.more != nil {
		p.awaited = append(p.awaited, closing)
	}
}

// pullAwaited reads up to a line that a repair awaits, and reports whether there was one.
func (p *Parser) pullAwaited() bool {
	for len(p.awaited) > 0 {
		line := p.pull()
		if line == "" {
			break
		}
		for _, closing := range p.awaited {
			if strings.Contains(line, closing) {
				return true
			}
		}
	}
	return false
}

// SkipFaulty drops what was parsed before a syntax error, so that an interactive shell can go on.
func (p *Parser) SkipFaulty() {
	p.advance(min(lineEnd(p.text, max(min(p.fed, len(p.text))-1, 0))+1, len(p.text)))
}

// Complete reports whether source could be run without more input.
func Complete(source string) bool {
	complete := true
	parser := NewParser(strings.TrimSuffix(source, "\n")+"\n", 1)
	parser.more = func(int) string {
		complete = false
		return ""
	}
	for parser.text != "" && complete {
		if _, err := parser.Next(Dialect{}); err != nil {
			return complete && !err.Incomplete
		}
	}
	line := strings.TrimSuffix(source, "\n")
	return complete && (len(line)-len(strings.TrimRight(line, `\`)))%2 == 0
}
