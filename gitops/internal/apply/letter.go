package apply

import (
	"net/textproto"
	"slices"
	"strings"
	"unicode"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
)

// reading says how a mail becomes a commit.
type reading struct {
	// keepSubject leaves the subject whole, and keepBrackets those of its brackets that lack "PATCH".
	keepSubject, keepBrackets bool
	scissors, addsID          bool
	// quotedCR is nowarn, warn or strip.
	quotedCR string
	// encoding is what the message is converted to, unless it is "".
	encoding string
}

// letter is a mail that carries a commit.
type letter struct {
	name, email, date string
	message, patch    string
	warnings          []string
}

func (r reading) parse(mail string) (l letter, err error) {
	headers, body := readHeaders(mail)
	parts, err := decodeParts(headers, body, 0)
	if err != nil {
		return l, err
	}
	var prose, patch strings.Builder
	for _, one := range parts {
		if one.flowed {
			l.warnings = append(l.warnings, "Patch sent with format=flowed; space at the end of lines might be lost.")
		}
		if r.quotedCR == "strip" {
			one.text = strings.ReplaceAll(one.text, "\r\n", "\n")
		} else if r.quotedCR == "warn" && strings.Contains(one.text, "\r\n") {
			l.warnings = append(l.warnings, "quoted CRLF detected")
		}
		end := 0
		if patch.Len() == 0 {
			end = proseLength(one.text)
		}
		text, err := convert(one.text[:end], one.charset, r.encoding)
		if err != nil {
			return l, err
		}
		prose.WriteString(text)
		patch.WriteString(one.text[end:])
	}
	text := takeBodyHeaders(r.cut(prose.String()), headers)
	for _, key := range [...]string{"From", "Subject"} {
		value, err := decodeHeader(headers.Get(key), r.encoding)
		if err != nil {
			return l, err
		}
		headers.Set(key, value)
	}
	if id := headers.Get("Message-Id"); r.addsID && id != "" {
		text += "Message-Id: " + id + "\n"
	}
	l.name, l.email = parseSender(headers.Get("From"))
	l.date, l.patch, l.warnings = headers.Get("Date"), patch.String(), slices.Compact(l.warnings)
	l.message = commit.Tidy(r.subject(headers.Get("Subject"))+"\n\n"+text, "")
	return l, nil
}

// proseLength returns where the patch starts.
func proseLength(text string) (length int) {
	for line := range strings.Lines(text) {
		rest, dashed := strings.CutPrefix(line, "---")
		namesFile := len(rest) > 1 && rest[0] == ' ' && !unicode.IsSpace(rune(rest[1]))
		if dashed && (namesFile || strings.TrimSpace(rest) == "") ||
			strings.HasPrefix(line, "diff -") || strings.HasPrefix(line, "Index: ") {
			break
		}
		length += len(line)
	}
	return length
}

// cut drops all down to the last line of scissors, if that is asked for.
func (r reading) cut(text string) string {
	start, at := 0, 0
	for line := range strings.Lines(text) {
		at += len(line)
		if r.scissors && isScissors(strings.TrimSpace(line)) {
			start = at
		}
	}
	return text[start:]
}

// isScissors is true for a line such as "-- >8 -- cut here --": over a third of it is a perforation
// of dashes and scissors, and less than half of that is blank.
func isScissors(line string) bool {
	marked := strings.NewReplacer(">8", "--", "8<", "--", ">%", "--", "%<", "--").Replace(line)
	perforation, gaps, inside := 0, 0, false
	for _, c := range marked {
		switch {
		case c == '-':
			perforation, inside = perforation+1, true
		case !unicode.IsSpace(c):
			inside = false
		case inside:
			perforation, gaps = perforation+1, gaps+1
		}
	}
	return marked != line && len(line) >= 8 && len(line) < 3*perforation && 2*gaps < perforation
}

// takeBodyHeaders lets the lines that open a body override the mail's author, date and subject.
func takeBodyHeaders(text string, headers textproto.MIMEHeader) string {
	text = strings.TrimLeft(text, "\r\n")
	for seen := map[string]bool{}; ; {
		line, rest, _ := strings.Cut(text, "\n")
		key, value, _ := strings.Cut(line, ":")
		key = textproto.CanonicalMIMEHeaderKey(key)
		switch {
		case strings.HasPrefix(line, ">From ") && strings.HasSuffix(line+"\n", pretty.MailSeparator):
			text = rest
			continue
		case strings.HasPrefix(line, "[PATCH] "):
			key, value = "Subject", line
		case key != "From" && key != "Subject" && key != "Date", seen[key], key == line:
			return text
		}
		for strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "\t") {
			line, rest, _ = strings.Cut(rest, "\n")
			value += line
		}
		headers.Set(key, strings.TrimSpace(value))
		seen[key], text = true, rest
	}
}

// subject drops "Re:" and brackets from the start of a subject.
func (r reading) subject(text string) string {
	if r.keepSubject {
		return text
	}
	kept := ""
	for {
		text = strings.TrimLeft(text, " \t:")
		inside, rest, closed := strings.Cut(text, "]")
		switch {
		case len(text) > len("re:") && strings.EqualFold(text[:len("re:")], "re:"):
			rest = text[len("re:"):]
		case !closed || text[0] != '[':
			return squeeze(kept + text)
		case r.keepBrackets && !strings.Contains(inside, "PATCH"):
			kept += inside + "]"
			if strings.HasPrefix(rest, " ") {
				kept += " "
			}
		}
		text = rest
	}
}

// squeeze leaves one space between words. Other kinds of space than ASCII's are content.
func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }), " ")
}

// parseSender reads "Name <address>" and "address (Name)". The address stands in for a name that is
// missing or unlikely.
func parseSender(from string) (name, email string) {
	from = unquoteName(squeeze(from))
	before, after, hasAddress := strings.Cut(from, "@")
	if hasAddress {
		start, end := strings.LastIndexAny(before, " <")+1, strings.IndexAny(after+" ", " >")
		email = before[start:] + "@" + after[:end]
		name = squeeze(strings.TrimSuffix(before[:start], "<") + " " + strings.TrimPrefix(after[end:], ">"))
	} else if name, email, hasAddress = strings.Cut(from, "<"); hasAddress {
		name, email = squeeze(name), strings.TrimSuffix(email, ">")
	}
	if strings.HasPrefix(name, "(") && strings.HasSuffix(name, ")") {
		name = name[1 : len(name)-1]
	}
	if name == "" || len(name) > 60 || strings.ContainsAny(name, "@<>") {
		name = email
	}
	return name, email
}

// unquoteName drops the double quotes around a name, and the backslashes in it or in a comment.
func unquoteName(from string) string {
	var plain []byte
	quoted, depth := false, 0
	for i := 0; i < len(from); i++ {
		switch c := from[i]; {
		case c == '\\' && (quoted || depth > 0) && i+1 < len(from):
			i++
		case c == '"' && depth == 0:
			quoted = !quoted
			continue
		case c == '(' && !quoted:
			depth++
		case c == ')' && depth > 0:
			depth--
		}
		plain = append(plain, from[i])
	}
	return string(plain)
}
