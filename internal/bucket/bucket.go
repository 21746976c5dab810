// Package bucket shows an S3 or R2 prefix as a read-only tree.
package bucket

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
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
	// answerTimeout bounds each wait for the server, and transferTimeout a transfer that shows no progress.
	answerTimeout, transferTimeout time.Duration
}

// New returns Buckets that tell warn of each key which they skip.
func New(access Access, warn func(message string)) *Buckets {
	if warn == nil {
		warn = func(string) {}
	}
	return &Buckets{access: access, warn: warn, answerTimeout: 8 * time.Second, transferTimeout: 30 * time.Second}
}

// ParseURL splits s3://BUCKET/PREFIX. The prefix is empty, or ends in a slash.
func ParseURL(text string) (bucket, prefix string, err error) {
	location, isS3 := strings.CutPrefix(text, "s3://")
	if bucket, prefix, _ = strings.Cut(location, "/"); !isS3 || bucket == "" {
		return "", "", &sqlfs.Failure{Code: syscall.EINVAL, Reason: text + " is not s3://BUCKET/PREFIX"}
	} else if prefix != "" {
		prefix = strings.TrimSuffix(prefix, "/") + "/"
	}
	return bucket, prefix, nil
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
