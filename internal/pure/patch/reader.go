package patch

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/computerfs/computerfs/internal/pure/diff"
)

// Reader finds the patches in a text, and passes over all else.
type Reader struct {
	// Strict reads as git does: unified hunks only, with no allowance for damage in the mail.
	Strict bool
	// Recount takes a hunk's size from its lines, not its header.
	Recount bool
	// KeepCR leaves carriage returns on the lines of a patch whose header has them too.
	KeepCR bool

	lines [][]byte
	at    int
	file  *File
}

// NewReader reads the patches in text.
func NewReader(text []byte) *Reader { return &Reader{lines: diff.Lines(text)} }

// peek returns a line from here on, without what the mail added, or nil past the end.
func (r *Reader) peek(ahead int) []byte {
	if r.at+ahead >= len(r.lines) {
		return nil
	}
	line := r.lines[r.at+ahead]
	for n := r.file.Indent; n > 0 && len(line) > 1 && (line[0] == ' ' || line[0] == '\t'); n-- {
		line = line[1:]
	}
	if r.file.StrippedCR && bytes.HasSuffix(line, []byte("\r\n")) {
		return append(line[:len(line)-2:len(line)-2], '\n')
	}
	return line
}

func (r *Reader) sees(ahead int, prefix string) bool {
	return bytes.HasPrefix(r.peek(ahead), []byte(prefix))
}

// text returns the current line without its ending.
func (r *Reader) text() string { return strings.TrimRight(string(r.peek(0)), "\r\n") }

func (r *Reader) fault(fault Fault) error {
	return &SyntaxError{Fault: fault, Line: r.at + 1, Text: string(r.peek(0))}
}

// Next returns the next file's patch, or io.EOF. With a [*SyntaxError] it returns what it read.
func (r *Reader) Next() (*File, error) {
	r.file = &File{}
	start, file := r.at, r.file
	for ; r.at < len(r.lines); r.at++ {
		if !r.Strict {
			file.Indent = len(r.lines[r.at]) - len(bytes.TrimLeft(r.lines[r.at], " \t"))
		}
		if r.sees(0, "diff --git ") {
			if err := r.readGitHeader(); err != nil {
				return file, err
			}
			if !r.sees(0, "@@ -") && !file.IsBinary && !file.changesMetadata() {
				*file, r.at = File{}, r.at-1
				continue
			}
		} else if !r.readPlainHeader() {
			continue
		}
		file.Preamble, file.Line = r.lines[start:r.at], r.at+1
		file.StrippedCR = !r.Strict && !r.KeepCR && bytes.HasSuffix(r.lines[max(r.at-1, start)], []byte("\r\n"))
		if r.Strict && !file.Git && (file.Old.Name == "" || file.New.Name == "") {
			return file, r.fault(Headless)
		}
		return file, r.readBody()
	}
	return nil, io.EOF
}

func (f *File) changesMetadata() bool {
	return f.IsRename || f.IsCopy || f.Old.Absent || f.New.Absent || f.Old.Mode != f.New.Mode
}

// readPlainHeader notes what the current line says, and reports whether a hunk starts there.
func (r *Reader) readPlainHeader() bool {
	file, text := r.file, r.text()
	switch {
	case strings.HasPrefix(text, "@@ -"):
		_, ok := parseUnifiedHeader(text)
		return ok || r.at > 0 && r.sees(-1, "+++ ")
	case strings.HasPrefix(text, "+++ "):
		file.New.readPlainName(text[4:], r.Strict)
	case strings.HasPrefix(text, "--- ") && !r.Strict && r.sees(1, "***************"):
		file.New.readName(text[4:], false)
	case strings.HasPrefix(text, "--- "):
		file.Old.readPlainName(text[4:], r.Strict)
	case r.Strict:
	case strings.HasPrefix(text, "***************") && r.sees(1, "*** "):
		file.Format = Context
		return true
	case strings.HasPrefix(text, "*** "):
		file.Old.readName(text[4:], false)
	case strings.HasPrefix(text, "Index:"):
		file.IndexName = strings.TrimSpace(text[6:])
	case r.seesNormalHunk():
		file.Format = Normal
		return true
	}
	return false
}

// trailingStamp is the time that diff -u puts after a name. Mail may have turned its tab into spaces.
var trailingStamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\t| +)((?:\d\d)?\d\d-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?)?)(?:( [-+]\d\d):?(\d\d))?$`)
})

// readPlainName is readName for a header that is not git's. If strict, all before a time is the name.
func (s *Side) readPlainName(text string, strict bool) {
	stamp := trailingStamp().FindStringSubmatch(text)
	if !strict || stamp == nil || strings.HasPrefix(text, `"`) {
		s.readName(text, strict)
		return
	}
	when := ""
	if stamp[0][0] == '\t' { // git believes no other time
		when = "\t" + stamp[1] + stamp[2] + stamp[3]
	}
	s.setName(strings.TrimSuffix(text, stamp[0]), when)
}

