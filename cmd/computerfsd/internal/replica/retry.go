package replica

import (
	"context"
	"errors"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/computerfs/computerfs/internal/host/bucket"
)

// A failed request is sent again for a third of a lease, within these bounds: long enough to ride
// out a hiccup, and short enough that a caller soon hears of an outage.
const (
	minRetryWindow = 5 * time.Second
	maxRetryWindow = 10 * time.Second
)

func newRetrier(lease time.Duration) *bucket.Retrier {
	return &bucket.Retrier{Window: min(max(lease/3, minRetryWindow), maxRetryWindow), Retryable: isRetryable}
}

func isRetryable(err error) bool {
	if answer, ok := errors.AsType[minio.ErrorResponse](err); ok {
		return bucket.IsRetryableAnswer(answer.StatusCode, answer.Code)
	}
	return bucket.IsRetryableNetworkError(err)
}

// retry repeats a request that returns a value. It must be safe to repeat after a lost answer.
func retry[T any](ctx context.Context, b *Bucket, try func() (T, error)) (result T, err error) {
	err = b.retrier.Do(ctx, func() (err error) {
		result, err = try()
		return err
	})
	return result, err
}
