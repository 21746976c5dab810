package computerfs

import (
	"cmp"
	"context"
	"os"
	"path"
	"time"

	"github.com/computerfs/computerfs/internal/host/bucket"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// BucketAccess is what a process brings to a workspace's attached buckets. It is never stored,
// and no script sees it.
type BucketAccess struct {
	// With no keys, requests are anonymous.
	AccessKeyID, SecretAccessKey, SessionToken string
	// Region is looked up if it is empty. At R2 it is always "auto".
	Region string
	// Endpoint is the URL of the one server beside AWS that may be asked. An attachment that
	// names any other gives EACCES.
	Endpoint string
}

// BucketAccessFromEnv reads AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN,
// AWS_REGION and AWS_ENDPOINT_URL.
func BucketAccessFromEnv() BucketAccess {
	return BucketAccess{
		AccessKeyID: os.Getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: os.Getenv("AWS_SECRET_ACCESS_KEY"),
		SessionToken: os.Getenv("AWS_SESSION_TOKEN"), Region: os.Getenv("AWS_REGION"),
		Endpoint: os.Getenv("AWS_ENDPOINT_URL"),
	}
}

func (w *Workspace) buckets() *bucket.Buckets {
	return bucket.New(bucket.Access(w.options.Buckets), w.options.Warn)
}

// Attach shows s3://BUCKET/PREFIX, at the Endpoint of Options.Buckets or else at AWS, as the
// read-only directory dir. It first checks that the bucket can be listed. [sqlfs.FS.Detach] removes it.
func (w *Workspace) Attach(ctx context.Context, url, dir string) error {
	return w.attach(ctx, dir, wiring.Attachment{URL: url, Endpoint: w.options.Buckets.Endpoint})
}

// Refresh has every process list an attached directory again.
func (w *Workspace) Refresh(ctx context.Context, dir string) error {
	attachment, err := lowlevel.FS.Attachment(w.FS(), dir)
	if err != nil {
		return err
	}
	return w.attach(ctx, dir, attachment)
}

func (w *Workspace) attach(ctx context.Context, dir string, attachment wiring.Attachment) error {
	if _, err := w.buckets().Source(attachment).List(ctx, ""); err != nil {
		return err
	}
	attachment.Listed = time.Now().UTC()
	files := w.FS()
	if err := files.MkdirAll(path.Dir(path.Clean(dir)), 0o777); err != nil {
		return err
	}
	return cmp.Or(lowlevel.FS.Attach(files, dir, attachment), files.Sync())
}
