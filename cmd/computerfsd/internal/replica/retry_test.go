package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/computerfs/computerfs/internal/host/bucket"
	"github.com/computerfs/computerfs/internal/testing/buckettest"
)

// requests matches by method, and by a part of the path and query.
func requests(method, part string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.Method == method && strings.Contains(r.URL.RequestURI(), part) }
}

var hiccups = []buckettest.Fault{
	buckettest.Refuse(503, "SlowDown"), buckettest.Reset, buckettest.Refuse(429, ""), buckettest.LoseAnswer,
}

func TestReplicasThroughFaults(t *testing.T) {
	t.Parallel()
	server := buckettest.Start(t)
	for title, test := range map[string]func(faulty, direct *machine, proxy *buckettest.Proxy){
		"every kind of request is retried":        everyRequestRetried,
		"a lost answer leaves the lease ours":     lostLeaseAnswers,
		"a repeated write deposes no successor":   lostAnswerAndSuccessor,
		"a download goes on from where it broke":  resumedDownload,
		"a download keeps to one version":         replacedDownload,
		"a listing shows each key once":           cutListing,
		"a failed part costs no other":            failedPart,
		"an archived file is named and not tried": archivedFile,
		"retries end with the context":            cancelledRetries,
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			proxy := server.NewProxy(t)
			test(newMachine(t, proxy.Endpoint), newMachine(t, server.Endpoint), proxy)
		})
	}
}

func everyRequestRetried(m, direct *machine, proxy *buckettest.Proxy) {
	through := func(method, part string, work func() error) {
		m.Helper()
		proxy.Inject(requests(method, part), hiccups...)
		m.must(work())
		if count := len(proxy.Matched()); count <= len(hiccups) {
			m.Errorf("%s %s was sent %d times", method, part, count)
		}
	}
	ctx := m.T.Context()
	through("PUT", ".probe", func() error { return m.Probe(ctx) })
	through("PUT", "lease.json", m.take)
	through("PUT", ".ltx", func() error { return m.write("f", []byte("one")) })
	through("GET", "lease.json", func() error { return m.write("g", []byte("two")) })
	through("PUT", "lease.json", m.Close)
	through("GET", "list-type", func() error { return m.Restore(ctx, name, m.path+".first") })
	through("GET", ".ltx", func() error { return m.Restore(ctx, name, m.path+".second") })
	direct.want(direct.restored(), "f", []byte("one"))
	keys, _ := direct.stored()
	through("POST", "delete", func() error { return m.remove(ctx, keys) })
	if left, _ := direct.stored(); len(left) > 0 {
		m.Errorf("%q were not removed", left)
	}
}

func lostLeaseAnswers(m, direct *machine, proxy *buckettest.Proxy) {
	proxy.Inject(requests("PUT", "lease.json"),
		slices.Repeat([]buckettest.Fault{buckettest.LoseAnswer, buckettest.Pass}, 3)...)
	m.must(m.take())
	m.must(m.write("f", []byte("answered")))
	m.must(m.Close())
	found, err := direct.readRecord(m.T.Context(), name)
	if err != nil || found.Epoch != 1 || !found.Clean || found.held() {
		m.Errorf("the lease is %+v, %v", found, err)
	}
	direct.want(direct.restored(), "f", []byte("answered"))
}

func lostAnswerAndSuccessor(m, successor *machine, proxy *buckettest.Proxy) {
	m.must(m.take())
	arrived := make(chan struct{})
	taken := make(chan struct{})
	proxy.Inject(requests("PUT", "lease.json"), func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		close(arrived)
		select {
		case <-taken:
		case <-m.T.Context().Done():
		}
		buckettest.Reset(w, r, server)
	})
	renewal := make(chan error, 1)
	go func() { renewal <- m.lease.update(func(*record) {}) }()
	<-arrived
	successor.expireLease()
	successor.must(successor.take())
	close(taken)
	if err := <-renewal; !errors.Is(err, ErrLost) {
		m.Errorf("the renewal gave %v", err)
	}
	successor.must(successor.write("f", nil))
	m.must(errors.Join(m.Close(), successor.Close()))
}

func (m *machine) save(key string, content []byte) error {
	return m.put(m.T.Context(), m.root+key, bytes.NewReader(content), int64(len(content)))
}

func (m *machine) load(key string) ([]byte, error) {
	content := m.download(m.T.Context(), m.root+key, 0, 0)
	defer content.Close()
	return io.ReadAll(content)
}

