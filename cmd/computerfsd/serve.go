package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/cmd/computerfsd/internal/server"
)

// stopTime is how long requests that outlast the drain have to stop their scripts.
const stopTime = 10 * time.Second

type serveOptions struct {
	listen     string
	drain      time.Duration
	watchStdin bool
	replicas   replicaOptions
	previews   previewOptions
	tls        tlsOptions
}

func serve(ctx context.Context, config server.Config, options serveOptions) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // a parent that has gone takes the log's pipe with it
	var orphaned atomic.Bool
	if options.watchStdin {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			orphaned.Store(true)
			stop()
		}()
	}
	secure, err := options.tls.config(config.Logger)
	if err != nil {
		return err
	}
	listener, address, err := listen(options.listen)
	if err != nil {
		return fmt.Errorf("%w; give --listen a free HOST:PORT, or unix:PATH", err)
	}
	defer listener.Close()
	if secure != nil {
		hostPort, isTCP := strings.CutPrefix(address, "http://")
		if !isTCP {
			return errors.New("--tls-cert needs --listen HOST:PORT, not a socket")
		}
		address = "https://" + hostPort
	}
	previewListener, err := options.previews.listen(&config)
	if err != nil {
		return err
	}
	if previewListener != nil {
		defer previewListener.Close()
	}
	if config.Replicas, err = options.replicas.join(ctx, address, config); err != nil {
		return err
	}
	requests, cancelRequests := context.WithCancel(context.Background())
	defer cancelRequests()
	handler := server.New(config)
	web := newWebServer(requests, config.Logger)
	previews := newWebServer(requests, config.Logger)
	web.TLSConfig = secure
	if previewListener != nil && config.PreviewURL.Scheme == "https" {
		previews.TLSConfig = secure
	}
	failed := make(chan error, 2)
	go func() { failed <- handler.Serve(web, listener) }()
	if previewListener != nil {
		go func() { failed <- handler.ServePreviews(previews, previewListener) }()
	}
	config.Logger.Info("listening", "address", address, "dir", config.Dir)
	fmt.Println(address)
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	stop() // a second signal kills
	config.Logger.Info("draining")
	handler.Drain()
	defer time.AfterFunc(options.drain, cancelRequests).Stop()
	deadline, cancel := context.WithTimeout(context.Background(), options.drain+stopTime)
	defer cancel()
	_ = previews.Close() // a browser asks again, perhaps of another server
	if web.Shutdown(deadline) != nil {
		_ = web.Close() // callers that neither send nor read
	}
	if !orphaned.Load() { // otherwise the jobs end with the parent, who started them
		handler.WaitForJobs(requests)
	}
	return errors.Join(err, handler.Close())
}

func newWebServer(requests context.Context, logger *slog.Logger) *http.Server {
	return &http.Server{
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
}

// listen returns a listener, and its address as a caller would give it.
func listen(address string) (net.Listener, string, error) {
	path, isSocket := strings.CutPrefix(address, "unix:")
	if !isSocket && !filepath.IsAbs(address) {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, "", err
		}
		return listener, "http://" + listener.Addr().String(), nil
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if conn, err := net.Dial("unix", path); err == nil {
			_ = conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) { // a killed server left it
			_ = os.Remove(path)
		}
	}
	listener, err := net.Listen("unix", path)
	return listener, "unix:" + path, err
}
