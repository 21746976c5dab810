// Package bucket shows an S3 or R2 prefix as a read-only tree.
package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/computerfs/computerfs/sqlfs"
)

const (
	awsEndpoint = "https://s3.amazonaws.com"
	attempts    = 2
)

// answerTimeout bounds each wait for the server, and transferTimeout a transfer that shows no progress.
var (
	answerTimeout   = 8 * time.Second
	transferTimeout = 30 * time.Second
)

// Access is what a process brings to its buckets. It is never stored.
type Access struct {
	// With no keys, requests are anonymous.
	AccessKeyID, SecretAccessKey, SessionToken string
	// Region is looked up if it is empty.
	Region string
	// Endpoint is the one server beside AWS that this process may ask, as a URL.
	Endpoint string
}

// Buckets makes the sources of one process. They share a bounded cache of content.
type Buckets struct {
	access Access
	warn   func(message string)
	blocks blockCache
}

// New returns Buckets that tell warn of each key which they skip.
func New(access Access, warn func(message string)) *Buckets {
	if warn == nil {
		warn = func(string) {}
	}
	return &Buckets{access: access, warn: warn}
}

// Source returns the tree of an attachment. It asks nothing of the network yet.
func (b *Buckets) Source(attachment sqlfs.Attachment) sqlfs.Source {
	s := &source{buckets: b, url: attachment.URL, listings: map[string]*listing{}}
	s.client = sync.OnceValues(func() (*minio.Core, error) {
		location, ok := strings.CutPrefix(attachment.URL, "s3://")
		if s.bucket, s.prefix, _ = strings.Cut(location, "/"); !ok || s.bucket == "" {
			return nil, &sqlfs.Failure{Code: syscall.EINVAL, Reason: attachment.URL + " is not s3://BUCKET/PREFIX"}
		}
		if s.prefix != "" {
			s.prefix = strings.TrimSuffix(s.prefix, "/") + "/"
		}
		// A workspace file may come from anyone, so it does not choose where keys are sent.
		if named := attachment.Endpoint; named != "" &&
			strings.TrimSuffix(named, "/") != strings.TrimSuffix(b.access.Endpoint, "/") {
			return nil, &sqlfs.Failure{Code: syscall.EACCES, Reason: fmt.Sprintf(
				"%s is at %s; to allow that endpoint, set AWS_ENDPOINT_URL to it", attachment.URL, named)}
		}
		access := b.access
		access.Endpoint = attachment.Endpoint
		return Connect(access, &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: answerTimeout}).DialContext,
			TLSHandshakeTimeout: answerTimeout, ResponseHeaderTimeout: answerTimeout,
			MaxIdleConnsPerHost: 2 * maxReadAhead, IdleConnTimeout: time.Minute, DisableCompression: true,
		})
	})
	return s
}

// Connect returns a client of the access's endpoint, or with none, of AWS.
func Connect(access Access, transport http.RoundTripper) (*minio.Core, error) {
	server, err := url.Parse(cmp.Or(access.Endpoint, awsEndpoint))
	if err != nil || server.Scheme != "http" && server.Scheme != "https" || server.User != nil ||
		strings.Trim(server.Path, "/") != "" {
		return nil, &sqlfs.Failure{Code: syscall.EINVAL, Reason: "the endpoint must be a URL such as https://HOST[:PORT]"}
	}
	if strings.HasSuffix(server.Hostname(), ".r2.cloudflarestorage.com") {
		access.Region = cmp.Or(access.Region, "auto")
	}
	return minio.NewCore(server.Host, &minio.Options{
		// Static keys alone: the other providers read host files, or call a metadata address.
		Creds:  credentials.NewStaticV4(access.AccessKeyID, access.SecretAccessKey, access.SessionToken),
		Secure: server.Scheme == "https", Region: access.Region, MaxRetries: attempts,
		Transport: transport,
	})
}

// source is one attachment.
type source struct {
	buckets *Buckets
	url     string
	// client sets bucket and prefix.
	client         func() (*minio.Core, error)
	bucket, prefix string

	mutex    sync.Mutex // guards the fields below
	listings map[string]*listing
	listed   int // entries in them
}

// explain gives an error of the server, or of reaching it, a POSIX code. None is ENOENT, which
// would pass for an empty directory.
func (s *source) explain(err error) error {
	if _, explained := errors.AsType[*sqlfs.Failure](err); explained || err == nil {
		return err
	}
	code, reason := syscall.EIO, "cannot be reached: "+err.Error()
	switch response := minio.ToErrorResponse(err); {
	case response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusUnauthorized:
		code = syscall.EACCES
		reason = "refused the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY: " + response.Code
	case response.Code == minio.NoSuchBucket:
		reason = "names a bucket that does not exist: " + response.Code
	case response.StatusCode != 0:
		reason = "answered: " + response.Message
	}
	return &sqlfs.Failure{Code: code, Reason: s.url + " " + reason}
}

// await waits for work that several callers may share, for as long as this one cares to.
func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// untilStalled returns the context of a transfer that may be of any length, as long as it moves.
func untilStalled() (ctx context.Context, progressed, stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	stalled := time.AfterFunc(transferTimeout, func() { cancel(context.DeadlineExceeded) })
	return ctx, func() { stalled.Reset(transferTimeout) }, func() { stalled.Stop(); cancel(nil) }
}
