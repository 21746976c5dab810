package replica

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/superfly/ltx"
)

// record is the content of a lease. The zero value stands for one that was never written.
type record struct {
	// Epoch counts the owners so far.
	Epoch uint64 `json:"epoch"`
	// Nonce is new at each write, since equal bodies share an ETag.
	Nonce string `json:"nonce"`
	// Server and Address are the owner's, and empty when there is none.
	Server  string `json:"server,omitempty"`
	Address string `json:"address,omitempty"`
	LeaseMs int64  `json:"leaseMs,omitempty"`
	// Prefix is the last that holds a snapshot, or 0. Its commits reach Position at least.
	Prefix   uint64   `json:"prefix"`
	Position ltx.TXID `json:"position"`
	// Clean says that the prefix ends at Position, and that nobody will add to it.
	Clean bool `json:"clean"`
	// Deleted is the epoch at which a workspace of this name was last deleted, or 0.
	Deleted uint64 `json:"deleted,omitempty"`

	etag    string
	written time.Time
	// age is the least time since it was written, by the bucket's own clock.
	age time.Duration
}

func (r record) held() bool {
	return r.Server != "" && r.age < time.Duration(r.LeaseMs)*time.Millisecond
}

// isKnown reports whether the bucket has, or has had, a workspace of this name. It then has the last word.
func (r record) isKnown() bool { return r.Prefix != 0 || r.Deleted != 0 }

var errNotALease = errors.New("is not a lease")

func (b *Bucket) leaseKey(name string) string { return b.root + name + "/lease.json" }

func isMissing(err error) bool { return minio.ToErrorResponse(err).Code == minio.NoSuchKey }

func (b *Bucket) readRecord(ctx context.Context, name string) (record, error) {
	return retry(ctx, b, func() (record, error) { return b.readRecordOnce(ctx, name) })
}

func (b *Bucket) readRecordOnce(ctx context.Context, name string) (record, error) {
	body, info, header, err := b.client.GetObject(ctx, b.name, b.leaseKey(name), minio.GetObjectOptions{})
	if isMissing(err) {
		return record{}, nil
	}
	if err != nil {
		return record{}, explainRead(b.leaseKey(name), err)
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, 1<<16))
	if err != nil {
		return record{}, err
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return record{}, fmt.Errorf("the bucket's answer has no date: %w", err)
	}
	// Both times are in whole seconds.
	found := record{etag: info.ETag, written: info.LastModified, age: now.Sub(info.LastModified) - time.Second}
	if err := json.Unmarshal(text, &found); err != nil || found.Epoch == 0 {
		return record{written: info.LastModified}, fmt.Errorf("%s %w", b.leaseKey(name), errNotALease)
	}
	return found, nil
}

// writeRecord stores a changed record, unless the lease has been written since it was read. After
// a failure it returns what the lease holds now, if that can be read.
func (b *Bucket) writeRecord(ctx context.Context, name string, next record) (record, error) {
	next.Nonce, next.age = rand.Text(), 0
	body, err := json.Marshal(next)
	if err != nil {
		return record{}, err
	}
	if next.etag, err = b.putIf(ctx, b.leaseKey(name), next.etag, body); !errors.Is(err, errRace) {
		return next, err
	}
	// An attempt whose answer was lost makes its own repeat fail.
	found, err := b.readRecord(ctx, name)
	if err == nil && found.Nonce != next.Nonce {
		err = errRace
	}
	return found, err
}

var errRace = errors.New("another write to the lease came first")

// putIf replaces the object that has an ETag, or given none, makes one that is missing.
// Every try has the same condition, so at most one takes effect, however late it arrives. If that
// one's answer is lost the result is errRace, and only reading the object tells whose write it was.
func (b *Bucket) putIf(ctx context.Context, key, etag string, body []byte) (newETag string, err error) {
	options := minio.PutObjectOptions{ContentType: "application/json"}
	if etag == "" {
		options.SetMatchETagExcept("*")
	} else {
		options.SetMatchETag(etag)
	}
	info, err := retry(ctx, b, func() (minio.UploadInfo, error) {
		return b.client.Client.PutObject(ctx, b.name, key, bytes.NewReader(body), int64(len(body)), options)
	})
	switch minio.ToErrorResponse(err).StatusCode {
	case http.StatusPreconditionFailed, http.StatusConflict:
		return "", errRace
	}
	return info.ETag, err
}
