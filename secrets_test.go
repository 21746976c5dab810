package computerfs_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

const (
	secretValue = "real/Value+0123456789"
	standIn     = "stand-in-for-TOKEN-by-computerfs"
)

// echoingHost repeats each request in its response, and remembers it.
type echoingHost struct {
	address string
	mutex   sync.Mutex
	seen    strings.Builder
}

func newEchoingHost(t *testing.T) *echoingHost {
	host := &echoingHost{}
	server := httptest.NewServer(host)
	t.Cleanup(server.Close)
	host.address = server.Listener.Addr().String()
	return host
}

func (h *echoingHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	text := fmt.Sprintf("%s\nlogin %s:%s\n", must(httputil.DumpRequest(r, true)), user, password)
	h.mutex.Lock()
	h.seen.WriteString(text)
	h.mutex.Unlock()
	w.Header().Set("X-Echo", r.Header.Get("Authorization"))
	switch {
	case r.URL.Path == "/redirect":
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
	case r.URL.Path == "/always-gzip" || strings.Contains(r.Header.Get("Accept-Encoding"), "gzip"):
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(http.StatusUnauthorized)
		packed := gzip.NewWriter(w)
		fmt.Fprint(packed, text)
		check(packed.Close())
	default:
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, text)
	}
}

// take returns what has come since it was last called.
func (h *echoingHost) take() string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	defer h.seen.Reset()
	return h.seen.String()
}

func TestASecretGoesOnlyIntoHeadersForItsHost(t *testing.T) {
	t.Parallel()
	own, other := newEchoingHost(t), newEchoingHost(t)
	pool := computerfs.NewPool(1)
	defer pool.Close()
	encoded := base64.StdEncoding.EncodeToString([]byte("me:" + secretValue))
	for _, workers := range []*computerfs.Pool{nil, pool} {
		path := filepath.Join(t.TempDir(), "w.db")
		workspace := must(computerfs.Open(path, &computerfs.Options{
			Workers: workers, AllowHosts: []string{own.address, other.address},
			Secrets: []computerfs.Secret{{Name: "TOKEN", Value: secretValue, Host: own.address}},
		}))
		for _, c := range []struct {
			script string
			// sent is what the secret's host gets. If it is empty, the host gets no secret.
			sent, printed string
		}{
			{`env`, "", "TOKEN=" + standIn},
			{`curl -vi -H "Authorization: Bearer $TOKEN" $OWN | tee saved`, "Bearer " + secretValue, "X-Echo: Bearer ****"},
			{`curl -vi -u "me:$TOKEN" $OWN`, "login me:" + secretValue, "login me:****"},
			{`curl "http://$TOKEN@$OWN"`, "login " + secretValue + ":", "login ****"},
			{`curl --compressed -H "X-Key: $TOKEN" $OWN`, "X-Key: " + secretValue, "X-Key: ****"},
			{`curl -H "X-Key: $TOKEN" $OWN/always-gzip | gunzip`, "X-Key: " + secretValue, "withheld"},
			{`curl -L -H "X-Key: $TOKEN" "$OWN/redirect?to=http://$OTHER"`, "X-Key: " + secretValue, "X-Key: " + standIn},
			{`wget --content-on-error -S -O- --header "X-Key: $TOKEN" $OWN`, "X-Key: " + secretValue, "X-Key: ****"},
			{`wget --content-on-error -O- --auth-no-challenge --user me --password $TOKEN $OWN`, "login me:" + secretValue, "login me:****"},
			{`wget --content-on-error -O- --header "X-Key: $TOKEN" "$OWN/redirect?to=http://$OTHER"`,
				"X-Key: " + secretValue, "X-Key: " + standIn},
			{`git ls-remote "http://me:$TOKEN@$OWN/r"`, "login me:" + secretValue, "remote: login me:****"},
			{`git -c "http.extraHeader=X-Key: $TOKEN" ls-remote http://a:b@$OWN/r`, "X-Key: " + secretValue, "X-Key: ****"},
			{`git ls-remote "http://me:$TOKEN@$OTHER/r"`, "", "Authentication failed"},
			{`curl -u "me:$TOKEN" -H "X-Key: $TOKEN" $OTHER`, "", "login me:" + standIn},
			{`curl -d "$TOKEN" -e "http://a/$TOKEN" "$OWN/$TOKEN?$TOKEN"`, "", "POST /" + standIn},
			{`curl -H "Host: other.test" -H "X-Key: $TOKEN" $OWN`, "", "the Host header names another host"},
			{`curl -H $'Content-Length: 20\r\n' -H "X-Key: $TOKEN" $OWN`, "", "malformed"},
			{`curl -X $'POST / HTTP/1.1\nHost: '$OWN$'\nContent-Length: 9\n\n' -H "X-Key: $TOKEN" $OWN`, "", "malformed"},
		} {
			result := must(workspace.Exec(t.Context(), computerfs.Request{
				Script: c.script, Env: map[string]string{"OWN": own.address, "OTHER": other.address},
			}))
			printed, sent := result.Stdout+result.Stderr, own.take()
			if !strings.Contains(sent, c.sent) || c.sent == "" && strings.Contains(sent, secretValue) {
				t.Errorf("%s: the host got %q", c.script, sent)
			}
			if !strings.Contains(printed, c.printed) || strings.Contains(printed, secretValue) || strings.Contains(printed, encoded) {
				t.Errorf("%s: printed %q", c.script, printed)
			}
			if strings.Contains(other.take(), secretValue) {
				t.Errorf("%s: the other host got the secret", c.script)
			}
		}
		check(workspace.Close())
		if bytes.Contains(must(os.ReadFile(path)), []byte(secretValue)) {
			t.Error("the workspace's file holds the secret")
		}
	}
}

