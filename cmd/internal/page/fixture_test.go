package page

import (
	"encoding/json"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/computerfs/computerfs"
)

type fixture struct {
	*testing.T
	local Local
}

func newFixture(t *testing.T) fixture {
	workspace, err := computerfs.Open(t.TempDir()+"/w.db", nil)
	ok(t, err)
	t.Cleanup(func() { ok(t, workspace.Close()) })
	return fixture{t, Local{API{Workspace: workspace, Exports: &Exports{}}, "secret"}}
}

func ok(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func (f fixture) exec(scripts ...string) {
	f.Helper()
	for _, script := range scripts {
		result, err := f.local.API.Workspace.Exec(f.Context(), computerfs.Request{Script: script})
		if err != nil || result.ExitCode != 0 {
			f.Fatalf("%s: %v %s", script, err, result.Stderr)
		}
	}
}

// send takes a method and a call, as in "GET log?text=a".
func (f fixture) send(target, body string) *httptest.ResponseRecorder {
	method, name, _ := strings.Cut(target, " ")
	request := httptest.NewRequest(method, "http://127.0.0.1:7777/api/"+name, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer secret")
	recorder := httptest.NewRecorder()
	f.local.ServeHTTP(recorder, request)
	return recorder
}

func (f fixture) want(target string, status int, part string) {
	f.Helper()
	f.check(f.send(target, ""), status, part)
}

func (f fixture) check(got *httptest.ResponseRecorder, status int, part string) {
	f.Helper()
	if got.Code != status || !strings.Contains(got.Body.String(), part) {
		f.Errorf("got %d %.600s, want %d %s", got.Code, got.Body, status, part)
	}
}

func read[T any](f fixture, target string) (answer T) {
	f.Helper()
	ok(f.T, json.Unmarshal(f.send(target, "").Body.Bytes(), &answer))
	return answer
}
