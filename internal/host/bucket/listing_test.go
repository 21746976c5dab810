package bucket

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/wiring"
)

func sourceAt(t *testing.T, handler http.HandlerFunc, warn func(string)) *source {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	buckets := New(Access{Endpoint: server.URL, AccessKeyID: "id", SecretAccessKey: "secret"}, warn)
	return buckets.Source(wiring.Attachment{URL: "s3://test/p", Endpoint: server.URL}).(*source)
}

// MinIO refuses to store these keys, which S3 and R2 accept.
func TestKeysThatAreNoPathAreSkippedWithAWarning(t *testing.T) {
	t.Parallel()
	var warnings []string
	source := sourceAt(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<ListBucketResult>")
		for _, key := range []string{"p/", "p/.", "p/a", "p/good", "p/" + strings.Repeat("n", 256)} {
			fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", key)
		}
		for _, prefix := range []string{"p/../", "p//", "p/a/"} {
			fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", prefix)
		}
		fmt.Fprint(w, "</ListBucketResult>")
	}, func(message string) { warnings = append(warnings, message) })
	entries, err := source.List(t.Context(), "")
	if err != nil || len(entries) != 2 || !entries[0].Mode.IsDir() || entries[1].Name != "good" || len(warnings) != 5 {
		t.Fatalf("%v, %v, %q", entries, err, warnings)
	}
}

func TestASilentServerFailsInBoundedTime(t *testing.T) {
	t.Parallel()
	source := sourceAt(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, nil)
	source.buckets.answerTimeout = 50 * time.Millisecond
	source.buckets.retryWindow = 100 * time.Millisecond
	if _, err := source.List(t.Context(), ""); !errors.Is(err, syscall.EIO) {
		t.Fatal(err)
	}
}
