package bucket

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/wiring"
)

func compress(content []byte) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write(content) // a buffer takes everything
	writer.Close()
	return buffer.Bytes()
}

func acceptsGzip(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")
}

// mockR2 returns a source at an R2 endpoint whose every connection goes to loopback. The bucket has
// one object, "f", which serve answers for.
func mockR2(t *testing.T, size int, serve http.HandlerFunc) *source {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signature := r.Header.Get("Authorization")
		switch {
		case !strings.Contains(signature, "/auto/s3/"):
			http.Error(w, "<Error><Code>InvalidRegionName</Code></Error>", http.StatusBadRequest)
		case strings.Contains(signature, "accept-encoding"):
			http.Error(w, "<Error><Code>SignatureDoesNotMatch</Code></Error>", http.StatusForbidden)
		case isListing(r):
			fmt.Fprintf(w, "<ListBucketResult><Contents><Key>f</Key><ETag>tag</ETag><Size>%d</Size></Contents></ListBucketResult>", size)
		default:
			serve(w, r)
		}
	}))
	t.Cleanup(server.Close)
	const endpoint = "http://account.r2.cloudflarestorage.com"
	buckets := New(Access{Endpoint: endpoint, Region: "eu-west-2", AccessKeyID: "id", SecretAccessKey: "secret"}, nil)
	from := buckets.Source(wiring.Attachment{URL: "s3://test", Endpoint: endpoint}).(*source)
	client, err := from.client()
	if err != nil {
		t.Fatal(err)
	}
	transport := client.http.Transport.(*http.Transport)
	transport.Proxy = nil
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	return from
}

func serveStored(w http.ResponseWriter, r *http.Request, stored []byte) {
	w.Header().Set("ETag", `"tag"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(stored))
}

func serveTransformed(w http.ResponseWriter, content []byte) {
	w.Header().Set("ETag", `W/"tag"`)
	_, _ = w.Write(content) // the client hangs up
}

func TestTheRegionOfR2IsAuto(t *testing.T) {
	t.Parallel()
	for endpoint, want := range map[string]string{
		"https://account.r2.cloudflarestorage.com":         "auto",
		"https://account.eu.r2.cloudflarestorage.com:443/": "auto",
		"https://ACCOUNT.R2.CloudflareStorage.com.":        "auto",
		"https://r2.cloudflarestorage.com.example":         "eu-west-2",
		"": "eu-west-2",
	} {
		if _, region, err := (Access{Endpoint: endpoint, Region: "eu-west-2"}).Server(); region != want || err != nil {
			t.Errorf("%s: %q, %v", endpoint, region, err)
		}
	}
}

func TestAGzipEncodedObjectOnR2ReadsAsItIsStored(t *testing.T) {
	t.Parallel()
	plain := random(blockSize + 100_000)
	stored := compress(plain)
	source := mockR2(t, len(stored), func(w http.ResponseWriter, r *http.Request) {
		if !acceptsGzip(r) {
			serveTransformed(w, plain)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		serveStored(w, r, stored)
	})
	wantContent(t, source, "f", blockSize+5, stored)
	wantContent(t, source, "f", 0, stored)
}

func TestAnObjectThatAProxyWouldCompressReadsAsItIsStored(t *testing.T) {
	t.Parallel()
	stored := bytes.Repeat([]byte("text\n"), 1000)
	source := mockR2(t, len(stored), func(w http.ResponseWriter, r *http.Request) {
		if acceptsGzip(r) {
			w.Header().Set("Content-Encoding", "gzip")
			serveTransformed(w, compress(stored))
			return
		}
		serveStored(w, r, stored)
	})
	wantContent(t, source, "f", 0, stored)
}

func TestARangeOfOtherBytesThanThoseStoredIsRefused(t *testing.T) {
	t.Parallel()
	source := mockR2(t, 100, func(w http.ResponseWriter, r *http.Request) { serveStored(w, r, make([]byte, 1000)) })
	if got, err := readFrom(t, source, "f", 0); err == nil || !strings.Contains(err.Error(), "as they are stored") {
		t.Errorf("read %d bytes, %v", len(got), err)
	}
}

func TestACompressedRefusalIsUnderstoodAndLeavesTheRegion(t *testing.T) {
	t.Parallel()
	source := mockR2(t, 100, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("X-Amz-Bucket-Region", "WEUR")
		w.WriteHeader(http.StatusForbidden)
		_, _ = w.Write(compress([]byte("<Error><Code>AccessDenied</Code></Error>")))
	})
	if _, err := readFrom(t, source, "f", 0); err == nil || !strings.Contains(err.Error(), "AccessDenied") {
		t.Error(err)
	}
}
