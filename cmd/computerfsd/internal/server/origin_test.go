package server

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

func (s testServer) statusFrom(origin, host, method, path, token string) int {
	s.Helper()
	request, err := http.NewRequest(method, s.url+path, nil)
	if err != nil {
		s.Fatal(err)
	}
	request.Host = host
	request.Header.Set("Origin", origin)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := s.client.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestAForeignOriginIsRefusedOnEveryRoute(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	targets := []string{"GET /healthz", "GET /v1/openapi.json", "GET /absent", "OPTIONS /v1/workspaces/a/mcp"}
	names := strings.NewReplacer("{path...}", "f", "{snapshot}", "s")
	for _, route := range routes {
		targets = append(targets, route.method+" /v1/workspaces/a"+names.Replace(route.path))
	}
	for _, target := range targets {
		method, path, _ := strings.Cut(target, " ")
		for _, token := range []string{"", "secret"} {
			if got := s.statusFrom("https://page.example", "localhost", method, path, token); got != 403 {
				t.Errorf("%s with the token %q: got %d", target, token, got)
			}
		}
	}
	if entries, _ := os.ReadDir(s.dir); len(entries) != 0 {
		t.Error(entries)
	}
}

func TestOnlyTheServersOwnAddressIsAnOrigin(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	for _, row := range []struct {
		origin, host string
		want         int
	}{
		{"http://127.0.0.1:7420", "127.0.0.1:7420", 200},
		{"http://[::1]:7420", "[::1]:7420", 200},
		{"https://localhost", "localhost", 200},
		{"http://localhost:3000", "localhost:7420", 403},
		{"http://rebound.example:7420", "rebound.example:7420", 403},
		{"http://localhost.example", "localhost.example", 403},
		{"null", "localhost", 403},
		{"", "localhost", 403},
	} {
		if got := s.statusFrom(row.origin, row.host, "GET", "/v1/openapi.json", "secret"); got != row.want {
			t.Errorf("%+v: got %d", row, got)
		}
	}
}