func resumedDownload(m, direct *machine, proxy *buckettest.Proxy) {
	content := random(100_000)
	m.must(direct.save("f", content))
	m.must(m.setLease(time.Second))
	proxy.Inject(requests("GET", "/f"), buckettest.Cut(1000), buckettest.Cut(0), buckettest.Stall(2000))
	if got, err := m.load("f"); err != nil || !bytes.Equal(got, content) {
		m.Errorf("read %d bytes, %v", len(got), err)
	}
	var ranges []string
	for _, header := range proxy.Matched() {
		ranges = append(ranges, header.Get("Range"))
	}
	if !slices.Equal(slices.Compact(ranges), []string{"", "bytes=1000-99999", "bytes=3000-99999"}) {
		m.Errorf("asked for %q", ranges)
	}
}

// setLease reconnects, since the lease sets how long a silence may last.
func (m *machine) setLease(lease time.Duration) (err error) {
	config := m.config
	config.Lease = lease
	m.Bucket, err = New(config)
	return err
}

func replacedDownload(m, direct *machine, proxy *buckettest.Proxy) {
	m.must(direct.save("f", random(100_000)))
	proxy.Inject(requests("GET", "/f"), buckettest.Cut(1000),
		func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if err := direct.save("f", random(100_000)); err != nil {
				m.Error(err)
			}
			server.ServeHTTP(w, r)
		})
	if got, err := m.load("f"); !errors.Is(err, errReplaced) || len(got) != 1000 {
		m.Errorf("read %d bytes, %v", len(got), err)
	}
}

func cutListing(m, direct *machine, proxy *buckettest.Proxy) {
	want := make([]string, 1010) // more than a page
	var group sync.WaitGroup
	for i := range want {
		want[i] = fmt.Sprintf("%04d", i)
	}
	for keys := range slices.Chunk(want, 200) {
		group.Go(func() {
			for _, key := range keys {
				if err := direct.save(key, nil); err != nil {
					m.Error(err)
				}
			}
		})
	}
	group.Wait()
	proxy.Inject(requests("GET", "list-type"), buckettest.Cut(5000), buckettest.Pass, buckettest.Cut(500))
	var got []string
	m.must(m.eachKey(m.T.Context(), m.root, func(key string, _ int64) { got = append(got, key) }))
	if !slices.Equal(got, want) || len(proxy.Matched()) != 4 {
		m.Errorf("listed %d keys in %d requests", len(got), len(proxy.Matched()))
	}
}

func failedPart(m, direct *machine, proxy *buckettest.Proxy) {
	content := random(minPartSize + 1000)
	proxy.Inject(requests("PUT", "partNumber"), buckettest.Refuse(500, "InternalError"), buckettest.LoseAnswer)
	m.must(m.save("parts", content))
	if count := len(proxy.Matched()); count != 4 {
		m.Errorf("two parts and two faults took %d requests", count)
	}
	proxy.Inject(requests("POST", "uploadId"), buckettest.Refuse(200, "InternalError"), buckettest.LoseAnswer)
	m.must(m.save("completion", content))
	for _, key := range []string{"parts", "completion"} {
		if got, err := direct.load(key); err != nil || !bytes.Equal(got, content) {
			m.Errorf("%s has %d bytes, %v", key, len(got), err)
		}
	}
}

func archivedFile(m, direct *machine, proxy *buckettest.Proxy) {
	direct.must(direct.take())
	direct.must(direct.Close())
	found, err := m.readRecord(m.T.Context(), name)
	m.must(err)
	proxy.Inject(requests("GET", "/9/"), buckettest.Archived("GLACIER"))
	err = m.fetch(m.T.Context(), name, found, m.path)
	if err == nil || !strings.Contains(err.Error(), "is archived") || len(proxy.Matched()) != 1 {
		m.Errorf("%v, after %d requests", err, len(proxy.Matched()))
	}
}

func cancelledRetries(m, _ *machine, proxy *buckettest.Proxy) {
	ctx, cancel := context.WithCancel(m.T.Context())
	defer cancel()
	proxy.Inject(requests("GET", "lease.json"), buckettest.Refuse(503, "SlowDown"),
		func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			cancel()
			buckettest.Silence(w, r, server)
		})
	if _, err := m.readRecord(ctx, name); !errors.Is(err, context.Canceled) || len(proxy.Matched()) != 2 {
		m.Errorf("%v, after %d requests", err, len(proxy.Matched()))
	}
}

func TestRequestsToR2AreSignedForTheRegionAuto(t *testing.T) {
	t.Parallel()
	signatures := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signatures <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusNoContent)
	}))
	defer server.Close()
	toLoopback := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}}
	client, err := connect(bucket.Access{
		Endpoint: "http://account.r2.cloudflarestorage.com", Region: "eu-west-2", AccessKeyID: "id", SecretAccessKey: "secret",
	}, toLoopback)
	if err != nil {
		t.Fatal(err)
	}
	if err := client.RemoveObject(t.Context(), "test", "f", minio.RemoveObjectOptions{}); err != nil {
		t.Fatal(err)
	}
	if signature := <-signatures; !strings.Contains(signature, "/auto/s3/") {
		t.Error(signature)
	}
}
