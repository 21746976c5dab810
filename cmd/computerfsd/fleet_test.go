package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// keys returns what the bucket has of a workspace.
func (c cluster) keys(name string) (keys []string) {
	options := minio.ListObjectsOptions{Prefix: "p/" + name + "/", Recursive: true}
	for object := range c.minio.Client.ListObjectsIter(c.Context(), c.minio.Bucket, options) {
		keys = append(keys, strings.TrimPrefix(object.Key, options.Prefix))
	}
	return keys
}

func (c cluster) isErased(name string) bool {
	return slices.Equal(c.keys(name), []string{"lease.json"})
}

func (p *process) files(pattern string) (names []string) {
	paths, _ := filepath.Glob(filepath.Join(p.dir, pattern))
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

func (p *process) list(prefix string, limit int) (names []string) {
	for after := ""; ; {
		var page struct {
			Workspaces []struct{ Name string }
			Next       string
		}
		got := p.call(fmt.Sprintf("GET /v1/workspaces?prefix=%s&limit=%d&after=%s", prefix, limit, after), "")
		if err := json.Unmarshal([]byte(got.text), &page); err != nil || got.status != 200 || len(page.Workspaces) > limit {
			p.Fatalf("got %d %s", got.status, got.text)
		}
		for _, listed := range page.Workspaces {
			names = append(names, listed.Name)
		}
		after = page.Next
		if after == "" {
			return names
		}
	}
}

func TestAnyServerCreatesListsDescribesAndDeletes(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	owner, other := c.start("--allow-host", "a.test"), c.start("--allow-host", "a.test")
	owner.wantOutput("template", "echo old > f", "")
	other.want(other.call("PUT template/snapshots/s", ""), 201, "")
	owner.wantOutput("template", "echo new > f", "")
	other.want(other.call("PUT template", ""), 409, "exists")
	other.want(other.call("PUT a", `{"from": "template", "snapshot": "s", "hosts": []}`), 201, `"name":"a"`)
	owner.want(owner.call("PUT a-1", `{"from": "template"}`), 201, "")
	other.want(other.call("PUT a", `{"from": "absent"}`), 409, "exists")
	other.want(other.call("PUT b", `{"from": "absent"}`), 404, "absent")
	owner.want(owner.call("GET a", ""), 200, `"hosts":[]`)
	token := owner.mint("a").Token
	owner.as(token).wantOutput("a", "cat f", "old\n")
	other.as(token).want(other.as(token).exec("a-1", ":"), 403, "valid only for")
	other.wantOutput("a-1", "cat f", "new\n")

	for _, name := range []string{"a-1-1", "a.1", "a0", "b"} {
		other.want(other.call("PUT "+name, ""), 201, "")
	}
	owner.want(owner.call("DELETE a.1", ""), 204, "")
	owner.want(owner.call("DELETE a.1", ""), 404, "does not exist")
	if !c.isErased("a.1") || other.files("*a.1*") != nil {
		t.Errorf("left %q and %q", c.keys("a.1"), other.files("*a.1*"))
	}
	_, err := c.minio.Client.PutObject(t.Context(), c.minio.Bucket, "p/damaged/lease.json", strings.NewReader("?"), 1,
		minio.PutObjectOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for limit := 1; limit <= 3; limit++ {
		for prefix, want := range map[string]string{"": "a a-1 a-1-1 a0 b damaged template", "a-": "a-1 a-1-1", "c": ""} {
			if got := strings.Join(owner.list(prefix, limit), " "); got != want {
				t.Errorf("%q by %d: got %q, want %q", prefix, limit, got, want)
			}
		}
	}
	owner.want(owner.call("DELETE a/tokens", ""), 204, "")
	owner.as(token).want(owner.as(token).exec("a", ":"), 401, "revoked")
	owner.want(owner.call("GET /metrics", ""), 200, "\ncomputerfsd_replication_failing_workspaces 0\n")
}

func TestADeletedWorkspaceDoesNotComeBackFromAStaleCopy(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	stale, other := c.start("--idle", "1ms"), c.start("--idle", "1ms")
	for name, firstAsked := range map[string]func(){
		"read":    func() { stale.want(stale.call("GET read/files/workspace/f", ""), 404, "does not exist") },
		"written": func() { stale.wantOutput("written", "ls", "") },
		"created": func() { stale.want(stale.call("PUT created", ""), 201, `"files":0`) },
		"reused": func() {
			other.wantOutput("reused", "touch g", "")
			storetest.Eventually(t, "a hand-back", func() bool { return c.lease("reused").Address == "" })
			stale.wantOutput("reused", "ls", "g\n")
		},
	} {
		stale.wantOutput(name, "touch f", "")
		storetest.Eventually(t, "a hand-back", func() bool { return c.lease(name).Address == "" })
		other.want(other.call("DELETE "+name, ""), 204, "")
		firstAsked()
	}
	if left := slices.Concat(stale.files("*read*"), stale.files("*unreplicated*")); left != nil {
		t.Errorf("left %q", left)
	}
}

func TestAPausedOwnerNeitherRevivesAWorkspaceNorDeletesItsSuccessor(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	paused, other := c.start("--lease", "3s"), c.start("--lease", "3s", "--idle", "1ms")
	for _, name := range []string{"deleted", "reused"} {
		paused.want(paused.call("POST "+name+"/jobs", scriptBody("while sleep 0.05; do date >> old; done")), 200, "")
	}
	paused.signal(syscall.SIGSTOP)
	// The first try is forwarded, and waits in the paused server's socket.
	for _, name := range []string{"reused", "deleted"} {
		storetest.Eventually(t, "the deletion", func() bool { return other.call("DELETE "+name, "").status == http.StatusNoContent })
	}
	other.wantOutput("reused", "touch new", "")
	storetest.Eventually(t, "a hand-back", func() bool { return c.lease("reused").Address == "" })
	paused.signal(syscall.SIGCONT)

	storetest.Eventually(t, "the paused server clear up", func() bool {
		return paused.files("*deleted*") == nil && paused.files("*reused*") == nil && c.isErased("deleted")
	})
	for _, server := range []*process{paused, other} {
		server.want(server.call("GET deleted", ""), 404, "does not exist")
		server.wantOutput("reused", "ls", "new\n")
	}
}

func TestAForwardedRequestThatArrivesLateNeitherCreatesAWorkspaceNorChangesALaterOne(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	// The owner is reached through a proxy, which runs a step while a request is on its way.
	meanwhile := make(chan func(), 1)
	statuses := make(chan int, 100)
	// Closing any httptest server closes the default transport's connections.
	proxy := httputil.ReverseProxy{Transport: &http.Transport{}, ModifyResponse: func(answered *http.Response) error {
		statuses <- answered.StatusCode
		return nil
	}}
	late := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case step := <-meanwhile:
			step()
		default:
		}
		proxy.ServeHTTP(w, r)
	}))
	defer late.Close()
	owner, other := c.start("--advertise", late.URL), c.start()
	target, _ := url.Parse(owner.url)
	proxy.Rewrite = func(r *httputil.ProxyRequest) { r.SetURL(target) }

	for _, name := range []string{"deleted", "reused"} {
		owner.want(owner.call("PUT "+name, ""), 201, "")
		meanwhile <- func() {
			owner.want(owner.call("DELETE "+name, ""), 204, "")
			if name == "reused" {
				owner.want(owner.call("PUT "+name, ""), 201, "")
			}
		}
		// Here the sender is still waiting, and so starts over.
		other.want(other.call("PUT "+name+"/dirs/workspace/new", ""), 200, `"id":1`)
		if first := <-statuses; first != http.StatusMisdirectedRequest {
			t.Errorf("%s: the owner answered the late request with %d", name, first)
		}
	}
}

