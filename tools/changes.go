package tools

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/changelist"
)

// A list of changes has up to shownChanges lines, in changesRoom bytes.
const (
	shownChanges = 50
	changesRoom  = 4500
)

// undoNote says how to take a call back, or that there is no way.
func undoNote(result computerfs.Result) string {
	if result.CannotUndo {
		return "this cannot be undone: the workspace has no room for its history"
	}
	return fmt.Sprintf("id %d, for undo", result.ID)
}

func (s toolSet) describeChanges(result computerfs.Result) string {
	switch {
	case result.ChangeCount == 0:
		return ""
	case result.ChangeCount < 0 && result.CannotUndo:
		return "[Which files changed is not known, and " + undoNote(result) + ".]\n"
	case result.ChangeCount < 0:
		return "[Which files changed is not known.]\n"
	}
	for limit := shownChanges; ; limit /= 2 {
		lines, rest := changelist.Shorten(s.workspace.FS(), result.Changes, result.ChangeCount, limit)
		text := []string{"[Files changed (" + undoNote(result) + "):"}
		for _, line := range lines {
			text = append(text, fmt.Sprintf("%s %s%s", line.Kind, line.Path, line.Note()))
		}
		if rest != "" {
			text = append(text, rest)
		}
		if list := strings.Join(text, "\n  ") + "]\n"; len(list) <= changesRoom {
			return list
		}
	}
}
