package pretty

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/cells"
)

// MailSeparator follows the commit's name on the line that opens a mail. The date never varies.
const MailSeparator = " Mon Sep 17 00:00:00 2001\n"

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// encodeWords appends text to the start of a header line, as RFC 2047 has it.
func encodeWords(line, text string, isName bool) string {
	const longest, opening = 76, "=?UTF-8?q?"
	var done strings.Builder
	line += opening
	for _, character := range strings.Split(text, "") {
		c := character[0]
		plain := c > ' ' && c < 0x7f && !strings.Contains("=?_", character)
		if isName && !unicode.IsLetter(rune(c)) && !unicode.IsDigit(rune(c)) {
			plain = strings.Contains("!*+-/", character)
		}
		if !plain {
			character = "=" + strings.ReplaceAll(fmt.Sprintf("% X", character), " ", "=")
		}
		if len(line)+len(character)+len("?=") > longest {
			done.WriteString(line + "?=\n")
			line = " " + opening
		}
		line += character
	}
	return done.String() + line + "?="
}

// MailHeader returns the header lines of the mail that carries a commit, ending with more.
func MailHeader(commit *object.Commit, subjectPrefix string, more []string) string {
	const longest = 78
	from, subject := "From: "+commit.Author.Name, commit.Subject()
	if name := commit.Author.Name; !isASCII(name) {
		from = encodeWords("From: ", name, true)
	} else if strings.ContainsAny(name, `()<>[]:;@,."\`) {
		from = `From: "` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(name) + `"`
	}
	if !isASCII(subject) || strings.Contains(subject, "=?") {
		subject = encodeWords("Subject: "+subjectPrefix, subject, false)
	} else {
		subject = Wrap("Subject: "+subjectPrefix+subject, longest, 0, 1)
	}
	address := " <" + commit.Author.Email + ">"
	if len(from)-strings.LastIndexByte(from, '\n')-1+len(address) > longest {
		from += "\n"
	}
	lines := []string{from + address, "Date: " + Named("rfc").Format(commit.Author.When, time.Time{}), subject}
	return strings.Join(slices.Concat(lines, CharsetHeaders(commit.Message), more), "\n") + "\n"
}

// CharsetHeaders returns the headers that a mail with this text needs, which are none for ASCII.
func CharsetHeaders(text string) []string {
	if isASCII(text) {
		return nil
	}
	return []string{"MIME-Version: 1.0", "Content-Type: text/plain; charset=UTF-8", "Content-Transfer-Encoding: 8bit"}
}

// MailBody returns what follows a commit's subject, without trailing space.
func MailBody(commit *object.Commit) string {
	_, body := object.SplitMessage(commit.Message)
	var text strings.Builder
	for line := range strings.Lines(strings.TrimRight(body, " \t\r\n")) {
		text.WriteString(strings.TrimRight(line, " \t\r\n") + "\n")
	}
	return text.String()
}

// Wrap breaks lines at spaces to fit a width, unless it is 0, and indents the first line and the
// rest. A line that starts with a letter or digit is joined to the one before.
func Wrap(text string, width, firstIndent, indent int) string {
	var wrapped strings.Builder
	margin, column := firstIndent, -1
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		joins := width > 0 && column > 0 && line != "" && (unicode.IsLetter(rune(line[0])) || unicode.IsDigit(rune(line[0])))
		if !joins && column >= 0 {
			wrapped.WriteByte('\n')
			column = 0
		}
		if line == "" {
			column = 0
			continue
		}
		for i, word := range strings.Split(line, " ") {
			size := cells.Width(word)
			if column > 0 && (width <= 0 || column+1+size <= width) {
				wrapped.WriteString(" " + word)
				column += 1 + size
				continue
			}
			if column > 0 {
				if joins && i == 0 {
					wrapped.WriteByte(' ') // git has put it in before it sees that the word is too long
				}
				wrapped.WriteByte('\n')
			}
			wrapped.WriteString(strings.Repeat(" ", margin) + word)
			column, margin = max(margin+size, 1), indent
		}
	}
	if strings.HasSuffix(text, "\n") {
		wrapped.WriteByte('\n')
	}
	return wrapped.String()
}

// FileName makes a subject fit for the name of a file, as %f does.
func FileName(subject string) string {
	words := strings.FieldsFunc(subject, func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '_'
	})
	name := strings.Join(words, "-")
	for strings.Contains(name, "..") {
		name = strings.ReplaceAll(name, "..", ".")
	}
	return strings.TrimRight(name, ".-")
}
