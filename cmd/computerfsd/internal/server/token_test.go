package server

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/computerfs/computerfs"
)

func (s testServer) as(token string) testServer {
	s.token = token
	return s
}

func (s testServer) mint(name, access string) string {
	s.Helper()
	status, text := s.call("POST "+name+"/tokens", `{"access": "`+access+`"}`)
	var minted struct{ Token string }
	if err := json.Unmarshal([]byte(text), &minted); err != nil || status != http.StatusOK {
		s.Fatalf("no token: %d %s", status, text)
	}
	return minted.Token
}

// resign returns a token with changed claims.
func (s testServer) resign(token string, change func(*claims)) string {
	content, err := s.handler.tokens.read(token)
	if err != nil {
		s.Fatal(err)
	}
	change(&content)
	changed, _ := s.handler.tokens.sign(content)
	return changed
}

func (s testServer) expire(token string) string {
	return s.resign(token, func(c *claims) { c.ExpiresAt = jwt.NewNumericDate(time.Now().Add(-time.Second)) })
}

// spliceTokens gives one token another's signature.
func spliceTokens(content, signature string) string {
	return content[:strings.LastIndex(content, ".")] + signature[strings.LastIndex(signature, "."):]
}

// requestFor makes a request that is well formed enough to reach its workspace.
func requestFor(r route) (target, body string) {
	fill := strings.NewReplacer("{name}", "a", "{id}", "1", "{port}", "80", "{snapshot}", "s", "{path...}", "workspace/f")
	target = r.method + " " + fill.Replace(r.path)
	const script = `{"script": ":", "backend": "shell"}`
	bodies := map[string]string{
		"/exec": script, "/exec/stream": script, "/jobs": script,
		"/mcp": toolCall("glob", `{"pattern": "*"}`), "/tokens": `{"access": "read"}`,
		"/grants": `{"hosts": null, "secrets": null}`,
	}
	if r.method != "GET" {
		body = bodies[strings.TrimPrefix(r.path, named)]
	}
	return target, body
}

func TestEveryRouteTakesOnlyTheTokensThatItShould(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) {
		c.Backend = computerfs.LinuxBackend // no machine is needed to be let in
		c.PreviewURL = &url.URL{Scheme: "http", Host: "preview.test"}
	})
	s.want("PUT a", "", 201, "")
	earlier := s.mint("a", "write")
	s.want("DELETE a", "", 204, "")
	s.want("PUT a", "", 201, "")
	revoked := s.mint("a", "write")
	s.want("DELETE a/tokens", "", 204, "")
	s.want("PUT b", "", 201, "")
	reader, writer, neighbour := s.mint("a", "read"), s.mint("a", "write"), s.mint("b", "write")
	content, _ := s.handler.tokens.read(writer)
	foreign, _ := newTokens("another fleet's").sign(content)
	unsigned, _ := jwt.NewWithClaims(jwt.SigningMethodNone, content).SignedString(jwt.UnsafeAllowNoneSignatureType)

	const admitted = 0
	for _, route := range allRoutes() {
		target, body := requestFor(route)
		allow := func(levels ...access) int {
			if slices.Contains(levels, route.access) {
				return admitted
			}
			return http.StatusForbidden
		}
		stale := http.StatusUnauthorized
		other := http.StatusForbidden
		if route.access == operators {
			stale = http.StatusForbidden
		} else if !strings.HasPrefix(route.path, named) {
			stale, other = admitted, admitted // it tells nothing of any workspace
		}
		for kind, row := range map[string]struct {
			token  string
			status int
		}{
			"none":                  {" ", 401},
			"wrong":                 {"secret2", 401},
			"another fleet's":       {foreign, 401},
			"unsigned":              {unsigned, 401},
			"a reader's, edited":    {spliceTokens(writer, reader), 401},
			"expired":               {s.expire(writer), 401},
			"endless":               {s.resign(writer, func(c *claims) { c.ExpiresAt = nil }), 401},
			"a preview's":           {s.resign(writer, func(c *claims) { c.Access = previewAccess }), 401},
			"revoked":               {revoked, stale},
			"an earlier namesake's": {earlier, stale},
			"another workspace's":   {neighbour, other},
			"a reader's":            {reader, allow(readers)},
			"a writer's":            {writer, allow(readers, writers)},
		} {
			if route.access == anyone {
				row.status = admitted
			}
			status, text := s.as(row.token).call(target, body)
			wasAdmitted := status != 0 && status != http.StatusUnauthorized && status != http.StatusForbidden
			if row.status == admitted && !wasAdmitted || row.status != admitted && status != row.status {
				t.Errorf("%s with %s token: got %d %.200s, want %d", target, kind, status, text, row.status)
			}
		}
	}
	s.want("POST a/tokens", `{"access": "preview"}`, 400, "read")
	s.want("POST a/tokens", `{"access": "read", "expiresIn": 1e9}`, 400, "year")
	s.want("POST c/tokens", `{"access": "read"}`, 404, "does not exist")
}

