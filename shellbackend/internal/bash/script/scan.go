package script

import (
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// maxNesting bounds the recursion over expansions and tests within each other.
const maxNesting = 200

// scanner reads words. It reports a syntax error by panicking with an *Error.
type scanner struct {
	text string
	at   int
	// line is the number of the line that holds text[lineAt].
	line, lineAt int
	depth        int
	dialect      Dialect
	// assigning is set within the value of an assignment.
	assigning bool
}

// context says where a word stands.
type context struct {
	// stops holds the bytes that end the word, unless they are quoted.
	stops string
	// quoted is set within double quotes, and where bash acts as if it were.
	quoted, document, arithmetic bool
	// operand is set within ${name-…}, and regex to the right of =~.
	operand, regex bool
	// tilde allows a ~ at the start, and assignment after each colon too.
	tilde, assignment bool
}

const metacharacters = " \t\n|&;()<>"

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) take(prefix string) bool {
	found := strings.HasPrefix(s.rest(), prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

func (s *scanner) lineOf(offset int) int {
	if offset >= s.lineAt {
		s.line += strings.Count(s.text[s.lineAt:offset], "\n")
	} else {
		s.line -= strings.Count(s.text[offset:s.lineAt], "\n")
	}
	s.lineAt = offset
	return s.line
}

func (s *scanner) fail(message string) { panic(&Error{Message: message, Line: s.lineOf(s.at)}) }

func (s *scanner) unclosed(closing string) {
	panic(&Error{Message: unclosed(closing), Line: s.lineOf(s.at), Incomplete: true})
}

func (s *scanner) descend() {
	if s.depth++; s.depth > maxNesting {
		s.fail(tooDeep)
	}
}

// word scans an ordinary word of a command.
func (s *scanner) word() *Word { return s.wordIn(context{stops: metacharacters, tilde: true}) }

func (s *scanner) wordIn(within context) *Word {
	start := s.at
	parts := s.parts(within)
	return newWord(s.text[start:s.at], parts)
}

// builder joins neighbouring text of one kind into one part.
type builder struct {
	parts []Part
	text  []byte
	kind  Kind
	open  bool
}

func (b *builder) write(kind Kind, text string) {
	if kind != b.kind {
		b.flush()
	}
	b.kind, b.open, b.text = kind, true, append(b.text, text...)
}

func (b *builder) add(part Part) {
	if part.Kind <= Quoted {
		b.write(part.Kind, part.Text)
		return
	}
	b.flush()
	b.parts = append(b.parts, part)
}

func (b *builder) flush() []Part {
	if b.open {
		b.parts = append(b.parts, Part{Kind: b.kind, Text: string(b.text)})
	}
	b.open, b.text = false, b.text[:0]
	return b.parts
}

func (s *scanner) parts(within context) []Part {
	s.descend()
	var b builder
	plain := Literal
	if within.quoted {
		plain = Quoted
	}
	// groups counts the open parentheses of an extended pattern or a regular expression.
	groups, inApostrophes := 0, false
	for start := s.at; s.at < len(s.text); {
		c := s.text[s.at]
		switch {
		case s.special(&b, within):
			continue
		case c == '~' && (within.tilde && s.at == start || within.assignment && s.text[s.at-1] == ':') &&
			s.tilde(&b, within):
			continue
		case c == '(' && within.stops == metacharacters && (groups > 0 || within.regex || s.opensGroup(start)):
			groups++
		case c == ')' && groups > 0:
			groups--
		case c == '\'' && within.operand:
			inApostrophes = !inApostrophes
		case groups > 0 || inApostrophes || c == '|' && within.regex:
		case strings.IndexByte(within.stops, c) >= 0:
			s.depth--
			return b.flush()
		}
		b.write(plain, s.text[s.at:s.at+1])
		s.at++
	}
	s.depth--
	return b.flush()
}

func (s *scanner) opensGroup(start int) bool {
	return s.at > start && strings.IndexByte("?*+@!", s.text[s.at-1]) >= 0
}

// special scans a quotation or an expansion, if one starts here.
func (s *scanner) special(b *builder, within context) bool {
	switch c := s.text[s.at]; {
	case c == '\\':
		s.backslash(b, within)
	case c == '\'' && !within.quoted:
		length := strings.IndexByte(s.text[s.at+1:], '\'')
		if length < 0 {
			s.unclosed("'")
		}
		b.write(Quoted, s.text[s.at+1:s.at+1+length])
		s.at += length + 2
	case c == '"' && !within.document && within.stops != `"`:
		b.add(s.doubleQuoted())
	case c == '`':
		b.add(s.backquoted(within))
	case c == '$':
		return s.dollar(b, within)
	case c == '[' && within.arithmetic && s.at > 0 && NameLength("_"+s.text[s.at-1:s.at]) == 2:
		// A subscript is expanded once, when it is evaluated, so a key may hold any character.
		end := closer(s.text, s.at)
		if end < 0 {
			return false
		}
		b.write(Quoted, s.text[s.at:end+1])
		s.at = end + 1
	case !within.quoted && !within.regex && s.take("<("):
		b.add(Part{Kind: ProcessInput, Body: s.substitution()})
	case !within.quoted && !within.regex && s.take(">("):
		b.add(Part{Kind: ProcessOutput, Body: s.substitution()})
	default:
		return false
	}
	return true
}

func (s *scanner) backslash(b *builder, within context) {
	if s.at++; s.at == len(s.text) {
		b.write(Quoted, `\`)
		return
	}
	switch c := s.text[s.at]; {
	case c == '\n':
	case !within.quoted, c == '$', c == '`', c == '\\', c == '"' && !within.document, c == '}' && within.operand:
		b.write(Quoted, s.text[s.at:s.at+1])
	default:
		b.write(Quoted, s.text[s.at-1:s.at+1])
	}
	s.at++
}

func (s *scanner) doubleQuoted() Part {
	s.at++
	parts := s.parts(context{quoted: true, stops: `"`})
	if !s.take(`"`) {
		s.unclosed(`"`)
	}
	if text, constant := constantText(parts); constant {
		return Part{Kind: Quoted, Text: text}
	}
	return Part{Kind: DoubleQuoted, Parts: parts}
}

func (s *scanner) backquoted(within context) Part {
	var text []byte
	for s.at++; !s.take("`"); s.at++ {
		if s.at >= len(s.text) {
			s.at = len(s.text)
			s.unclosed("`")
		}
		if s.text[s.at] == '\\' && s.at+1 < len(s.text) {
			s.at++
			if c := s.text[s.at]; c != '$' && c != '`' && c != '\\' && (c != '"' || within.stops != `"`) {
				text = append(text, '\\')
			}
		}
		text = append(text, s.text[s.at])
	}
	return Part{Kind: Backquoted, Text: string(text)}
}

func (s *scanner) tilde(b *builder, within context) bool {
	user := s.text[s.at+1:]
	if end := strings.IndexAny(user, "/:"+within.stops); end >= 0 {
		user = user[:end]
	}
	if within.quoted || strings.ContainsAny(user, "\\'\"$`*?[{") {
		return false
	}
	b.add(Part{Kind: Tilde, Text: user})
	s.at += 1 + len(user)
	return true
}

func (s *scanner) dollar(b *builder, within context) bool {
	start, rest := s.at, s.text[s.at+1:]
	for strings.HasPrefix(rest, "\\\n") {
		rest = rest[2:]
	}
	if rest == "" {
		return false
	}
	s.at = len(s.text) - len(rest)
	switch c, mayQuote := rest[0], !within.quoted || within.operand; {
	case c == '\'' && mayQuote:
		b.write(Quoted, s.dollarQuoted())
	case c == '"' && mayQuote:
		b.add(s.doubleQuoted())
	case c == '{':
		b.add(Part{Kind: Expansion, Parameter: s.parameter(within.quoted)})
	case c == '[' && closer(rest, 0) > 0:
		end := closer(rest, 0)
		b.add(Part{Kind: Calculation, Arithmetic: s.arithmetic(rest[1:end])})
		s.at += end + 1
	case c == '(' && arithmeticEnd(rest, 0) > 0:
		end := arithmeticEnd(rest, 0)
		b.add(Part{Kind: Calculation, Arithmetic: s.arithmetic(rest[2 : end-2])})
		s.at += end
	case s.take("("):
		b.add(Part{Kind: Substitution, Body: s.substitution()})
	case NameLength(rest) > 0 || ascii.IsDigit(c) || strings.IndexByte(specialNames, c) >= 0:
		name := rest[:max(1, NameLength(rest))]
		b.add(Part{Kind: Expansion, Parameter: &Parameter{Source: "$" + name, Name: name}})
		s.at += len(name)
	default:
		s.at = start
		return false
	}
	return true
}

// arithmetic is [ParseArithmetic] within the bound on nesting.
func (s *scanner) arithmetic(text string) *Arithmetic {
	if strings.Count(text, "$((")+strings.Count(text, "$[")+strings.Count(text, "${") > 10*maxNesting {
		s.fail(tooDeep)
	}
	return ParseArithmetic(text)
}

func (s *scanner) dollarQuoted() string {
	end := quoteEnd(s.text, s.at, true)
	if end < 0 {
		s.unclosed("'")
	}
	expanded, _ := cformat.DollarQuote.Expand(nil, s.text[s.at+1:end])
	s.at = end + 1
	text, _, _ := strings.Cut(string(expanded), "\x00")
	return text
}

// substitution parses the commands after "$(", and moves past the closing parenthesis.
func (s *scanner) substitution() List {
	inner := NewParser(s.rest(), s.lineOf(s.at))
	inner.nested, inner.depth = true, s.depth
	var body List
	for !inner.closed || !inner.Done() {
		if inner.Done() {
			s.unclosed(")")
		}
		list, err := inner.Next(s.dialect)
		if err != nil {
			if err.Message == endOfFile {
				err.Message = unclosed(")")
			}
			panic(err)
		}
		body = append(body, list...)
	}
	s.at = len(s.text) - inner.remaining
	return body
}

// skipSpace moves past blanks, newlines and comments.
func (s *scanner) skipSpace() {
	for s.take(" ") || s.take("\t") || s.take("\n") || s.take("\\\n") || strings.HasPrefix(s.rest(), "#") {
		if strings.HasPrefix(s.rest(), "#") {
			s.at = lineEnd(s.text, s.at)
		}
	}
}

// lineEnd returns the offset of the newline after at, or the text's length.
func lineEnd(text string, at int) int {
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(text)
}

// closer returns the offset of what closes the bracket at text[at], or -1. It skips quotations.
func closer(text string, at int) int {
	opening := text[at]
	closing := ")]}"[strings.IndexByte("([{", opening)]
	for depth := 0; at >= 0 && at < len(text); at++ {
		switch c := text[at]; c {
		case '\\':
			at++
		case '\'', '"', '`':
			if at = quoteEnd(text, at, c != '\'' || text[at-1] == '$'); at < 0 {
				return -1
			}
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return -1
}

// quoteEnd returns the offset of the quote that closes the one at text[at], or -1.
func quoteEnd(text string, at int, escapes bool) int {
	for end := at + 1; end < len(text); end++ {
		if text[end] == text[at] {
			return end
		}
		if escapes && text[end] == '\\' {
			end++
		}
	}
	return -1
}

// arithmeticEnd returns the offset after the ((…)) at text[at], or -1 if that is something else.
func arithmeticEnd(text string, at int) int {
	if strings.HasPrefix(text[at:], "((") {
		if end := closer(text, at+1); end > 0 && strings.HasPrefix(text[end:], "))") {
			return end + 2
		}
	}
	return -1
}
