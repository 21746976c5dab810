package server

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/computerfs/computerfs"
)

// plantDamaged gives the server a workspace in whose file every copy of some text is spoilt.
func (s testServer) plantDamaged(name, text string) {
	s.Helper()
	check := func(err error) {
		s.Helper()
		if err != nil {
			s.Fatal(err)
		}
	}
	sound := filepath.Join(s.TempDir(), "sound.db")
	workspace, err := computerfs.Open(sound, nil)
	check(err)
	_, err = workspace.Exec(s.Context(), computerfs.Request{
		Script: "mkdir good bad; echo fine > good/a; seq 30000 > bad/some-long-name",
	})
	check(err)
	check(workspace.Close())
	image, err := os.ReadFile(sound)
	check(err)
	if !bytes.Contains(image, []byte(text)) {
		s.Fatalf("the workspace file does not hold %q", text)
	}
	image = bytes.ReplaceAll(image, []byte(text), []byte("X"+text[1:]))
	check(os.WriteFile(filepath.Join(s.dir, name+".db"), image, 0o600))
}

func TestAnArchiveOfATreeThatCannotBeListedIsRefused(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.plantDamaged("a", "some-long-name")
	s.want("GET a/archive/workspace", "", 500, "the workspace is damaged")
	s.want("HEAD a/archive/workspace", "", 500, "")
	s.want("GET a/archive/workspace/good", "", 200, "fine\n")
}

// Damaged content is found only when it is read, which may be after the status has been sent.
func TestAnArchiveWithDamagedContentNeverLooksComplete(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.plantDamaged("a", "\n29999\n")
	s.want("GET a/archive/workspace/good", "", 200, "fine\n")
	response, err := s.send(t.Context(), "GET a/archive/workspace", nil)
	if err != nil {
		return // the connection was broken before the headers
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err == nil && response.StatusCode == http.StatusOK {
		t.Error("the archive was sent as if it were whole")
	}
}
