package bucket

import (
	"bytes"
	"fmt"
	"net/http"
	"testing"
	"time"
)

func TestASlowTransferGoesOnWhileItMoves(t *testing.T) {
	t.Parallel()
	const transferTimeout = time.Second
	part := bytes.Repeat([]byte("x"), progressSize)
	from := sourceAt(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", `"tag"`)
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		w.Header().Set("Content-Length", fmt.Sprint(blockSize))
		w.WriteHeader(http.StatusPartialContent)
		for range blockSize / progressSize {
			time.Sleep(transferTimeout / 12)
			_, _ = w.Write(part)
		}
	}, nil)
	from.buckets.transferTimeout = transferTimeout
	slow := &object{ctx: t.Context(), key: blockKey{source: from, path: "a", etag: "tag"}, size: blockSize}
	last := make([]byte, progressSize)
	if _, err := slow.ReadAt(last, blockSize-progressSize); err != nil || !bytes.Equal(last, part) {
		t.Fatal(err)
	}
}
