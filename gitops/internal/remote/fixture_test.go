package remote_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// commitFunction defines "c NAME", which commits a change that packs as a delta.
const commitFunction = `c() { { seq 500; echo "$1"; } >> "${2:-f}"; git add -A; git commit -qm "$1"; }; `

// host is a directory of real git's repositories: o.git, and its clone "work".
type host struct {
	t   *testing.T
	dir string
}

func newHost(t *testing.T) host {
	storetest.NeedPrograms(t, "git")
	h := host{t, storetest.MemoryDir(t)}
	h.run(`git init -q --bare -b main o.git; git -C o.git config http.receivepack true
git -C o.git config receive.fsckObjects true; git -C o.git config receive.advertisePushOptions true
git init -q -b main work; cd work; git remote add origin ../o.git; mkdir d
c 1; c 2 d/g; git tag -a v1 -m v1; c 3; c 4; git push -qu origin main v1 main~:refs/heads/side`)
	return h
}

func (h host) run(script string) string {
	h.t.Helper()
	answer, stderr := shelltest.Bash(h.t, h.dir, "set -e; "+commitFunction+script)
	if answer.Status != 0 {
		h.t.Fatalf("%s\nreal git: %s%s", script, answer.Stdout, stderr)
	}
	return answer.Stdout
}

// backend serves the host through git http-backend.
func (h host) backend() http.Handler {
	git, _ := exec.LookPath("git")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // CGI needs a length
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{
			"GIT_PROJECT_ROOT=" + h.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1",
		}}).ServeHTTP(w, r)
	})
}

func serve(t *testing.T, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// daemon serves the host through git daemon, one process a connection.
func (h host) daemon() (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		h.t.Fatal(err)
	}
	var serving sync.WaitGroup
	h.t.Cleanup(func() { listener.Close(); serving.Wait() })
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			socket, _ := conn.(*net.TCPConn).File()
			conn.Close()
			daemon := exec.Command("git", "daemon", "--inetd", "--export-all", "--enable=receive-pack",
				"--log-destination=none", "--base-path="+h.dir)
			daemon.Stdin, daemon.Stdout = socket, socket
			daemon.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
			serving.Go(func() { _ = daemon.Run(); socket.Close() })
		}
	})
	return "git://" + listener.Addr().String()
}

// agent runs scripts in a workspace that may reach some of a test's servers.
type agent struct {
	t       *testing.T
	store   *sqlfs.Store
	network command.Network
	options gitops.Options
	url     string
}

func addressOf(url string) string { return url[strings.Index(url, "//")+2:] }

// newAgent grants the servers, and puts the first one's repository in $url.
func newAgent(t *testing.T, servers ...string) *agent {
	var addresses []string
	for _, server := range servers {
		addresses = append(addresses, addressOf(server))
	}
	grant, err := network.Allow(addresses...)
	if err != nil {
		t.Fatal(err)
	}
	return &agent{t: t, store: storetest.New(t), network: grant, url: servers[0] + "/o.git"}
}

func (a *agent) try(ctx context.Context, script string) (output string, status int) {
	var printed strings.Builder
	status, _ = shellbackend.Run(ctx, "set -e; "+commitFunction+script, shellbackend.Config{
		FS: a.store.FS().Batched(), Environ: append(shelltest.Environ(), "url="+a.url), Network: a.network,
		Commands: []command.Command{gitops.Command(a.options)}, Stdout: &printed, Stderr: &printed,
	})
	return printed.String(), status
}

func (a *agent) run(script string) string {
	a.t.Helper()
	output, status := a.try(a.t.Context(), script)
	if status != 0 {
		a.t.Fatalf("%s\nstatus %d: %s", script, status, output)
	}
	return output
}

// fails runs a script that must fail with the given words.
func (a *agent) fails(script, words string) string {
	a.t.Helper()
	output, status := a.try(a.t.Context(), script)
	if status == 0 || !strings.Contains(output, words) {
		a.t.Errorf("%s\nstatus %d: %s\nwant a failure with %q", script, status, output, words)
	}
	return output
}

// fsck has real git check a copy of one of the agent's repositories, and each of its packs.
func (a *agent) fsck(dir string) {
	a.t.Helper()
	copied := host{a.t, filepath.Join(storetest.MemoryDir(a.t), "copy")}
	if err := os.CopyFS(copied.dir, a.store.FS().DirFS(dir)); err != nil {
		a.t.Fatal(err)
	}
	copied.run(`git fsck --strict --full; test -z "$(git status --porcelain)"; test -z "$(find .git -name 'tmp_*')"
find .git -name '*.idx' | xargs -r git verify-pack`)
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}
