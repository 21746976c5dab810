package sed

import (
	"fmt"
	"strings"
)

const endOfSource = -1

// mistake is an error in the script. The parser panics with one, and parse returns it.
type mistake struct {
	message string
	status  int
}

type parser struct {
	*settings
	source
	at     int
	script []instruction
	blocks []openBlock
	labels map[string]int
	// continued is set if the text of an a, i or c goes on in the next source.
	continued bool
}

type openBlock struct {
	index int
	place string
}

func parse(s *settings) (script []instruction, failure *mistake) {
	defer func() {
		if cause := recover(); cause != nil {
			var ours bool
			if failure, ours = cause.(*mistake); !ours {
				panic(cause)
			}
		}
	}()
	p := parser{settings: s, labels: map[string]int{}}
	if first := s.sources[0].text; strings.HasPrefix(first, "#n\n") || first == "#n" {
		s.quiet = true
	}
	for _, p.source = range s.sources {
		p.at = 0
		if p.continued {
			p.readText(&p.script[len(p.script)-1])
		}
		for p.skip(" \t\n\v\f\r;"); p.peek() != endOfSource; p.skip(" \t\n\v\f\r;") {
			p.instruction()
		}
	}
	p.finish()
	return p.script, nil
}

// finish checks the blocks, and resolves the jumps and the escapes in texts.
func (p *parser) finish() {
	if len(p.blocks) > 0 {
		panic(&mistake{p.blocks[len(p.blocks)-1].place + ": unmatched `{'", statusBadUsage})
	}
	for i := range p.script {
		switch in := &p.script[i]; in.verb {
		case 'a', 'i', 'c':
			in.text = p.unescape(in.text, inText)
		case 'b', 't', 'T':
			var known bool
			in.number, known = p.labels[in.text]
			if in.text == "" {
				in.number = len(p.script)
			} else if !known {
				panic(&mistake{fmt.Sprintf("can't find label for jump to `%s'", in.text), statusFailure})
			}
		}
	}
}

func (p *parser) place(character int) string {
	if p.file != "" {
		return fmt.Sprintf("file %s line %d", p.file, 1+strings.Count(p.text[:p.at], "\n"))
	}
	return fmt.Sprintf("-e expression #%d, char %d", p.number, character)
}

func (p *parser) fail(format string, args ...any) {
	panic(&mistake{p.place(p.at) + ": " + fmt.Sprintf(format, args...), statusBadUsage})
}

func (p *parser) peek() int {
	if p.at == len(p.text) {
		return endOfSource
	}
	return int(p.text[p.at])
}

func (p *parser) next() int {
	c := p.peek()
	if c != endOfSource {
		p.at++
	}
	return c
}

func (p *parser) skip(set string) { p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], set)) }

// take skips blanks, and then c if it is next.
func (p *parser) take(c byte) bool {
	p.skip(" \t")
	if p.peek() != int(c) {
		return false
	}
	p.at++
	return true
}

// until skips blanks, and reads up to the first of a set of bytes.
func (p *parser) until(set string) string {
	p.skip(" \t")
	word := p.text[p.at:]
	if end := strings.IndexAny(word, set); end >= 0 {
		word = word[:end]
	}
	p.at += len(word)
	return word
}

func (p *parser) seesDigit() bool { return '0' <= p.peek() && p.peek() <= '9' }

func (p *parser) integer() (value int) {
	for p.skip(" \t"); p.seesDigit(); {
		value = min(value*10+p.next()-'0', 1<<58)
	}
	return value
}

func (p *parser) instruction() {
	var in instruction
	p.addresses(&in)
	if in.negated = p.take('!'); in.negated && p.take('!') {
		p.fail("multiple `!'s")
	}
	p.skip(" \t")
	verb := p.next()
	if verb == endOfSource {
		p.fail("missing command")
	}
	in.verb = byte(verb)
	if in.first != nil {
		p.checkAddresses(&in)
	}
	if p.arguments(&in) {
		p.script = append(p.script, in)
	}
}

func (p *parser) checkAddresses(in *instruction) {
	switch {
	case in.verb == '#':
		p.fail("comments don't accept any addresses")
	case in.verb == ':':
		p.fail(": doesn't want any addresses")
	case in.verb == '}' && len(p.blocks) > 0:
		p.fail("`}' doesn't want any addresses")
	case in.last != nil && (in.verb == 'q' || in.verb == 'Q'):
		p.fail("command only uses one address")
	}
}

