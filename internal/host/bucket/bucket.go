// Package bucket shows an S3 or R2 prefix as a read-only tree.
package bucket

import (
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

// Access is what a process brings to its buckets. It is never stored.
type Access struct {
	// With no keys, requests are anonymous.
	AccessKeyID, SecretAccessKey, SessionToken string
	// Region is looked up if it is empty. At R2 it is always "auto".
	Region string
	// Endpoint is the one server beside AWS that this process may ask, as a URL.
	Endpoint string
}

// Server checks the endpoint, which is nil for AWS, and returns it with its region if that is known.
func (a Access) Server() (endpoint *url.URL, region string, err error) {
	if a.Region != "" && !isName(a.Region, "-_") {
		return nil, "", &sqlfs.Failure{Code: syscall.EINVAL, Reason: "the region must be a name such as us-east-1"}
	}
	if a.Endpoint == "" {
		return nil, a.Region, nil
	}
	endpoint, err = url.Parse(a.Endpoint)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" ||
		endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, "", &sqlfs.Failure{Code: syscall.EINVAL, Reason: "the endpoint must be a URL such as https://HOST[:PORT]"}
	}
	if isR2(endpoint) {
		return endpoint, "auto", nil // it rejects AWS's regions, and AWS_REGION is often set for other programs
	}
	return endpoint, a.Region, nil
}

func isR2(endpoint *url.URL) bool {
	host := strings.TrimSuffix(strings.ToLower(endpoint.Hostname()), ".")
	return strings.HasSuffix(host, ".r2.cloudflarestorage.com")
}

// Buckets makes the sources of one process. They share a bounded cache of content.
type Buckets struct {
	access Access
	warn   func(message string)
	blocks blockCache
	// answerTimeout bounds each wait for the server, and transferTimeout a transfer that shows no progress.
	answerTimeout, transferTimeout time.Duration
	// retryWindow is how long a failed request is sent again.
	retryWindow time.Duration
}

// New returns Buckets that tell warn of each key which they skip, or find archived.
func New(access Access, warn func(message string)) *Buckets {
	if warn == nil {
		warn = func(string) {}
	}
	return &Buckets{
		access: access, warn: warn,
		answerTimeout: 8 * time.Second, transferTimeout: 30 * time.Second, retryWindow: 15 * time.Second,
	}
}

// ParseURL splits s3://BUCKET/PREFIX. The prefix is empty, or ends in a slash.
func ParseURL(text string) (bucket, prefix string, err error) {
	location, isS3 := strings.CutPrefix(text, "s3://")
	if bucket, prefix, _ = strings.Cut(location, "/"); !isS3 || !isName(bucket, "-._") {
		return "", "", &sqlfs.Failure{Code: syscall.EINVAL, Reason: text + " is not s3://BUCKET/PREFIX"}
	}
	if prefix != "" {
		prefix = strings.TrimSuffix(prefix, "/") + "/"
	}
	return bucket, prefix, nil
}
