package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// maxEdited bounds the file, and the result, of an edit, which holds both in memory.
	maxEdited = 64 << 20
	// maxEditWork bounds the file's size times the count of edits, since other writers wait for them.
	maxEditWork = 2 * maxEdited
)

var errTooLarge = errors.New("the file exceeds edit's limit of 64 MiB; use sed -i in bash")

type editArguments struct {
	Path       string        `json:"path"`
	OldText    string        `json:"oldText"`
	NewText    *string       `json:"newText"`
	ReplaceAll bool          `json:"replaceAll"`
	Edits      []replacement `json:"edits"`
}

func (s toolSet) edit() Tool {
	const oldText = "The text to replace, with its spaces and enough around it to be unique."
	const newText = "What to put in its place."
	replaceAll := optional("replaceAll", "boolean", "Replace every occurrence.")
	return define(s, Tool{
		Name: "edit",
		Description: "Replace exact text in a file, and get the diff. The text must occur once, unless replaceAll is set. " +
			"Give oldText and newText, or several as edits. The file's encoding, line ends and other bytes are kept.",
		OutputSchema: answering(append(undoFields(),
			optional("path", "string", ""), optional("replacements", "integer", ""), optional("diff", "string", ""))...),
	}, []parameter{
		pathParameter, optional("oldText", "string", oldText), optional("newText", "string", newText), replaceAll,
		listOf("edits", "Several edits, each made on the result of the one before. If one fails, none is made.",
			required("oldText", "string", oldText), required("newText", "string", newText), replaceAll),
	}, s.runEdit)
}

// replacements returns the edits to make.
func (a editArguments) replacements() ([]replacement, error) {
	hasOne := a.OldText != "" || a.NewText != nil && *a.NewText != "" || a.ReplaceAll
	switch {
	case len(a.Edits) > 0 && hasOne:
		return nil, errors.New("give either edits, or oldText, newText and replaceAll; not both")
	case len(a.Edits) > 0:
		return a.Edits, nil
	case a.NewText == nil:
		return nil, errors.New("newText is missing; give oldText and newText, or edits. To delete text, newText is empty")
	}
	return []replacement{{a.OldText, *a.NewText, a.ReplaceAll}}, nil
}

func (s toolSet) runEdit(ctx context.Context, arguments editArguments) (answer, error) {
	edits, err := arguments.replacements()
	if err != nil {
		return answer{}, err
	}
	at, err := s.locate(ctx, arguments.Path)
	if err != nil {
		return answer{}, err
	}
	work := &editing{edits: edits}
	result, err := s.workspace.Change(ctx, "edit "+at.path, func(files *sqlfs.FS) error {
		if attr, err := files.Stat(at.path); err == nil && attr.Size > maxEdited {
			return errTooLarge
		}
		return files.Rewrite(at.path, work.rewrite)
	})
	s.caller.remember(result)
	if err != nil {
		return answer{}, s.withNearPaths(ctx, at.path, err)
	}
	// The edit is made, so it is reported even if the caller has given up on the diff.
	hunks, _ := diff.Unified(ctx, at.path, at.path, work.before, work.after)
	shown := capture.New(maxText - 1000)
	_, _ = shown.Write([]byte(visible(string(hunks))))
	edited := answer{
		body:   fmt.Sprintf("Edited %s (%s).\n%s", at.path, undoNote(result), shown),
		fields: fields{"path": at.path, "replacements": work.count, "diff": shown.String()},
	}
	addUndoFields(edited.fields, result)
	edited.note(at.note)
	return edited, nil
}

// editing is one call's work on a file.
type editing struct {
	edits []replacement
	// before and after are the file's text.
	before, after []byte
	count         int
}

func (e *editing) rewrite(content []byte) (_ []byte, err error) {
	if len(e.edits)*len(content) > maxEditWork {
		return nil, fmt.Errorf("for a file of this size, the limit is %d edits in a call", maxEditWork/len(content))
	}
	encoding := encodingOf(content)
	if e.before, err = encoding.decode(content); err != nil {
		return nil, err
	}
	if looksBinary(e.before) {
		return nil, errors.New("the file is binary, or in an unknown encoding, such as UTF-16 with no BOM. " +
			"If it is text, convert it with iconv in bash")
	}
	if again, err := encoding.encode(e.before); err != nil || !bytes.Equal(again, content) {
		return nil, fmt.Errorf("the file starts with the BOM of %s, but is not valid in that encoding, "+
			"so an edit would lose some of its bytes", encoding.name)
	}
	e.after, e.count = e.before, 0
	for i, edit := range e.edits {
		var count int
		e.after, count, err = edit.apply(e.after, encoding.mark != "")
		if err != nil && len(e.edits) > 1 {
			return nil, fmt.Errorf("nothing was changed, as edit %d of %d failed: %w", i+1, len(e.edits), err)
		}
		if err != nil {
			return nil, err
		}
		e.count += count
	}
	return encoding.encode(e.after)
}
