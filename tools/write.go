package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/sqlfs"
)

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (s toolSet) write() Tool {
	return define(Tool{
		Name:        "write",
		Description: "Write a whole file, making its directories. It replaces what was there. To change a part, use edit.",
	}, []parameter{pathParameter, required("content", "string", "The file's text.")}, s.runWrite)
}

func (s toolSet) runWrite(ctx context.Context, arguments writeArguments) (Output, error) {
	result, err := s.workspace.Change(ctx, "write "+arguments.Path, func(files *sqlfs.FS) error {
		if end := strings.LastIndexByte(strings.TrimRight(arguments.Path, "/"), '/'); end > 0 {
			if err := files.MkdirAll(arguments.Path[:end], 0o777); err != nil {
				return err
			}
		}
		return files.WriteFile(arguments.Path, []byte(arguments.Content), 0o666)
	})
	s.caller.remember(result)
	if err != nil {
		return Output{}, err
	}
	text := fmt.Sprintf("Wrote %d bytes to %s (%s).", len(arguments.Content), arguments.Path, undoNote(result))
	return Output{Text: text}, nil
}
