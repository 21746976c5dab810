package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/computerfs/computerfs/sqlfs"
)

type undoArguments struct {
	ID int64 `json:"id"`
}

func (s toolSet) undo() Tool {
	return define(Tool{
		Name: "undo",
		Description: "Take back all that one bash, write or edit call did to the files. " +
			"Repeat it to walk further back. It refuses if those files have changed since.",
	}, []parameter{
		optional("id", "integer", "The id that the call gave. The default is the latest that changed something."),
	}, s.runUndo)
}

func (s toolSet) runUndo(ctx context.Context, arguments undoArguments) (Output, error) {
	logged, err := s.workspace.Undo(ctx, arguments.ID, false)
	if _, ok := errors.AsType[*sqlfs.ConflictError](err); ok {
		err = fmt.Errorf("%w. Nothing was changed. Undo the later calls first, or edit the files yourself", err)
	} else if errors.Is(err, fs.ErrNotExist) { // no file is missing, so it is not wrapped
		err = errors.New(err.Error() + ". Give the id that a call gave, or none for the latest")
	}
	return Output{Text: fmt.Sprintf("Undid %d.\n%s", logged.Undoes,
		describeChanges(logged.ID, logged.Changes, logged.ChangeCount))}, err
}
