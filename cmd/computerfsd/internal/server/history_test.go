package server

import (
	"path/filepath"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func TestACommandThatCannotBeUndoneSaysSo(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	store, err := sqlfs.Open(filepath.Join(s.dir, "a.db"), sqlfs.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	storetest.Crowd(t, store)
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	const said = `"cannotUndo":true`
	s.want("PUT a/snapshots/s", "", 201, "")
	s.want("POST a/exec", `{"script": "echo 1 > f"}`, 200, said)
	s.want("POST a/exec/stream", `{"script": "echo 2 > f"}`, 200, said)
	s.want("PUT a/files/workspace/f", "3", 200, said)
	s.want("POST a/snapshots/s/restore", "", 200, said)
	s.want("DELETE a/snapshots/s", "", 200, "")
	s.want("DELETE a/files/workspace/links?recursive=true", "", 200, said)
}

func TestTheUndoToolAsksForAnID(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": `
	s.want("POST a/mcp", call+`{"name": "bash", "arguments": {"command": "touch a"}}}`, 200, "id 1, for undo")
	s.want("POST a/mcp", call+`{"name": "undo", "arguments": {}}}`, 200, "undo needs an id")
	s.want("POST a/mcp", call+`{"name": "undo", "arguments": {"id": 1}}}`, 200, "Undid 1.")
}