func TestASecretGrantsNoConnection(t *testing.T) {
	t.Parallel()
	host := newEchoingHost(t)
	workspace, done := scratch(&computerfs.Options{
		Secrets: []computerfs.Secret{{Name: "TOKEN", Value: secretValue, Host: host.address}},
	})
	defer done()
	result := must(workspace.Exec(t.Context(), computerfs.Request{Script: `curl -H "X: $TOKEN" ` + host.address}))
	if !strings.Contains(result.Stderr, "--allow-host "+host.address) || host.take() != "" {
		t.Errorf("%+v", result)
	}
}

func TestABadSecretIsAnErrorThatDoesNotRepeatIt(t *testing.T) {
	t.Setenv("GOOD", secretValue)
	t.Setenv("1ST", secretValue)
	t.Setenv("EMPTY", "")
	t.Setenv("SHORT", "real")
	t.Setenv("LINES", secretValue+"\n")
	for _, text := range []string{
		"GOOD", "GOOD@", "@a.test", "GOOD@https://a.test", "GOOD@a.test:0", "GOOD=real@a.test",
		"1ST@a.test", "EMPTY@a.test", "SHORT@a.test", "LINES@a.test",
	} {
		if _, err := computerfs.SecretFromEnv(text); err == nil || strings.Contains(err.Error(), "real") {
			t.Errorf("%s: %v", text, err)
		}
	}
	good := must(computerfs.SecretFromEnv("GOOD@a.test"))
	if printed := fmt.Sprintf("%+v", good); good.Value != secretValue || printed != "GOOD@a.test" {
		t.Errorf("got %s", printed)
	}
}

func TestNativeProgramsSendSecretsAndGitCredentials(t *testing.T) {
	storetest.NeedPrograms(t, "curl", "git")
	host := newEchoingHost(t)
	remote := emptyRemote(t, "git-password")
	t.Setenv("TOKEN", secretValue)
	workspace, done := scratch(&computerfs.Options{
		AllowHosts:     []string{host.address, remote},
		Secrets:        []computerfs.Secret{must(computerfs.SecretFromEnv("TOKEN@" + host.address))},
		GitCredentials: computerfs.GitCredentials{remote: {Password: "git-password"}},
	})
	defer done()
	if err := workspace.CheckLinux(t.Context()); err != nil {
		storetest.Lacks(t, err.Error())
	}
	result := must(workspace.Exec(t.Context(), computerfs.Request{
		Backend: computerfs.LinuxBackend,
		Script: `cat /proc/*/environ /proc/*/cmdline /etc/gitconfig; curl -v --compressed -u "me:$TOKEN" ` + host.address +
			" && git ls-remote http://" + remote + "/r",
	}))
	printed := result.Stdout + result.Stderr
	if result.ExitCode != 0 || !strings.Contains(host.take(), "login me:"+secretValue) {
		t.Errorf("%+v", result)
	}
	if !strings.Contains(printed, "login me:****") || strings.Contains(printed, secretValue) || strings.Contains(printed, "git-password") {
		t.Errorf("printed %q", printed)
	}
}
