package gateway

import (
	"bufio"
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/internal/pure/secret"
)

var standIn = secret.StandIn("TOKEN")

// echo says whether it got the secret, and repeats it in every part of a response.
func echo(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	given := r.Header.Get("X-Key") + password
	w.Header().Set("X-Echo", given)
	w.WriteHeader(http.StatusEarlyHints)
	w.Header().Set("Trailer", "X-Last")
	fmt.Fprintf(w, "real=%v inURL=%v %v", given == secretValue, strings.Contains(r.RequestURI, secretValue), r.Header)
	w.Header().Set("X-Last", given)
}

func TestASecretIsSentOverTLSAndNeverComesBack(t *testing.T) {
	bothWays(t, func(t *testing.T, proxied bool) {
		listener, authorities := serveTLS(t, echo)
		f := start(t, listener, "example.com", "other.example.com", "@example.com")
		f.gateway.transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
		client := f.client(proxied, nil)
		encoded := base64.StdEncoding.EncodeToString([]byte("me:" + secretValue))
		for _, got := range []string{
			fetch(client, "https://example.com/"+standIn+"?"+standIn, "X-Key", standIn),
			fetch(client, "https://me:"+standIn+"@example.com"),
		} {
			wantIn(t, got, "real=true inURL=false", "Accept-Encoding:[identity]")
			wantNotIn(t, got, secretValue, encoded)
		}
		wantIn(t, fetch(client, "https://example.com", "X-Key", standIn, "Host", "other.example.com"), "real=false")
		wantIn(t, f.take(), "the Host header names another host")

		// The other host's own certificate arrives, so its TLS was not opened.
		other := f.client(proxied, authorities)
		wantIn(t, fetch(other, "https://other.example.com", "X-Key", standIn, "Host", "example.com"), "real=false")
		wantIn(t, fetch(other, "https://example.com"), "unknown authority")
	})
}

func TestAnUntrustedHostGetsNoRequest(t *testing.T) {
	listener, _ := serveTLS(t, func(http.ResponseWriter, *http.Request) { t.Error("it got a request") })
	f := start(t, listener, "example.com", "@example.com")
	wantIn(t, fetch(f.client(true, nil), "https://example.com", "X-Key", standIn), "502", "cannot verify the TLS certificate of example.com")
}

func TestPlainHTTPCarriesASecretOnlyWhereItIsAllowed(t *testing.T) {
	bothWays(t, func(t *testing.T, proxied bool) {
		f := start(t, serve(t, echo), "a.test", "@a.test", "b.test", "@b.test:8080",
			"localhost:81", "127.0.0.1:81", "@localhost:81")
		client := f.client(proxied, nil)
		wantIn(t, fetch(client, "http://a.test", "X-Key", standIn), "real=false")
		wantIn(t, f.take(), "the secret TOKEN was not sent to a.test:80: it needs https")
		wantIn(t, fetch(client, "http://b.test:8080", "X-Key", standIn), "real=true")
		wantIn(t, fetch(client, "http://localhost:81", "X-Key", standIn), "real=true")
		wantIn(t, fetch(client, "http://127.0.0.1:81", "X-Key", standIn), "real=false")
	})
}

// raw answers with the given text, in which KEY is the header X-Key, and then repeats a line.
func raw(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		connection, streams, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		fmt.Fprint(connection, strings.ReplaceAll(text, "KEY", r.Header.Get("X-Key")))
		line, _ := streams.ReadString('\n')
		fmt.Fprint(connection, line)
	}
}

func TestNoOddResponseShowsASecret(t *testing.T) {
	for _, response := range []string{
		"KEY\r\n\r\n",
		"HTTP/1.1 200 KEY\r\nContent-Length: 0\r\n\r\n",
		"HTTP/1.1 200 OK\r\nKEY: a\r\nContent-Length: 0\r\n\r\n",
		"HTTP/1.1 103 Hints\r\nLink: KEY\r\n\r\nHTTP/1.1 204 None\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX: KEY\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Encoding: KEY\r\nContent-Length: 1\r\n\r\na",
		"HTTP/1.1 101 Go\r\nConnection: Upgrade\r\nUpgrade: KEY\r\n\r\nKEY",
	} {
		f := start(t, serve(t, raw(response)), "a.test", "@a.test:80")
		connection := must(f.dialInside(t.Context(), "tcp", "a.test:80"))
		fmt.Fprintf(connection, "GET / HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\nX-Key: %s\r\n\r\n", standIn)
		got := string(must(io.ReadAll(connection)))
		must(0, connection.Close())
		wantIn(t, got, "HTTP/1.1 ")
		wantNotIn(t, strings.ToLower(got+f.take()), secretValue)
	}
}

func TestAWebSocketWorksOnASecretsHost(t *testing.T) {
	f := start(t, serve(t, raw("HTTP/1.1 101 KEY\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nKEY\n")),
		"a.test", "@a.test:80")
	connection := must(f.dialInside(t.Context(), "tcp", "a.test:80"))
	defer connection.Close()
	fmt.Fprintf(connection, "GET / HTTP/1.1\r\nHost: a.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nX-Key: %s\r\n\r\n", standIn)
	reader := bufio.NewReader(connection)
	wantIn(t, must(http.ReadResponse(reader, nil)).Status, "101 ****")
	wantIn(t, must(reader.ReadString('\n')), strings.Repeat("*", len(secretValue)))
	fmt.Fprintln(connection, "ping")
	wantIn(t, must(reader.ReadString('\n')), "ping")
}

func TestSettingsHoldNothingPrivate(t *testing.T) {
	operators := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(newAuthority()).certificate.Raw})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("key")})
	path := filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(path, append(key, operators...), 0o600))
	t.Setenv("SSL_CERT_FILE", path)
	grant := must(network.Allow("a.test"))
	grant.AddGitCredential("a.test", "real-user", secretValue)
	gateway := must(New(grant))
	defer gateway.Close()
	text := fmt.Sprintf("%s", gateway.Settings())
	wantIn(t, text, string(operators), `[credential "https://a.test:443"]`)
	wantNotIn(t, text, "PRIVATE", "real-user", secretValue, "http://a.test")
}
