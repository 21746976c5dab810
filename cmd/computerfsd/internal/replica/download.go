package replica

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"

	"github.com/minio/minio-go/v7"
	"github.com/superfly/ltx"

	"github.com/computerfs/computerfs/internal/host/bucket"
)

// While one file is being applied, the first bytesAhead of the next filesAhead are fetched.
const (
	filesAhead = 16
	bytesAhead = 256 << 10
)

// downloadInOrder sends, for each file, a channel that will have its content. It ends with ctx.
func (f *files) downloadInOrder(ctx context.Context, infos []*ltx.FileInfo) <-chan chan io.Reader {
	downloads := make(chan chan io.Reader, filesAhead)
	go func() {
		defer close(downloads)
		for _, info := range infos {
			ready := make(chan io.Reader, 1)
			select {
			case downloads <- ready:
			case <-ctx.Done():
				return
			}
			go func() {
				key := f.key(info.Level, info.MinTXID, info.MaxTXID)
				content := bufio.NewReaderSize(f.bucket.download(ctx, key, 0, info.Size), bytesAhead)
				_, _ = content.Peek(bytesAhead) // the read that needs what is missing gets the error again
				ready <- content
			}()
		}
	}()
	return downloads
}

var (
	errArchived = errors.New("the object is archived: restore it, and remove the rule that archives replicas")
	errReplaced = errors.New("the object was replaced as it was being read")
)

const unknownEnd = -1

// download is the content of one version of an object. When a connection breaks or goes silent, as
// one that waits its turn may, it asks for the rest.
type download struct {
	ctx    context.Context
	cancel context.CancelFunc
	bucket *Bucket
	key    string
	// offset is that of the next byte. The first answer sets etag, and end if that is unknown.
	offset, end int64
	etag        string

	body io.ReadCloser
	// start is where the body began.
	start int64
	// err is what ended the download, and every later read gets it.
	err error
}

// download makes no request. A size of 0 stands for all that follows the offset.
func (b *Bucket) download(ctx context.Context, key string, offset, size int64) *download {
	d := &download{bucket: b, key: key, offset: offset, end: unknownEnd}
	d.ctx, d.cancel = context.WithCancel(ctx)
	if size > 0 {
		d.end = offset + size
	}
	return d
}

func (d *download) open() error {
	var options minio.GetObjectOptions
	if d.end != unknownEnd {
		options.Set("Range", fmt.Sprintf("bytes=%d-%d", d.offset, d.end-1))
	} else if d.offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", d.offset))
	}
	if d.etag != "" {
		options.Set("If-Match", `"`+d.etag+`"`)
	}
	body, info, header, err := d.bucket.client.GetObject(d.ctx, d.bucket.name, d.key, options)
	if err != nil {
		return explainRead(d.key, err)
	}
	if d.etag != "" && info.ETag != d.etag {
		body.Close()
		return explainRead(d.key, errReplaced)
	}
	if d.offset > 0 && header.Get("Content-Range") == "" {
		body.Close()
		return fmt.Errorf("%s: the bucket ignores ranges", d.key)
	}
	d.body = body
	d.start = d.offset
	d.etag = info.ETag
	if d.end == unknownEnd && info.Size >= 0 {
		d.end = d.offset + info.Size
	}
	return nil
}

// explainRead names the object that a GET failed for.
func explainRead(key string, err error) error {
	switch answer := minio.ToErrorResponse(err); {
	case answer.Code == minio.NoSuchKey:
		err = fs.ErrNotExist
	case answer.Code == bucket.ArchivedCode:
		err = errArchived
	case answer.StatusCode == http.StatusPreconditionFailed:
		err = errReplaced
	}
	return fmt.Errorf("%s: %w", key, err)
}

func (d *download) Read(p []byte) (count int, err error) {
	if d.err != nil {
		return 0, d.err
	}
	d.err = d.bucket.retrier.Resume(d.ctx, func() (advanced bool, err error) {
		if d.body == nil {
			if err := d.open(); err != nil {
				return false, err
			}
		}
		count, err = d.body.Read(p)
		d.offset += int64(count)
		if errors.Is(err, io.EOF) && d.end == unknownEnd { // the answer had no length
			d.end = d.offset
		}
		if err != nil || d.offset == d.end {
			_ = d.body.Close() // it was only read
			d.body = nil
		}
		if count > 0 || d.offset == d.end {
			return false, nil
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return d.offset > d.start, err
	})
	if d.err == nil && d.offset == d.end {
		d.err = io.EOF
	}
	return count, d.err
}

// Close may be called during a Read, as Litestream does when a compaction fails.
func (d *download) Close() error {
	d.cancel() // which also ends the body
	return nil
}
