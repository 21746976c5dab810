package bucket

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestAddressesAtAWS(t *testing.T) {
	t.Parallel()
	for bucket, want := range map[string]string{
		"plain":     "https://plain.s3.eu-west-1.amazonaws.com/a%20b/..//%2B%3F",
		"with.dots": "https://s3.eu-west-1.amazonaws.com/with.dots/a%20b/..//%2B%3F",
	} {
		if got := (&client{bucket: bucket}).address("eu-west-1", "a b/..//+?", nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAListingFollowsItsRegionAFailureAndItsPages(t *testing.T) {
	t.Parallel()
	failed := false
	source := sourceAt(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.Contains(r.Header.Get("Authorization"), "/far-1/s3/"):
			w.Header().Set("X-Amz-Bucket-Region", "far-1")
			w.WriteHeader(http.StatusMovedPermanently)
		case !failed:
			failed = true
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.FormValue("continuation-token") == "":
			fmt.Fprint(w, `<ListBucketResult><IsTruncated>true</IsTruncated>
				<NextContinuationToken>a+b</NextContinuationToken></ListBucketResult>`)
		case r.FormValue("continuation-token") == "a+b":
			fmt.Fprint(w, `<ListBucketResult><EncodingType>url</EncodingType>
				<Contents><Key>p/a+%2B%01</Key></Contents></ListBucketResult>`)
		}
	}, nil)
	if entries, err := source.List(t.Context(), ""); err != nil || len(entries) != 1 || entries[0].Name != "a +\x01" {
		t.Fatalf("%v, %v", entries, err)
	}
}
