package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
)

func TestAWorkspaceSpendsOnlyTheKeysThatItWasGiven(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, hasLogin := r.BasicAuth()
		switch {
		case strings.HasPrefix(r.URL.Path, "/repository") && !hasLogin:
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		case password == "git-password":
			http.NotFound(w, r)
		default:
			owners := map[string]string{"alices-key": "alice pays", "bobs-key": "bob pays"}
			fmt.Fprintln(w, owners[r.Header.Get("Key")])
		}
	}))
	defer api.Close()
	host := strings.TrimPrefix(api.URL, "http://")
	s := start(t, func(c *Config) {
		c.Idle = time.Millisecond // so that the grants must be read again
		c.Options.AllowHosts = []string{host, "*.example.test"}
		c.Options.Secrets = []computerfs.Secret{
			{Name: "ALICE", Value: "alices-key", Host: host}, {Name: "BOB", Value: "bobs-key", Host: host},
		}
		c.Options.GitCredentials = computerfs.GitCredentials{host: {Password: "git-password"}}
	})
	spend := scriptBody(`for name in ALICE BOB; do curl -sS -H "Key: stand-in-for-$name-by-computerfs" ` + api.URL + "; done")
	clone := scriptBody("git ls-remote " + api.URL + "/repository")

	s.want("PUT all", "", 201, `"secrets":["ALICE","BOB","git@`+host+`"]`)
	s.want("POST all/exec", spend, 200, `"alice pays\nbob pays\n"`)
	s.want("POST all/exec", clone, 200, "not found")
	s.want("PUT alice", `{"secrets": ["ALICE"]}`, 201, `"secrets":["ALICE"]`)
	s.want("POST alice/exec", spend, 200, `"alice pays\n\n"`)
	s.want("POST alice/exec", clone, 200, "could not read Username")
	s.want("PUT copy", `{"from": "alice", "hosts": ["a.example.test:443"]}`, 201,
		`"hosts":["a.example.test:443"],"secrets":["ALICE"]`)
	s.want("POST copy/exec", spend, 200, "not an allowed host")

	job := s.startJob("alice", "sleep 1000")
	s.want("PUT alice/grants", `{"hosts": null, "secrets": ["ALICE"]}`, 204, "")
	s.want("GET "+job, "", 200, `"running"`)
	s.want("PUT alice/grants", `{"hosts": null, "secrets": []}`, 204, "")
	s.want("GET "+job, "", 200, `"exitCode":137`)
	s.want("POST alice/exec", spend, 200, `"stdout":"\n\n"`)

	s.want("PUT alice/grants", `{"hosts": []}`, 400, "or null for all")
	s.want("PUT alice/grants", `{"hosts": [], "secrets": ["CAROL"]}`, 400, "it has ALICE, BOB")
	for _, wider := range []string{"127.0.0.1", "example.test", "*.test", ""} {
		s.want("PUT new", `{"hosts": ["`+wider+`"]}`, 400, "not within")
	}
	s.want("PUT new", `{"hosts": ["*.example.test", "*.a.example.test:443"]}`, 201, "")
}
