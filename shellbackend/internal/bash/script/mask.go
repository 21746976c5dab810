package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fewAttempts is how often a line is parsed before it is worth looking ahead for what else to hide.
const fewAttempts = 16

func (p *Parser) masked(at int) bool { return at < len(p.masks) && p.masks[at] != 0 }

// hide masks text[start:end] from mvdan's parser, and reports whether that is news.
func (p *Parser) hide(start, end int, fill byte) (changed bool) {
	if end > len(p.masks) {
		p.masks = append(p.masks, make([]byte, end-len(p.masks))...)
	}
	for at := start; at < end; at++ {
		changed = changed || p.masks[at] != fill
		p.masks[at] = fill
	}
	return changed
}

// maskAhead keeps a long compound command from being parsed once for each repair that it needs.
// It finds the masks of each of its commands alone, up to twice as far as the parser has come.
func (p *Parser) maskAhead() {
	for p.pause(); p.foreseen < min(2*p.fed, len(p.text)); p.pause() {
		piece := p.text[p.foreseen:]
		if end := strings.IndexAny(piece, ";\n"); end >= 0 {
			piece = piece[:end]
		}
		if !p.maskAlone(p.foreseen, piece) { // it may follow then, do or a pattern of case
			_, rest, _ := strings.Cut(strings.TrimLeft(piece, " \t"), " ")
			p.maskAlone(p.foreseen+len(piece)-len(rest), rest)
		}
		p.foreseen += len(piece) + 1
	}
}

// maskAlone takes over the masks that the piece at start needs, and reports whether it is a command.
func (p *Parser) maskAlone(start int, piece string) bool {
	if p.spare == nil {
		p.spare = syntax.NewParser()
	}
	trial := &Parser{
		scanner: scanner{text: piece, depth: p.depth, dialect: Dialect{Pause: p.dialect.Pause}},
		syntax:  p.spare, keepDocumentsOpen: true, foreseen: len(piece),
	}
	_, failure := trial.parse()
	if trial.text == piece { // no edit has moved the masks
		for at, fill := range trial.masks {
			if fill != 0 {
				p.hide(start+at, start+at+1, fill)
			}
		}
	}
	return failure == nil
}

func (p *Parser) pause() {
	if p.dialect.Pause != nil {
		p.dialect.Pause()
	}
}
