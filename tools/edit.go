package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/sqlfs"
)

// maxEdited bounds the file, and the result, of an edit, which holds both in memory.
const maxEdited = 64 << 20

var errTooLarge = errors.New("the file is past edit's limit of 64 MiB; use sed -i in bash")

type editArguments struct {
	Path       string `json:"path"`
	OldText    string `json:"oldText"`
	NewText    string `json:"newText"`
	ReplaceAll bool   `json:"replaceAll"`
}

func (s toolSet) edit() Tool {
	return define(Tool{
		Name: "edit",
		Description: "Replace exact text in a file, and get the diff. The text must occur once, unless replaceAll is set. " +
			"The file's line ends and all its other bytes are kept.",
	}, []parameter{
		pathParameter,
		required("oldText", "string", "The text to replace, with its spaces and enough around it to be unique."),
		required("newText", "string", "What to put in its place."),
		optional("replaceAll", "boolean", "Replace every occurrence."),
	}, s.runEdit)
}

func (s toolSet) runEdit(ctx context.Context, arguments editArguments) (Output, error) {
	if arguments.OldText == "" {
		return Output{}, errors.New("oldText is empty; to make or replace a whole file, use write")
	}
	if arguments.OldText == arguments.NewText {
		return Output{}, errors.New("oldText and newText are the same, so there is nothing to change")
	}
	var before, after []byte
	result, err := s.workspace.Change(ctx, "edit "+arguments.Path, func(files *sqlfs.FS) error {
		if attr, err := files.Stat(arguments.Path); err == nil && attr.Size > maxEdited {
			return errTooLarge
		}
		return files.Rewrite(arguments.Path, func(content []byte) (_ []byte, err error) {
			before = content
			after, err = replace(content, arguments)
			return after, err
		})
	})
	s.caller.remember(result)
	if err != nil {
		return Output{}, err
	}
	// The edit is made, so it is reported even if the caller has given up on the diff.
	hunks, _ := diff.Unified(ctx, arguments.Path, arguments.Path, before, after)
	shown := capture.New(maxText - 500)
	_, _ = shown.Write(hunks)
	return Output{Text: fmt.Sprintf("Edited %s (%s).\n%s", arguments.Path, undoNote(result), shown)}, nil
}

// replace takes a line feed in oldText for either line end. Text that spells out its carriage
// returns is taken as it is.
func replace(content []byte, arguments editArguments) ([]byte, error) {
	old, searched, literal := []byte(arguments.OldText), content, strings.Contains(arguments.OldText, "\r")
	if !literal {
		searched = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	first, count := bytes.Index(searched, old), bytes.Count(searched, old)
	switch {
	case count == 0:
		return nil, errors.New("oldText was not found; read the file again, and copy the text with its exact spaces")
	case !arguments.ReplaceAll && bytes.Contains(searched[first+1:], old):
		return nil, fmt.Errorf("oldText occurs %d times; add the lines around it to make it unique, or set replaceAll",
			max(count, 2))
	case len(content)+count*(len(arguments.NewText)-len(old)) > maxEdited:
		return nil, errTooLarge
	}
	withLF := strings.ReplaceAll(arguments.NewText, "\r\n", "\n")
	withCRLF := strings.ReplaceAll(withLF, "\n", "\r\n")
	// skip moves over the bytes of content that stand for length bytes of the searched text.
	skip := func(from, length int) int {
		for ; length > 0; from, length = from+1, length-1 {
			if !literal && bytes.HasPrefix(content[from:], []byte("\r\n")) {
				from++
			}
		}
		return from
	}
	var edited []byte
	done, ends := 0, lineEnds{content: content}
	for range count {
		gap := bytes.Index(searched, old)
		start := skip(done, gap)
		text := arguments.NewText
		if !literal && ends.isCRLF(start) {
			text = withCRLF
		}
		edited = append(append(edited, content[done:start]...), text...)
		done, searched = skip(start, len(old)), searched[gap+len(old):]
	}
	return append(edited, content[done:]...), nil
}

// lineEnds tells how the lines of a file end, for offsets that only grow.
type lineEnds struct {
	content []byte
	next    int // just past the end of the line last asked about
	crlf    bool
}

// isCRLF reports how the line at offset ends. A last line with no end goes by the one before.
func (l *lineEnds) isCRLF(offset int) bool {
	if offset >= l.next {
		end := offset + bytes.IndexByte(l.content[offset:], '\n')
		l.next = end + 1
		if end < offset {
			end, l.next = bytes.LastIndexByte(l.content, '\n'), len(l.content)
		}
		l.crlf = end > 0 && l.content[end-1] == '\r'
	}
	return l.crlf
}