func TestReadersHaveOnlyRoutesThatRead(t *testing.T) {
	t.Parallel()
	for _, route := range allRoutes() {
		// The tools that a reader gets there are checked below.
		if route.access >= readers && route.effect != reads && route.path != named+"/mcp" {
			t.Errorf("%s %s", route.method, route.path)
		}
	}
	s := start(t, nil)
	s.want("PUT a/files/workspace/f", "text", 200, "")
	reader := s.as(s.mint("a", "read"))
	reader.want("POST a/mcp", toolCall("read", `{"path": "f"}`), 200, "text")
	for _, tool := range []string{"bash", "job", "write", "edit", "undo"} {
		reader.want("POST a/mcp", toolCall(tool, `{"command": "rm f"}`), 200, "unknown tool")
	}
	s.want("GET a/files/workspace/f", "", 200, "text")
}

func TestATokenNeitherCreatesAWorkspaceNorOpensACopyOfItsOwn(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("PUT a", "", 201, "")
	writer := s.as(s.mint("a", "write"))
	s.want("PUT saved", `{"from": "a"}`, 201, "")
	s.want("DELETE a", "", 204, "")
	writer.want("POST a/exec", scriptBody(":"), 401, "deleted")
	if _, err := os.Stat(filepath.Join(s.dir, "a.db")); err == nil {
		t.Error("the token made a workspace")
	}
	s.want("PUT a", `{"from": "saved"}`, 201, "")
	writer.want("GET a", "", 401, "deleted")
	s.mint("a", "read")
	writer.want("GET a", "", 401, "deleted")
}

func TestRevokingStopsWhatTheTokensAreDoing(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	job := s.startJob("a", "echo; sleep 1000")
	writer := s.as(s.mint("a", "write"))
	running, err := writer.send(t.Context(), "POST a/exec/stream", strings.NewReader(scriptBody("echo; sleep 1000")))
	if err != nil {
		t.Fatal(err)
	}
	defer running.Body.Close()
	followed := writer.open(t.Context(), "GET "+job+"/output?follow=true").Body
	s.want("DELETE a/tokens", "", 204, "")
	if events, _ := io.ReadAll(running.Body); !strings.Contains(string(events), `revoked","status":401`) {
		t.Errorf("the script ended with %s", events)
	}
	if _, err := io.ReadAll(followed); err == nil {
		t.Error("the output seemed to end")
	}
	s.want("GET "+job, "", 200, `"running"`)
	s.as(s.mint("a", "read")).want("GET "+job, "", 200, `"running"`)
}

func TestOnlyTheOperatorIsToldOfTheHostsFiles(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("PUT a", "", 201, "")
	token := s.resign(s.mint("a", "read"), func(c *claims) { c.Subject = "damaged" })
	if err := os.WriteFile(filepath.Join(s.dir, "damaged.db"), []byte(strings.Repeat("x", 5000)), 0o600); err != nil {
		t.Fatal(err)
	}
	s.want("GET damaged", "", 500, "cannot be opened")
	s.as(token).want("GET damaged", "", 500, "its log says why")
	s.want("DELETE damaged", "", 204, "")
}
