// Package bucket shows an S3 or R2 prefix as a read-only tree.
package bucket

import (
	"cmp"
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
	// Region is looked up if it is empty.
	Region string
	// Endpoint is the one server beside AWS that this process may ask, as a URL.
	Endpoint string
}

// Server checks the endpoint, which is nil for AWS, and returns it with its region if that is known.
func (a Access) Server() (endpoint *url.URL, region string, err error) {
	if a.Region != "" && !isName(a.Region, "-_") {
		return nil, "", &sqlfs.Failure{Code: syscall.EINVAL, Reason: "the region must be a name such as us-east-1"}
	} else if a.Endpoint == "" {
		return nil, a.Region, nil
	}
	endpoint, err = url.Parse(a.Endpoint)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" ||
		endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, "", &sqlfs.Failure{Code: syscall.EINVAL, Reason: "the endpoint must be a URL such as https://HOST[:PORT]"}
	}
	if strings.HasSuffix(endpoint.Hostname(), ".r2.cloudflarestorage.com") {
		return endpoint, cmp.Or(a.Region, "auto"), nil
	}
	return endpoint, a.Region, nil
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
	if bucket, prefix, _ = strings.Cut(location, "/"); !isS3 || !isName(bucket, "-._") {
		return "", "", &sqlfs.Failure{Code: syscall.EINVAL, Reason: text + " is not s3://BUCKET/PREFIX"}
	} else if prefix != "" {
		prefix = strings.TrimSuffix(prefix, "/") + "/"
	}
	return bucket, prefix, nil
}
