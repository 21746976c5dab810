package search

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/regex"
)

type folding int

const (
	foldNever folding = iota
	foldAlways
	foldIfLower
)

type rgPatterns struct {
	regex.Options
	texts               []string
	given               bool
	fixed, perl, hybrid bool
	crlf                bool
	folding             folding
}

func (p *rgPatterns) setEngine(name string) error {
	if p.perl, p.hybrid = name == "pcre2", name == "auto"; !p.perl && !p.hybrid && name != "default" {
		return fmt.Errorf("unrecognized regex engine '%s'", name)
	}
	return nil
}

func (p *rgPatterns) compile(multiline bool, delimiter byte) (*regex.Regexp, error) {
	if len(p.texts) == 1 && !p.fixed && strings.HasPrefix(p.texts[0], "(?-u)") {
		p.texts[0], p.Bytes = strings.TrimPrefix(p.texts[0], "(?-u)"), true
	}
	var capital, newline bool
	for i, text := range p.texts {
		if p.fixed {
			text = regex.QuoteMeta(text)
		}
		var rewritten strings.Builder
		for token, bracketed := range tokens(text) {
			first, _ := utf8.DecodeRuneInString(token)
			capital = capital || unicode.IsUpper(first)
			newline = newline || !bracketed && (token == "\n" || token == `\n`)
			if p.crlf && !bracketed && token == "$" {
				token = `\r??$`
			}
			rewritten.WriteString(token)
		}
		p.texts[i] = rewritten.String()
		if p.crlf && p.WholeText {
			p.texts[i] = "(?:" + p.texts[i] + `)\r?`
		}
	}
	p.FoldCase = p.folding == foldAlways || p.folding == foldIfLower && !capital
	p.Multiline, p.Syntax = multiline || delimiter == 0, regex.Rust
	pattern, err := regex.CompileAny(p.texts, p.Options)
	if p.perl || p.hybrid && err != nil {
		p.Syntax, p.UnicodeClasses = regex.Perl, true
		return explainPerl(regex.CompileAny(p.texts, p.Options))
	}
	if err == nil && newline && !p.Multiline {
		return nil, errors.New(`the literal '"\n"' is not allowed in a regex` +
			"\n\nConsider enabling multiline mode with the --multiline flag (or -U for short).\n" +
			"When multiline mode is enabled, new line characters can be matched.")
	}
	return pattern, explain(err)
}

// spansLines reports whether a match might hold a newline. If not, -U changes nothing.
func (p *rgPatterns) spansLines() bool {
	return p.DotAll || slices.ContainsFunc(p.texts, func(text string) bool {
		for token := range tokens(text) {
			if token[0] == '\\' && !strings.Contains(`\w\d\b\.\(\)\{\}\[\]`, token) {
				return true
			}
		}
		return strings.Contains(text, "\n") || strings.Contains(text, "[") || strings.Contains(text, "(?")
	})
}

// tokens yields a pattern's characters and escapes, and whether each is between brackets.
func tokens(pattern string) func(yield func(token string, bracketed bool) bool) {
	return func(yield func(string, bool) bool) {
		for bracketed := false; pattern != ""; {
			_, size := utf8.DecodeRuneInString(pattern)
			end := ""
			switch {
			case strings.HasPrefix(pattern, "(?P<"):
				end = ">"
			case len(pattern) > 2 && pattern[0] == '\\' && strings.Contains("pPx", pattern[1:2]) && pattern[2] == '{':
				end = "}"
			case pattern[0] == '\\':
				size = min(2, len(pattern))
			case pattern[0] == '[' || pattern[0] == ']':
				bracketed = pattern[0] == '['
			}
			if size = max(size, strings.Index(pattern, end)+1); !yield(pattern[:size], bracketed) {
				return
			}
			pattern = pattern[size:]
		}
	}
}

func explain(err error) error {
	mistake, ok := errors.AsType[*regex.Error](err)
	if !ok || mistake.Pattern == "" {
		return err
	}
	advice := ""
	if strings.HasSuffix(mistake.Message, "not supported") {
		advice = "\n\nConsider enabling PCRE2 with the --pcre2 flag, which can handle backreferences\nand look-around."
	}
	indent := strings.Repeat(" ", utf8.RuneCountInString(mistake.Pattern[:min(mistake.Start, len(mistake.Pattern))]))
	return fmt.Errorf("regex parse error:\n    %s\n    %s%s\nerror: %s%s",
		mistake.Pattern, indent, strings.Repeat("^", mistake.End-mistake.Start), mistake.Message, advice)
}

func explainPerl(pattern *regex.Regexp, err error) (*regex.Regexp, error) {
	if mistake, ok := errors.AsType[*regex.Error](err); ok {
		return nil, fmt.Errorf("PCRE2: error compiling pattern at offset %d: %w", mistake.End, err)
	}
	return pattern, err
}
