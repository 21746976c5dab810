package bucket

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// source is one attachment.
type source struct {
	buckets *Buckets
	url     string
	// client sets prefix.
	client func() (*client, error)
	prefix string
	// warnedArchived holds the paths of the archived objects that have been warned of.
	warnedArchived sync.Map

	mutex    sync.Mutex // guards the fields below
	listings map[string]*listing
	listed   int // entries in them
}

// Source returns the tree of an attachment. It asks nothing of the network yet.
func (b *Buckets) Source(attachment wiring.Attachment) lowlevel.Source {
	s := &source{buckets: b, url: attachment.URL, listings: map[string]*listing{}}
	s.client = sync.OnceValues(func() (*client, error) {
		bucket, prefix, err := ParseURL(attachment.URL)
		if err != nil {
			return nil, err
		}
		s.prefix = prefix
		return b.connect(attachment, bucket)
	})
	return s
}

func (b *Buckets) connect(attachment wiring.Attachment, bucket string) (*client, error) {
	// A workspace file may come from anyone, so it does not choose where keys are sent.
	if named := attachment.Endpoint; named != "" &&
		strings.TrimSuffix(named, "/") != strings.TrimSuffix(b.access.Endpoint, "/") {
		return nil, &sqlfs.Failure{Code: syscall.EACCES, Reason: fmt.Sprintf(
			"%s is at %s; to allow that endpoint, set AWS_ENDPOINT_URL to it (in computerfsd, COMPUTERFS_ATTACH_ENDPOINT_URL)",
			attachment.URL, named)}
	}
	access := b.access
	access.Endpoint = attachment.Endpoint
	return newClient(access, bucket, b.answerTimeout, b.retryWindow)
}

// explain gives an error of the server, or of reaching it, a POSIX code. None is ENOENT, which
// would pass for an empty directory.
func (s *source) explain(err error) error {
	if _, explained := errors.AsType[*sqlfs.Failure](err); explained || err == nil || errors.Is(err, errAbandoned) {
		return err
	}
	code, reason := syscall.EIO, "cannot be reached: "+err.Error()
	switch refused, _ := errors.AsType[*refusal](err); {
	case refused == nil:
	case refused.status == http.StatusForbidden || refused.status == http.StatusUnauthorized:
		code = syscall.EACCES
		reason = "answered " + refused.Code + ": set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to keys that may read it " +
			"(in computerfsd, with COMPUTERFS_ATTACH_ for AWS_)"
	case refused.Code == "NoSuchBucket":
		reason = "names a bucket that does not exist: " + refused.Code
	default:
		reason = "answered: " + refused.Error()
	}
	return &sqlfs.Failure{Code: code, Reason: s.url + " " + reason}
}
