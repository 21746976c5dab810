// Package server serves a directory of workspaces over HTTP. openapi.json describes its routes.
package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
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
	// MaxBody bounds a JSON request, and MaxUpload a file that is put.
	MaxBody, MaxUpload int64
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
	running    *admission
	// peers carries requests to the servers that own their workspaces.
	peers    *http.Transport
	mcpCalls *cancellations
}

// New returns a server. Close it when no request is left.
func New(config Config) *Server {
	config.Backend = cmp.Or(config.Backend, computerfs.ShellBackend)
	s := &Server{
		config: config, workers: computerfs.NewPool(config.MaxRunning),
		running: &admission{limit: config.MaxRunning}, peers: newPeerTransport(), mcpCalls: newCancellations(),
	}
	config.Options.Workers = s.workers
	config.Options.AdmitJob = s.running.admitJob
	s.workspaces = newRegistry(config)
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
	return s.workspaces.close()
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	started, response := time.Now(), &response{ResponseWriter: w}
	foreign := checkOrigin(r)
	if r.URL.Path == "/healthz" && foreign == nil {
		s.mux.ServeHTTP(response, r)
		return
	}
	defer func() {
		s.config.Logger.Info("request", "method", r.Method, "path", r.URL.Path, "status", response.status,
			"duration", time.Since(started), "error", response.failure)
	}()
	if foreign != nil {
		response.fail(foreign)
		return
	}
	if !isBearerOf(r.Header.Get("Authorization"), s.config.Token) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		response.fail(refusal(http.StatusUnauthorized, "send the server's token as Authorization: Bearer TOKEN"))
		return
	}
	if matchPortRoute(r) {
		s.serve(portRoute, response, r)
		return
	}
	s.mux.ServeHTTP(response, r)
}

func isBearerOf(authorization, token string) bool {
	scheme, credentials, _ := strings.Cut(authorization, " ")
	given := sha256.Sum256([]byte(credentials))
	wanted := sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func (s *Server) serve(route route, w http.ResponseWriter, r *http.Request) {
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	c := &call{response: w.(*response), request: r.WithContext(ctx), server: s, route: route, stop: stop}
	defer func() {
		if c.held != nil {
			s.workspaces.release(c.held)
		}
	}()
	if s.config.Replicas != nil {
		c.body = &recordedBody{ReadCloser: r.Body}
		c.request.Body = c.body
	}
	var err error
	if s.config.Replicas != nil && c.isForwarded() {
		_, err = c.open() // the sender keeps the body until it is asked for, and so can try elsewhere
	}
	if err == nil {
		err = route.handle(s, c)
	}
	if err == nil && c.status == 0 {
		c.WriteHeader(http.StatusOK)
	} else if err != nil && !errors.Is(err, errForwarded) {
		c.fail(err)
	}
}
