package script

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (p *Parser) document(from *syntax.Redirect, delimiter string) *Word {
	if from.Hdoc == nil {
		return &Word{Constant: true}
	}
	literal := strings.ContainsAny(delimiter, `'"\`)
	delimiter = unquote(delimiter)
	var body strings.Builder
	start := strings.LastIndexByte(p.text[:p.seek(from.Hdoc.Pos()).at], '\n') + 1
	continued := false
	for line := range strings.Lines(p.text[start:]) {
		if from.Op == syntax.DashHdoc && !continued {
			line = strings.TrimLeft(line, "\t")
		}
		content := strings.TrimSuffix(line, "\n")
		if content == delimiter && !continued {
			break
		}
		continued = !literal && (len(content)-len(strings.TrimRight(content, `\`)))%2 == 1
		body.WriteString(line)
	}
	if literal {
		return newWord(body.String(), []Part{{Kind: Quoted, Text: body.String()}})
	}
	return parseText(body.String(), context{quoted: true, document: true}, p.dialect)
}

// unquote removes the quotes from a here-document's delimiter.
func unquote(word string) string {
	var plain []byte
	var quote byte
	for i := 0; i < len(word); i++ {
		switch c := word[i]; {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c == '\\' && i+1 < len(word):
			i++
			plain = append(plain, word[i])
		default:
			plain = append(plain, c)
		}
	}
	return string(plain)
}

// delimiterAt reads the delimiter of the << at text[operator], and finds where the body starts.
func (p *Parser) delimiterAt(operator int) (delimiter string, body int, ok bool) {
	s := scanner{text: p.text, at: operator + len("<<"), lineAt: operator}
	s.take("-")
	s.skipSpace()
	ok = catch(func() { delimiter = unquote(s.word().Source) }) == nil
	return delimiter, lineEnd(p.text, s.at) + 1, ok
}

// hideDocuments hides the expansions in the last few here-documents that open before offset, since
// bash finds no fault with one until it expands it.
func (p *Parser) hideDocuments(offset int) (changed bool) {
	const few = 16
	for range few {
		if offset = strings.LastIndex(p.text[:offset], "<<"); offset < 0 {
			break
		}
		changed = p.hideDocument(offset) || changed
	}
	return changed
}

func (p *Parser) hideDocument(operator int) (changed bool) {
	delimiter, body, ok := p.delimiterAt(operator)
	for at := body; ok && at < len(p.text); at = lineEnd(p.text, at) + 1 {
		if strings.TrimLeft(p.text[at:lineEnd(p.text, at)], "\t") == delimiter {
			for ; body < at; body++ {
				if p.text[body] == '$' || p.text[body] == '`' {
					changed = p.hide(body, body+1, filler) || changed
				}
			}
			return changed
		}
	}
	if ok {
		p.await(delimiter)
	}
	return false
}

// closeDocument ends a here-document where bash does: at "EOF)" in a substitution, or with the script.
func (p *Parser) closeDocument(offset int) bool {
	operator := offset + strings.Index(p.text[offset:], "<<")
	delimiter, body, ok := p.delimiterAt(operator)
	if !ok || p.hideDocument(operator) { // an open expansion may have swallowed the delimiter
		return ok
	}
	for at := body; at < len(p.text); at = lineEnd(p.text, at) + 1 {
		if after, found := strings.CutPrefix(strings.TrimLeft(p.text[at:], "\t"), delimiter+")"); found {
			at = len(p.text) - len(after) - 1
			p.replace(at, at, "\n")
			return true
		}
	}
	if p.keepDocumentsOpen || p.nested || len(p.text)-offset < 2 || p.closedAt == offset+1 {
		return false
	}
	p.closedAt = offset + 1
	p.Warning = &Error{Line: p.lineAfterLast() - 1, Message: fmt.Sprintf(
		"warning: here-document at line %d delimited by end-of-file (wanted `%s')", p.lineOf(offset), delimiter)}
	p.text = strings.TrimSuffix(p.text, "\n") + "\n" + delimiter + "\n"
	return true
}
