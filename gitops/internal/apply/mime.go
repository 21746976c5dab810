package apply

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/textproto"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/charset"
)

// readHeaders takes the header lines off a mail. Unlike net/mail it accepts what people's patches have:
// a mailbox's "From " line, bytes that are not ASCII, and a body that starts with no blank line.
func readHeaders(text string) (headers textproto.MIMEHeader, body string) {
	headers = textproto.MIMEHeader{}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		if strings.TrimSpace(line) == "" {
			return headers, rest
		}
		key, value, isHeader := strings.Cut(line, ":")
		isHeader = isHeader && key != "" && !strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' })
		if !isHeader && !strings.HasPrefix(strings.TrimPrefix(line, ">"), "From ") {
			break
		}
		pieces := []string{strings.TrimRight(value, " \t\r")}
		for strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "\t") {
			line, rest, _ = strings.Cut(rest, "\n")
			pieces = append(pieces, strings.TrimRight(line[1:], " \t\r"))
		}
		if isHeader {
			headers.Add(key, strings.TrimSpace(strings.Join(pieces, " ")))
		}
		text = rest
	}
	return headers, text
}

// decodeHeader replaces the encoded words of RFC 2047, and returns text in the given encoding.
func decodeHeader(value, encoding string) (string, error) {
	if !strings.Contains(value, "=?") {
		return value, nil
	}
	decoder := mime.WordDecoder{CharsetReader: func(name string, word io.Reader) (io.Reader, error) {
		text, err := io.ReadAll(word)
		if err != nil {
			return nil, err
		}
		converted, err := convert(string(text), name, "UTF-8")
		return strings.NewReader(converted), err
	}}
	value, err := decoder.DecodeHeader(value)
	if err != nil {
		return "", err
	}
	return convert(value, "UTF-8", encoding)
}

// convert leaves text as it is if either encoding is "".
func convert(text, from, to string) (string, error) {
	if from == "" || to == "" || strings.EqualFold(from, to) {
		return text, nil
	}
	converted, err := charset.Convert([]byte(text), from, to)
	return string(converted), err
}

// part is the body of a mail, or of one of its parts, with the transfer encoding undone.
type part struct {
	text, charset string
	flowed        bool
}

// decodeParts returns the parts of a body in order, however they are nested.
func decodeParts(headers textproto.MIMEHeader, body string, depth int) (parts []part, err error) {
	const deepest = 5
	kind, parameters, err := mime.ParseMediaType(cmp.Or(headers.Get("Content-Type"), "text/plain"))
	if err != nil && strings.Contains(strings.ToLower(headers.Get("Content-Type")), "=") {
		return nil, fmt.Errorf("cannot read the Content-Type '%s'", headers.Get("Content-Type"))
	}
	if !strings.HasPrefix(kind, "multipart/") {
		text, err := decodeTransfer(headers.Get("Content-Transfer-Encoding"), body)
		flowed := strings.EqualFold(parameters["format"], "flowed")
		if flowed {
			text = unflow(text, strings.EqualFold(parameters["delsp"], "yes"))
		}
		return []part{{text, parameters["charset"], flowed}}, err
	}
	if depth == deepest {
		return nil, errors.New("Too many boundaries to handle")
	}
	reader := multipart.NewReader(strings.NewReader(body), parameters["boundary"])
	for {
		next, err := reader.NextRawPart()
		if errors.Is(err, io.EOF) {
			return parts, nil
		}
		if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(next)
		if err != nil {
			return nil, fmt.Errorf("a part of the mail is cut short: %w", err)
		}
		// The reader takes the last newline for the boundary's, and a patch needs it.
		inner, err := decodeParts(next.Header, string(text)+"\n", depth+1)
		if err != nil {
			return nil, err
		}
		parts = append(parts, inner...)
	}
}

func decodeTransfer(encoding, body string) (string, error) {
	switch strings.ToLower(encoding) {
	case "base64":
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(body), ""), "="))
		return string(data), err
	case "quoted-printable":
		var kept strings.Builder
		for line := range strings.Lines(body) {
			// The decoder would drop blanks at the end of a line, which in a patch are content.
			text := strings.TrimRight(line, "\r\n")
			if last := len(text) - 1; last >= 0 && (text[last] == ' ' || text[last] == '\t') {
				line = fmt.Sprintf("%s=%02X%s", text[:last], text[last], line[len(text):])
			}
			kept.WriteString(line)
		}
		data, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(kept.String())))
		return string(data), err
	}
	return body, nil
}

// unflow joins the lines that a sender wrapped as RFC 3676 says.
func unflow(text string, dropsSpace bool) string {
	var joined strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimRight(line, "\r\n") == "-- " {
			joined.WriteString(line)
			continue
		}
		line = strings.TrimPrefix(line, " ")
		start, continues := strings.CutSuffix(strings.TrimRight(line, "\r\n"), " ")
		switch {
		case !continues:
			joined.WriteString(line)
		case dropsSpace:
			joined.WriteString(start)
		default:
			joined.WriteString(start + " ")
		}
	}
	return joined.String()
}
