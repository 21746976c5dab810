package secret_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/internal/pure/secret"
)

const value = `Real/"value"+0123`

func grantFor(t *testing.T, host string) *network.Grant {
	grant := &network.Grant{}
	if err := grant.AddSecret("TOKEN", value, host); err != nil {
		t.Fatal(err)
	}
	return grant
}

func TestOnlyANamedPortOrLoopbackDoesWithoutVerifiedTLS(t *testing.T) {
	for _, c := range []struct {
		host, dialled  string
		verified, sent bool
	}{
		{"a.test", "a.test:443", true, true},
		{"a.test", "A.test.:8443", true, true},
		{"a.test", "a.test:80", false, false},
		{"a.test", "a.test:443", false, false},
		{"a.test", "b.a.test:443", true, false},
		{"*.a.test", "b.a.test:443", true, true},
		{"*.a.test", "a.test:443", true, false},
		{"a.test:443", "a.test:443", false, false},
		{"a.test:80", "a.test:80", false, true},
		{"a.test:80", "a.test:443", true, false},
		{"127.0.0.1", "127.0.0.1:81", false, true},
		{"[::1]", "[::1]:81", false, true},
		{"10.0.0.1", "10.0.0.1:81", false, false},
	} {
		request := httptest.NewRequest(http.MethodGet, "http://"+c.dialled, nil)
		request.Header.Set("X-Key", secret.StandIn("TOKEN"))
		secret.Begin(grantFor(t, c.host), c.dialled, c.verified).Reveal(request)
		if sent := request.Header.Get("X-Key") == value; sent != c.sent {
			t.Errorf("%+v: sent is %v", c, sent)
		}
	}
}

func TestAGitCredentialGoesOnlyIntoGitsRequests(t *testing.T) {
	grant := &network.Grant{}
	grant.AddGitCredential("a.test", "me", value)
	for path, want := range map[string]bool{
		"/r/info/refs?service=git-upload-pack": true, "/r/git-upload-pack": true, "/r/git-receive-pack": true,
		"/api/user": false, "/api/user?/info/refs": false, "/api/user;/info/refs": false, "/api%3f/info/refs": false,
	} {
		request := httptest.NewRequest(http.MethodGet, "https://a.test"+path, nil)
		request.SetBasicAuth(secret.GitUser, secret.GitPassword)
		secret.Begin(grant, "a.test:443", true).Reveal(request)
		if user, password, _ := request.BasicAuth(); (user == "me" && password == value) != want {
			t.Errorf("%s: sent %s:%s", path, user, password)
		}
	}
}

func concealed(t *testing.T, body io.Reader) io.Reader {
	response := &http.Response{Body: io.NopCloser(body)}
	if err := secret.Begin(grantFor(t, "a.test"), "a.test:443", true).Conceal(response); err != nil {
		t.Fatal(err)
	}
	return response.Body
}

func TestAnEchoIsMaskedHoweverItIsSpeltAndSplit(t *testing.T) {
	padding := strings.Repeat("\xff.", 20_000)
	for _, echo := range []string{
		value, strings.ToUpper(value), url.QueryEscape(value), `Real/\"value\"+0123`, `Real\/\"value\"+0123`,
		base64.StdEncoding.EncodeToString([]byte(value))[:22],
		base64.StdEncoding.EncodeToString([]byte(":" + value))[2:24],
		base64.StdEncoding.EncodeToString([]byte("a:" + value))[3:25],
	} {
		text := echo + padding + echo
		want := strings.ReplaceAll(text, echo, strings.Repeat("*", len(echo)))
		for _, body := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := io.ReadAll(concealed(t, body)); err != nil || string(got) != want {
				t.Errorf("%s: got %.40q, %v", echo, got, err)
			}
		}
	}
}

func TestWholeLinesAreNotDelayedAndACutEchoIsDropped(t *testing.T) {
	body := io.MultiReader(strings.NewReader("data: 1\n\n"+value[:10]), iotest.ErrReader(io.ErrUnexpectedEOF))
	if got, err := io.ReadAll(concealed(t, body)); string(got) != "data: 1\n\n" || err == nil {
		t.Errorf("got %q, %v", got, err)
	}
}
