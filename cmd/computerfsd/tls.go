package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/cobra"
)

// certificateLife is how long a certificate is used before its files are read again.
const certificateLife = 10 * time.Second

// tlsOptions are the flags of HTTPS.
type tlsOptions struct{ certFile, keyFile string }

func (o *tlsOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.certFile, "tls-cert", "", "serve HTTPS with the PEM certificate chain in `FILE`")
	cmd.Flags().StringVar(&o.keyFile, "tls-key", "", "read the private key for --tls-cert from `FILE`")
}

// config returns nil without --tls-cert.
func (o tlsOptions) config(logger *slog.Logger) (*tls.Config, error) {
	if o == (tlsOptions{}) {
		return nil, nil
	}
	if o.certFile == "" || o.keyFile == "" {
		return nil, errors.New("--tls-cert and --tls-key must be used together")
	}
	current := &certificate{files: o, logger: logger}
	if err := current.load(); err != nil {
		return nil, err
	}
	return &tls.Config{GetCertificate: current.get, NextProtos: []string{"http/1.1"}}, nil
}

// certificate follows its files, so that renewing it needs no restart.
type certificate struct {
	files  tlsOptions
	logger *slog.Logger

	mutex  sync.Mutex // guards the fields below
	latest *tls.Certificate
	read   time.Time
}

func (c *certificate) load() error {
	c.read = time.Now()
	pair, err := tls.LoadX509KeyPair(c.files.certFile, c.files.keyFile)
	if err != nil {
		return fmt.Errorf("--tls-cert %s with --tls-key %s: %w", c.files.certFile, c.files.keyFile, err)
	}
	c.latest = &pair
	return nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if time.Since(c.read) > certificateLife {
		if err := c.load(); err != nil { // as when only one of the two has been replaced so far
			c.logger.Warn("keeping the old certificate", "error", err)
		}
	}
	return c.latest, nil
}
