package script

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Dialect is the state of the shell that changes how a line is parsed.
type Dialect struct {
	// Aliases is nil unless they are expanded.
	Aliases          map[string]string
	ExtendedPatterns bool
	// Pause, if set, is called often in a line that is slow to parse, and may panic to end the work.
	Pause func()
}

// Parser parses a script a line at a time, as bash does: an earlier line has run before a later
// one is found faulty, and may define its aliases.
type Parser struct {
	// The scanner's text is what is left of the script, with repairs and aliases written into it.
	scanner
	// Warning is set when the script's end has closed a here-document.
	Warning *Error

	// more, unless it is nil, gives the script's next line. grown backs a text that it has added to.
	more  func(held int) string
	grown strings.Builder
	// awaited holds what would close the constructs that the last repair could not see the end of.
	awaited []string

	// keepDocumentsOpen makes an unclosed here-document an error, for a piece of a script.
	keepDocumentsOpen bool
	// closedAt is where the last here-document that the script's end has closed was opened, plus one.
	closedAt int

	// spare is for maskAhead, which may run while syntax is reading.
	syntax, spare *syntax.Parser
	// fed counts the bytes that syntax has been given.
	fed int
	// masks holds, for each byte of text that is hidden from syntax, what stands in for it. Others are 0.
	masks []byte
	// attempts counts the parses of the current line, and foreseen is where maskAhead has come to.
	attempts, foreseen int
	aliases            []aliasUse
	// nested is set inside $(…), which closed ends, with remaining bytes after it.
	nested, closed bool
	remaining      int
}

// NewParser returns a parser for a script that starts at the given line.
func NewParser(source string, line int) *Parser {
	return &Parser{scanner: scanner{text: source, line: line}, syntax: syntax.NewParser()}
}

// Done reports whether the whole script has been parsed.
func (p *Parser) Done() bool { return p.text == "" && p.pull() == "" }

// Rest returns the part of the script that has not been parsed.
func (p *Parser) Rest() string { return p.text }

// Next parses one line, with those that it needs to be complete. The list may be empty.
func (p *Parser) Next(dialect Dialect) (List, *Error) {
	p.dialect, p.masks, p.aliases, p.attempts, p.foreseen = dialect, p.masks[:0], nil, 0, 0
	list, failure := p.parse()
	if failure == nil {
		p.advance(p.fed)
	}
	return list, failure
}

// advance drops the start of the text.
func (p *Parser) advance(length int) {
	p.lineOf(length)
	p.text, p.lineAt = p.text[length:], 0
}

// parse tries the line until it needs no more repairs.
func (p *Parser) parse() (List, *Error) {
	for depth := p.depth; ; p.depth = depth {
		if p.attempts++; p.attempts > fewAttempts {
			p.maskAhead()
		}
		p.fed = 0
		file, err := p.syntax.Parse(feeder{p}, "")
		if err != nil {
			if offset := min(errorOffset(err), len(p.text)); !p.repair(err, offset) {
				return nil, p.describe(err, offset)
			}
			continue
		}
		var list List
		if failure := catch(func() { list = p.list(file.Stmts) }); failure != errEdited {
			return list, failure
		}
	}
}

// errEdited says that the text has changed, and the line must be parsed again.
var errEdited = &Error{}

// feeder gives mvdan's parser the text, with masks applied, up to the first complete line.
type feeder struct{ *Parser }

// maxFrames bounds the recursion of mvdan's parser, which has no bound of its own.
const maxFrames = 20000

var errTooDeep = errors.New(tooDeep)

func (f feeder) Read(buffer []byte) (int, error) {
	if f.fed > 0 && f.text[f.fed-1] == '\n' && !f.syntax.Incomplete() {
		return 0, io.EOF
	}
	if f.fed == len(f.text) {
		if f.pull() == "" {
			return 0, io.EOF
		}
		if f.attempts > fewAttempts {
			f.maskAhead()
		}
	}
	chunk := f.text[f.fed:min(len(f.text), f.fed+len(buffer))]
	chunk = chunk[:min(len(chunk), lineEnd(chunk, 0)+1)]
	if (f.fed+len(chunk))>>11 != f.fed>>11 {
		f.pause()
		if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
			return 0, errTooDeep
		}
	}
	copy(buffer, chunk)
	for i := 0; i < len(chunk); {
		// To bash these are ordinary characters. The parser refuses them, drops them or takes them for its own marks.
		c, size := utf8.DecodeRuneInString(chunk[i:])
		if c == 0 || c == '\r' || c == utf8.RuneError || c >= utf8.RuneSelf && unicode.IsControl(c) {
			copy(buffer[i:i+size], strings.Repeat(string(filler), size))
		}
		i += size
	}
	for at := max(f.fed, f.fed+len(chunk)-2); at < f.fed+len(chunk); at++ {
		if strings.HasPrefix(f.text[at:], "\\\n") && endsInComment(f.text[:at]) {
			buffer[at-f.fed] = filler // the parser would let it join the next line to the command
		}
	}
	for i, fill := range f.masks[min(f.fed, len(f.masks)):min(f.fed+len(chunk), len(f.masks))] {
		if fill != 0 {
			buffer[i] = fill
		}
	}
	f.fed += len(chunk)
	return len(chunk), nil
}

// endsInComment looks at the last line of text alone. Should that be within a quotation or a
// here-document, a wrong answer does no harm, since words are read from the source.
func endsInComment(text string) bool {
	line := text[strings.LastIndexByte(text, '\n')+1:]
	separated := 0
	for at := nextUnquoted(line, 0); at < len(line); at = nextUnquoted(line, at+1) {
		if line[at] == '#' && at == separated {
			return true
		}
		if strings.IndexByte(" \t;&|", line[at]) >= 0 {
			separated = at + 1
		}
	}
	return false
}
