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

func undoFields() []parameter {
	return []parameter{optional("id", "integer", "The call's id, for undo."), optional("cannotUndo", "boolean", "")}
}

func addUndoFields(to fields, result computerfs.Result) {
	if result.CannotUndo {
		to["cannotUndo"] = true
	} else {
		to["id"] = result.ID
	}
}

func changeFields() []parameter {
	return append(undoFields(),
		optional("changeCount", "integer", "All the changed paths, of which changes may show fewer."),
		listOf("changes", "", optional("path", "string", ""), optional("kind", "string", ""),
			optional("more", "string", "The other changes that this one stands for.")))
}

// addChanges adds the files that a call changed to its answer.
func (s toolSet) addChanges(to *answer, result computerfs.Result) {
	switch {
	case result.ChangeCount == 0:
		return
	case result.ChangeCount < 0 && result.CannotUndo:
		to.note("Which files changed is not known, and " + undoNote(result) + ".")
		return
	case result.ChangeCount < 0:
		to.note("Which files changed is not known.")
		return
	}
	addUndoFields(to.fields, result)
	to.fields["changeCount"] = result.ChangeCount
	for limit := shownChanges; to.changes == "" || len(to.changes) > changesRoom; limit /= 2 {
		lines, rest := changelist.Shorten(s.workspace.FS(), result.Changes, result.ChangeCount, limit)
		text := []string{"[Files changed (" + undoNote(result) + "):"}
		changes := []fields{}
		for _, line := range lines {
			text = append(text, fmt.Sprintf("%s %s%s", line.Kind, line.Path, line.Note()))
			change := fields{"path": visible(line.Path), "kind": line.Kind}
			if more := strings.Trim(line.Note(), " ()"); more != "" {
				change["more"] = visible(more)
			}
			changes = append(changes, change)
		}
		if rest != "" {
			text = append(text, rest)
		}
		to.changes, to.fields["changes"] = strings.Join(text, "\n  ")+"]\n", changes
	}
}
