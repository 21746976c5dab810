package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/sqlfs"
)

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (s toolSet) write() Tool {
	return define(s, Tool{
		Name: "write",
		Description: "Write a whole file, making its directories. It replaces what was there, and keeps that file's " +
			"encoding and line ends. To change a part, use edit.",
		OutputSchema: answering(append(undoFields(), optional("path", "string", ""), optional("size", "integer", ""))...),
	}, []parameter{pathParameter, required("content", "string", "The file's text.")}, s.runWrite)
}

func (s toolSet) runWrite(ctx context.Context, arguments writeArguments) (answer, error) {
	at, err := s.locate(ctx, arguments.Path)
	if err != nil {
		return answer{}, err
	}
	var written answer
	var content []byte
	result, err := s.workspace.Change(ctx, "write "+at.path, func(files *sqlfs.FS) (err error) {
		if err := s.refuseHidden(files, at.path); err != nil {
			return err
		}
		if content, err = inFormOf(startOf(files, at.path), arguments.Content, &written); err != nil {
			return err
		}
		if end := strings.LastIndexByte(strings.TrimRight(at.path, "/"), '/'); end > 0 {
			if err := files.MkdirAll(at.path[:end], 0o777); err != nil {
				return err
			}
		}
		return files.WriteFile(at.path, content, 0o666)
	})
	s.caller.remember(result)
	if err != nil {
		return answer{}, err
	}
	written.body = fmt.Sprintf("Wrote %d bytes to %s (%s).", len(content), at.path, undoNote(result))
	written.fields = fields{"path": at.path, "size": len(content)}
	addUndoFields(written.fields, result)
	written.note(at.note)
	return written, nil
}

// refuseHidden fails for a path in a directory that the built-in backends supply themselves, since no
// script would see a file that is stored there.
func (s toolSet) refuseHidden(files *sqlfs.FS, path string) error {
	if !slices.Contains([]string{"", computerfs.ShellBackend, computerfs.LinuxBackend}, s.options.Backend) {
		return nil
	}
	resolved, _ := files.RealPath(path, sqlfs.MissingAny) // writing reports a path that cannot be resolved
	for _, dir := range []string{"/bin", "/usr/bin", "/dev"} {
		if pathname.IsWithin(resolved, dir) {
			return fmt.Errorf("nothing was written: %s is a system path, and bash would not see a file put there. "+
				"Write it in /workspace or your home directory", dir)
		}
	}
	return nil
}

// startOf returns enough of a file to tell its form, in whole lines. It is nil if none can be read.
func startOf(files *sqlfs.FS, path string) []byte {
	const enough = 1 << 20
	if attr, err := files.Stat(path); err != nil || !attr.Mode.IsRegular() {
		return nil
	}
	file, err := files.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, enough)) // a damaged file can be replaced too
	if len(start) == enough && encodingOf(start).isUTF8() {
		return start[:characterStart(string(start), enough-1)]
	}
	return start
}

// inFormOf returns text with the encoding, the mark and the line ends of the file that it replaces. It
// notes what it has added, and what it could not keep.
func inFormOf(old []byte, text string, result *answer) ([]byte, error) {
	encoding := encodingOf(old)
	oldText, err := encoding.decode(old)
	if err != nil {
		return nil, err
	}
	if looksBinary(oldText) {
		result.note("The old file was binary, or in an unknown encoding. This one is UTF-8.")
		return []byte(text), nil
	}
	if !utf8.Valid(oldText) {
		if strings.ContainsRune(text, shownInvalid) {
			return nil, errors.New("nothing was written: " + notUTF8 + ". Writing " + string(shownInvalid) +
				" in their place would lose them. Use edit, which keeps them")
		}
		result.note("The old file had bytes that are not UTF-8, and its encoding was unknown. This one is UTF-8.")
	}
	text = withLineEndsOf(oldText, withControlsOf(oldText, text), result)
	if encoding.mark != "" {
		text = strings.TrimPrefix(text, byteOrderMark)
		result.note("It is " + encoding.name + " with a BOM, as it was before.")
	}
	return encoding.encode([]byte(text))
}

func withLineEndsOf(old []byte, text string, result *answer) string {
	was, is := lineEndsOf(old), lineEndsOf([]byte(text))
	switch {
	case was == is || was == "" || is == "":
	case was == "CRLF" && is == "LF":
		result.note("Its lines end in CRLF, as they did before. To change that, use bash.")
		return strings.ReplaceAll(text, "\n", "\r\n")
	default:
		result.note(fmt.Sprintf("Its line ends were %s, and are now %s.", was, is))
	}
	return text
}

// lineEndsOf names how a text's lines end, or returns "" if none does.
func lineEndsOf(text []byte) string {
	switch all, crlf := bytes.Count(text, []byte("\n")), bytes.Count(text, []byte("\r\n")); {
	case all == 0 && bytes.Contains(text, []byte("\r")):
		return "CR"
	case all == 0:
		return ""
	case crlf == all:
		return "CRLF"
	case crlf == 0:
		return "LF"
	}
	return "mixed"
}
