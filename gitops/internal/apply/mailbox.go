package apply

import (
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// splitMailbox cuts a mailbox at each "From " line that ends in a time and a year.
func splitMailbox(text string) (mails []string) {
	start, at := 0, 0
	for line := range strings.Lines(text) {
		if at > start && strings.HasPrefix(line, "From ") && strings.Count(line, ":") >= 2 && hasYear(line) {
			mails, start = append(mails, text[start:at]), at
		}
		at += len(line)
	}
	if strings.TrimSpace(text[start:]) != "" {
		mails = append(mails, text[start:])
	}
	return mails
}

func hasYear(line string) bool {
	words := strings.Fields(line)
	year, err := strconv.Atoi(words[len(words)-1])
	return err == nil && year > 90
}

// letter is a mail that carries a commit.
type letter struct {
	headers        map[string]string
	message, patch string
}

// readHeaders takes the header lines off a text.
func (l *letter) readHeaders(text string) string {
	head, body, _ := strings.Cut(text, "\n\n")
	for line := range strings.SplitSeq(strings.NewReplacer("\n ", " ", "\n\t", " ").Replace(head), "\n") {
		key, value, _ := strings.Cut(line, ":")
		if decoded, err := new(mime.WordDecoder).DecodeHeader(value); err == nil {
			value = decoded
		}
		l.headers[strings.ToLower(key)] = strings.TrimSpace(value)
	}
	return body
}

func parseLetter(text string, keepSubject bool) letter {
	l := letter{headers: map[string]string{}}
	body := l.readHeaders(text)
	switch strings.ToLower(l.headers["content-transfer-encoding"]) {
	case "quoted-printable":
		body = string(fatal.Must(io.ReadAll(quotedprintable.NewReader(strings.NewReader(body)))))
	case "base64":
		body = string(fatal.Must(base64.StdEncoding.DecodeString(body)))
	}
	if strings.HasPrefix(body, "From: ") {
		body = l.readHeaders(body)
	}
	end := 0
	for line := range strings.Lines(body) {
		if strings.TrimSpace(line) == "---" && line[0] == '-' || strings.HasPrefix(line, "--- ") ||
			strings.HasPrefix(line, "diff -") || strings.HasPrefix(line, "Index: ") {
			break
		}
		end += len(line)
	}
	subject := l.headers["subject"]
	for !keepSubject {
		_, rest, closed := strings.Cut(subject, "]")
		if strings.HasPrefix(strings.ToLower(subject), "re:") {
			rest = subject[len("re:"):]
		} else if !closed || subject[0] != '[' {
			break
		}
		subject = strings.TrimSpace(rest)
	}
	l.message, l.patch = commit.Tidy(subject+"\n\n"+body[:end], ""), body[end:]
	return l
}

func (l letter) author(git *repo.Session) object.Signature {
	from := l.headers["from"]
	if !strings.Contains(from, "<") {
		from += " <" + from + ">"
	}
	who := object.ParseSignature(from)
	if name, err := strconv.Unquote(who.Name); err == nil {
		who.Name = name
	}
	if who.Email == "" {
		fatal.Stopf("empty ident name (for <>) not allowed")
	}
	var ok bool
	if who.When, ok = git.ParseExactDate(l.headers["date"]); !ok {
		who.When = git.Now()
	}
	return who
}
