// Package trailers finds and adds the lines such as "Signed-off-by: ..." that end a message, as the
// trailer.* settings say, and is git interpret-trailers.
package trailers

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// CutLine follows a comment mark, and ends the part of an edited message that counts.
const CutLine = " ------------------------ >8 ------------------------\n"

// CommentMark returns what starts a comment in a message that is being edited.
func CommentMark(git *repo.Session) string {
	if mark := git.Config().Get("core.commentChar"); mark != "" && !strings.EqualFold(mark, "auto") {
		return mark
	}
	return "#"
}

// BeforeCutLine returns the text above the first line of scissors, or all of it.
func BeforeCutLine(text, mark string) string {
	if at := strings.Index("\n"+text, "\n"+mark+CutLine); at >= 0 {
		return text[:at]
	}
	return text
}

// message is a text in three parts. lines holds each trailer with its continuation lines.
type message struct {
	before string
	lines  []string
	after  string
}

// bodyLength leaves out the comments, blank lines and old-style list of conflicts that end a text.
func (r *rules) bodyLength(text string) (length int) {
	at, inConflicts := 0, false
	for line := range strings.Lines(BeforeCutLine(text, r.mark)) {
		at += len(line)
		switch {
		case line == "\n" || strings.HasPrefix(line, r.mark), inConflicts && line[0] == '\t':
		case line == "Conflicts:\n":
			inConflicts = true
		default:
			length, inConflicts = at, false
		}
	}
	return length
}

// split finds the trailers. They are the last paragraph, unless that is the first, if all its lines
// have the form, or if a quarter do and one of them is git's own or has a setting.
func (r *rules) split(text string) message {
	end := r.bodyLength(text)
	lines := slices.Collect(strings.Lines(text[:end]))
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	last := len(lines)
	for last > 0 && isBlank(lines[last-1]) {
		last--
	}
	first := last
	for first > 0 && !isBlank(lines[first-1]) {
		first--
	}
	var found []string
	keyed, others, known, continues := 0, 0, false, false
	for _, line := range lines[first:last] {
		at := r.separatorIn(line)
		switch {
		case strings.HasPrefix(line, r.mark):
			continues = false
			continue
		case continues && (line[0] == ' ' || line[0] == '\t'):
			found[len(found)-1] += line
			continue
		case strings.HasPrefix(line, "Signed-off-by: "), strings.HasPrefix(line, "(cherry picked from commit "):
			keyed, known, continues = keyed+1, true, true
		case at > 0:
			keyed, known, continues = keyed+1, known || r.find(line[:at]) != nil, true
		default:
			others, continues = others+1, false
		}
		found = append(found, line)
	}
	if first == 0 || keyed == 0 || others > 0 && (!known || 3*keyed < others) {
		return message{before: text[:end], after: text[end:]}
	}
	return message{strings.Join(lines[:first], ""), found, text[end:]}
}

// separatorIn returns where a line's key ends, or -1.
func (r *rules) separatorIn(line string) int { return separatorAmong(line, r.separators) }

func separatorAmong(line, separators string) int {
	spaced := false
	for at, c := range line {
		switch {
		case strings.ContainsRune(separators, c):
			return at
		case !spaced && c < utf8.RuneSelf && (c == '-' || unicode.IsLetter(c) || unicode.IsDigit(c)):
		case at > 0 && (c == ' ' || c == '\t'):
			spaced = true
		default:
			return -1
		}
	}
	return -1
}

// Append adds a line to a message's trailers, or starts a block of them. Comments at the end stay at
// the end. With once set, it does not repeat the last trailer.
func Append(git *repo.Session, text, line string, once bool) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	parts := readRules(git).split(text)
	body := strings.TrimSuffix(text, parts.after)
	switch {
	case len(parts.lines) > 0 && once && parts.lines[len(parts.lines)-1] == line+"\n":
		return text
	case body == "":
		body = "\n\n" // room for a subject
	case len(parts.lines) == 0:
		body += "\n"
	}
	if strings.TrimSpace(parts.after) == "" {
		parts.after = ""
	}
	return body + line + "\n" + parts.after
}
