package server

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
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

// sparseArchive has one file that is all a hole, in GNU tar's first format for those.
func sparseArchive(size uint64) string {
	archive := []byte(archiveOf("holes", ""))
	header := archive[:512]
	header[156] = tar.TypeGNUSparse
	copy(header[257:], "ustar  \x00")
	header[483] = 0x80 // the size is in binary
	binary.BigEndian.PutUint64(header[487:], size)
	copy(header[148:], "        ")
	sum := 0
	for _, each := range header {
		sum += int(each)
	}
	copy(header[148:], fmt.Sprintf("%06o\x00", sum))
	return string(archive)
}

func TestATreeGoesOutAndInAsTar(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("POST a/exec", scriptBody(`git init -q app; cd app; echo .env > .gitignore; echo key > .env
		mkdir 'an empty one'; echo run > run; chmod +x run; ln -s run link; ln run twin; git add .
		git -c user.name=n -c user.email=e commit -qm first; echo danger > .git/hooks/pre-commit`), 200, `"exitCode":0`)
	response := s.open(t.Context(), "GET a/archive/workspace/app")
	if response.Header.Get(leftOutHeader) != "1" {
		t.Errorf("got %v", response.Header)
	}
	if head := s.open(t.Context(), "HEAD a/archive/workspace/app"); head.Header.Get(leftOutHeader) != "1" {
		t.Errorf("got %v", head.Header)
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
	s.want("PUT a/archive/workspace/app/run", archive, 400, "ENOTDIR")
	s.want("PUT a/archive/workspace/app/run/below", archive, 400, "ENOTDIR")
	s.want("PUT a/archive/workspace", sparseArchive(5_000_000), 200, "")
	s.want("GET a/stat/workspace/holes", "", 200, `"size":5000000`)
}

func TestABadArchiveIsRefusedAndWritesNothing(t *testing.T) {
	t.Parallel()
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
		{archiveOf("first", "1", "../out", "2"), 400, "points outside"},
		{archiveOf(strings.Repeat("d/", 400_000)+"f", ""), 400, "d/d/"},
		{archiveOf("r/.git/HEAD", "ref: refs/heads/main\n", "r/.git/objects/o", "", "r/.git/refs/r", "",
			"r/.git/config", "[[["), 400, "bad config"},
		{sparseArchive(1 << 60), 400, "sparse files"},
		{archiveOf("first", "1", "large", distinct.String()), http.StatusInsufficientStorage, "ENOSPC"},
		{whole + strings.Repeat("\x00", 4<<20), http.StatusRequestEntityTooLarge, "limit"},
	} {
		s.want("PUT a/archive/workspace", row.archive, row.status, row.part)
		s.want("GET a/dirs/workspace", "", 200, "[]")
	}
}

func TestATreeOfTooManyPathsGoesNeitherInNorOut(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.MaxArchivePaths = 4 })
	s.want("PUT a/archive/workspace", archiveOf("1/2/3/f", ""), 400, "limit of 4")
	s.want("PUT a/archive/workspace", archiveOf("1", "", "2", "", "3", "", "4", ""), 400, "limit of 4")
	s.want("GET a/dirs/workspace", "", 200, "[]")
	s.want("PUT a/archive/workspace", archiveOf("d/1", "", "d/2", ""), 200, "")
	s.want("GET a/archive/workspace", "", 200, "./d/2")
	s.want("PUT a/files/workspace/more", "", 200, "")
	s.want("GET a/archive/workspace", "", 400, "limit of 4")
	s.want("GET a/archive/workspace/d", "", 200, "./2")
}

func TestDeletingStopsAnArchiveInTheMiddleOfAHole(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("PUT a", `{"quota": 1000000000000000}`, 201, "")
	archive := sparseArchive(1e15)
	s.dial("PUT a/archive/workspace", len(archive), archive)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if _, metrics := s.call("GET /metrics", ""); strings.Contains(metrics, "computerfsd_scripts_running 1") {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("the archive was never begun")
		}
	}
	s.want("DELETE a", "", 204, "")
}
