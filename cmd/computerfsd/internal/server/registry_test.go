package server

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAWorkspaceWhoseFileIsMovedAwayStartsAfresh(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("POST a/exec", `{"script": "echo old > old"}`, 200, `"exitCode":0`)
	if err := os.Rename(filepath.Join(s.dir, "a.db"), filepath.Join(s.dir, "b.db")); err != nil {
		t.Fatal(err)
	}
	s.want("GET b/files/workspace/old", "", 200, "old")
	s.want("POST a/exec", `{"script": "echo new > new; ls"}`, 200, `"stdout":"new\n"`)
}

func TestAWorkspaceWhoseSideFileIsRemovedIsOpenedAgain(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	for _, suffix := range []string{"-lock", "-shm", "-wal"} {
		s.want("PUT a/files/workspace/"+suffix, "kept", 200, "")
		if err := os.Remove(filepath.Join(s.dir, "a.db"+suffix)); err != nil {
			t.Fatal(err)
		}
		s.want("POST a/exec", `{"script": "cat ./`+suffix+`"}`, 200, `"stdout":"kept"`)
	}
}

func TestAWorkspaceWhoseFileIsDeletedIsGone(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	path := filepath.Join(s.dir, "a.db")
	s.want("POST a/exec", `{"script": "echo old > old"}`, 200, `"exitCode":0`)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	s.want("GET a/files/workspace/old", "", 404, "does not exist")
	s.want("POST a/exec", `{"script": "echo new > new; ls"}`, 200, `"stdout":"new\n"`)
	s.want("GET a/files/workspace/new", "", 200, "new")

	// The deleted file's last writes wait, in case it was only moved to another disk.
	strays, _ := filepath.Glob(path + "?*-????????????????")
	for _, stray := range strays {
		if err := os.Remove(stray); err != nil {
			t.Fatal(err)
		}
	}
}
