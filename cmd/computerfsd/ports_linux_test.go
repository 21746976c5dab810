package main

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/porttest"
)

func TestAPortIsReachedThroughAnyServer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	flags := []string{"--backend", "linux", "--ro-bind", porttest.Bind(t), "--drain", "100ms"}
	owner := c.start(flags...)
	other := c.start(append(flags, "--preview-listen", "127.0.0.1:0")...)
	owner.wantOutput("a", porttest.Script, "")
	other.want(other.call("PUT a/ports/3000/page?q", "the body"), 200, "the body")
	other.want(other.call("GET a/ports/3000/answer?status=421", ""), 421, "")
	other.want(other.call("GET a/ports/3001/", ""), 502, "ECONNREFUSED")

	var granted struct{ URL string }
	_ = json.Unmarshal([]byte(other.call("POST a/previews/3000", "").text), &granted) // it is checked below
	entrance, err := url.Parse(granted.URL)
	if err != nil || !strings.HasSuffix(entrance.Hostname(), ".localhost") {
		t.Fatalf("the preview is at %q", granted.URL)
	}
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar, Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("tcp", "127.0.0.1:"+entrance.Port())
		},
	}}
	entrance.Path = "/socket"
	request, _ := http.NewRequest("GET", entrance.String(), nil)
	socket := porttest.Upgrade(t, browser, request)

	owner.signal(syscall.SIGTERM)
	if err := owner.command.Wait(); err != nil {
		t.Error(err)
	}
	_, _ = io.Copy(io.Discard, socket.Body) // it ends with the owner
	other.want(other.call("GET a/ports/3000/", ""), 502, "nothing is listening")
	other.want(other.call("GET a/jobs/2", ""), 200, `"exitCode":137`)
}

func TestAMachineThatCannotWorkIsReportedAtStartUp(t *testing.T) {
	t.Parallel()
	porttest.Bind(t)
	dir := t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(filepath.Dir(dir), link); err != nil {
		t.Fatal(err)
	}
	const previews = "--preview-listen 127.0.0.1:0 --preview-url "
	for args, want := range map[string]string{
		"--rootfs " + t.TempDir():              "it has no /bin",
		"--ro-bind " + dir + "/absent":         "absent",
		"--ro-bind " + link + ":/opt/up":       "every machine would see --dir",
		previews + "https://one.test":          "*.DOMAIN",
		previews + "https://*.a.test/b":        "*.DOMAIN",
		"--preview-listen " + socketAddress(t): "give --preview-url",
	} {
		words := append([]string{"--dir", dir, "--listen", "127.0.0.1:0", "--backend", "linux"}, strings.Fields(args)...)
		if output, err := program(t, nil, words...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: got %q, %v", args, output, err)
		}
	}
}