// readName reads the rest of a "---" or "+++" line. With no tab in it, a space ends the name
// unless spaces is set.
func (s *Side) readName(text string, spaces bool) {
	text = strings.TrimLeft(text, " ")
	name, rest, quoted := cutQuoted(text)
	if !quoted {
		end := strings.IndexByte(text, '\t')
		if end < 0 && !spaces {
			end = strings.IndexByte(text, ' ')
		}
		name, rest = text, ""
		if end >= 0 {
			name, rest = strings.TrimRight(text[:end], " "), text[end:]
		}
	}
	s.setName(name, rest)
}

func (s *Side) setName(name, stamp string) {
	s.Name, s.Stamp = name, stamp
	when, dated := s.time()
	s.Absent = name == NoFile || dated && when.Unix() == 0
}

// cutQuoted splits off a leading name in C's quotes.
func cutQuoted(text string) (name, rest string, ok bool) {
	quoted, err := strconv.QuotedPrefix(text)
	if err != nil || text[0] != '"' {
		return text, "", false
	}
	name, err = strconv.Unquote(quoted)
	return name, text[len(quoted):], err == nil
}

// splitGitNames splits the two names of a "diff --git" line. Bare names may hold spaces, so the
// split is where both halves name the same file.
func splitGitNames(text string) (old, new string) {
	if old, rest, ok := cutQuoted(text); ok {
		new, _, _ = cutQuoted(strings.TrimLeft(rest, " "))
		return old, new
	}
	if old, rest, ok := strings.Cut(text, ` "`); ok {
		new, _, _ = cutQuoted(`"` + rest)
		return old, new
	}
	for i := range len(text) {
		if text[i] == ' ' {
			old, new = text[:i], text[i+1:]
			if old[strings.IndexByte(old, '/')+1:] == new[strings.IndexByte(new, '/')+1:] {
				return old, new
			}
		}
	}
	if old, new, ok := strings.Cut(text, " b/"); ok {
		return old, "b/" + new
	}
	old, new, _ = strings.Cut(text, " ")
	return old, new
}

func (r *Reader) readGitHeader() error {
	file := r.file
	*file = File{Git: true, Indent: file.Indent}
	file.Old.Name, file.New.Name = splitGitNames(strings.TrimPrefix(r.text(), "diff --git "))
	for r.at++; r.at < len(r.lines) && file.readGitField(r.text()); {
		if r.Strict && hasBadMode(r.text()) {
			return r.fault(BadMode)
		}
		r.at++
	}
	file.IsBinary = r.sees(0, "GIT binary patch") || r.sees(0, "Binary files ")
	return nil
}

// hasBadMode reports whether a line of a git header should end in a mode, and does not.
func hasBadMode(text string) bool {
	kind, value, _ := strings.Cut(text, " mode ")
	_, err := strconv.ParseUint(strings.TrimSpace(value), 8, 32)
	return err != nil && (kind == "old" || kind == "new" || kind == "new file" || kind == "deleted file")
}

func (f *File) readGitField(text string) bool {
	var value string
	is := func(key string) (found bool) {
		value, found = strings.CutPrefix(text, key)
		return found
	}
	mode := func() uint32 {
		number, _ := strconv.ParseUint(strings.TrimSpace(value), 8, 32) // a bad mode says nothing
		return uint32(number)
	}
	switch {
	case is("--- "):
		f.Old.readGitName(value)
	case is("+++ "):
		f.New.readGitName(value)
	case is("old mode "):
		f.Old.Mode = mode()
	case is("new mode "):
		f.New.Mode = mode()
	case is("deleted file mode "):
		f.Old.Mode, f.New.Absent = mode(), true
	case is("new file mode "):
		f.New.Mode, f.Old.Absent = mode(), true
	case is("rename from "), is("copy from "):
		f.Old.Moved, _, _ = cutQuoted(value)
		f.IsRename, f.IsCopy = text[0] == 'r', text[0] == 'c'
	case is("rename to "), is("copy to "):
		f.New.Moved, _, _ = cutQuoted(value)
	case is("similarity index "), is("dissimilarity index "):
		f.Score, _ = strconv.Atoi(strings.TrimSuffix(value, "%"))
	case is("index "):
		var ids string
		ids, value, _ = strings.Cut(value, " ")
		f.Old.ID, f.New.ID, _ = strings.Cut(ids, "..")
		if value != "" {
			f.Old.Mode, f.New.Mode = mode(), mode()
		}
	default:
		return false
	}
	return true
}

// readGitName is readName, but keeps the name from the "diff --git" line for an absent side.
func (s *Side) readGitName(text string) {
	if strings.HasPrefix(text, NoFile) {
		s.Absent = true
	} else {
		s.readName(text, true)
	}
}

func (r *Reader) readBody() error {
	if r.file.IsBinary {
		return r.readBinary()
	}
	for {
		var hunk Hunk
		var err error
		switch format := r.file.Format; {
		case format == Unified && r.sees(0, "@@ -"):
			hunk, err = r.readUnified()
		case format == Context && r.sees(0, "***************"):
			hunk, err = r.readContext()
		case format == Normal && r.seesNormalHunk():
			hunk, err = r.readNormal()
		default:
			return nil
		}
		if err != nil {
			return err
		}
		r.file.Hunks = append(r.file.Hunks, hunk)
	}
}
