package pretty

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/gitops/internal/object"
)

// MailSeparator follows the commit's name on the line that opens a mail. The date never varies.
const MailSeparator = " Mon Sep 17 00:00:00 2001\n"

// IsASCII reports whether text needs no character set to be named.
func IsASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// encodeWords appends text to the start of a header line, as RFC 2047 has it.
func (p *Printer) encodeWords(line, text string, isName bool) string {
	const longest = 76
	opening := "=?" + p.charset() + "?q?"
	var done strings.Builder
	line += opening
	for _, character := range strings.Split(text, "") {
		c := character[0]
		plain := c > ' ' && c < 0x7f && !strings.Contains("=?_", character)
		if isName && !unicode.IsLetter(rune(c)) && !unicode.IsDigit(rune(c)) {
			plain = strings.Contains("!*+-/", character)
		}
		if !plain {
			character = "=" + strings.ReplaceAll(fmt.Sprintf("% X", p.Encode(character)), " ", "=")
		}
		if len(line)+len(character)+len("?=") > longest {
			done.WriteString(line + "?=\n")
			line = " " + opening
		}
		line += character
	}
	return done.String() + line + "?="
}

func (p *Printer) charset() string {
	if p.recodes() {
		return p.Encoding
	}
	return "UTF-8"
}

// Envelope is what a mail has beyond its commit.
type Envelope struct {
	// Prefix comes before the subject.
	Prefix string
	// Headers come last. Sender, if set, sends the mail, whose body then names the author.
	Headers []string
	Sender  *object.Signature
	// RepeatsAuthor names the author in the body even if that is the Sender.
	RepeatsAuthor bool
	// EncodesHeaders keeps the headers to ASCII, and KeepsLines the line breaks of a subject.
	EncodesHeaders, KeepsLines bool
	// DeclaresCharset does so even if the message is ASCII.
	DeclaresCharset bool
}

// Mail returns the headers and the message of the mail that carries a commit.
func (p *Printer) Mail(commit *object.Commit, envelope Envelope) string {
	sender, body := commit.Author, p.mailBody(commit.Message)
	if p.mapsPeople {
		sender = p.mailmap.Map(sender)
	}
	if other := envelope.Sender; other != nil && (envelope.RepeatsAuthor || other.Person() != sender.Person()) {
		sender, body = *other, "From: "+sender.Person()+"\n\n"+body
	}
	lines := []string{
		p.fromHeader(sender, envelope), "Date: " + Named("rfc").Format(commit.Author.When, time.Time{}),
		p.subjectHeader(commit, envelope),
	}
	if envelope.DeclaresCharset || !IsASCII(commit.Message+body) {
		lines = append(lines, "MIME-Version: 1.0", "Content-Type: text/plain; charset="+p.charset(),
			"Content-Transfer-Encoding: 8bit")
	}
	return strings.Join(append(lines, envelope.Headers...), "\n") + "\n\n" + body
}

const longestHeader = 78

func needsEncoding(text string) bool {
	return !IsASCII(text) || strings.Contains(text, "=?") || strings.Contains(text, "\n")
}

func (p *Printer) fromHeader(who object.Signature, envelope Envelope) string {
	var from string
	switch {
	case envelope.EncodesHeaders && needsEncoding(who.Name):
		from = p.encodeWords("From: ", who.Name, true)
	case strings.ContainsAny(who.Name, `()<>[]:;@,."\`):
		from = Wrap(`From: "`+strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(who.Name)+`"`, longestHeader, 0, 1)
	default:
		from = Wrap("From: "+who.Name, longestHeader, 0, 1)
	}
	address := " <" + who.Email + ">"
	if len(from)-strings.LastIndexByte(from, '\n')-1+len(address) > longestHeader {
		from += "\n"
	}
	return from + address
}

func (p *Printer) subjectHeader(commit *object.Commit, envelope Envelope) string {
	subject := commit.Subject()
	if envelope.KeepsLines {
		subject, _, _ = strings.Cut(strings.TrimSpace(commit.Message), "\n\n")
	}
	if envelope.EncodesHeaders && needsEncoding(subject) {
		return p.encodeWords("Subject: "+envelope.Prefix, subject, false)
	}
	return Wrap("Subject: "+envelope.Prefix+subject, longestHeader, 0, 1)
}

// mailBody returns what follows a subject, without trailing space.
func (p *Printer) mailBody(message string) string {
	_, body := object.SplitMessage(message)
	var text strings.Builder
	for line := range strings.Lines(strings.TrimRight(body, " \t\r\n")) {
		line = strings.TrimRight(line, " \t\r\n")
		if p.quotesFrom && strings.HasPrefix(strings.TrimLeft(line, ">"), "From ") {
			text.WriteByte('>')
		}
		text.WriteString(line + "\n")
	}
	return text.String()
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
