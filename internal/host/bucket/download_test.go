package bucket

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/buckettest"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

func random(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.Read(content)
	return content
}

func readFrom(t *testing.T, from lowlevel.Source, path string, offset int64) ([]byte, error) {
	attr, err := from.Stat(t.Context(), path)
	if err != nil {
		return nil, err
	}
	file, err := from.Open(t.Context(), path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, offset, attr.Size-offset))
}

func wantContent(t *testing.T, from lowlevel.Source, path string, offset int64, want []byte) {
	t.Helper()
	if got, err := readFrom(t, from, path, offset); err != nil || !bytes.Equal(got, want[offset:]) {
		t.Errorf("%s from %d: read %d bytes of %d, %v", path, offset, len(got), len(want), err)
	}
}

func isListing(r *http.Request) bool { return r.URL.Query().Has("list-type") }
func isRead(r *http.Request) bool    { return !isListing(r) }

func TestReadsThroughFaults(t *testing.T) {
	t.Parallel()
	server := buckettest.Start(t)
	content := random(1 << 20)
	server.Put(t, "p/f", content)
	connect := func(t *testing.T) (*buckettest.Proxy, lowlevel.Source) {
		proxy := server.NewProxy(t)
		buckets := New(Access{
			AccessKeyID: buckettest.AccessKey, SecretAccessKey: buckettest.SecretKey, Endpoint: proxy.Endpoint,
		}, nil)
		buckets.answerTimeout = 2 * time.Second
		return proxy, buckets.Source(wiring.Attachment{URL: "s3://test/p", Endpoint: proxy.Endpoint})
	}

	for name, faults := range map[string][]buckettest.Fault{
		"errors": {
			buckettest.Refuse(500, "InternalError"), buckettest.Refuse(503, "SlowDown"), buckettest.Refuse(429, ""),
			buckettest.Refuse(502, ""),
		},
		"resets":     {buckettest.Reset, buckettest.LoseAnswer, buckettest.Reset},
		"silence":    {buckettest.Silence, buckettest.Stall(100)},
		"cut bodies": {buckettest.Cut(0), buckettest.Cut(100), buckettest.Cut(250)},
	} {
		for request, matches := range map[string]func(*http.Request) bool{"listing": isListing, "read": isRead} {
			t.Run("a "+request+" outlasts "+name, func(t *testing.T) {
				t.Parallel()
				proxy, source := connect(t)
				proxy.Inject(matches, faults...)
				wantContent(t, source, "f", 0, content)
				if count := len(proxy.Matched()); count <= len(faults) {
					t.Errorf("%d requests met %d faults", count, len(faults))
				}
			})
		}
	}
	t.Run("a body goes on from where it stopped", func(t *testing.T) {
		proxy, source := connect(t)
		proxy.Inject(isRead, buckettest.Cut(1000), buckettest.Stall(300_000))
		wantContent(t, source, "f", 0, content)
		var ranges []string
		for _, header := range proxy.Matched() {
			ranges = append(ranges, header.Get("Range"))
		}
		if want := []string{"bytes=0-1048575", "bytes=1000-1048575", "bytes=301000-1048575"}; !slices.Equal(slices.Compact(ranges), want) {
			t.Errorf("asked for %q", ranges)
		}
	})
	t.Run("a body that keeps moving may break any number of times", func(t *testing.T) {
		proxy, source := connect(t)
		proxy.Inject(isRead, slices.Repeat([]buckettest.Fault{buckettest.Cut(10_000)}, 100)...)
		wantContent(t, source, "f", 0, content)
	})
	for _, dropped := range []string{"Nothing", "If-Match"} {
		t.Run("the rest never comes from another version, with "+dropped+" dropped", func(t *testing.T) {
			key := "changing-" + dropped
			server.Put(t, "p/changing/"+key, content)
			proxy, source := connect(t)
			replacement := random(len(content))
			proxy.Inject(isRead, buckettest.Cut(1000), func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				server.Put(t, "p/changing/"+key, replacement)
				r.Header.Del(dropped)
				next.ServeHTTP(w, r)
			})
			if got, err := readFrom(t, source, "changing/"+key, 0); !errors.Is(err, errChanged) || len(got) > 0 {
				t.Errorf("read %d bytes, %v", len(got), err)
			}
			wantContent(t, source, "changing/"+key, 0, replacement)
		})
	}
	t.Run("a server that ignores ranges gives the right bytes", func(t *testing.T) {
		proxy, source := connect(t)
		proxy.Inject(isRead, buckettest.Cut(300_000), func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del("Range")
			next.ServeHTTP(w, r)
		})
		wantContent(t, source, "f", 0, content)
	})
}

func TestAServerThatKeepsFailingGivesItsReason(t *testing.T) {
	t.Parallel()
	source := sourceAt(t, func(w http.ResponseWriter, r *http.Request) { buckettest.Refuse(503, "SlowDown")(w, r, nil) }, nil)
	source.buckets.retryWindow = 100 * time.Millisecond
	if _, err := source.List(t.Context(), ""); !errors.Is(err, syscall.EIO) || !strings.Contains(err.Error(), "SlowDown") {
		t.Fatal(err)
	}
}