// arguments reads what follows a verb, and reports whether the command does anything when run.
func (p *parser) arguments(in *instruction) bool {
	switch in.verb {
	case '#':
		p.until("\n")
		return false
	case ':', 'v':
		label := p.until(" \t\n;}#")
		if in.verb == ':' && label == "" {
			p.fail(`":" lacks a label`)
		}
		p.labels[label] = len(p.script)
		return false
	case '{':
		p.blocks = append(p.blocks, openBlock{len(p.script), p.place(0)})
	case '}':
		p.closeBlock()
		return false
	case 'a', 'i', 'c':
		p.startText(in)
	case 'b', 't', 'T':
		in.text = p.until(" \t\n;}#")
	case 'r', 'R', 'w', 'W':
		in.text = p.fileName()
	case 'l', 'q', 'Q':
		p.skip(" \t")
		if p.seesDigit() {
			in.number = p.integer()
		} else if in.verb == 'l' {
			in.number = p.wrap
		}
		p.end()
	case 's':
		p.substitute(in)
	case 'y':
		p.translate(in)
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
		p.end()
	case 'e':
		p.checkSandbox()
		in.text = p.until("\n")
	default:
		p.fail("unknown command: `%s'", []byte{in.verb})
	}
	return true
}

func (p *parser) closeBlock() {
	if len(p.blocks) == 0 {
		p.fail("unexpected `}'")
	}
	p.end()
	p.script[p.blocks[len(p.blocks)-1].index].number = len(p.script)
	p.blocks = p.blocks[:len(p.blocks)-1]
}

func (p *parser) end() {
	p.skip(" \t")
	if p.peek() == '}' || p.peek() == '#' {
		return
	}
	if c := p.next(); c != endOfSource && c != '\n' && c != ';' {
		p.fail("extra characters after command")
	}
}

func (p *parser) checkSandbox() {
	if p.sandbox {
		p.fail("e/r/w commands disabled in sandbox mode")
	}
}

func (p *parser) fileName() string {
	p.checkSandbox()
	name := p.until("\n")
	p.next()
	if name == "" {
		p.fail("missing filename in r/R/w/W commands")
	}
	return name
}

func (p *parser) startText(in *instruction) {
	p.skip(" \t")
	if p.peek() == endOfSource {
		p.fail("expected \\ after `a', `c' or `i'")
	}
	if p.take('\\') {
		switch c := p.next(); c {
		case endOfSource:
			p.continued = true
			return
		case '\n':
		default:
			in.text = p.text[p.at-1 : p.at]
		}
	}
	p.readText(in)
}

// readText adds the text up to a newline that no backslash escapes.
func (p *parser) readText(in *instruction) {
	start, end := p.at, p.at
	p.continued = false
	for c := p.next(); c != endOfSource && c != '\n'; c = p.next() {
		if p.continued = c == '\\' && p.next() == endOfSource; !p.continued {
			end = p.at
		}
	}
	in.text += p.text[start:end] + "\n"
}

func (p *parser) addresses(in *instruction) {
	if in.first = p.address(); in.first == nil {
		return
	}
	if in.first.kind == atOffset || in.first.kind == atMultiple {
		p.fail("invalid usage of +N or ~N as first address")
	}
	if p.take(',') {
		if in.last = p.address(); in.last == nil {
			p.next()
			p.fail("unexpected `,'")
		}
	}
	p.skip(" \t")
	if in.startsAtZero() && (in.last == nil && p.peek() != 'r' ||
		in.last != nil && in.last.kind != atPattern) {
		p.next()
		p.fail("invalid usage of line address 0")
	}
}

func (in *instruction) startsAtZero() bool {
	return in.first != nil && in.first.kind == atNumber && in.first.line == 0
}

func (p *parser) address() *address {
	switch {
	case p.take('$'):
		return &address{kind: atEnd}
	case p.take('+'):
		return &address{kind: atOffset, step: p.integer()}
	case p.take('~'):
		return &address{kind: atMultiple, step: p.integer()}
	case p.take('/'):
		return p.patternAddress('/')
	case p.take('\\'):
		return p.patternAddress(p.next())
	case !p.seesDigit():
		return nil
	}
	a := &address{line: p.integer()}
	if p.take('~') {
		if a.step = p.integer(); a.step > 0 {
			a.kind = atStep
		}
	}
	return a
}
