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
}

func serve(ctx context.Context, config server.Config, options serveOptions) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // a parent that has gone takes the log's pipe with it
	if options.watchStdin {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			stop()
		}()
	}
	listener, address, err := listen(options.listen)
	if err != nil {
		return fmt.Errorf("%w; give --listen a free HOST:PORT, or unix:PATH", err)
	}
	defer listener.Close()
	if config.Replicas, err = options.replicas.join(ctx, address, config); err != nil {
		return err
	}
	requests, cancelRequests := context.WithCancel(context.Background())
	defer cancelRequests()
	handler := server.New(config)
	web := &http.Server{
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(config.Logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- handler.Serve(web, listener) }()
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
	if web.Shutdown(deadline) != nil {
		_ = web.Close() // callers that neither send nor read
	}
	return errors.Join(err, handler.Close())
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
