package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/server"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/internal/host/bucket"
)

// replicaOptions are the flags of replication.
type replicaOptions struct{ replica.Config }

func (o *replicaOptions) addFlags(cmd *cobra.Command) {
	shared, set := cmd.PersistentFlags(), cmd.Flags()
	shared.StringVar(&o.URL, "replica", "",
		"the replica's location, as `s3://BUCKET/PREFIX`; uses $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY")
	shared.StringVar(&o.Access.Endpoint, "endpoint", "",
		"the `URL` of the replica's storage service (default $AWS_ENDPOINT_URL, or AWS)")
	set.StringVar(&o.Advertise, "advertise", "", "the `URL` at which other servers reach this one (default --listen)")
	o.Lease = 30 * time.Second
	set.Var((*flags.Duration)(&o.Lease), "lease", "take over from a server that is unresponsive for this `TIME`")
	set.BoolVar(&o.Async, "async", false, "respond before changes are in the bucket; a crash can lose them")
}

func (o replicaOptions) connect(logger *slog.Logger) (*replica.Bucket, error) {
	access := bucket.Access(computerfs.BucketAccessFromEnv())
	access.Endpoint = cmp.Or(o.Access.Endpoint, access.Endpoint)
	o.Logger, o.Access = logger, access
	if o.Access.AccessKeyID == "" || o.Access.SecretAccessKey == "" {
		return nil, errors.New("--replica needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return replica.New(o.Config)
}

const defaultMaxDir = 20_000_000_000

func completeMaxDir(config *server.Config, replicas replicaOptions) error {
	if replicas.URL == "" && config.MaxDir != 0 {
		return errors.New("--max-dir needs --replica: without it, --dir has the only copy of each workspace")
	}
	config.MaxDir = cmp.Or(config.MaxDir, defaultMaxDir)
	return nil
}

// join returns the bucket for a server that listens at an address, or nil without --replica.
func (o replicaOptions) join(ctx context.Context, address string, config server.Config) (*replica.Bucket, error) {
	if o.URL == "" {
		if o.Async || o.Advertise != "" || o.Access.Endpoint != "" {
			return nil, errors.New("--async, --advertise and --endpoint need --replica")
		}
		return nil, nil
	}
	o.Advertise = cmp.Or(o.Advertise, address)
	if err := checkAddress(o.Advertise); err != nil {
		return nil, err
	}
	if o.Lease < 500*time.Millisecond {
		return nil, errors.New("--lease is below the limit of 500ms")
	}
	if strings.ContainsAny(filepath.Clean(config.Dir), "?#%") { // Litestream puts it in a URI as it is
		return nil, errors.New("with --replica, --dir cannot hold '?', '#' or '%'")
	}
	replicas, err := o.connect(config.Logger)
	if err != nil {
		return nil, err
	}
	return replicas, replicas.Probe(ctx)
}

func checkAddress(address string) error {
	if strings.HasPrefix(address, "unix:") {
		return nil
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" ||
		net.ParseIP(parsed.Hostname()).IsUnspecified() {
		return fmt.Errorf("other servers cannot reach this one at %s: give --advertise http://HOST:PORT", address)
	}
	return nil
}
