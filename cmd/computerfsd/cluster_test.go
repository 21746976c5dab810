package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/computerfs/computerfs/internal/testing/buckettest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

var bucketKeys = []string{
	"AWS_ACCESS_KEY_ID=" + buckettest.AccessKey, "AWS_SECRET_ACCESS_KEY=" + buckettest.SecretKey, "AWS_REGION=us-east-1",
}

// cluster is a bucket, for servers to share.
type cluster struct {
	testing.TB
	minio *buckettest.Server
}

func newCluster(t testing.TB) cluster { return cluster{t, buckettest.Share(t)} }

func (c cluster) url() string { return "s3://" + c.minio.Bucket + "/p" }

func (c cluster) start(args ...string) *process {
	return start(c.TB, bucketKeys,
		append([]string{"--replica", c.url(), "--endpoint", c.minio.Endpoint}, args...)...)
}

// link is a server's way to the bucket, which a test can watch and cut.
type link struct {
	url      string
	cut      atomic.Bool
	requests atomic.Int64
	// refusesWrites makes each PUT fail, in a way that is not tried again.
	refusesWrites atomic.Bool
	// spy, if it is set, sees each request first.
	spy atomic.Pointer[func(*http.Request)]
}

func (c cluster) newLink() *link {
	target, _ := url.Parse(c.minio.Endpoint)
	l, proxy := &link{}, httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog, proxy.Transport = log.New(io.Discard, "", 0), &http.Transport{MaxIdleConnsPerHost: 64}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if spy := l.spy.Load(); spy != nil {
			(*spy)(r)
		}
		l.requests.Add(1)
		if l.cut.Load() {
			panic(http.ErrAbortHandler)
		}
		if l.refusesWrites.Load() && r.Method == http.MethodPut {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	c.Cleanup(web.Close)
	l.url = web.URL
	return l
}

type leaseRecord struct {
	Address string
	Prefix  int
}

func (c cluster) lease(name string) (found leaseRecord) {
	object, err := c.minio.Client.GetObject(c.Context(), c.minio.Bucket, "p/"+name+"/lease.json", minio.GetObjectOptions{})
	if err == nil {
		defer object.Close()
		_ = json.NewDecoder(object).Decode(&found) // a missing one has no owner
	}
	return found
}

// restore runs the command, and has the file checked.
func (c cluster) restore(name string) *sqlfs.FS {
	c.Helper()
	path := filepath.Join(c.TempDir(), "restored.db")
	output, err := program(c, bucketKeys, "restore", "--replica", c.url(),
		"--endpoint", c.minio.Endpoint, name, path).CombinedOutput()
	if err != nil {
		c.Fatalf("restore: %s", output)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); len(left) != 1 {
		c.Errorf("restore left %q", left)
	}
	return storetest.Open(c.TB, path).FS()
}

func (p *process) signal(signal syscall.Signal) {
	if err := p.command.Process.Signal(signal); err != nil {
		p.Fatal(err)
	}
}

func TestAnyServerAnswersAndDrainingHandsBack(t *testing.T) {
	t.Parallel()
	c, large := newCluster(t), strings.Repeat("\xff\x00large", 500_000)
	owner, other := c.start("--listen", socketAddress(t)), c.start("--idle", "100ms")
	other.want(other.call("GET a/log", ""), 404, "does not exist")
	owner.wantOutput("a", "echo one > f", "")
	other.wantOutput("a", "cat f", "one\n")
	other.want(other.call("PUT a/files/workspace/a%20b%3F", large), 200, "a b?")
	other.want(other.call("GET a/files/workspace/a%20b%3F", ""), 200, large)
	other.want(other.call("GET a/files/missing", ""), 404, "ENOENT")
	other.want(other.call("PUT a/snapshots/s", ""), 201, "")
	other.want(other.call("POST a/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": {"name": "read", "arguments": {"path": "f"}}}`), 200, "one")
	running := other.stream("a", "echo; sleep 0.3; echo two >> f")
	if found := c.lease("a"); found.Address != owner.address {
		t.Errorf("the lease is %v", found)
	}
	owner.signal(syscall.SIGTERM)
	other.wantOutput("a", "echo three > g", "")
	other.want(rest(running), 200, `"exitCode":0`)
	if err := owner.command.Wait(); err != nil {
		t.Error(err)
	}
	other.wantOutput("a", "cat f g", "one\ntwo\nthree\n")
	storetest.Eventually(t, "an idle hand-back, in the first prefix", func() bool { return c.lease("a") == leaseRecord{Prefix: 1} })
	if text, err := c.restore("a").ReadFile("a b?"); string(text) != large {
		t.Errorf("restored %d bytes, %v", len(text), err)
	}
}

func TestAnMCPCallIsCancelledThroughAnyServer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	owner := c.start()
	other := c.start()
	owner.wantOutput("a", ":", "")
	response, err := other.send(t.Context(), "POST a/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 0, "method": "initialize",
		"params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	owner.session = response.Header.Get("Mcp-Session-Id")
	other.session = owner.session
	for i, way := range []struct{ call, cancel *process }{{other, other}, {other, owner}, {owner, other}} {
		answered := make(chan reply, 1)
		go func() {
			answered <- way.call.call("POST a/mcp", fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": "tools/call",
				"params": {"name": "bash", "arguments": {"command": "echo > %[1]d; sleep 1000"}}}`, i+1))
		}()
		storetest.Eventually(t, "the script start", func() bool {
			return owner.call(fmt.Sprint("GET a/stat/workspace/", i+1), "").status == 200
		})
		owner.want(way.cancel.call("POST a/mcp",
			fmt.Sprintf(`{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": %d}}`, i+1)), 202, "")
		owner.want(<-answered, 200, "cancel")
	}
}

