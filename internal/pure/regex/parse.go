package regex

import (
	"errors"
	"strings"
	"unicode/utf8"
)

const (
	maxDepth  = 1000
	maxRepeat = 32767
)

// fault is a mistake in a pattern, in the words of glibc, PCRE2, Oniguruma and Rust.
type fault struct{ posix, perl, oniguruma, rust string }

var (
	unclosedGroup = fault{`Unmatched ( or \(`, "missing closing parenthesis",
		"end pattern with unmatched parenthesis", "unclosed group"}
	unopenedGroup = fault{`Unmatched ) or \)`, "unmatched closing parenthesis",
		"unmatched close parenthesis", "unopened group"}
	unclosedSet = fault{"Unmatched [, [^, [:, [., or [=", "missing terminating ] for character class",
		"premature end of char-class", "unclosed character class"}
	badRange = fault{"Invalid range end", "range out of order in character class",
		"empty range in char class", "invalid character class range, the start must be <= the end"}
	badClass = fault{"Invalid character class name", "unknown POSIX class name",
		"invalid POSIX bracket type", "invalid character class name"}
	badProperty = fault{"", `unknown property after \P or \p`,
		"invalid character property name", "Unicode property not found"}
	lastBackslash = fault{"Trailing backslash", `\ at end of pattern`,
		"end pattern at escape", "incomplete escape sequence, reached end of pattern prematurely"}
	badEscape = fault{"", `unrecognized character follows \`, "invalid escape", "unrecognized escape sequence"}
	noOperand = fault{"Invalid preceding regular expression", "quantifier does not follow a repeatable item",
		"target of repeat operator is not specified", "repetition operator missing expression"}
	badCount = fault{`Invalid content of \{\}`, "numbers out of order in {} quantifier",
		"invalid repeat range {lower,upper}", "invalid repetition count range, the start must be <= the end"}
	unclosedCount = fault{`Unmatched \{`, "", "", "unclosed counted repetition"}
	emptyCount    = fault{rust: "repetition quantifier expects a valid decimal"}
	badReference  = fault{"Invalid back reference", "reference to non-existent subpattern",
		"invalid backref number/name", "backreferences are not supported"}
	badGroup   = fault{"", "unrecognized character after (? or (?-", "undefined group option", "unrecognized flag"}
	lookAround = fault{"", "lookbehind assertion is not fixed length", "invalid pattern in look-behind",
		"look-around, including look-ahead and look-behind, is not supported"}
	tooBig = fault{"Regular expression too big", "regular expression is too large",
		"too big number for repeat range", "compiled regex exceeds size limit"}
	badCollation = fault{posix: "Invalid collation character"}
	bareClass    = fault{posix: "character class syntax is [[:space:]], not [:space:]"}
)

// Error is a mistake in a pattern.
type Error struct {
	Message string
	// Pattern[Start:End] is the part at fault.
	Pattern    string
	Start, End int
}

func (e *Error) Error() string { return e.Message }

func (f fault) in(syntax Syntax) string {
	switch syntax {
	case Perl:
		return f.perl
	case Oniguruma:
		return f.oniguruma
	case Rust:
		return f.rust
	}
	return f.posix
}

// parser holds what the dialects share. A mistake panics with an *Error, which parseAny returns.
type parser struct {
	Options
	pattern string
	at      int
	depth   int
	names   []string
	// firstGroup is the number of groups in the patterns before this one.
	firstGroup int
	closed     map[int]bool
	references []reference
	ungreedy   bool
	warnings   []string
	literals   map[span]*node // keyed by a character and its other case
}

func parseAny(patterns []string, options Options) (tree *node, p *parser, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure, _ := cause.(error)
			if _, ours := errors.AsType[*Error](failure); !ours {
				panic(cause)
			}
			err = failure
		}
	}()
	p = &parser{names: []string{""}, literals: map[span]*node{}}
	branches := make([]*node, len(patterns))
	for i, pattern := range patterns {
		p.Options, p.pattern, p.at, p.firstGroup, p.ungreedy = options, pattern, 0, len(p.names)-1, false
		branches[i] = p.parse()
	}
	tree = p.either(branches)
	switch {
	case options.WholeText && options.Multiline:
		tree = sequence(asserting(atLineStart), tree, asserting(atLineEnd))
	case options.WholeText:
		tree = sequence(asserting(atTextStart), tree, asserting(atTextEnd))
	case options.WholeWord:
		tree = sequence(asserting(notAfterWord), tree, asserting(notBeforeWord))
	}
	return tree, p, nil
}

func (p *parser) parse() *node {
	switch {
	case p.Syntax == Fixed:
		var characters []*node
		for p.more() {
			characters = append(characters, p.literal(p.next()))
		}
		return sequence(characters...)
	case p.Syntax.posix():
		return p.posixChoice()
	}
	return p.perlPattern()
}

func (p *parser) either(branches []*node) *node {
	if p.Syntax.posix() && len(branches) > maxNeedles && len(p.names) == 1 {
		return sharePrefixes(branches, 0)
	}
	return choice(branches...)
}

// fail blames the text from start to the current position.
func (p *parser) fail(f fault, start int) {
	panic(&Error{Message: f.in(p.Syntax), Pattern: p.pattern, Start: start, End: max(p.at, start+1)})
}

func (p *parser) more() bool            { return p.at < len(p.pattern) }
func (p *parser) rest() string          { return p.pattern[p.at:] }
func (p *parser) sees(text string) bool { return strings.HasPrefix(p.rest(), text) }

func (p *parser) take(text string) bool {
	seen := p.sees(text)
	if seen {
		p.at += len(text)
	}
	return seen
}

func (p *parser) next() rune {
	character, size := firstCharacter(view(p.rest()), p.Bytes)
	p.at += size
	return character
}

// number reads up to most digits, and returns -1 if there are none.
func (p *parser) number(base, most int) int {
	value := -1
	for ; most > 0 && p.more(); most-- {
		digit := strings.IndexByte("0123456789abcdefABCDEF", p.pattern[p.at])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || digit >= base {
			break
		}
		value = min(max(value, 0)*base+digit, invalidByte)
		p.at++
	}
	return value
}

// counts reads the "2", "2,", ",5" or "2,5" of an interval. A missing least is -1.
func (p *parser) counts() (least, most int, comma bool) {
	least = p.number(10, len(p.pattern))
	if !p.take(",") {
		return least, least, false
	}
	return least, p.number(10, len(p.pattern)), true
}

func (p *parser) checkCounts(least, most, start int) {
	if most != unbounded && least > most {
		p.fail(badCount, start)
	} else if max(least, most) > maxRepeat {
		p.fail(tooBig, start)
	}
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.fail(tooBig, p.at)
	}
}

func (p *parser) newGroup(name string) int {
	p.names = append(p.names, name)
	return len(p.names) - 1
}

// literal returns the same node each time for a character.
func (p *parser) literal(character rune) *node {
	key := span{character, character}
	if p.FoldCase && (!p.Bytes || character < utf8.RuneSelf) {
		key.high = otherCase(character)
	}
	if p.literals[key] == nil {
		set := &charSet{spans: []span{{character, character}}, fold: key.low != key.high}
		p.literals[key] = &node{kind: kindSet, set: set.seal(p.Bytes)}
	}
	return p.literals[key]
}

// byteCharacter returns the character that an escape such as \xff stands for.
func (p *parser) byteCharacter(value int) rune {
	if value &= 0xff; value >= utf8.RuneSelf && !p.Bytes {
		return invalidByte + rune(value)
	}
	return rune(value)
}

func (p *parser) setNode(set *charSet) *node {
	set.fold = p.FoldCase
	return &node{kind: kindSet, set: set.seal(p.Bytes)}
}

func (p *parser) classNode(c class) *node {
	return &node{kind: kindSet, set: (&charSet{classes: []class{c}}).seal(p.Bytes)}
}

func (p *parser) dot(matchesNewline bool) *node {
	set := &charSet{negated: true}
	if !matchesNewline {
		set.add('\n', '\n')
	}
	return &node{kind: kindSet, set: set.seal(p.Bytes)}
}

// anchor returns the first assertion, or with Multiline the second.
func (p *parser) anchor(ofText, ofLine assertion) *node {
	if p.Multiline {
		return asserting(ofLine)
	}
	return asserting(ofText)
}
