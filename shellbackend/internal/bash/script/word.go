package script

import (
	"strings"
	"sync"

	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/arith"
)

// Word is a word before expansion.
type Word struct {
	Source string
	Parts  []Part
	// Constant says that the word always expands to the one field Text.
	Constant bool
	Text     string
	// Braces says that the word may be subject to brace expansion.
	Braces bool
	// Assignment is set for an argument that has the form of one.
	Assignment *Assignment
}

// Kind says what a [Part] is.
type Kind uint8

// The kinds of part, and the field that each uses.
const (
	Literal       Kind = iota // Text, unquoted
	Quoted                    // Text
	DoubleQuoted              // Parts
	Tilde                     // Text, after the ~
	Expansion                 // Parameter
	Calculation               // Arithmetic
	Substitution              // Body
	Backquoted                // Text, which bash parses when it runs it
	ProcessInput              // Body, of <(…)
	ProcessOutput             // Body, of >(…)
)

// Part is a piece of a word.
type Part struct {
	Kind       Kind
	Text       string
	Parts      []Part
	Parameter  *Parameter
	Arithmetic *Arithmetic
	Body       List
}

// Parameter is $name or ${…}.
type Parameter struct {
	Source    string
	Name      string
	Subscript *Subscript
	// Length is ${#name}, and Indirect ${!name}.
	Length, Indirect bool
	// Operator is as written: ":-", "##", "//", "^^", "@Q". It is ":" for a slice, "*" or "@" for
	// the names with a prefix, and [BadSubstitution] if bash would refuse the expansion.
	Operator             string
	Operand, Replacement *Word
	Offset, Count        *Arithmetic
}

// BadSubstitution is the operator of a malformed [Parameter].
const BadSubstitution = "bad"

// Subscript is what stands between an array's brackets. The array's kind decides how it is read.
type Subscript struct {
	Source string
	Key    func() *Word
	Index  func() *Arithmetic
}

// NewSubscript returns the subscript that source spells.
func NewSubscript(source string) *Subscript {
	return &Subscript{
		Source: source,
		Key:    sync.OnceValue(func() *Word { return ParseWord(source) }),
		Index:  sync.OnceValue(func() *Arithmetic { return ParseArithmetic(source) }),
	}
}

// All reports whether s is [@] or [*]. It may be nil.
func (s *Subscript) All() bool { return s != nil && (s.Source == "@" || s.Source == "*") }

// Arithmetic is an expression. Either it is compiled already, or Word must be expanded first.
type Arithmetic struct {
	Source   string
	Compiled *arith.Expression
	Word     *Word
}

func newWord(source string, parts []Part) *Word {
	word := &Word{Source: source, Parts: parts}
	opened := false
	for _, part := range parts {
		if part.Kind == Literal {
			opened = opened || strings.Contains(part.Text, "{")
			word.Braces = word.Braces || opened && strings.Contains(part.Text, "}")
		}
	}
	word.Braces = word.Braces && (strings.Contains(source, ",") || strings.Contains(source, ".."))
	if !word.Braces && len(parts) > 0 {
		word.Text, word.Constant = constantText(parts)
	}
	return word
}

func constantText(parts []Part) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		wild := part.Kind == Literal && strings.ContainsAny(part.Text, "*?[(") && (len(parts) > 1 || part.Text != "[")
		if part.Kind > Quoted || wild {
			return "", false
		}
		if len(parts) == 1 {
			return part.Text, true
		}
		text.WriteString(part.Text)
	}
	return text.String(), true
}

// NameLength returns the length of the variable name that opens text.
func NameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || !ascii.IsDigit(c)) {
			return i
		}
	}
	return len(text)
}

// IsName reports whether text can name a variable.
func IsName(text string) bool { return text != "" && NameLength(text) == len(text) }

// SplitReference reads name or name[subscript] from the start of text.
func SplitReference(text string) (name string, subscript *Subscript, rest string) {
	length := NameLength(text)
	if length > 0 && strings.HasPrefix(text[length:], "[") {
		if end := closer(text, length); end > 0 {
			return text[:length], NewSubscript(text[length+1 : end]), text[end+1:]
		}
	}
	return text[:length], nil, text[length:]
}

// ParseWord scans all of text as one word, in which blanks and operators are ordinary.
func ParseWord(text string) *Word { return parseText(text, context{tilde: true}, Dialect{}) }

// ParseDocument scans text as the body of a here-document, or a prompt.
func ParseDocument(text string) *Word {
	return parseText(text, context{quoted: true, document: true}, Dialect{})
}

// parseText gives a word that fails as a bad substitution if text is malformed.
func parseText(text string, within context, dialect Dialect) *Word {
	s := &scanner{text: text, line: 1, dialect: dialect}
	var parts []Part
	if catch(func() { parts = s.parts(within) }) != nil {
		parts = []Part{{Kind: Expansion, Parameter: &Parameter{Source: text, Operator: BadSubstitution}}}
	}
	return newWord(text, parts)
}

// ParseArithmetic prepares an expression that has not been expanded.
func ParseArithmetic(text string) *Arithmetic {
	if !strings.ContainsAny(text, "$`\"\\") {
		return &Arithmetic{Source: text, Compiled: arith.Compile(text)}
	}
	word := parseText(text, context{quoted: true, arithmetic: true}, Dialect{})
	if word.Constant {
		return &Arithmetic{Source: text, Compiled: arith.Compile(word.Text)}
	}
	return &Arithmetic{Source: text, Word: word}
}

// ParseArray scans an array literal, "(a b [3]=c)".
func ParseArray(text string) (elements []*Assignment, err error) {
	s := &scanner{text: text, line: 1}
	if failure := catch(func() { elements = s.elements() }); failure != nil {
		return nil, failure
	}
	if s.at < len(text) {
		return nil, &Error{Message: unexpected(text[s.at:])}
	}
	return elements, nil
}
