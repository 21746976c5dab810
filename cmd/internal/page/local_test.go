package page

import (
	"cmp"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyThePagesOwnAddressAndTokenAreLetIn(t *testing.T) {
	f := newFixture(t)
	for _, row := range []struct {
		path, host, origin, authorization string
		status                            int
	}{
		{path: "/", status: 200},
		{path: "/page.js", host: "localhost:9000", status: 200},
		{path: "/absent", status: 404},
		{path: "/../page.go", status: 404},
		{path: "/", host: "rebound.example:7777", status: 403},
		{path: "/api/state", status: 401},
		{path: "/api/state?token=secret", status: 401},
		{path: "/api/state", authorization: "Bearer secre", status: 401},
		{path: "/api/state", authorization: "Basic secret", status: 401},
		{path: "/api/state", authorization: "Bearer secret", status: 200},
		{path: "/api/state", authorization: "Bearer secret", host: "[::1]:7777", origin: "http://[::1]:7777", status: 200},
		{path: "/api/state", authorization: "Bearer secret", host: "localhost.example", status: 403},
		{path: "/api/state", authorization: "Bearer secret", origin: "http://127.0.0.1:3000", status: 403},
		{path: "/api/state", authorization: "Bearer secret", origin: "null", status: 403},
	} {
		request := httptest.NewRequest("GET", row.path, nil)
		request.Host = cmp.Or(row.host, "127.0.0.1:7777")
		request.Header.Set("Authorization", row.authorization)
		if row.origin != "" {
			request.Header.Set("Origin", row.origin)
		}
		got := httptest.NewRecorder()
		f.local.ServeHTTP(got, request)
		if got.Code != row.status || !strings.HasPrefix(got.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v: got %d, with %v", row, got.Code, got.Header())
		}
	}
}

func TestNoChangeIsMadeByAGetOrAReader(t *testing.T) {
	f := newFixture(t)
	reader := f
	reader.local.API.ReadOnly = true
	for _, known := range endpoints() {
		if known.method == "POST" {
			f.want("GET "+known.name, 405, "takes POST")
			reader.want("POST "+known.name, 403, "is read-only")
		}
	}
}

func TestABadCallIsRefusedByName(t *testing.T) {
	f := newFixture(t)
	f.exec("echo a >a")
	f.want("GET absent", 404, "no call")
	f.want("GET log?limit=1", 400, "limit")
	f.want("GET log?text=%zz", 400, "cannot be read")
	f.want("POST undo", 400, "not the number")
	f.want("POST undo?id=0", 400, "not the number")
	f.want("POST undo?id=1&force=perhaps", 400, "true or false")
	f.want("GET command?id=2", 404, "no command 2")
	f.want("GET command-diff?id=1&after=/workspace/b", 404, "not among the changes")
	f.want("GET directory?path=/workspace/a", 400, "Not a directory")
	f.want("POST restore?name=absent", 404, "does not exist")
	f.want("POST snapshot", 400, "name")
	f.send("POST undo?id=1&path=", "")
	f.want("GET file?path=/workspace/a", 200, `"rows":[" a"]`)
}
