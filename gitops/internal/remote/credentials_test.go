package remote_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

const secret = "s3cr3t-t0ken"

// guarded wants the secret, and repeats a wrong login in its refusal.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); password != secret && user != secret {
			http.Error(w, fmt.Sprint("bad login ", password, " ", r.Header.Get("Authorization")), http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (a *agent) holdSecret(server, password string) {
	a.options.Credential = func(host string) (string, string, bool) { return "u", password, host == addressOf(server) }
}

func redirectTo(server string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, server+r.URL.RequestURI(), http.StatusFound)
	})
}

func TestScriptBringsItsOwnCredential(t *testing.T) {
	a := newAgent(t, serve(t, guarded(newHost(t).backend())))
	a.fails("git ls-remote $url", "could not read Username")
	a.fails("git ls-remote http://u:wrong@${url#*//}", "Authentication failed for '"+a.url+"/'")
	a.run(strings.ReplaceAll(`git ls-remote http://SECRET@${url#*//}
git -c credential.helper='!f() { echo username=u; echo password=SECRET; }; f' ls-remote $url
echo http://u:SECRET@${url#*//} > ~/.git-credentials; git -c credential.helper=store ls-remote $url
git -c http.extraHeader="Authorization: Basic $(printf u:SECRET | base64)" ls-remote $url`, "SECRET", secret))
	shown := a.run("git clone http://u:" + secret + "@${url#*//}; cd o; c 5; git push; git fetch -v; cat .git/FETCH_HEAD .git/logs/HEAD")
	if strings.Contains(shown, secret) {
		t.Errorf("the password was printed:\n%s", shown)
	}
}

func TestOperatorsCredentialNeverShows(t *testing.T) {
	server := serve(t, guarded(newHost(t).backend()))
	a := newAgent(t, server)
	a.holdSecret(server, secret)
	shown := a.run(`git config --global credential.helper '!cat >&2; env >&2; :'; git clone $url; cd o
printf '#!/bin/sh\necho "$@"; env\n' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push
c 5; git push -v; git remote show origin; git config -l; find .git ~ -type f | xargs cat`)
	a.holdSecret(server, "old-"+secret)
	if shown += a.fails("git -C o fetch", "remote: bad login <redacted> Basic <redacted>"); strings.Contains(shown, secret) {
		t.Error("the script saw the secret")
	}
}

func TestRedirectIsCheckedAndCarriesNoCredential(t *testing.T) {
	var logins atomic.Int32
	backend := newHost(t).backend()
	second := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Token") != "" {
			logins.Add(1)
		}
		backend.ServeHTTP(w, r)
	}))
	first := serve(t, guarded(redirectTo(second)))
	a := newAgent(t, first)
	a.holdSecret(first, secret)
	a.fails("git clone $url", "--allow-host "+addressOf(second))

	a = newAgent(t, first, second)
	a.holdSecret(first, secret)
	a.run("git -c http.extraHeader='X-Token: x' clone $url a; git clone http://u:" + secret + "@${url#*//} b")
	if logins.Load() > 0 {
		t.Error("a credential followed the redirect")
	}
}

func TestHTTPSChecksTheCertificate(t *testing.T) {
	server := httptest.NewTLSServer(guarded(newHost(t).backend()))
	t.Cleanup(server.Close)
	a := newAgent(t, server.URL)
	a.holdSecret(server.URL, secret)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := a.store.FS().WriteFile("/tmp/ca.pem", certificate, 0o666); err != nil {
		t.Fatal(err)
	}
	a.fails("git clone $url", "certificate")
	// The operator's secret goes only to a server that the host's own authorities vouch for.
	a.fails("git -c http.sslVerify=false clone $url", "could not read Username")
	a.fails("GIT_SSL_CAINFO=/tmp/ca.pem git clone $url", "could not read Username")
	a.run("GIT_SSL_CAINFO=/tmp/ca.pem git clone https://u:" + secret + "@${url#*//}")
}

// oneServer is a network on which every address leads to the same server.
type oneServer string

func (s oneServer) DialContext(ctx context.Context, network, _ string) (net.Conn, error) {
	return (&net.Dialer{}).DialContext(ctx, network, addressOf(string(s)))
}

func TestCredentialForHTTPSIsNotSentInTheClearToItsPort(t *testing.T) {
	server := serve(t, guarded(newHost(t).backend()))
	a := newAgent(t, server)
	a.network = oneServer(server)
	a.options.Credential = func(host string) (string, string, bool) {
		return "u", secret, host == "git.test" || host == "git.test:443"
	}
	a.fails("git ls-remote http://git.test:443/o.git", "could not read Username")
}