func TestWithTheBucketDownAnswersSayWhetherTheCommandRan(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	way := c.newLink()
	p := c.start("--endpoint", way.url)
	p.wantOutput("a", "echo answered > f", "")
	running := p.stream("streamed", "echo; sleep 5")
	way.cut.Store(true)
	p.want(p.exec("a", "echo ran >> f"), 503, `"ran":"yes"`)
	p.want(p.exec("a", "echo refused >> f"), 503, `"ran":"no"`)
	p.want(p.call("GET a/files/workspace/f", ""), 503, `"ran":"no"`)
	p.want(p.exec("new", ":"), 503, `"ran":"no"`)
	p.want(rest(running), 200, `"ran":"yes"`)
	way.cut.Store(false)
	p.wantOutput("a", "cat f", "answered\nran\n")
}

func TestAsyncAnswersBeforeTheUpload(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	way, held := c.newLink(), make(chan struct{})
	p := c.start("--endpoint", way.url, "--async")
	p.wantOutput("a", ":", "")
	way.spy.Store(new(func(r *http.Request) {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, ".ltx") {
			<-held
		}
	}))
	p.wantOutput("a", "echo hi > f", "")
	close(held)
	storetest.Eventually(t, "the upload", func() bool { text, _ := c.restore("a").ReadFile("f"); return string(text) == "hi\n" })
}

func TestThePageWorksThroughAnyServer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	owner := c.start()
	other := c.start()
	owner.wantOutput("a", "echo one > f", "")
	reader := other.as(owner.call("POST a/tokens", `{"access": "read"}`).Token)
	writer := other.as(owner.mint("a").Token)
	reader.want(reader.call("GET a/ui/", ""), 200, "<!doctype html>")
	reader.want(reader.call("GET a/ui/api/state", ""), 200, `"readOnly":true`)
	reader.want(reader.call("GET a/ui/api/command-diff?id=1&after=%2Fworkspace%2Ff", ""), 200, `"+one"`)
	reader.want(reader.call("POST a/ui/api/undo?id=1", ""), 403, "is read-only")
	writer.want(writer.call("POST a/ui/api/undo?id=1", ""), 200, `"undoes":1`)
	owner.wantOutput("a", "ls", "")
	if found := c.lease("a"); found.Address != owner.address {
		t.Errorf("the lease is %v", found)
	}

	response, err := reader.send(t.Context(), "GET a/ui/api/state", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("the answer has lost its policy: %v", response.Header)
	}
}
