package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func scriptBody(script string) string {
	body, _ := json.Marshal(map[string]string{"script": script})
	return string(body)
}

// startJob returns the job's path.
func (s testServer) startJob(name, script string) string {
	s.Helper()
	_, text := s.call("POST "+name+"/jobs", scriptBody(script))
	var started struct{ ID int64 }
	if json.Unmarshal([]byte(text), &started) != nil || started.ID == 0 {
		s.Fatalf("no job started: %s", text)
	}
	return fmt.Sprintf("%s/jobs/%d", name, started.ID)
}

func (s testServer) open(ctx context.Context, target string) *http.Response {
	s.Helper()
	response, err := s.send(ctx, target, nil)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func (s testServer) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("it never came true that %s", what)
		}
	}
}

func (s testServer) awaitClosed(name string) {
	s.Helper()
	s.eventually(name+" was closed", func() bool {
		_, err := os.Stat(filepath.Join(s.dir, name+".db-lock"))
		return errors.Is(err, fs.ErrNotExist)
	})
}

// letIdleTimePass returns once a workspace that was used later than the others has been closed.
func (s testServer) letIdleTimePass() {
	s.Helper()
	s.want("PUT clock/files/tmp/a", "", 200, "")
	s.awaitClosed("clock")
}

func TestAJobIsFedReadKilledAndUndone(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	job := s.startJob("a", `echo ready >&2; while read -r line; do echo "$line" | tee -a f; done; sleep 1000`)
	s.want("GET "+job, "", 200, `"state":"running","exitCode":null`)
	s.want("GET a/jobs", "", 200, `[{"id":1,`)

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	lines := bufio.NewReader(s.open(ctx, "GET "+job+"/output?follow=true").Body)
	if line, err := lines.ReadString('\n'); line != "ready\n" {
		t.Fatalf("followed %q, %v", line, err)
	}
	hangUp()

	s.want("POST "+job+"/input?close=true", "one\n", 200, "")
	s.want("POST "+job+"/input", "two\n", 409, "input is closed")
	resumed := bufio.NewReader(s.open(t.Context(), "GET "+job+"/output?from=6&follow=true").Body)
	if line, err := resumed.ReadString('\n'); line != "one\n" {
		t.Fatalf("resumed with %q, %v", line, err)
	}
	s.await("GET a/files/workspace/f", "", 200)
	s.want("POST a/undo", `{"id": 1}`, 409, "still running")
	s.want("DELETE "+job, "", 200, `"state":"finished","exitCode":137`)
	if _, err := io.ReadAll(resumed); err != nil {
		t.Errorf("the output did not end cleanly: %v", err)
	}
	s.want("DELETE "+job, "", 200, `"changes":[{"path":"/workspace/f","kind":"added"}]`)
	s.want("POST a/undo", `{"id": 1}`, 200, `"kind":"deleted"`)
}

func TestOutputSaysWhereItStartsOnceTheOldestIsDropped(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	job := s.startJob("a", "printf '%0999d\\n' {1..1500}")
	var response *http.Response
	var body []byte
	s.eventually("the job ended", func() bool {
		response = s.open(t.Context(), "GET "+job+"/output")
		body, _ = io.ReadAll(response.Body)
		return response.Header.Get(endedHeader) == "true"
	})
	var whole strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&whole, "%0999d\n", i+1)
	}
	offset, _ := strconv.Atoi(response.Header.Get(offsetHeader))
	if offset == 0 || whole.String()[offset:] != string(body) {
		t.Errorf("got %d bytes at offset %d, of %d", len(body), offset, whole.Len())
	}
}

func TestBadRequestsAboutJobsAreRefused(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("GET a/jobs", "", 404, "does not exist")
	s.want("POST a/jobs", `{}`, 400, "script")
	s.want("POST a/jobs", `{"script": ":", "cwd": "absent"}`, 400, "absent")
	job := s.startJob("a", "sleep 1000")
	s.want("GET a/jobs/99", "", 404, "no job 99")
	s.want("DELETE a/jobs/x", "", 400, "positive integer")
	s.want("GET "+job+"/output?from=5", "", 400, "no offset 5")
	s.want("GET "+job+"/output?offset=5", "", 400, "it takes from and follow")
	s.want("POST a/exec", `{"script": ":", "backend": "docker"}`, 400, "no backend")
	s.want("POST a/exec", `{"script": ":", "backend": "linux"}`, 400, "--backend linux")
	s.want("GET a/ports/3000/", "", 400, "--backend linux")
	s.want("POST a/previews/3000", "", 400, "--preview-listen")
}

func TestAJobHoldsItsWorkspaceOpenAndSoDoesItsUnreadOutput(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) {
		c.Idle = time.Millisecond
		c.SessionIdle = time.Hour
	})
	job := s.startJob("a", "cat")
	s.letIdleTimePass()
	s.want("POST "+job+"/input?close=true", "kept", 200, "")
	s.eventually("the job ended", func() bool {
		_, text := s.call("GET "+job, "")
		return strings.Contains(text, `"finished"`)
	})
	s.letIdleTimePass()
	s.want("GET "+job+"/output", "", 200, "kept")
	s.awaitClosed("a")
	s.want("GET "+job, "", 200, `"state":"finished","exitCode":0`)
	s.want("GET "+job+"/output", "", 410, "no longer kept")
}

func TestAWorkspaceWithAJobIsNotEvicted(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.MaxOpen = 1 })
	job := s.startJob("a", "sleep 1000")
	s.want("POST b/exec", scriptBody(":"), 429, "workspaces in use")
	s.want("DELETE "+job, "", 200, "137")
	s.await("POST b/exec", scriptBody(":"), 200)
}

func TestJobsLeavePlacesForCalls(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.MaxRunning, c.MaxRunningEach = 2, 2 })
	job := s.startJob("a", "sleep 1000")
	s.want("POST b/jobs", scriptBody("sleep 1000"), 429, "1 on this server")
	s.want("POST b/exec", `{"script": "sleep 1000 &", "session": "s"}`, 200, "left running was killed")
	call, err := s.send(t.Context(), "POST b/exec/stream", strings.NewReader(scriptBody("echo; sleep 1000")))
	if err != nil {
		t.Fatal(err)
	}
	defer call.Body.Close()
	s.want("POST b/exec", scriptBody(":"), 429, "2 running scripts")
	s.want("POST a/mcp", toolCall("job", `{"id": 1, "action": "kill"}`), 200, "killed")
	s.want("GET "+job, "", 200, "137")
	s.startJob("b", ":")
}

func TestAJobDoesNotKeepAMovedFileFromItsNewName(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	job := s.startJob("a", "echo kept > f; echo; sleep 1000")
	followed := s.open(t.Context(), "GET "+job+"/output?follow=true").Body
	if _, err := followed.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(filepath.Join(s.dir, "a.db"), filepath.Join(s.dir, "b.db")); err != nil {
		t.Fatal(err)
	}
	s.want("GET "+job, "", 404, "does not exist")
	s.want("GET b/files/workspace/f", "", 200, "kept")

	s.startJob("b", "sleep 1000")
	if err := os.Rename(filepath.Join(s.dir, "b.db"), filepath.Join(s.dir, "c.db")); err != nil {
		t.Fatal(err)
	}
	s.await("GET c/files/workspace/f", "", 200)
}
