package replica

import (
	"context"
	"io"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"
)

const (
	// Content longer than minPartSize goes in parts, of which S3 takes maxParts.
	minPartSize = 16 << 20
	maxParts    = 10_000
	partsAtOnce = 4
)

// put stores a file of the replica. A repeat is harmless, since it carries the same bytes.
func (b *Bucket) put(ctx context.Context, key string, content io.ReaderAt, size int64) error {
	if size > minPartSize {
		return b.putInParts(ctx, key, content, size)
	}
	_, err := retry(ctx, b, func() (minio.UploadInfo, error) {
		return b.client.Client.PutObject(ctx, b.name, key, io.NewSectionReader(content, 0, size), size,
			minio.PutObjectOptions{DisableMultipart: true})
	})
	return err
}

// putInParts retries each part on its own, so that a failure does not cost the others.
func (b *Bucket) putInParts(ctx context.Context, key string, content io.ReaderAt, size int64) error {
	upload, err := retry(ctx, b, func() (string, error) {
		return b.client.NewMultipartUpload(ctx, b.name, key, minio.PutObjectOptions{})
	})
	if err != nil {
		return err
	}
	parts, err := b.putParts(ctx, key, upload, content, size)
	if err == nil {
		err = b.completeUpload(ctx, key, upload, parts, size)
	}
	if err != nil {
		_ = b.client.AbortMultipartUpload(ctx, b.name, key, upload) // else the bucket's own rule removes it
	}
	return err
}

func (b *Bucket) putParts(ctx context.Context, key, upload string, content io.ReaderAt, size int64,
) ([]minio.CompletePart, error) {
	partSize := max(minPartSize, size/maxParts+1)
	parts := make([]minio.CompletePart, (size+partSize-1)/partSize)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for i := range parts {
		offset := int64(i) * partSize
		length := min(partSize, size-offset)
		group.Go(func() error {
			part, err := retry(ctx, b, func() (minio.ObjectPart, error) {
				return b.client.PutObjectPart(ctx, b.name, key, upload, i+1,
					io.NewSectionReader(content, offset, length), length, minio.PutObjectPartOptions{})
			})
			parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: part.ETag}
			return err
		})
	}
	return parts, group.Wait()
}

func (b *Bucket) completeUpload(ctx context.Context, key, upload string, parts []minio.CompletePart, size int64) error {
	_, err := retry(ctx, b, func() (minio.UploadInfo, error) {
		return b.client.CompleteMultipartUpload(ctx, b.name, key, upload, parts, minio.PutObjectOptions{})
	})
	if minio.ToErrorResponse(err).Code != minio.NoSuchUpload {
		return err
	}
	// A try whose answer was lost has ended the upload, if the object is there.
	stored, statErr := retry(ctx, b, func() (minio.ObjectInfo, error) {
		return b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	})
	if statErr != nil || stored.Size != size {
		return err
	}
	return nil
}
