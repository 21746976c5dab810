// Package linerange reads the -L of git blame and git log: 3,7 or /start/,+5 or :function.
package linerange

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// Range is the lines from Start up to End, counted from 0.
type Range struct{ Start, End int }

// File is a text in which ranges are found.
type File struct {
	Path  string
	Lines [][]byte
	// Heading tells the lines that start a function.
	Heading func(line []byte) ([]byte, bool)
}

// Resolve returns the lines that some ranges cover, in order and with no overlap. A search in one
// range starts after the range before it. A bad one is fatal.
func (f File) Resolve(specs []string) (ranges []Range) {
	from := 0
	for _, spec := range specs {
		if spec == "" {
			fatal.Check(command.Usagef("-L takes START,END or :FUNCTION"))
		}
		if rest, anchored := strings.CutPrefix(spec, "^"); anchored {
			spec, from = rest, 0
		}
		var next Range
		if name, isFunction := strings.CutPrefix(spec, ":"); isFunction {
			next = f.function(name, from)
		} else {
			next = f.between(spec, from)
		}
		ranges, from = append(ranges, next), next.End
	}
	return Join(ranges)
}

// Join sorts ranges, and makes one of those that touch.
func Join(ranges []Range) (joined []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return a.Start - b.Start })
	for _, next := range ranges {
		if last := len(joined) - 1; last >= 0 && next.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, next.End)
		} else if next.Start < next.End {
			joined = append(joined, next)
		}
	}
	return joined
}

func (f File) search(pattern string, from int, accepts func(line []byte) bool) int {
	compiled, err := regex.Compile(pattern, regex.Options{Syntax: regex.Basic, Multiline: true, OnLimit: fatal.Check})
	for i := from; err == nil && i < len(f.Lines); i++ {
		if compiled.Match(f.Lines[i]) && (accepts == nil || accepts(f.Lines[i])) {
			return i
		}
	}
	if err == nil && accepts != nil {
		err = errors.New("no match")
	}
	fatal.Stopf("-L parameter '%s' starting at line %d: %w", pattern, from+1, cmp.Or(err, errors.New("No match")))
	return 0
}

func (f File) function(name string, from int) Range {
	starts := func(line []byte) bool {
		_, ok := f.Heading(line)
		return ok
	}
	found := Range{Start: f.search(name, from, starts)}
	for found.End = found.Start + 1; found.End < len(f.Lines) && !starts(f.Lines[found.End]); {
		found.End++
	}
	return found
}

// bound reads a line number or a /pattern/, and returns 0 if there is neither.
func (f File) bound(text string, from int) (line int, rest string) {
	if strings.HasPrefix(text, "/") {
		for i := 1; i < len(text); i++ {
			if text[i] == '\\' {
				i++
			} else if text[i] == '/' {
				return f.search(text[1:i], from, nil) + 1, text[i+1:]
			}
		}
	}
	if len(text) > 1 && text[0] == '-' {
		fatal.Stopf("-L invalid line number: %s", text)
	}
	rest = strings.TrimLeft(text, "0123456789")
	if line, _ = strconv.Atoi(text[:len(text)-len(rest)]); line == 0 && rest != text {
		fatal.Stopf("-L invalid line number: 0")
	}
	return line, rest
}

func (f File) between(spec string, from int) Range {
	first, rest := f.bound(spec, from)
	rest = strings.TrimPrefix(rest, ",")
	var last int
	if count, err := strconv.ParseInt(rest, 10, 32); err == nil && (rest[0] == '+' || rest[0] == '-') {
		if count == 0 {
			fatal.Stopf("-L invalid empty range")
		}
		last, rest = max(max(first, 1)+int(count)-cmp.Compare(count, 0), 1), ""
	} else {
		last, rest = f.bound(rest, first)
	}
	if rest != "" {
		fatal.Check(command.Usagef("-L takes START,END or :FUNCTION, not '%s'", spec))
	}
	if last != 0 && last < first {
		first, last = last, first
	}
	if count := len(f.Lines); first > count && count == 1 {
		fatal.Stopf("file %s has only 1 line", f.Path)
	} else if first > count {
		fatal.Stopf("file %s has only %d lines", f.Path, count)
	}
	return Range{max(first, 1) - 1, min(cmp.Or(last, len(f.Lines)), len(f.Lines))}
}