func TestADeletionThatFailsLeavesTheJobsRunning(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	way := c.newLink()
	p := c.start("--endpoint", way.url)
	p.want(p.call("POST a/jobs", scriptBody("sleep 1000")), 200, "")
	way.refusesWrites.Store(true)
	p.want(p.call("DELETE a", ""), 503, `"ran":"unknown"`)
	way.refusesWrites.Store(false)
	p.want(p.call("GET a/jobs/1", ""), 200, `"running"`)
	p.want(p.call("DELETE a", ""), 204, "")
	p.want(p.call("GET a", ""), 404, "does not exist")
}

func TestCopiesAreEvictedButNothingThatTheBucketLacks(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	p := c.start("--idle", "1ms", "--max-dir", "1MB")
	if err := os.WriteFile(filepath.Join(p.dir, "unknown.db"), []byte("not uploaded yet"), 0o600); err != nil {
		t.Fatal(err)
	}
	p.want(p.call("POST busy/jobs", scriptBody("sleep 1000")), 200, "")
	for _, name := range []string{"a", "b", "c"} {
		p.wantOutput(name, "head -c 1000000 /dev/urandom > f", "")
	}
	storetest.Eventually(t, "the eviction", func() bool { return slices.Equal(p.files("*.db"), []string{"busy.db", "unknown.db"}) })
	p.wantOutput("a", "wc -c < f", "1000000\n")
	p.want(p.call("GET busy/jobs/1", ""), 200, `"running"`)
}
