// Package regex matches the regular expressions of every program, in each one's dialect.
//
// A pattern is parsed to a tree and compiled to a program. A search first looks for text that
// every match must hold, then runs a lazily built DFA, forwards to find the end of the match and
// backwards to find its start. A backtracker finds the groups, and runs the patterns that no DFA
// can: those with back-references, look-around or atomic groups.
//
// The POSIX dialects give the leftmost longest match, and the others the leftmost first. A byte
// that is not valid UTF-8 is matched only by the same byte in the pattern.
package regex

import (
	"bytes"
	"errors"
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
	"unsafe"
)

// Syntax is a dialect.
type Syntax int

// The dialects. Those up to Fixed are POSIX's, with GNU's extensions and error messages.
const (
	Basic     Syntax = iota // grep, sed, expr
	Extended                // grep -E, sed -E, bash's =~
	Awk                     // Extended with C's escapes and \y, and no back-references
	Emacs                   // find's -regex
	Fixed                   // plain text
	Perl                    // grep -P: \w, \d and \b know ASCII alone
	Oniguruma               // jq: Perl with Unicode classes
	Rust                    // rg: no look-around or back-references
)

func (s Syntax) posix() bool { return s <= Fixed }

// Options say how to read a pattern.
type Options struct {
	Syntax   Syntax
	FoldCase bool
	// Multiline lets ^ and $ match at each newline. In the POSIX dialects it also keeps . and
	// [^a] from matching one, which they otherwise do.
	Multiline bool
	// DotAll and IgnoreSpace are Perl's (?s) and (?x).
	DotAll, IgnoreSpace bool
	// Bytes makes each byte a character, as in the C locale.
	Bytes bool
	// UnicodeClasses lets Perl's \w, \d, \s and \b know more than ASCII.
	UnicodeClasses bool
	// Longest asks a Perl-like dialect for the longest match.
	Longest bool
	// Lenient reads a misplaced * or { as grep does, where regcomp refuses it.
	Lenient bool
	// Strict refuses a ) that closes nothing, as sed does. Both refuse the slip [:space:].
	Strict bool
	// WholeWord wants no word character next to the match, and WholeText nothing at all.
	WholeWord, WholeText bool
	// OnLimit, if set, is called with [ErrLimit] by a search that gives up, and may panic.
	// It is for a caller that cannot ask [Regexp.Err] after each search.
	OnLimit func(err error)
	// Pause, if set, is called every few milliseconds of a hard search, and may panic to end it.
	Pause func()
}

// ErrLimit is why a search gave up. See [Regexp.Err].
var ErrLimit = errors.New("regular expression exceeded the backtracking limit")

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	*compiled
	// idle spares the usual, lone user the cost of the pool.
	idle   atomic.Pointer[machine]
	pool   sync.Pool
	gaveUp atomic.Bool
}

// compiled is the part of a Regexp that never changes.
type compiled struct {
	source   string
	onLimit  func(err error)
	names    []string
	warnings []string
	filter   *filter
	forward  *program
	reverse  func() *program
}

// Compile parses a pattern. The error has the words of the dialect's real engine.
func Compile(pattern string, options Options) (*Regexp, error) {
	return CompileAny([]string{pattern}, options)
}

// CompileAny returns a Regexp that matches what any of the patterns does.
func CompileAny(patterns []string, options Options) (*Regexp, error) {
	tree, parsed, err := parseAny(patterns, options)
	if err != nil {
		return nil, err
	}
	names := parsed.names
	forward, err := compile(tree, len(names), options, false)
	if err != nil {
		return nil, err
	}
	c := &compiled{names: names, warnings: parsed.warnings, forward: forward, filter: newFilter(tree, forward)}
	c.onLimit = options.OnLimit
	c.reverse = sync.OnceValue(func() *program {
		reverse, _ := compile(tree, len(names), options, true) // it is as large as the forward one
		return reverse
	})
	if len(patterns) > 0 {
		c.source = patterns[0]
	}
	return &Regexp{compiled: c}, nil
}

// Clone returns a Regexp with its own caches, which is faster for another goroutine to use.
func (re *Regexp) Clone() *Regexp { return &Regexp{compiled: re.compiled} }

// String returns the (first) pattern.
func (re *Regexp) String() string { return re.source }

// Groups returns the number of capturing groups, not counting the whole match.
func (re *Regexp) Groups() int { return len(re.names) - 1 }

// Names returns each group's name, or "". Index 0 is the whole match.
func (re *Regexp) Names() []string { return re.names }

// Warnings returns what grep says about the slips that [Options.Lenient] lets pass, and gawk
// about an unknown escape.
func (re *Regexp) Warnings() []string { return re.warnings }

// Err returns [ErrLimit] if a search since the last call gave up, and so reported no match.
// Only a pattern with back-references, look-around or atomic groups can.
func (re *Regexp) Err() error {
	if re.gaveUp.Load() && re.gaveUp.Swap(false) {
		return ErrLimit
	}
	return nil
}

