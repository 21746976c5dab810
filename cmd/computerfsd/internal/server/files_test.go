package server

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/buckettest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// pastBuffers is more than a connection's buffers hold.
const pastBuffers = 24 << 20

func TestADownloadIsOneVersionOrIsCut(t *testing.T) {
	t.Parallel()
	old := strings.Repeat("A", pastBuffers)
	for name, row := range map[string]struct {
		write func(testServer)
		want  error
	}{
		"a PUT": {write: func(s testServer) {
			s.want("PUT a/files/workspace/f", strings.Repeat("B", pastBuffers), 200, "modified")
		}},
		"a script": {write: func(s testServer) {
			s.want("POST a/exec", `{"script": "echo B > f; truncate -s 24M f"}`, 200, `"exitCode":0`)
		}},
		"a writer with no history": {want: io.ErrUnexpectedEOF, write: func(s testServer) {
			store := storetest.Open(s, filepath.Join(s.dir, "a.db"))
			if err := errors.Join(store.FS().WriteFile("f", []byte("B"), 0), store.DropHistory(s.Context())); err != nil {
				s.Error(err)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, func(c *Config) { c.MaxUpload = pastBuffers })
			s.want("PUT a/files/workspace/f", old, 200, "added")
			response, err := http.ReadResponse(bufio.NewReader(s.dial("GET a/files/workspace/f", 0, "")), nil)
			if err != nil {
				t.Fatal(err)
			}
			row.write(s)
			got, err := io.ReadAll(response.Body)
			if !errors.Is(err, row.want) || !strings.HasPrefix(old, string(got)) {
				t.Errorf("%d of %d bytes are old, %v", strings.Count(string(got), "A"), len(got), err)
			}
		})
	}
}

func TestAnAttachedObjectIsDownloaded(t *testing.T) {
	t.Parallel()
	bucket := buckettest.Start(t)
	content := strings.Repeat("object", 500_000)
	bucket.Put(t, "set/f", []byte(content))
	s := start(t, func(c *Config) {
		c.Options.Buckets = computerfs.BucketAccess{
			AccessKeyID: buckettest.AccessKey, SecretAccessKey: buckettest.SecretKey, Endpoint: bucket.Endpoint,
		}
		workspace, err := computerfs.Open(filepath.Join(c.Dir, "a.db"), &c.Options)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(workspace.Attach(t.Context(), "s3://test/set", "data"), workspace.Close()); err != nil {
			t.Fatal(err)
		}
	})
	s.want("GET a/files/workspace/data/f", "", 200, content)
	s.want("PUT a/files/workspace/data/f", content[:smallUpload], 403, "EROFS")
}

func TestAnUploadHasNoNameUntilItIsWhole(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.MaxUpload = 2 * pastBuffers })
	s.want("PUT a/files/workspace/f", "old", 200, "added")
	conn := s.dial("PUT a/files/workspace/f", 2*pastBuffers, strings.Repeat("A", pastBuffers))
	s.want("POST a/exec", `{"script": "ls -A; cat f"}`, 200, `"stdout":"f\nold"`)
	if err := conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	if answer, _ := io.ReadAll(conn); !strings.HasPrefix(string(answer), "HTTP/1.1 400") {
		t.Errorf("a broken upload got %q", answer)
	}
	s.want("POST a/exec", `{"script": "ls -A; cat f"}`, 200, `"stdout":"f\nold"`)
}

func TestAnUploadOfAnySizeKeepsLinksAndModesAndCanBeUndone(t *testing.T) {
	t.Parallel()
	const look = `{"script": "stat -c '%F %a' f soft; head -c 3 hard"}`
	for _, size := range []int{10, smallUpload, 3 * smallUpload} {
		s := start(t, nil)
		content := strings.Repeat("A", size)
		s.want("POST a/exec", `{"script": "echo old > f; chmod 751 f; ln f hard; ln -s f soft; mkfifo pipe"}`, 200, `"exitCode":0`)
		s.want("PUT a/files/workspace/pipe", content, 400, "ENXIO")
		s.want("PUT a/files/workspace", content, 400, "EISDIR")
		s.want("PUT a/files/workspace/soft", content, 200, "modified")
		s.want("POST a/exec", look, 200, `regular file 751\nsymbolic link 777\nAAA`)
		s.want("POST a/undo", "", 200, "modified")
		s.want("POST a/exec", look, 200, `regular file 751\nsymbolic link 777\nold`)
	}
}

func TestAChangeAnswersWithWhereItWasMade(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("PUT a/files/notes.md", "", 200, `"path":"/notes.md"`)
	s.want("POST a/exec", scriptBody("mkdir -p d/e; ln -s d/e l"), 200, "")
	s.want("PUT a/files/workspace/l/%2E%2E/new/f", "", 200, `"path":"/workspace/d/new/f"`)
	s.want("PUT a/archive/workspace/l/%2E%2E", archiveOf("g", ""), 200, `"path":"/workspace/d/g"`)
	s.want("PUT a/archive/workspace/d/g", archiveOf("h", ""), 400, "ENOTDIR")
	s.want("PUT a/archive/workspace/d", archiveOf("new", ""), 409, `"paths":["/workspace/d/new"]`)
	s.want("DELETE a/files/workspace/l", "", 200, `"path":"/workspace/l"`)
	s.want("PUT a/files/workspace/dir/", "", 400, "EISDIR")
	s.want("GET a/stat/workspace/dir", "", 404, "ENOENT")
}
