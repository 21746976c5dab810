package replica

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/computerfs/computerfs/internal/host/bucket"
)

// Config says where the replicas are, and how this server holds them.
type Config struct {
	// URL is s3://BUCKET/PREFIX.
	URL    string
	Access bucket.Access
	// Advertise is the address at which the other servers reach this one.
	Advertise string
	// Lease is how long the others wait for this server once it has gone silent.
	Lease time.Duration
	// Async makes Commit start the upload, and not wait for it.
	Async  bool
	Logger *slog.Logger
}

// Bucket is one server's view of the replicas.
type Bucket struct {
	config     Config
	client     *minio.Core
	retrier    *bucket.Retrier
	name, root string
	// server tells this process from any other, even one with its address.
	server string
}

// minStall is the least time that the bucket gets to move a byte.
const minStall = 5 * time.Second

// New makes no request.
func New(config Config) (*Bucket, error) {
	name, root, err := bucket.ParseURL(config.URL)
	if err != nil {
		return nil, err
	}
	stall := max(config.Lease/3, minStall)
	client, err := connect(config.Access, &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, DisableCompression: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: stall}).DialContext(ctx, network, address)
			return impatientConn{conn, stall}, err
		},
	})
	return &Bucket{
		config: config, client: client, retrier: newRetrier(config.Lease), name: name, root: root, server: rand.Text(),
	}, err
}

func connect(access bucket.Access, transport http.RoundTripper) (*minio.Core, error) {
	endpoint, region, err := access.Server()
	if err != nil {
		return nil, err
	}
	endpoint = cmp.Or(endpoint, &url.URL{Scheme: "https", Host: "s3.amazonaws.com"})
	return minio.NewCore(endpoint.Host, &minio.Options{
		// Static keys alone: the other providers read host files, or call a metadata address.
		Creds:  credentials.NewStaticV4(access.AccessKeyID, access.SecretAccessKey, access.SessionToken),
		Secure: endpoint.Scheme == "https", Region: region, Transport: transport,
		// Its own retries are bounded by a count and not by time, and leave out bodies that break.
		MaxRetries: 1,
	})
}

// impatientConn bounds a silence, where a deadline would bound the size of a transfer.
type impatientConn struct {
	net.Conn
	stall time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall)) // the read fails too
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall)) // the write fails too
	return c.Conn.Write(p)
}

// Lease returns how long this server's leases last.
func (b *Bucket) Lease() time.Duration { return b.config.Lease }

// Probe makes sure that the bucket can be written, and that it honours conditions. One that
// ignores them would give a workspace two owners.
func (b *Bucket) Probe(ctx context.Context) error {
	key := b.root + ".probe"
	if _, err := b.putIf(ctx, key, "", nil); err != nil && !errors.Is(err, errRace) {
		return fmt.Errorf("cannot write to %s: %w", b.config.URL, err)
	}
	for _, etag := range []string{"", strings.Repeat("0", 32)} {
		_, err := b.putIf(ctx, key, etag, nil)
		if err == nil {
			return fmt.Errorf("%s ignores conditional writes, which leases need", b.config.URL)
		}
		if !errors.Is(err, errRace) {
			return fmt.Errorf("cannot write to %s: %w", b.config.URL, err)
		}
	}
	return nil
}

// eachKey lists the keys under a prefix, in order and once each, with the prefix cut off.
func (b *Bucket) eachKey(ctx context.Context, prefix string, visit func(key string, size int64)) error {
	var last string
	return b.retrier.Resume(ctx, func() (advanced bool, err error) {
		options := minio.ListObjectsOptions{Prefix: prefix, Recursive: true, StartAfter: last}
		for object := range b.client.ListObjectsIter(ctx, b.name, options) {
			if object.Err != nil {
				return last != options.StartAfter, object.Err
			}
			last = object.Key
			visit(strings.TrimPrefix(object.Key, prefix), object.Size)
		}
		return false, ctx.Err() // a listing that is stopped just ends
	})
}

func (b *Bucket) remove(ctx context.Context, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	return b.retrier.Do(ctx, func() (err error) {
		objects := make(chan minio.ObjectInfo, len(keys))
		for _, key := range keys {
			objects <- minio.ObjectInfo{Key: key}
		}
		close(objects)
		for failure := range b.client.RemoveObjects(ctx, b.name, objects, minio.RemoveObjectsOptions{}) {
			err = failure.Err
		}
		return err
	})
}
