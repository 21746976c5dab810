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
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

const (
	maxLines = 2000
	maxImage = 5 << 20 // what models take
	// sniffed is how much of a file decides whether it is text.
	sniffed = 8000
)

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

type readArguments struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
	Limit  int    `json:"limit"`
}

func (s toolSet) read() Tool {
	return define(Tool{
		Name: "read", ReadOnly: true,
		Description: "Read a text file, up to 2,000 lines or 50 KB at a time, or look at a PNG, JPEG, GIF or WebP image.",
	}, []parameter{
		pathParameter,
		optional("offset", "integer", "The first line to read. The file's first is 1."),
		optional("limit", "integer", "How many lines to read."),
	}, s.runRead)
}

func (s toolSet) runRead(ctx context.Context, arguments readArguments) (Output, error) {
	if arguments.Offset < 0 || arguments.Limit < 0 {
		return Output{}, errors.New("offset and limit must be positive; the first line is 1")
	}
	file, err := s.workspace.FS().WithContext(ctx).Open(arguments.Path)
	if err != nil {
		return Output{}, err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 64<<10)
	start, err := reader.Peek(sniffed)
	attr, statErr := file.Stat()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	switch kind := http.DetectContentType(start); {
	case err != nil || statErr != nil:
		return Output{}, cmp.Or(err, statErr)
	case len(start) == 0:
		return Output{Text: "[The file is empty.]"}, nil
	case slices.Contains(imageTypes, kind) && attr.Size <= maxImage:
		image, err := io.ReadAll(io.LimitReader(reader, maxImage))
		text := fmt.Sprintf("%s: %s, %d bytes", arguments.Path, kind, len(image))
		return Output{Text: text, Image: image, MIMEType: kind}, err
	case slices.Contains(imageTypes, kind):
		return Output{Text: fmt.Sprintf("[%s is an image (%s) of %d bytes, past the limit of 5 MiB.]",
			arguments.Path, kind, attr.Size)}, nil
	case bytes.IndexByte(start, 0) >= 0:
		return Output{Text: fmt.Sprintf("[%s is a binary file (%s) of %d bytes. In bash, try file, xxd or strings.]",
			arguments.Path, kind, attr.Size)}, nil
	}
	limit := min(cmp.Or(arguments.Limit, maxLines), maxLines)
	text, err := readPage(reader, arguments.Path, max(arguments.Offset, 1), limit)
	return Output{Text: text}, err
}

func readPage(reader *bufio.Reader, path string, first, limit int) (string, error) {
	const room = maxText - 300 // the rest is for the note
	var page strings.Builder
	for number := 1; ; number++ {
		line, cut, err := readLine(reader, room)
		if number >= first && !cut { // so that the page is measured as it is shown
			line = bytes.ToValidUTF8(line, []byte(replacement))
		}
		switch {
		case err != nil:
			return "", err
		case len(line) == 0 && number <= first:
			return "", fmt.Errorf("offset %d is past the end: the file has %d lines", first, number-1)
		case len(line) == 0:
			return page.String(), nil
		case number < first:
		case number == first && cut:
			return fmt.Sprintf("%s\n[Line %d is truncated at the limit of 50 KB. For more of it, use bash: "+
				"sed -n %dp %s | tail -c +%d | head -c 40000. For the next line, use offset=%d.]",
				line, number, number, wording.Quote(path), len(line)+1, number+1), nil
		case number == first+limit || cut || number > first && page.Len()+len(line) > room:
			return fmt.Sprintf("%s[These are lines %d to %d. To continue, use offset=%d.]",
				page.String(), first, number-1, number), nil
		default:
			page.Write(line)
		}
	}
}

// readLine returns up to limit bytes of the next line, with its end, and passes over the rest.
func readLine(reader *bufio.Reader, limit int) (line []byte, cut bool, err error) {
	line, err = reader.ReadSlice('\n')
	if cut = len(line) > limit; cut {
		line = bytes.Clone(line[:limit])
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = reader.ReadSlice('\n')
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, cut, err
}
