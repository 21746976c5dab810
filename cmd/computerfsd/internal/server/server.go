// Package server serves a directory of workspaces over HTTP. openapi.json describes its routes.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/replica"
)

// Config says what a Server holds and allows.
type Config struct {
	Dir, Token string
	// Options are those of every workspace. The server sets Workers, AdmitJob, MustExist and Warn.
	Options computerfs.Options
	// Backend is the default for scripts. The Linux backend is offered only if it is the default.
	Backend string
	// PreviewURL, if it is set, is where browsers find [Server.ServePreviews], but for a first label.
	PreviewURL *url.URL
	// MaxOpen bounds the open workspaces, and MaxRunning the running scripts.
	MaxOpen, MaxRunning int
	// MaxRunningEach bounds the running scripts of one workspace. By default it is half of MaxRunning.
	MaxRunningEach int
	// MaxDir is the size to which Dir is evicted, if there are Replicas.
	MaxDir int64
	// MaxBody bounds a JSON request, and MaxUpload a file that is put.
	MaxBody, MaxUpload int64
	// MaxArchivePaths bounds the files and directories of an archive, each of which costs about 3 kB of memory.
	MaxArchivePaths int
	// Idle is how long a workspace stays open after its last request.
	Idle time.Duration
	// SessionIdle is the same for one that has a session, or a job's output that nobody has read.
	SessionIdle time.Duration
	// Stall is how long a request's body, or an answer, may go without moving.
	Stall time.Duration
	// Replicas, if it is set, holds the workspaces, and Dir only this server's copies.
	Replicas *replica.Bucket
	Logger   *slog.Logger
}

// Server answers requests about workspaces.
type Server struct {
	config     Config
	mux        *http.ServeMux
	workspaces *registry
	workers    *computerfs.Pool
	tokens     *tokens
	metrics    *metrics
	// forks has a place for each workspace that is being made.
	forks chan struct{}
	// stopMeasuring returns when it has.
	stopMeasuring func()
	// peers carries requests to the servers that own their workspaces.
	peers    *http.Transport
	mcpCalls *cancellations
}

// New returns a server. Close it when no request is left.
func New(config Config) *Server {
	config.Backend = cmp.Or(config.Backend, computerfs.ShellBackend)
	config.MaxRunningEach = cmp.Or(config.MaxRunningEach, max(1, config.MaxRunning/2))
	config.Options.Workers = computerfs.NewPool(config.MaxRunning)
	s := &Server{
		config: config, workers: config.Options.Workers, tokens: newTokens(config.Token),
		workspaces: newRegistry(config, &admission{limit: config.MaxRunning, scope: "on this server"}),
		forks:      make(chan struct{}, maxForks), peers: newPeerTransport(), mcpCalls: newCancellations(),
	}
	s.metrics = newMetrics(s.workspaces)
	removeAbandonedStages(config.Dir)
	s.stopMeasuring = s.workspaces.startMeasuring()
	s.mux = s.newMux()
	return s
}

// Serve is web.Serve, with this server as the handler.
func (s *Server) Serve(web *http.Server, listener net.Listener) error {
	return serveWatched(web, listener, http.HandlerFunc(s.handle), s.config.Stall)
}

// Drain closes each workspace as soon as it is not in use, from now on.
func (s *Server) Drain() { s.workspaces.drain() }

// WaitForJobs follows Drain. It returns when no request or job is left, or ctx has ended.
func (s *Server) WaitForJobs(ctx context.Context) { s.workspaces.waitForJobs(ctx) }

// Close kills the jobs, closes every workspace, and stops the workers.
func (s *Server) Close() error {
	defer s.peers.CloseIdleConnections()
	defer s.workers.Close()
	s.stopMeasuring()
	return s.workspaces.close()
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	started := time.Now()
	response := &response{ResponseWriter: w}
	defer func() {
		if r.URL.Path == healthPath && response.failure == "" {
			return
		}
		s.metrics.countRequest(r, response, started)
		s.config.Logger.Info("request", "method", r.Method, "path", r.URL.Path, "status", response.status,
			"duration", time.Since(started), "error", response.failure)
	}()
	if err := checkOrigin(r); err != nil {
		response.fail(err)
		return
	}
	if !matchPortRoute(r) {
		s.mux.ServeHTTP(response, r)
		return
	}
	if err := s.admit(portRoute, response, r); err != nil {
		response.fail(err)
		return
	}
	s.serve(portRoute, response, r)
}

// serve answers a request that has been admitted.
func (s *Server) serve(route route, response *response, r *http.Request) {
	ctx, stop := context.WithCancelCause(r.Context())
	defer stop(nil)
	c := &call{
		response: response, request: r.WithContext(ctx), server: s, route: route, stop: stop, done: make(chan struct{}),
	}
	defer close(c.done)
	defer c.release()
	var err error
	if s.config.Replicas != nil {
		c.body = &recordedBody{ReadCloser: r.Body}
		c.request.Body = c.body
		// The sender keeps the body until it is asked for, and so can try elsewhere.
		if c.isForwarded() && route.effect != reads && route.path != named {
			_, err = c.open()
		}
	}
	if err == nil {
		err = route.handle(s, c)
	}
	if err == nil && c.status == 0 {
		c.WriteHeader(http.StatusOK)
	} else if err != nil && !errors.Is(err, errForwarded) {
		c.fail(c.explain(err))
	}
}
