// Package patch reads patches and fits their hunks to a text, for patch and git apply.
package patch

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// NoFile is the name of the side on which a file does not exist.
const NoFile = "/dev/null"

// Format is the way a patch writes its hunks.
type Format int

// These are the formats of diff -u, diff -c and plain diff.
const (
	Unified Format = iota
	Context
	Normal
)

// Side is what a patch says of a file before or after.
type Side struct {
	// Name is unquoted, and still has its leading directories. It is "" if none was given.
	Name string
	// Stamp is what follows the name, with its leading white space.
	Stamp string
	// Moved is the name on a "rename" or "copy" line, which has no "a/" or "b/".
	Moved string
	// Mode and ID come from git's headers, and are zero without them.
	Mode uint32
	ID   string
	// Absent is set if the file does not exist on this side.
	Absent bool
	// Binary produces this side's content from the other's.
	Binary *Binary
}

// File is the part of a patch that is about one file.
type File struct {
	Format   Format
	Old, New Side
	// IndexName comes from an "Index:" line.
	IndexName string
	// Git is set after a "diff --git" line. The fields down to IsBinary need one.
	Git              bool
	IsRename, IsCopy bool
	// Score is the similarity, or for a rewrite the dissimilarity, in percent.
	Score    int
	IsBinary bool
	Hunks    []Hunk
	// Preamble holds the lines since the last patch, and Line is the number of the next one.
	Preamble [][]byte
	Line     int
	// Indent and StrippedCR say what was taken off each line of a patch that came through mail.
	Indent     int
	StrippedCR bool
	// CutShort is set if a hunk lost the input's last line, for having no newline.
	CutShort bool
}

// Line is a line of a hunk. Its text has a newline unless the file's line has none.
type Line struct {
	Sign byte
	Text []byte
	// Number is its place in the patch.
	Number int
}

// Hunk is a change and its context. The starts count from 1, but an empty side starts at the
// line before it.
type Hunk struct {
	OldStart, OldCount, NewStart, NewCount int
	// Heading is the rest of the header line.
	Heading string
	Lines   []Line
}

// Reversed returns the hunk that undoes h.
func (h Hunk) Reversed() Hunk {
	h.OldStart, h.OldCount, h.NewStart, h.NewCount = h.NewStart, h.NewCount, h.OldStart, h.OldCount
	lines := make([]Line, 0, len(h.Lines))
	var added []Line
	for _, line := range h.Lines {
		switch line.Sign {
		case '-':
			line.Sign = '+'
			added = append(added, line)
		case '+':
			line.Sign = '-'
			lines = append(lines, line)
		default:
			lines, added = append(append(lines, added...), line), added[:0]
		}
	}
	h.Lines = append(lines, added...)
	return h
}

// Reverse turns f into the patch that undoes it.
func (f *File) Reverse() {
	f.Old, f.New = f.New, f.Old
	for i, hunk := range f.Hunks {
		f.Hunks[i] = hunk.Reversed()
	}
}

// Counts returns how many lines the patch adds and removes.
func (f *File) Counts() (added, removed int) {
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			switch line.Sign {
			case '+':
				added++
			case '-':
				removed++
			}
		}
	}
	return added, removed
}

// Before returns the lines that the hunk expects to find.
func (h Hunk) Before() [][]byte {
	lines := make([][]byte, 0, len(h.Lines))
	for _, line := range h.Lines {
		if line.Sign != '+' {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

// Context returns how many unchanged lines open and close the hunk.
func (h Hunk) Context() (leading, trailing int) {
	leading = slices.IndexFunc(h.Lines, func(line Line) bool { return line.Sign != ' ' })
	if leading < 0 {
		return len(h.Lines), 0
	}
	for h.Lines[len(h.Lines)-1-trailing].Sign == ' ' {
		trailing++
	}
	return leading, trailing
}

// Strip removes leading directories from a name, and reports whether it had so many.
func Strip(name string, count int) (string, bool) {
	for ; count > 0; count-- {
		_, rest, found := strings.Cut(name, "/")
		if !found {
			return "", false
		}
		name = strings.TrimLeft(rest, "/")
	}
	return name, name != ""
}

// time returns the time in the side's stamp.
func (s Side) time() (time.Time, bool) {
	for _, layout := range []string{"2006-01-02 15:04:05 -0700", time.ANSIC} {
		if when, err := time.ParseInLocation(layout, strings.TrimSpace(s.Stamp), time.UTC); err == nil {
			return when, true
		}
	}
	return time.Time{}, false
}

// Fault is a way in which a patch cannot be read.
type Fault int

// A hunk is Malformed by a line that does not belong, and Truncated by the end of the input.
// It is Headless if nothing names its file.
const (
	Malformed Fault = iota
	Truncated
	Headless
	// BadMode is a mode in a git header that is not an octal number.
	BadMode
)

// SyntaxError says where a patch cannot be read.
type SyntaxError struct {
	Fault Fault
	Line  int
	Text  string
}

func (e *SyntaxError) Error() string {
	if e.Fault == Truncated {
		return "unexpected end of file in patch"
	}
	return fmt.Sprintf("malformed patch at line %d: %s", e.Line, e.Text)
}
