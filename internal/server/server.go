// Package server serves a directory of workspaces over HTTP. openapi.json describes its routes.
package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	_ "embed" // for the description of the routes
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/replica"
)

//go:embed openapi.json
var openAPI []byte

// Config says what a Server holds and allows.
type Config struct {
	Dir, Token string
	// Options are those of every workspace. The server sets Workers, MustExist and Warn.
	Options computerfs.Options
	// MaxOpen bounds the open workspaces, and MaxScripts the running scripts.
	MaxOpen, MaxScripts int
	// MaxBody bounds a JSON request, and MaxUpload a file that is put.
	MaxBody, MaxUpload int64
	// Idle is how long a workspace stays open after its last request.
	Idle time.Duration
	// Replicas, if it is set, holds the workspaces, and Dir only this server's copies.
	Replicas *replica.Bucket
	Logger   *slog.Logger
}

// Server is an http.Handler.
type Server struct {
	config     Config
	mux        *http.ServeMux
	workspaces *registry
	workers    *computerfs.Pool
	// scripts holds a token for each running script.
	scripts chan struct{}
	// peers carries requests to the servers that own their workspaces.
	peers *http.Transport
}

// route is a request about one workspace.
type route struct {
	// pattern is a method, and the path after the workspace's name.
	pattern string
	// creates says that it makes a missing workspace, and changes that it may change one.
	creates, changes bool
	handle           func(*Server, *call) error
}

const workspacePath = "/v1/workspaces/{name}"

var routes = []route{
	{"POST /exec", true, true, (*Server).exec},
	{"POST /exec/stream", true, true, (*Server).execStream},
	{"POST /mcp", true, true, (*Server).mcp},
	{"GET /files/{path...}", false, false, (*Server).readFile},
	{"PUT /files/{path...}", true, true, (*Server).writeFile},
	{"DELETE /files/{path...}", false, true, (*Server).remove},
	{"GET /stat/{path...}", false, false, (*Server).stat},
	{"GET /dirs/{path...}", false, false, (*Server).list},
	{"PUT /dirs/{path...}", true, true, (*Server).mkdir},
	{"GET /log", false, false, (*Server).log},
	{"GET /diff", false, false, (*Server).diff},
	{"POST /undo", false, true, (*Server).undo},
	{"GET /snapshots", false, false, (*Server).listSnapshots},
	{"PUT /snapshots/{snapshot}", false, true, (*Server).createSnapshot},
	{"DELETE /snapshots/{snapshot}", false, true, (*Server).deleteSnapshot},
	{"POST /snapshots/{snapshot}/restore", false, true, (*Server).restoreSnapshot},
	{"GET /snapshots/{snapshot}/diff", false, false, (*Server).diffSnapshot},
}

func (r route) fullPattern() string { return strings.Replace(r.pattern, " ", " "+workspacePath, 1) }

// New returns a server. Close it when no request is left.
func New(config Config) *Server {
	s := &Server{
		config: config, mux: http.NewServeMux(), workers: computerfs.NewPool(config.MaxScripts),
		scripts: make(chan struct{}, config.MaxScripts), peers: newPeerTransport(),
	}
	config.Options.Workers = s.workers
	s.workspaces = newRegistry(config)
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	s.mux.HandleFunc("GET /v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(openAPI)
	})
	for _, route := range routes {
		s.mux.HandleFunc(route.fullPattern(), func(w http.ResponseWriter, r *http.Request) { s.serve(route, w, r) })
	}
	return s
}

// Drain closes each workspace as soon as it is not in use, from now on.
func (s *Server) Drain() { s.workspaces.drain() }

// Close closes every workspace, and stops the workers.
func (s *Server) Close() error {
	defer s.peers.CloseIdleConnections()
	defer s.workers.Close()
	return s.workspaces.close()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" {
		s.mux.ServeHTTP(w, r)
		return
	}
	started, response := time.Now(), &response{ResponseWriter: w}
	defer func() {
		s.config.Logger.Info("request", "method", r.Method, "path", r.URL.Path, "status", response.status,
			"duration", time.Since(started), "error", response.failure)
	}()
	if !s.authorised(r) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		response.fail(refusal(http.StatusUnauthorized, "send the server's token as Authorization: Bearer TOKEN"))
		return
	}
	s.mux.ServeHTTP(response, r)
}

func (s *Server) authorised(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.config.Token))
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
