package tools_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/tools"
)

func TestUndoWithNoIDWalksBackThroughTheCallersOwnChanges(t *testing.T) {
	mine := connect(t, "touch before")
	theirs := connectTo(t, mine.workspace, tools.Options{})
	mine.want("undo", `{}`, `!undo needs an id…"id N, for undo"…`)
	mine.want("write", `{"path": "a", "content": "1"}`, "…(id 2, for undo).")
	theirs.want("write", `{"path": "b", "content": "1"}`, "…(id 3, for undo).")
	mine.want("edit", `{"path": "a", "oldText": "1", "newText": "2"}`, "…(id 4, for undo)…")
	mine.want("bash", `{"command": "touch /tmp/scratch"}`, "…(id 5, for undo)…")
	theirs.want("bash", `{"command": "touch c"}`, "…(id 6, for undo)…")
	mine.want("undo", `{}`, "Undid 4.…(id 7, for undo)…")
	mine.want("undo", `{"id": 7}`, "Undid 7.…")
	mine.want("undo", `{}`, "Undid 4.…")
	mine.want("undo", `{}`, "Undid 2.…")
	mine.want("undo", `{}`, "!there is nothing to undo among your own calls…")
	mine.want("bash", `{"command": "ls . /tmp"}`, ".:\nb\nbefore\nc\n\n/tmp:\nscratch\n")
	theirs.want("undo", `{}`, "Undid 6.…")
}

func TestSharedToolsAskForAnID(t *testing.T) {
	c := connectTo(t, connect(t, "").workspace, tools.Options{Shared: true})
	c.want("write", `{"path": "a", "content": "1"}`, "…(id 2, for undo).")
	c.want("undo", `{}`, "!undo needs an id here…")
	c.want("undo", `{"id": 2}`, "Undid 2.…")
}

func TestACallThatCannotBeUndoneOffersNoID(t *testing.T) {
	c := connect(t, "")
	storetest.Crowd(t, c.workspace)
	const note = "(this cannot be undone: the workspace has no room for its history)"
	c.want("edit", `{"path": "f", "oldText": "old", "newText": "new"}`, "Edited f "+note+".\n…")
	c.want("write", `{"path": "f", "content": "1"}`, "Wrote 1 bytes to f "+note+".")
	c.want("bash", `{"command": "rm -r links"}`, "…[Files changed "+note+":\n  deleted /workspace/links (and 1500 inside)]\n")
	c.want("undo", `{}`, "!command 4 is no longer kept…")
}

func TestALongListOfChangesShowsTheDeletion(t *testing.T) {
	c := connect(t, "touch precious")
	c.want("bash", `{"command": "touch {1..300}; rm precious"}`,
		"…\n  deleted /workspace/precious\n  and 251 more, of 301 changes in all]\n")
}
