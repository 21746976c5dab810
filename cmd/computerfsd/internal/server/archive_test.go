package server

import (
	"archive/tar"
	"bytes"
	"net/http"
	"strings"
	"testing"
)

func archiveOf(namesAndContents ...string) string {
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for i := 0; i < len(namesAndContents); i += 2 {
		content := namesAndContents[i+1]
		_ = archive.WriteHeader(&tar.Header{Name: namesAndContents[i], Size: int64(len(content)), Mode: 0o644})
		_, _ = archive.Write([]byte(content))
	}
	_ = archive.Close()
	return buffer.String()
}

func TestATreeGoesOutAndInAsTar(t *testing.T) {
	s := start(t, nil)
	s.want("POST a/exec", scriptBody(`git init -q app; cd app; echo .env > .gitignore; echo key > .env
		mkdir 'an empty one'; echo run > run; chmod +x run; ln -s run link; ln run twin; git add .
		git -c user.name=n -c user.email=e commit -qm first; echo danger > .git/hooks/pre-commit`), 200, `"exitCode":0`)
	response := s.open(t.Context(), "GET a/archive/workspace/app")
	if response.Header.Get(leftOutHeader) != "1" {
		t.Errorf("got %v", response.Header)
	}
	_, archive := s.call("GET a/archive/workspace/app", "")
	s.want("PUT b/archive/workspace/deep/copy", archive, 200, `"id":1,"path":"/workspace/deep/copy"`)
	s.want("POST b/exec", scriptBody(`cd deep/copy; cat .env link; stat -c '%a %h' run; ls -d an*
		git status --short; git log --format=%s; ls .git/hooks/pre-commit`), 200,
		`"stdout":"key\nrun\n755 2\nan empty one\nfirst\n","stderr":"ls: cannot access`)

	s.want("PUT b/archive/workspace/deep/copy", archiveOf("run", "changed", "d/new", ""), 200, `"changeCount"`)
	s.want("GET b/files/workspace/deep/copy/run", "", 200, "changed")
	s.want("POST b/undo", "", 200, "")
	s.want("GET b/files/workspace/deep/copy/run", "", 200, "run")
	s.want("GET a/archive/workspace/app/run", "", 200, "run\n")
	s.want("GET a/archive/workspace/absent", "", 404, "ENOENT")
}

func TestABadArchiveIsRefusedAndWritesNothing(t *testing.T) {
	s := start(t, func(c *Config) { c.Options.Quota = 1 << 20 })
	whole := archiveOf("first", "1", "second", strings.Repeat("2", 5000))
	var distinct strings.Builder
	for i := range 500_000 {
		distinct.WriteString(string(rune(0x10000 + i)))
	}
	for _, row := range []struct {
		archive string
		status  int
		part    string
	}{
		{"", 400, "empty"},
		{"\x1f\x8b" + strings.Repeat("z", 1000), 400, "uncompressed"},
		{whole[:3000], 400, "second"},
		{archiveOf("first", "1", "../out", "2"), 400, "leads out"},
		{archiveOf("first", "1", "large", distinct.String()), http.StatusInsufficientStorage, "ENOSPC"},
		{whole + strings.Repeat("\x00", 4<<20), http.StatusRequestEntityTooLarge, "limit"},
	} {
		s.want("PUT a/archive/workspace", row.archive, row.status, row.part)
		s.want("GET a/dirs/workspace", "", 200, "[]")
	}
}
