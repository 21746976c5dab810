package bc

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
)

type tokenKind int

const (
	symbol tokenKind = iota // an operator, a keyword or a newline
	nameToken
	numberToken
	stringToken
	endOfInput
)

type token struct {
	kind tokenKind
	text string
	line int
}

// lexer reads a line only when it needs one, so that each is answered before the next arrives.
type lexer struct {
	lines *command.Lines
	rest  string
	line  int
	// complain reports a mistake that does not stop the reading.
	complain func(line int, message string)
}

// more reports whether there is text left, having read another line if need be.
func (l *lexer) more() bool {
	if l.rest == "" && l.lines.Next() {
		l.rest = string(l.lines.Bytes())
		if l.lines.Terminated() {
			l.rest += "\n"
		}
	}
	return l.rest != ""
}

func (l *lexer) take(length int) string {
	taken := l.rest[:length]
	l.rest, l.line = l.rest[length:], l.line+strings.Count(taken, "\n")
	return taken
}

func (l *lexer) takeAll(set string) string {
	return l.take(len(l.rest) - len(strings.TrimLeft(l.rest, set)))
}

// takeThrough returns what comes before end, which may be on a later line.
func (l *lexer) takeThrough(end string) (text string, found bool) {
	var taken strings.Builder
	for !found && l.more() {
		text, _, found = strings.Cut(l.rest, end)
		taken.WriteString(l.take(len(text)))
	}
	if found {
		l.take(len(end))
	}
	return taken.String(), found
}

func (l *lexer) next() token {
	for l.more() {
		if kind, text := l.scan(); text != "" || kind == stringToken {
			return token{kind, text, l.line}
		}
	}
	return token{kind: endOfInput, line: l.line}
}

// scan returns no text for blanks and comments.
func (l *lexer) scan() (tokenKind, string) {
	switch c := l.rest[0]; {
	case c == ' ' || c == '\t':
		l.take(1)
	case l.rest == "\\\n":
		l.take(2)
	case c == '#':
		l.take(len(strings.TrimSuffix(l.rest, "\n")))
	case strings.HasPrefix(l.rest, "/*"):
		l.take(2)
		if _, closed := l.takeThrough("*/"); !closed {
			l.complain(l.line, "EOF encountered in a comment.")
		}
	case c == '"':
		l.take(1)
		text, closed := l.takeThrough(`"`)
		if !closed {
			l.complain(l.line, `illegal character: "`)
		}
		return stringToken, text
	case 'a' <= c && c <= 'z':
		return l.word()
	case c == '.' || strings.IndexByte(digits, c) >= 0:
		return l.number()
	default:
		return symbol, l.operator()
	}
	return symbol, ""
}

func (l *lexer) word() (tokenKind, string) {
	switch word := l.takeAll("abcdefghijklmnopqrstuvwxyz0123456789_"); word {
	case "auto", "break", "continue", "define", "else", "for", "halt", "if", "length", "print", "quit", "read",
		"return", "sqrt", "void", "while":
		return symbol, word
	default:
		return nameToken, word
	}
}

const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

func (l *lexer) number() (tokenKind, string) {
	text := l.digitRun()
	if strings.HasPrefix(l.rest, ".") {
		text += l.take(1) + l.digitRun()
	}
	if text == "." {
		return nameToken, "last"
	}
	return numberToken, text
}

// digitRun joins digits across the breaks that bc itself puts in long numbers.
func (l *lexer) digitRun() string {
	var run strings.Builder
	for run.WriteString(l.takeAll(digits)); l.rest == "\\\n"; run.WriteString(l.takeAll(digits)) {
		l.take(2)
		l.more()
	}
	return run.String()
}

func (l *lexer) operator() string {
	switch c := l.rest[0]; {
	case len(l.rest) > 1 && (l.rest[1] == '=' && strings.IndexByte("+-*/%^<>=!", c) >= 0 ||
		l.rest[1] == c && strings.IndexByte("+-&|", c) >= 0):
		return l.take(2)
	case strings.IndexByte("+-*/%^<>=!()[]{},;&\n", c) >= 0:
		return l.take(1)
	case c < ' ':
		l.complain(l.line, fmt.Sprintf("illegal character: ^%c", c+'@'))
	case c > '~':
		l.complain(l.line, fmt.Sprintf(`illegal character: \%03o`, c))
	default:
		l.complain(l.line, fmt.Sprintf("illegal character: %c", c))
	}
	l.take(1)
	return ""
}
