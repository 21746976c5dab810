package bash

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// operate applies an operator of ${…} that changes the value.
func (sh *shell) operate(p *script.Parameter, v value) value {
	switch p.Operator[0] {
	case ':':
		return sh.slice(p, v)
	case '@':
		return sh.transform(p.Operator[1], v)
	case '/':
		return v.each(sh.replacer(p))
	}
	source := sh.escaped(p.Operand, patternSpecials)
	pattern, longest := sh.compilePattern(source, sh.options.has(extglob), false), len(p.Operator) == 2
	return v.each(func(text string) string {
		sh.checkAlive()
		switch p.Operator[0] {
		case '#':
			return text[max(0, pattern.Prefix(text, longest)):]
		case '%':
			if start := pattern.Suffix(text, longest); start >= 0 {
				return text[:start]
			}
			return text
		}
		if source == "" {
			return sh.changeCase(text, p.Operator, nil)
		}
		return sh.changeCase(text, p.Operator, pattern)
	})
}

// changeCase applies ^, ^^, ",", ",,", ~ or ~~ to the characters that match, or with nil to any.
func (sh *shell) changeCase(text, operator string, pattern *glob.Pattern) string {
	changed := make([]byte, 0, len(text))
	bytewise := sh.bytewise()
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r >= utf8.RuneSelf && (size == 1 || bytewise), pattern != nil && !pattern.Match(text[:size]):
			changed = append(changed, text[:size]...)
		case operator[0] == ',' || operator[0] == '~' && unicode.IsUpper(r):
			changed = utf8.AppendRune(changed, unicode.ToLower(r))
		default:
			changed = utf8.AppendRune(changed, unicode.ToUpper(r))
		}
		text = text[size:]
		if len(operator) == 1 {
			break
		}
	}
	return string(changed) + text
}

// replacer returns the change that ${name/pattern/replacement} makes.
func (sh *shell) replacer(p *script.Parameter) func(string) string {
	source, operator := sh.escaped(p.Operand, patternSpecials), p.Operator
	if operator == "/" && source != "" && strings.Contains("#%", source[:1]) && p.Operand.Source[0] == '$' {
		source, operator = source[1:], "/"+source[:1]
	}
	pattern := sh.compilePattern(source, sh.options.has(extglob), sh.options.has(nocasematch))
	pieces := sh.replacementPieces(p.Replacement)
	find := func(text string) (start, end int) {
		switch {
		case operator == "/#":
			return 0, pattern.Prefix(text, true)
		case operator == "/%":
			return pattern.Suffix(text, true), len(text)
		case source == "":
			return -1, -1
		}
		return pattern.Find(text)
	}
	return func(text string) string {
		var result strings.Builder
		for {
			start, end := find(text)
			sh.checkAlive()
			if start < 0 || end < 0 {
				break
			}
			result.WriteString(text[:start])
			for i, piece := range pieces {
				if i > 0 {
					result.WriteString(text[start:end])
				}
				result.WriteString(piece)
				sh.checkValue(result.Len())
			}
			text = text[end:]
			if start == end && operator == "//" {
				size := sh.characterSize(text)
				result.WriteString(text[:size])
				text = text[size:]
			}
			if operator != "//" || text == "" {
				break
			}
		}
		return result.String() + text
	}
}

// replacementPieces returns the texts between which the match goes, where there was an unquoted &.
func (sh *shell) replacementPieces(word *script.Word) []string {
	if word == nil {
		return nil
	}
	if !sh.options.has(patsubReplacement) {
		return []string{sh.text(word)}
	}
	var pieces []string
	var piece []byte
	for text := sh.escaped(word, replacementSpecials); text != ""; text = text[1:] {
		if text[0] == '&' {
			pieces, piece = append(pieces, string(piece)), piece[:0]
			continue
		}
		if strings.HasPrefix(text, `\&`) || strings.HasPrefix(text, `\\`) {
			text = text[1:]
		}
		piece = append(piece, text[0])
	}
	return append(pieces, string(piece))
}

// slice is ${name:offset:count}.
func (sh *shell) slice(p *script.Parameter, v value) value {
	if !v.set && (!v.many || v.from.name != "") {
		return v
	}
	offset, count := sh.calculate(p.Offset), int64(1<<62)
	if p.Count != nil {
		count = min(count, sh.calculate(p.Count))
	}
	array := sh.readable(v.from)
	if !v.many || v.from.name != "" && !array.Is(vars.Indexed|vars.Associative) {
		return v.each(func(text string) string { return sh.substring(text, offset, count) })
	}
	if v.from.name == "" && offset > 0 { // the arguments count from 1, and need no copy
		offset--
	} else if v.from.name == "" {
		v.words = append([]string{sh.name}, v.words...)
	}
	end := int64(len(v.words))
	if array.Is(vars.Indexed) {
		end = array.Array.End()
	}
	if offset < 0 {
		offset += end
	}
	if offset < 0 || offset > end {
		v.words = nil
		return v
	}
	if count < 0 {
		sh.abandon("%d: substring expression < 0", count)
	}
	start := int(offset)
	if array.Is(vars.Indexed) {
		start, _ = array.Array.Position(offset)
	} else if array.Is(vars.Associative) {
		start = max(0, start-1) // bash counts these from 1
	}
	v.words = v.words[min(start, len(v.words)):]
	v.words = v.words[:min(count, int64(len(v.words)))]
	return v
}

// transform is ${name@letter}.
func (sh *shell) transform(letter byte, v value) value {
	variable := sh.readable(v.from)
	switch {
	case letter == 'a':
		attributes := ""
		if variable != nil {
			attributes = variable.Attributes.String()
		}
		v.set = true
		if v.many && len(v.words) == 0 && variable != nil {
			v.words = []string{""}
		}
		return v.each(func(string) string { return attributes })
	case letter == 'A':
		return sh.asAssignment(v, variable)
	case letter|0x20 == 'k' && v.many && variable.Is(vars.Indexed|vars.Associative):
		return keysAndValues(v, variable, letter == 'K')
	}
	return v.each(func(text string) string {
		switch letter {
		case 'E':
			expanded, _ := cformat.DollarQuote.Expand(nil, text)
			return string(expanded)
		case 'P':
			return sh.expandPrompt(text)
		case 'U':
			return sh.changeCase(text, "^^", nil)
		case 'u':
			return sh.changeCase(text, "^", nil)
		case 'L':
			return sh.changeCase(text, ",,", nil)
		}
		return quote(text)
	})
}

func (sh *shell) asAssignment(v value, variable *vars.Variable) value {
	switch {
	case v.many && v.from.name == "" && v.set:
		return scalar("set -- " + strings.Join(v.each(quote).words, " "))
	case variable == nil:
		return value{}
	case v.many && variable.Is(vars.Indexed|vars.Associative):
		return scalar(declaration(v.from.name, variable))
	}
	text := v.from.name
	if v.set {
		text += "=" + quote(v.text+strings.Join(v.words, ""))
	}
	if letters := variable.Attributes.String(); letters != "" {
		return scalar("declare -" + letters + " " + text)
	}
	if !v.set {
		return value{}
	}
	return scalar(text)
}

func keysAndValues(v value, variable *vars.Variable, quoted bool) value {
	var words []string
	for i, key := range variable.Keys() {
		if quoted {
			words = append(words, quoteKey(key), doubleQuote(v.words[i]))
		} else {
			words = append(words, key, v.words[i])
		}
	}
	v.words = words
	if !quoted || len(words) == 0 {
		return v
	}
	if variable.Is(vars.Associative) {
		words = append(words, "")
	}
	return scalar(strings.Join(words, " "))
}
