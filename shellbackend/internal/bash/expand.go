package bash

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

const defaultSeparators = " \t\n"

// fieldOverhead is what a field costs beyond its text.
const fieldOverhead = 32

// What a backslash must protect, in each kind of text that has special characters.
const (
	patternSpecials     = `\*?[]()|+@!-^`
	regexSpecials       = `\.[]()*+?{}|^$`
	replacementSpecials = `\&`
)

// expander builds the fields, or the one text, that a word expands to.
type expander struct {
	sh *shell
	// splitting makes fields. Otherwise, those of specials that were quoted get a backslash.
	splitting bool
	specials  string

	fields []string
	size   int
	// buffer is the field so far, and quoted holds the start and end of each quoted span in it.
	buffer []byte
	quoted []int
	// started says that there is a field, though it may be empty, and wild that it may be a pattern.
	started, wild bool
	// afterBlank says that white space ended the last field, which another separator then joins.
	afterBlank bool
	// vanished says that "$@" stood for no words.
	vanished bool
}

// fields expands words as a command's.
func (sh *shell) fields(words []*script.Word) []string {
	fields := make([]string, 0, len(words))
	for _, word := range words {
		fields = sh.appendFields(fields, word)
	}
	return fields
}

func (sh *shell) appendFields(fields []string, word *script.Word) []string {
	if word.Constant {
		return append(fields, word.Text)
	}
	if len(word.Parts) == 1 && word.Parts[0].Kind == script.DoubleQuoted {
		if text, ok := sh.plainVariable(word.Parts[0].Parts); ok {
			return append(fields, text)
		}
	}
	e := expander{sh: sh, splitting: true, fields: fields}
	if !word.Braces || !sh.options.has(braceexpand) {
		e.parts(word.Parts, false, false)
		e.endField()
		return e.fields
	}
	script.ExpandBraces(word.Source, func(text string) {
		sh.checkAlive()
		if strings.ContainsAny(text, "\\'\"$`~*?[(") {
			e.afterBlank = false
			e.parts(script.ParseWord(text).Parts, false, false)
			e.endField()
		} else if text != "" {
			e.addField(text)
		}
	})
	return e.fields
}

// plainVariable is the short way through the commonest word: one variable that has a value.
func (sh *shell) plainVariable(parts []script.Part) (string, bool) {
	if len(parts) != 1 || parts[0].Kind != script.Expansion {
		return "", false
	}
	p := parts[0].Parameter
	if p.Operator != "" || p.Subscript != nil || p.Length || p.Indirect {
		return "", false
	}
	if len(p.Name) == 1 && p.Name[0]-'1' < 9 && int(p.Name[0]-'1') < len(sh.arguments) {
		return sh.arguments[p.Name[0]-'1'], true
	}
	if v := sh.vars.Get(p.Name); !v.Is(vars.Nameref | vars.Dynamic) {
		return v.Text()
	}
	return "", false
}

// text expands a word to one string, with no splitting and no file names.
func (sh *shell) text(word *script.Word) string {
	if word.Constant {
		return word.Text
	}
	parts := word.Parts
	if len(parts) == 1 && parts[0].Kind == script.DoubleQuoted {
		parts = parts[0].Parts
	}
	if text, ok := sh.plainVariable(parts); ok {
		return text
	}
	if len(parts) == 1 && parts[0].Kind == script.Substitution {
		return sh.substitute(&parts[0])
	}
	return sh.escaped(word, "")
}

// escaped is text, with a backslash before each of specials that was quoted.
func (sh *shell) escaped(word *script.Word, specials string) string {
	if len(word.Parts) == 1 && word.Parts[0].Kind == script.Literal {
		return word.Parts[0].Text
	}
	e := expander{sh: sh, specials: specials}
	e.parts(word.Parts, false, false)
	return string(e.buffer)
}

// parts expands the parts of a word. The literal text of an operand, as in ${x-a b}, is split too.
func (e *expander) parts(parts []script.Part, quoted, operand bool) {
	for i := range parts {
		switch part := &parts[i]; part.Kind {
		case script.Literal:
			if operand || quoted {
				e.result(part.Text, quoted)
			} else {
				e.unquoted(part.Text)
			}
		case script.Quoted:
			e.protect(part.Text)
		case script.DoubleQuoted:
			e.doubleQuoted(part.Parts)
		case script.Tilde:
			if directory, ok := e.sh.tilde(part.Text); ok {
				e.protect(directory)
			} else {
				e.unquoted("~" + part.Text)
			}
		case script.Expansion:
			e.sh.nest()
			e.sh.checkAlive()
			e.parameter(part.Parameter, quoted)
			e.sh.nesting--
		case script.Calculation:
			e.result(strconv.FormatInt(e.sh.calculate(part.Arithmetic), 10), quoted)
		case script.Substitution, script.Backquoted:
			e.result(e.sh.substitute(part), quoted)
		default:
			e.protect(e.sh.substituteProcess(part))
		}
	}
}

