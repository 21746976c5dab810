package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

const (
	maxLines = 2000
	// pageRoom is what a page may take of an answer. The rest is for the notes.
	pageRoom = maxText - 1000
	// lineBuffer is larger than pageRoom, so that the part of a line that is shown fits in it.
	lineBuffer = 64 << 10
)

type readArguments struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
	Limit  int    `json:"limit"`
}

// read has no output schema, since a tool that has one must always give fields, and an image has none.
func (s toolSet) read() Tool {
	return define(s, Tool{
		Name: "read", ReadOnly: true,
		Description: "Read a text file, up to 2,000 lines or 50 KB at a time, or look at an image.",
	}, []parameter{
		pathParameter,
		optional("offset", "integer", "The first line to read. The file's first is 1."),
		optional("limit", "integer", "How many lines to read."),
	}, s.runRead)
}

func (s toolSet) runRead(ctx context.Context, arguments readArguments) (answer, error) {
	if arguments.Offset < 0 || arguments.Limit < 0 {
		return answer{}, errors.New("offset and limit must be positive; the first line is 1")
	}
	at, err := s.locate(ctx, arguments.Path)
	if err != nil {
		return answer{}, err
	}
	arguments.Path = at.path
	result, err := s.readFile(ctx, arguments)
	result.note(at.note)
	return result, s.withNearPaths(ctx, at.path, err)
}

func (s toolSet) readFile(ctx context.Context, arguments readArguments) (answer, error) {
	file, err := s.workspace.FS().WithContext(ctx).Open(arguments.Path)
	if err != nil {
		return answer{}, err
	}
	defer file.Close()
	attr, err := file.Stat()
	if err != nil {
		return answer{}, err
	}
	raw := bufio.NewReaderSize(file, lineBuffer)
	start, err := raw.Peek(sniffed)
	if err != nil && !errors.Is(err, io.EOF) {
		return answer{}, err
	}
	encoding := encodingOf(start)
	text, err := encoding.decode(start)
	if err != nil {
		return answer{}, err
	}
	kind := http.DetectContentType(start)
	// Text may start as an image does, but no image is text throughout.
	if looksBinary(text) || strings.HasPrefix(kind, "image/") && !isText(text) {
		return s.readBinary(ctx, binaryFile{arguments.Path, kind, attr.Size, raw})
	}
	if len(text) == 0 {
		return answer{fields: fields{"content": ""}, notes: []string{"The file is empty."}}, nil
	}
	if _, err := raw.Discard(len(encoding.mark)); err != nil {
		return answer{}, err
	}
	shown := &page{first: max(arguments.Offset, 1), limit: min(cmp.Or(arguments.Limit, maxLines), maxLines)}
	if err := shown.read(bufio.NewReaderSize(encoding.NewDecoder().Reader(raw), lineBuffer)); err != nil {
		return answer{}, err
	}
	return s.describePage(shown, arguments.Path, encoding), nil
}

// isText reports whether the start of a file is UTF-8, but for a character that it cuts short.
func isText(start []byte) bool {
	if len(start) == sniffed {
		start = start[:characterStart(string(start), len(start)-1)]
	}
	return utf8.Valid(start)
}

// page is some lines of a file, as they are shown.
type page struct {
	first, limit int

	text strings.Builder
	// next is the first line that is not shown, or 0 at the end of the file.
	next int
	// cutAt is how many bytes of the only line are shown, if that is not all of it.
	cutAt int
	// These say which stand-ins the text has.
	hasInvalid, hasControl bool
}

func (p *page) read(reader *bufio.Reader) error {
	for number := 1; ; number++ {
		line, err := readLine(reader)
		switch {
		case err != nil:
			return err
		case len(line) == 0 && number <= p.first:
			return fmt.Errorf("offset %d is past the end: the file has %s", p.first, wording.Count(number-1, "line", "lines"))
		case len(line) == 0:
			return nil
		case number < p.first:
			continue
		}
		text := string(line)
		shown := visible(text)
		isTooLong := p.text.Len()+len(shown) > pageRoom
		if number == p.first+p.limit || number > p.first && isTooLong {
			p.next = number
			return nil
		}
		for len(shown) > pageRoom { // a byte may be shown as three
			text = text[:characterStart(text, min(pageRoom, len(text)*pageRoom/len(shown)))]
			shown, p.cutAt, p.limit = visible(text), len(text), 1
		}
		p.hasInvalid = p.hasInvalid || !utf8.ValidString(text)
		p.hasControl = p.hasControl || strings.ContainsAny(text, "\x00\x1b")
		p.text.WriteString(shown)
	}
}

// readLine returns the next line with its end, or as much of it as the buffer holds.
func readLine(reader *bufio.Reader) ([]byte, error) {
	line, err := reader.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = reader.ReadSlice('\n')
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, err
}

func (s toolSet) describePage(p *page, path string, encoding textEncoding) answer {
	result := answer{body: p.text.String(), fields: fields{"content": p.text.String(), "firstLine": p.first}}
	if p.cutAt > 0 {
		more := "To see another part of it, use grep."
		if encoding.isUTF8() && !s.options.ReadOnly {
			from := p.cutAt + 1
			if p.first == 1 {
				from += len(encoding.mark)
			}
			more = fmt.Sprintf("For more of it, use bash: sed -n %dp %s | tail -c +%d | head -c 40000.",
				p.first, wording.Quote(path), from)
		}
		result.note(fmt.Sprintf("Line %d is truncated at the limit of 50 KB. %s", p.first, more))
	}
	if p.next != 0 {
		result.fields["nextOffset"] = p.next
		result.note(fmt.Sprintf("These are lines %d to %d. To continue, use offset=%d.", p.first, p.next-1, p.next))
	}
	if !encoding.isUTF8() {
		result.fields["encoding"] = encoding.name
	}
	if p.hasControl {
		result.note(fmt.Sprintf("%c stands for an escape byte, and %c for a NUL.", shownEscape, shownNUL))
	}
	if p.hasInvalid {
		result.note(fmt.Sprintf("Each %c is one byte: %s.", shownInvalid, notUTF8))
	}
	return result
}
