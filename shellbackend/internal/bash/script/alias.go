package script

import (
	"slices"
	"strings"
)

// aliasUse is the text that an alias put in, within which it is not expanded again.
type aliasUse struct {
	name       string
	start, end int
}

// maxAliasUses bounds aliases that multiply each other.
const maxAliasUses = 5000

// expandAlias replaces the word at start if it is an alias, and has the line parsed again.
func (p *Parser) expandAlias(word *Word, start int) {
	value, found := p.dialect.Aliases[word.Source]
	if !found || slices.ContainsFunc(p.aliases, func(use aliasUse) bool {
		return use.name == word.Source && use.start <= start && start < use.end
	}) {
		return
	}
	if len(p.aliases) > maxAliasUses {
		p.fail(tooDeep)
	}
	p.replace(start, start+len(word.Source), value)
	p.aliases = append(p.aliases, aliasUse{word.Source, start, start + len(value)})
	panic(errEdited)
}

// followsAlias reports whether the word at start comes after an alias that ends in a blank.
func (p *Parser) followsAlias(start int) bool {
	return slices.ContainsFunc(p.aliases, func(use aliasUse) bool {
		return use.start < use.end && use.end <= start &&
			strings.Trim(strings.ReplaceAll(p.text[use.end-1:start], "\\\n", ""), " \t") == ""
	})
}

// expandAliasBefore expands the first alias in a line that could not be parsed, and reports whether
// there was one. An alias may hold the opening of a compound command.
func (p *Parser) expandAliasBefore(offset int) bool {
	return catch(func() {
		startsCommand := true
		for p.at = 0; p.at <= offset && p.at < len(p.text); {
			if p.takeAny(" ", "\t", "\\\n") != "" {
				continue
			}
			start := p.at
			word := p.word()
			if word.Source == "" {
				startsCommand = strings.IndexByte("<>", p.text[p.at]) < 0
				p.at++
				continue
			}
			if startsCommand || p.followsAlias(start) {
				p.expandAlias(word, start)
			}
			startsCommand = startsCommand && strings.Contains(" if then elif else while until do { ! ", " "+word.Source+" ")
		}
	}) == errEdited
}
