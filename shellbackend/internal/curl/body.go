package curl

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// maxHeld bounds an input that must be held in memory. A file that is sent as it is has no limit.
const maxHeld = 256 << 20

// field is the value of one option that adds to the body or the query.
type field struct {
	kind fieldKind
	text string
}

type fieldKind int

const (
	fieldText fieldKind = iota
	fieldBinary
	fieldRaw
	fieldEncoded
	fieldJSON
)

// body is what a request sends. It can be sent again after a redirect, unless it is a stream.
type body struct {
	contentType string
	pieces      []piece
	stream      io.Reader
}

// piece is some text, or the first size bytes of a file.
type piece struct {
	text, file string
	size       int64
}

func (b *body) addText(text string) {
	b.pieces = append(b.pieces, piece{text: text, size: int64(len(text))})
}

func (b *body) length() (total int64) {
	for _, piece := range b.pieces {
		total += piece.size
	}
	return total
}

func unreadable(name string, err error) error {
	return fail(codeRead, "Failed to open/read local data from %s: %s", wording.Quote(name), wording.Reason(err))
}

// readAll returns the content of a file, or of the standard input for "-".
func (s *session) readAll(name string) (string, error) {
	input, err := s.env.Open(name)
	if err != nil {
		return "", unreadable(name, err)
	}
	defer input.Close()
	var content strings.Builder
	if _, err := io.Copy(&content, io.LimitReader(input, maxHeld+1)); err != nil {
		return "", unreadable(name, err)
	}
	if content.Len() > maxHeld {
		return "", fail(codeRead, "%s is over the limit of %d MiB: send it with -T", wording.Quote(name), maxHeld>>20)
	}
	return content.String(), nil
}

func (s *session) addFile(to *body, name string) error {
	if attr, err := s.env.FS.Stat(name); err == nil && attr.Mode.IsRegular() && name != "-" {
		to.pieces = append(to.pieces, piece{file: name, size: attr.Size})
		return nil
	}
	content, err := s.readAll(name)
	to.addText(content)
	return err
}

func (s *session) writeBody(to io.Writer, sent *body) error {
	for _, piece := range sent.pieces {
		if err := s.writePiece(to, piece); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) writePiece(to io.Writer, piece piece) error {
	if piece.file == "" {
		_, err := io.WriteString(to, piece.text)
		return err
	}
	file, err := s.env.FS.Open(piece.file)
	if err != nil {
		return unreadable(piece.file, err)
	}
	defer file.Close()
	n, err := io.Copy(to, io.LimitReader(file, piece.size))
	if err == nil && n < piece.size {
		return unreadable(piece.file, io.ErrUnexpectedEOF)
	}
	return err
}

// joinFields builds the body of -d and its relatives.
func (s *session) joinFields(fields []field) (*body, error) {
	joined := &body{contentType: "application/x-www-form-urlencoded"}
	for _, field := range fields {
		if joined.length() > 0 && field.kind != fieldJSON {
			joined.addText("&")
		}
		if err := s.addField(joined, field); err != nil {
			return nil, err
		}
	}
	return joined, nil
}

func (s *session) addField(to *body, field field) (err error) {
	text := field.text
	switch name, fromFile := strings.CutPrefix(text, "@"); {
	case field.kind == fieldEncoded:
		text, err = s.encodeField(text)
	case !fromFile || field.kind == fieldRaw:
	case field.kind == fieldText:
		text, err = s.readAll(name)
		text = strings.NewReplacer("\r", "", "\n", "").Replace(text)
	default:
		return s.addFile(to, name)
	}
	to.addText(text)
	return err
}

// encodeField reads TEXT, [NAME]=TEXT or [NAME]@FILE.
func (s *session) encodeField(text string) (_ string, err error) {
	name, content, found := strings.Cut(text, "=")
	if !found {
		if name, content, found = strings.Cut(text, "@"); !found {
			name, content = "", text
		} else if content, err = s.readAll(content); err != nil {
			return "", err
		}
	}
	if name != "" {
		name += "="
	}
	return name + url.QueryEscape(content), nil
}

// queryOf returns fields as they go in a URL.
func (s *session) queryOf(fields []field) (string, error) {
	joined, err := s.joinFields(fields)
	if err != nil {
		return "", err
	}
	if joined.length() > maxHeld {
		return "", fail(codeURL, "the query is over the limit of %d MiB", maxHeld>>20)
	}
	var query bytes.Buffer
	err = s.writeBody(&query, joined)
	return query.String(), err
}

// buildForm builds the multipart body of -F.
func (s *session) buildForm() (*body, error) {
	boundary := strings.Repeat("-", 24) + strings.ToLower(rand.Text()[:16])
	form := &body{contentType: "multipart/form-data; boundary=" + boundary}
	for _, field := range s.form {
		form.addText("--" + boundary + "\r\n")
		if err := s.addPart(form, field); err != nil {
			return nil, err
		}
		form.addText("\r\n")
	}
	form.addText("--" + boundary + "--\r\n")
	return form, nil
}

func (s *session) addPart(form *body, field field) error {
	name, value, found := strings.Cut(field.text, "=")
	if !found {
		return fail(codeUsage, "option -F: %s is not NAME=VALUE", wording.Quote(field.text))
	}
	var source, filename, contentType string
	if field.kind != fieldRaw {
		if strings.HasPrefix(value, "@") || strings.HasPrefix(value, "<") {
			source, value = value[:1], value[1:]
		}
		value, filename, contentType = partParameters(value)
	}
	if source == "@" {
		filename = cmp.Or(filename, path.Base(value))
		contentType = cmp.Or(contentType, guessType(filename), guessType(value), "application/octet-stream")
	}
	escape := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A").Replace
	head := fmt.Sprintf(`Content-Disposition: form-data; name="%s"`, escape(name))
	if filename != "" {
		head += fmt.Sprintf(`; filename="%s"`, escape(filename))
	}
	if contentType != "" {
		head += "\r\nContent-Type: " + contentType
	}
	form.addText(head + "\r\n\r\n")
	if source != "" {
		return s.addFile(form, value)
	}
	form.addText(value)
	return nil
}

// partParameters reads VALUE;type=TYPE;filename=NAME. A value in double quotes may hold semicolons.
func partParameters(text string) (value, filename, contentType string) {
	value, rest, _ := strings.Cut(text, ";")
	if quoted, ok := strings.CutPrefix(text, `"`); ok && strings.Contains(quoted, `"`) {
		value, rest, _ = strings.Cut(quoted, `"`)
	}
	for parameter := range strings.SplitSeq(rest, ";") {
		switch key, setting, _ := strings.Cut(strings.TrimSpace(parameter), "="); {
		case key == "filename":
			filename = strings.Trim(setting, `"`)
		case key == "type":
			contentType = setting
		case contentType != "":
			contentType += ";" + parameter
		}
	}
	return value, filename, contentType
}

// guessType knows the few extensions that curl does.
func guessType(name string) string {
	switch extension := strings.TrimPrefix(strings.ToLower(path.Ext(name)), "."); extension {
	case "gif", "png", "jpeg":
		return "image/" + extension
	case "jpg":
		return "image/jpeg"
	case "svg":
		return "image/svg+xml"
	case "txt":
		return "text/plain"
	case "htm", "html":
		return "text/html"
	case "pdf", "xml":
		return "application/" + extension
	}
	return ""
}
