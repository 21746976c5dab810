package bash

import (
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
)

type compiledPattern struct {
	*glob.Pattern
	source  string
	options glob.Options
}

func (sh *shell) compilePattern(source string, extended, foldCase bool) *glob.Pattern {
	options := glob.Options{Extended: extended, FoldCase: foldCase, Bytes: sh.bytewise()}
	for _, recent := range sh.patterns {
		if recent != nil && recent.source == source && recent.options == options {
			return recent.Pattern
		}
	}
	copy(sh.patterns[1:], sh.patterns[:])
	sh.patterns[0] = &compiledPattern{glob.Compile(source, options), source, options}
	return sh.patterns[0].Pattern
}

// matches reports whether text matches a pattern of case or [[.
func (sh *shell) matches(word *script.Word, text string) bool {
	if word.Constant && !sh.options.has(nocasematch) {
		return word.Text == text
	}
	return sh.matchesPattern(sh.escaped(word, patternSpecials), text)
}

func (sh *shell) matchesPattern(pattern, text string) bool {
	if !glob.HasMeta(pattern) && !sh.options.has(nocasematch) {
		return glob.Unescape(pattern) == text
	}
	return sh.compilePattern(pattern, true, sh.options.has(nocasematch)).Match(text)
}

type regexKey struct {
	pattern         string
	foldCase, bytes bool
}

// cachedRegexes is how many compiled expressions are kept.
const cachedRegexes = 64

func (w *world) compileRegex(key regexKey) (*regex.Regexp, error) {
	w.mutex.Lock()
	compiled := w.regexes[key]
	w.mutex.Unlock()
	if compiled != nil {
		return compiled, nil
	}
	compiled, err := regex.Compile(key.pattern,
		regex.Options{Syntax: regex.Extended, FoldCase: key.foldCase, Bytes: key.bytes})
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.regexes == nil || len(w.regexes) >= cachedRegexes {
		w.regexes = map[regexKey]*regex.Regexp{}
	}
	w.regexes[key] = compiled
	return compiled, err
}

func (sh *shell) matchRegex(text, pattern string) int {
	compiled, err := sh.world.compileRegex(regexKey{pattern, sh.options.has(nocasematch), sh.bytewise()})
	if err != nil {
		return statusUsage
	}
	offsets := compiled.FindStringAt(text, 0)
	if err := compiled.Err(); err != nil {
		sh.warnf("[[: %s", err)
		return statusUsage
	}
	groups := make([]string, len(offsets)/2)
	for i := range groups {
		if offsets[2*i] >= 0 {
			groups[i] = text[offsets[2*i]:offsets[2*i+1]]
		}
	}
	sh.setArray("BASH_REMATCH", groups)
	return statusOf(offsets != nil)
}
