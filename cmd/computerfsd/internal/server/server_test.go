package server

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

type testServer struct {
	testing.TB
	url, dir string
	handler  *Server
	// client is the test's own, so that closing its connections disturbs no other test.
	client *http.Client
	// session, if it is set, goes with each request.
	session string
	// token, if it is set, is sent in place of the operator's.
	token string
}

func start(t testing.TB, adjust func(*Config)) testServer {
	config := Config{
		Dir: storetest.MemoryDir(t), Token: "secret", MaxOpen: 8, MaxRunning: 8, MaxBody: 1000, MaxUpload: 4 << 20,
		Idle: time.Minute, Stall: time.Minute, Logger: slog.New(slog.DiscardHandler),
	}
	if adjust != nil {
		adjust(&config)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	handler := New(config)
	web := &http.Server{}
	go func() { _ = handler.Serve(web, listener) }() // it ends with Shutdown
	client := &http.Client{Transport: &http.Transport{}}
	t.Cleanup(func() {
		client.CloseIdleConnections()
		if err := web.Shutdown(context.Background()); err != nil {
			t.Error(err)
		}
		if err := handler.Close(); err != nil {
			t.Error(err)
		}
		entries, _ := os.ReadDir(config.Dir)
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".db") {
				t.Errorf("%s is left", entry.Name())
			}
		}
	})
	return testServer{TB: t, url: "http://" + listener.Addr().String(), dir: config.Dir, handler: handler, client: client}
}

// send takes a method and a path, which is below /v1/workspaces/ unless it starts with a slash.
func (s testServer) send(ctx context.Context, target string, body io.Reader) (*http.Response, error) {
	method, path, _ := strings.Cut(target, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/v1/workspaces/" + path
	}
	request, _ := http.NewRequestWithContext(ctx, method, s.url+path, body)
	request.Header.Set("Authorization", "Bearer "+cmp.Or(s.token, "secret"))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if s.session != "" {
		request.Header.Set(sessionHeader, s.session)
	}
	return s.client.Do(request)
}

func (s testServer) call(target, body string) (int, string) {
	response, err := s.send(s.Context(), target, io.MultiReader(strings.NewReader(body)))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (s testServer) want(target, body string, status int, part string) {
	s.Helper()
	if got, text := s.call(target, body); got != status || !strings.Contains(text, part) {
		s.Errorf("%s %.50s: got %d %.300s, want %d %.50s", target, body, got, text, status, part)
	}
}

// await repeats a request until it gets a status.
func (s testServer) await(target, body string, status int) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		got, text := s.call(target, body)
		if got == status {
			return
		}
		if time.Now().After(deadline) {
			s.Fatalf("%s: still %d %.300s, want %d", target, got, text, status)
		}
	}
}

// dial starts a request by hand, and leaves the rest of it to the caller.
func (s testServer) dial(target string, length int, start string) net.Conn {
	s.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = conn.Close() })
	method, path, _ := strings.Cut(target, " ")
	_, err = fmt.Fprintf(conn, "%s /v1/workspaces/%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\n"+
		"Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\nContent-Length: %d\r\n\r\n%s",
		method, path, length, start)
	if err != nil {
		s.Fatal(err)
	}
	return conn
}

func TestFilesScriptsAndHistoryAreOneWorkspace(t *testing.T) {
	t.Parallel()
	s, large := start(t, nil), strings.Repeat("\xff\x00large", 300000)
	s.want("GET a/files/workspace/x", "", 404, "does not exist")
	s.want("PUT a/files/workspace/d/x%20y%3F", "one\n", 200, `"id":1`)
	s.want("PUT a/snapshots/s", "", 201, "")
	s.want("PUT a/snapshots/s", "", 409, "exists")
	s.want("POST a/exec", `{"script": "cat x* - > z; echo $V; exit 2", "cwd": "d", "env": {"V": "<v>"}, "stdin": "two\n"}`, 200,
		`"stdout":"<v>\n","stderr":"","exitCode":2,"truncated":false,"changes":[{"path":"/workspace/d/z","kind":"added"}]`)
	s.want("GET a/files/workspace/d/z", "", 200, "one\ntwo\n")
	s.want("GET a/stat/workspace/d/z", "", 200, `"type":"file","size":8,"mode":420`)
	s.want("GET a/dirs/workspace/d", "", 200, `"name":"x y?"`)
	s.want("GET a/diff", "", 200, "+two\n")
	s.want("GET a/snapshots/s/diff", "", 200, "+two\n")
	s.want("GET a/snapshots/s/diff?stat=true&path=d/z&path=none&root=d", "", 200, " z | 2 ++\n 1 file changed")
	s.want("GET a/blame/workspace/d/z", "", 200, `{"lines":[{"id":2,"text":"one"},{"id":2,"text":"two"}],"commands":[{"id":2,`)
	s.want("GET a/blame/workspace/d", "", 400, "regular file")
	s.want("POST a/undo", `{"paths": []}`, 400, "no path")
	s.want("POST a/undo", `{"paths": ["none"]}`, 409, "no change to undo at /workspace/none")
	s.want("GET a/log?limit=1", "", 200, `"cwd":"/workspace/d"`)
	s.want("POST a/undo", `{"id": 1}`, 409, `"paths":["/workspace/d/z"]`)
	s.want("POST a/undo", "", 200, `"undoes":2`)
	s.want("GET a/files/workspace/d/z", "", 404, "ENOENT")
	s.want("GET a/files/workspace/d", "", 400, "EISDIR")
	s.want("DELETE a/files/workspace/d", "", 409, "ENOTEMPTY")
	s.want("DELETE a/files/workspace/d?recursive=true", "", 200, "deleted")
	s.want("PUT a/dirs/workspace/p/q", "", 404, "ENOENT")
	s.want("PUT a/dirs/workspace/p/q?recursive=true", "", 200, "added")
	s.want("POST a/snapshots/s/restore", "", 200, "x y?")
	s.want("GET a/snapshots", "", 200, `"name":"s"`)
	s.want("DELETE a/snapshots/s", "", 200, "")
	s.want("PUT a/files/workspace/large", large, 200, `"changes":[{"path":"/workspace/large","kind":"added"}],"changeCount":1`)
	s.want("PUT a/files/workspace/large", large+large+large, 413, "limit")
	s.want("GET a/files/workspace/large", "", 200, large)
	s.want("POST a/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "bash", "arguments": {"command": "ls -A"}}}`,
		200, `"d\nlarge\n"`)
	s.want("POST b/exec", `{"script": "ls; sleep 9", "timeoutMs": 300}`, 200, `"exitCode":124`)
}

