package bucket

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

func TestASlowTransferGoesOnWhileItMoves(t *testing.T) {
	defer func(normal time.Duration) { transferTimeout = normal }(transferTimeout)
	transferTimeout = time.Second
	part := bytes.Repeat([]byte("x"), progressSize)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", `"tag"`)
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		w.Header().Set("Content-Length", fmt.Sprint(blockSize))
		w.WriteHeader(http.StatusPartialContent)
		for range blockSize / progressSize {
			time.Sleep(transferTimeout / 12)
			_, _ = w.Write(part)
		}
	}))
	defer server.Close()
	buckets := New(Access{Endpoint: server.URL, Region: "local"}, nil)
	from := buckets.Source(sqlfs.Attachment{URL: "s3://bucket", Endpoint: server.URL}).(*source)
	slow := &object{ctx: t.Context(), key: blockKey{source: from, path: "a", etag: "tag"}, size: blockSize}
	last := make([]byte, progressSize)
	if _, err := slow.ReadAt(last, blockSize-progressSize); err != nil || !bytes.Equal(last, part) {
		t.Fatal(err)
	}
}
