package script

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Error is a syntax error.
type Error struct {
	Message string
	Line    int
	// Excerpt is the line that holds an unexpected token.
	Excerpt string
	// Incomplete says that more input could cure it.
	Incomplete bool
}

func (e *Error) Error() string { return e.Message }

const (
	endOfFile = "syntax error: unexpected end of file"
	tooDeep   = "syntax error: exceeded the limit on nesting"
)

// catch returns the syntax error with which scan panics, if it does.
func catch(scan func()) (failure *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			if failure, ok = cause.(*Error); !ok {
				panic(cause)
			}
		}
	}()
	scan()
	return nil
}

func unclosed(closing string) string {
	return "unexpected EOF while looking for matching `" + closing + "'"
}

// unexpected words the error about the token that opens text.
func unexpected(text string) string {
	s := scanner{text: text}
	token := s.takeAny(";;", "&&", "||", ";&", ">>", "<<", ";", "&", "|", "(", ")", "<", ">")
	if token == "" {
		token = text[:strings.IndexAny(text+"\n", metacharacters)]
	}
	if token == "" {
		token = "newline"
	}
	return "syntax error near unexpected token `" + token + "'"
}

func errorOffset(err error) int {
	if failure, ok := errors.AsType[syntax.ParseError](err); ok {
		return int(failure.Pos.Offset())
	}
	if failure, ok := errors.AsType[syntax.LangError](err); ok {
		return int(failure.Pos.Offset())
	}
	return 0
}

func (p *Parser) unexpectedAt(offset int) *Error {
	start := strings.LastIndexByte(p.text[:offset], '\n') + 1
	return &Error{
		Message: unexpected(p.text[offset:]), Line: p.lineOf(offset), Excerpt: p.text[start:lineEnd(p.text, offset)],
	}
}

func (p *Parser) lineAfterLast() int { return p.lineOf(len(strings.TrimSuffix(p.text, "\n"))) + 1 }

// describe puts an error of mvdan's parser into bash's words, where they can be told.
func (p *Parser) describe(err error, offset int) *Error {
	failure, _ := errors.AsType[syntax.ParseError](err)
	rest := p.text[offset:]
	switch {
	case errors.Is(err, errTooDeep):
		return &Error{Message: tooDeep, Line: p.lineOf(0)}
	case strings.Contains(failure.Text, "without closing quote") && rest != "":
		return &Error{Message: unclosed(strings.TrimPrefix(rest, "$")[:1]), Line: p.lineOf(offset), Incomplete: true}
	case failure.Incomplete && strings.HasPrefix(rest, "${"):
		return &Error{Message: unclosed("}"), Line: p.lineOf(offset), Incomplete: true}
	case failure.Incomplete && strings.HasPrefix(rest, "$("):
		return &Error{Message: unclosed(")"), Line: p.lineAfterLast(), Incomplete: true}
	case strings.Contains(failure.Text, "must be followed by a word"):
		return p.unexpectedAt(len(p.text) - len(strings.TrimLeft(strings.TrimLeft(rest, "0123456789<>&"), " \t")))
	case failure.Incomplete || strings.HasPrefix(failure.Text, "unclosed here-document"):
		return &Error{Message: endOfFile, Line: p.lineAfterLast(), Incomplete: true}
	case strings.Contains(failure.Text, "must be followed by a statement"):
		p.at = len(p.text) - len(strings.TrimLeft(rest, "|&({!")) + NameLength(rest)
		p.skipSpace()
		return p.unexpectedAt(p.at)
	case strings.Contains(failure.Text, "foo(") && strings.Contains(rest, "("):
		_, inside, _ := strings.Cut(rest, "(")
		return p.unexpectedAt(len(p.text) - len(strings.TrimLeft(inside, " \t")))
	case strings.Contains(failure.Text, " must ") && !strings.Contains(failure.Text, "separated"):
		return &Error{Message: "syntax error: " + failure.Text, Line: p.lineOf(offset)}
	}
	return p.unexpectedAt(offset)
}