// Match reports whether text holds a match.
func (re *Regexp) Match(text []byte) bool {
	from := re.filter.skip(text, 0)
	if from < 0 || re.filter.exact {
		return from >= 0
	}
	m := re.acquire()
	defer re.release(m)
	return m.match(text, from)
}

// MatchString is [Regexp.Match] for a string.
func (re *Regexp) MatchString(text string) bool { return re.Match(view(text)) }

// Locate returns the bounds of the first match that starts at from or later, or -1, -1.
// Anchors see the whole text: ^ does not match at from unless that is 0. It is faster than FindAt.
func (re *Regexp) Locate(text []byte, from int) (start, end int) {
	if from = re.filter.skip(text, from); from < 0 {
		return -1, -1
	}
	if re.filter.exact {
		return from, from + len(re.filter.needles[0].text)
	}
	m := re.acquire()
	defer re.release(m)
	return m.locate(text, from)
}

// LocateString is [Regexp.Locate] for a string.
func (re *Regexp) LocateString(text string, from int) (start, end int) {
	return re.Locate(view(text), from)
}

// FindAt is [Regexp.Locate] with groups. It returns nil, or a start and an end for the match and
// for each group. Those of a group that took no part are -1.
func (re *Regexp) FindAt(text []byte, from int) []int { return re.FindInto(nil, text, from) }

// FindStringAt is [Regexp.FindAt] for a string.
func (re *Regexp) FindStringAt(text string, from int) []int { return re.FindAt(view(text), from) }

// FindInto is [Regexp.FindAt], but reuses the storage of offsets.
func (re *Regexp) FindInto(offsets []int, text []byte, from int) []int {
	if re.Groups() == 0 {
		if start, end := re.Locate(text, from); start >= 0 {
			return append(offsets[:0], start, end)
		}
		return nil
	}
	if from = re.filter.skip(text, from); from < 0 {
		return nil
	}
	m := re.acquire()
	defer re.release(m)
	if !m.capture(text, from) {
		return nil
	}
	return append(offsets[:0], m.backtracker.found[:2*len(re.names)]...)
}

// All yields the matches that do not overlap, as [Regexp.FindAt] gives them, but for an empty
// one that touches the one before. The slice is reused.
func (re *Regexp) All(text []byte) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var offsets []int
		for from, last := 0, -1; from <= len(text); {
			if offsets = re.FindInto(offsets, text, from); offsets == nil {
				return
			}
			start, end := offsets[0], offsets[1]
			if end > last && !yield(offsets) {
				return
			}
			from, last = end, end
			if start == end {
				from += re.Width(text[end:])
			}
		}
	}
}

// Width returns how far to step over an empty match: the size of text's first character, or 1.
func (re *Regexp) Width(text []byte) int {
	if re.forward.bytes || len(text) == 0 {
		return 1
	}
	_, size := utf8.DecodeRune(text)
	return size
}

// FindLine returns the bounds, without the delimiter, of the first line of text that holds a
// match, or -1, -1. It is much faster than asking about each line.
func (re *Regexp) FindLine(text []byte, delimiter byte) (start, end int) {
	m := re.acquire()
	defer re.release(m)
	for ; start < len(text); start = end + 1 {
		at := re.filter.index(text, start)
		if at < 0 {
			break
		}
		start += bytes.LastIndexByte(text[start:at], delimiter) + 1
		if end = at + bytes.IndexByte(text[at:], delimiter); end < at {
			end = len(text)
		}
		if re.filter.exact && at+len(re.filter.needles[0].text) <= end {
			return start, end
		}
		if !re.filter.leading {
			at = start
		}
		if m.match(text[start:end], at-start) {
			return start, end
		}
		if m.backtracker.gaveUp {
			break
		}
	}
	return -1, -1
}

func (re *Regexp) acquire() *machine {
	if m := re.idle.Swap(nil); m != nil {
		return m
	}
	if m, ok := re.pool.Get().(*machine); ok {
		return m
	}
	return newMachine(re.compiled)
}

func (re *Regexp) release(m *machine) {
	if m.backtracker.gaveUp {
		m.backtracker.gaveUp = false
		re.gaveUp.Store(true)
		if re.onLimit != nil {
			re.onLimit(ErrLimit)
		}
	}
	if !re.idle.CompareAndSwap(nil, m) {
		re.pool.Put(m)
	}
}

// view returns a string's bytes, which must not be changed.
func view(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// QuoteMeta returns a pattern, in the Extended or a Perl-like dialect, that matches text as it is.
func QuoteMeta(text string) string {
	var quoted []byte
	for _, c := range []byte(text) {
		if strings.IndexByte(`\.+*?()|[]{}^$`, c) >= 0 {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, c)
	}
	return string(quoted)
}
