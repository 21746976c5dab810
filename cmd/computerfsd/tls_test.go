package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// writeCertificate stores the one that package httptest has, which is for 127.0.0.1 and example.com.
func writeCertificate(t *testing.T) (tlsOptions, *http.Client) {
	web := httptest.NewTLSServer(nil)
	defer web.Close()
	dir := t.TempDir()
	files := tlsOptions{filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")}
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	err = errors.Join(err,
		os.WriteFile(files.certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600),
		os.WriteFile(files.keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	return files, web.Client()
}

func TestServersSpeakTLSToCallersAndToEachOther(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	files, client := writeCertificate(t)
	var servers [2]*process
	for i := range servers {
		servers[i] = start(t, append([]string{"SSL_CERT_FILE=" + files.certFile}, bucketKeys...),
			"--replica", c.url(), "--endpoint", c.minio.Endpoint, "--tls-cert", files.certFile, "--tls-key", files.keyFile)
		servers[i].client = client
	}
	owner, other := servers[0], servers[1]
	large := strings.Repeat("large", 500_000)
	owner.wantOutput("a", "echo hi", "hi\n")
	other.want(other.call("PUT a/files/workspace/f", large), 200, "")
	other.want(other.call("GET a/files/workspace/f", ""), 200, large)

	for origin, want := range map[string]int{"https://example.com": 200, "https://other.test": 403} {
		request, _ := http.NewRequest("GET", owner.url+"/healthz", nil)
		request.Host = "example.com"
		request.Header.Set("Origin", origin)
		if response, err := client.Do(request); err != nil || response.Body.Close() != nil || response.StatusCode != want {
			t.Errorf("from %s: got %v, %v", origin, response, err)
		}
	}
	owner.url = strings.Replace(owner.url, "https:", "http:", 1)
	if got := owner.call("GET a/log", ""); got.status == http.StatusOK {
		t.Error("plain HTTP was answered")
	}
}

func TestACertificateIsReadAgainUnlessItsFilesAreBad(t *testing.T) {
	t.Parallel()
	files, _ := writeCertificate(t)
	current := &certificate{files: files, logger: slog.New(slog.DiscardHandler)}
	afterAWhile := func() *tls.Certificate {
		current.read = time.Time{}
		latest, _ := current.get(nil)
		return latest
	}
	first, second := afterAWhile(), afterAWhile()
	if err := os.Remove(files.keyFile); err != nil {
		t.Fatal(err)
	}
	if third := afterAWhile(); first == nil || second == first || third != second {
		t.Errorf("got %p, %p and %p", first, second, third)
	}
}