func TestBadRequestsAreRefusedAndCreateNothing(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	for _, name := range []string{"..%2Fup", "%2E%2E", ".hidden", "a%00b", "a%20b", strings.Repeat("n", 129)} {
		s.want("POST "+name+"/exec", `{"script": ":"}`, 400, "name")
	}
	for _, body := range []string{"", "{", `{"script": 1}`, `{"script": ":", "timeout": 1}`, `{"script": ":", "timeoutMs": -1}`} {
		s.want("POST a/exec", body, 400, "error")
	}
	s.want("POST a/exec", `{"script": "`+strings.Repeat(" ", 1000)+`"}`, 413, "limit")
	s.want("POST a/exec", `{"script": ":", "env": []}`, 400, "env cannot be a JSON array")
	s.want("GET a/exec", "", 405, `{"error":"this route takes POST, not GET"}`)
	s.want("GET a/absent", "", 404, `{"error":"there is no such route`)
	s.want("GET a/log?n=1", "", 400, "it takes limit")
	s.want("PUT a/dirs/d?recursive", "", 400, "true or false")
	for path, want := range map[string]int{"/healthz": 200, "/v1/openapi.json": 401, "/v1/workspaces/a/log": 401, "/absent": 401} {
		response, err := s.client.Get(s.url + path)
		if err != nil || response.StatusCode != want || response.Body.Close() != nil {
			t.Errorf("%s: %v, %v", path, response, err)
		}
	}
	if entries, _ := os.ReadDir(s.dir); len(entries) != 0 {
		t.Error(entries)
	}
}

func TestLimitsHoldAndHangingUpStopsTheScript(t *testing.T) {
	t.Parallel()
	for limit, adjust := range map[string]func(*Config){
		"running scripts":   func(c *Config) { c.MaxRunning = 1 },
		"workspaces in use": func(c *Config) { c.MaxOpen = 1 },
	} {
		s := start(t, adjust)
		ctx, hangUp := context.WithCancel(t.Context())
		response, err := s.send(ctx, "POST a/exec/stream", strings.NewReader(`{"script": "echo hi; sleep 100"}`))
		if err != nil {
			t.Fatal(err)
		}
		if line, _ := bufio.NewReader(response.Body).ReadString('\n'); line != `{"stdout":"aGkK"}`+"\n" {
			t.Errorf("streamed %q", line)
		}
		s.want("POST b/exec", `{"script": ":"}`, 429, limit)
		hangUp()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			if status, text := s.call("POST b/exec/stream", `{"script": ":"}`); status == 200 && strings.HasPrefix(text, `{"result"`) {
				break
			}
			if time.Now().After(deadline) {
				t.Fatal("the script still runs")
			}
		}
	}
}

func TestWorkspacesCloseAndOpenAgainUnderLoad(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.MaxOpen, c.Idle = 4, time.Millisecond })
	var group sync.WaitGroup
	for caller := range 4 {
		group.Go(func() {
			for i := range 20 {
				s.want(fmt.Sprintf("POST w%d/exec", (caller+i)%10), `{"script": "echo >> log"}`, 200, `"exitCode":0`)
			}
		})
	}
	group.Wait()
	for i := range 10 {
		s.want(fmt.Sprintf("GET w%d/stat/workspace/log", i), "", 200, `"size":8,`)
	}
}

// allRoutes has the table, and the route that is outside it.
func allRoutes() []route {
	port := portRoute
	port.method = "GET"
	return append(slices.Clip(routes), port)
}

func TestOpenAPIDescribesEveryRoute(t *testing.T) {
	t.Parallel()
	var document struct {
		Paths map[string]map[string]struct {
			Access string `json:"x-access"`
		}
	}
	if err := json.Unmarshal(openAPI, &document); err != nil {
		t.Fatal(err)
	}
	names := map[access]string{operators: "operators", writers: "writers", readers: "readers", anyone: "anyone"}
	var served, described []string
	for _, route := range allRoutes() {
		path := strings.NewReplacer("...}", "}", "{$}", "").Replace(route.path)
		served = append(served, route.method+" "+path+" "+names[route.access])
	}
	for path, methods := range document.Paths {
		for method, operation := range methods {
			described = append(described, strings.ToUpper(method)+" "+path+" "+operation.Access)
		}
	}
	slices.Sort(served)
	slices.Sort(described)
	if !slices.Equal(served, described) {
		t.Fatalf("served %q\ndescribed %q", served, described)
	}
}

func TestAScriptThatBashCannotBeGivenIsTheCallersFault(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.Backend = computerfs.LinuxBackend })
	s.want("POST a/exec", `{"script": "echo \u0000"}`, 400, "NUL")
}