func (e *expander) doubleQuoted(parts []script.Part) {
	started, length, count := e.started, len(e.buffer), len(e.fields)
	e.vanished = false
	e.parts(parts, true, false)
	e.started = started || !e.vanished || len(e.buffer) > length || len(e.fields) > count
}

func (e *expander) write(text string) {
	e.sh.checkValue(len(e.buffer) + len(text))
	e.buffer, e.started, e.afterBlank = append(e.buffer, text...), true, false
}

func (e *expander) unquoted(text string) {
	if text != "" {
		e.wild = e.wild || e.splitting && strings.ContainsAny(text, "*?[(")
		e.write(text)
	}
}

// protect adds quoted text.
func (e *expander) protect(text string) {
	if e.splitting {
		e.quoted = append(e.quoted, len(e.buffer), len(e.buffer)+len(text))
	} else if e.specials != regexSpecials || !endsInBrackets(e.buffer) {
		text = escape(text, e.specials)
	}
	e.write(text)
}

// endsInBrackets reports whether a regular expression has an open [, where a backslash is ordinary.
func endsInBrackets(pattern []byte) bool {
	first := -1 // of the members
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case first < 0 && c == '\\':
			i++
		case first < 0 && c == '[', c == '^' && i == first && pattern[i-1] == '[':
			first = i + 1
		case c == ']' && i > first && pattern[i-1] != ':':
			first = -1
		}
	}
	return first >= 0
}

func escape(text, specials string) string {
	if !strings.ContainsAny(text, specials) {
		return text
	}
	escaped := make([]byte, 0, 2*len(text))
	for i := range len(text) {
		if strings.IndexByte(specials, text[i]) >= 0 {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, text[i])
	}
	return string(escaped)
}

// result adds what an expansion gave.
func (e *expander) result(text string, quoted bool) {
	if quoted {
		e.protect(text)
	} else if e.splitting {
		e.split(text, e.sh.separators())
	} else {
		e.unquoted(text)
	}
}

func (sh *shell) separators() string {
	if separators, set := sh.lookup("IFS").Text(); set {
		return separators
	}
	return defaultSeparators
}

// joiner is what stands between the words of "$*".
func (sh *shell) joiner() string {
	separators := sh.separators()
	return separators[:sh.characterSize(separators)]
}

// characterSize returns the size of the character that opens text.
func (sh *shell) characterSize(text string) int {
	if _, size := utf8.DecodeRuneInString(text); size < 2 || !sh.bytewise() {
		return size
	}
	return 1
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func (e *expander) split(text, separators string) {
	for {
		at := strings.IndexAny(text, separators)
		if at < 0 {
			e.unquoted(text)
			return
		}
		e.unquoted(text[:at])
		blank := isBlank(text[at])
		if e.started {
			e.endField()
			e.afterBlank = blank
		} else if !blank {
			if !e.afterBlank {
				e.addField("")
			}
			e.afterBlank = false
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
	}
}

// list adds the words of $@, or with star those of $*.
func (e *expander) list(words []string, star, quoted bool) {
	joiner := e.sh.joiner()
	switch {
	case !e.splitting && !star:
		e.result(e.sh.joinWords(words, " "), quoted)
	case !e.splitting || quoted && star || !quoted && joiner != "":
		e.result(e.sh.joinWords(words, joiner), quoted)
	default:
		e.vanished = e.vanished || len(words) == 0
		for i, word := range words {
			if i > 0 {
				e.endField()
			}
			if quoted && i > 0 && i < len(words)-1 {
				e.addField(word)
			} else {
				e.result(word, quoted)
			}
		}
	}
}

func (sh *shell) joinWords(words []string, joiner string) string {
	size := 0
	for _, word := range words {
		size += len(word) + len(joiner)
	}
	sh.checkValue(size)
	return strings.Join(words, joiner)
}

func (e *expander) addField(field string) {
	e.size += len(field)
	e.sh.checkValue(e.size + fieldOverhead*len(e.fields))
	if e.fields = append(e.fields, field); len(e.fields)%4096 == 0 {
		e.sh.checkAlive()
	}
}

func (e *expander) endField() {
	if e.started && (!e.wild || e.sh.options.has(noglob) || !e.matchFiles()) {
		e.addField(string(e.buffer))
	}
	e.buffer, e.quoted, e.started, e.wild = e.buffer[:0], e.quoted[:0], false, false
}

// matchFiles adds the names that the field matches, and reports whether they replace it.
func (e *expander) matchFiles() bool {
	var pattern strings.Builder
	done := 0
	for i := 0; i < len(e.quoted); i += 2 {
		pattern.Write(e.buffer[done:e.quoted[i]])
		done = e.quoted[i+1]
		pattern.WriteString(escape(string(e.buffer[e.quoted[i]:done]), patternSpecials))
	}
	pattern.Write(e.buffer[done:])
	if !glob.HasMeta(pattern.String()) {
		return false
	}
	names := e.sh.glob(pattern.String())
	if len(names) == 0 && e.sh.options.has(failglob) {
		e.sh.abandon("no match: %s", e.buffer)
	}
	for _, name := range names {
		e.addField(name)
	}
	return len(names) > 0 || e.sh.options.has(nullglob)
}
