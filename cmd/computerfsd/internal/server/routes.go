package server

import (
	"cmp"
	_ "embed" // for the description of the routes
	"net/http"
	"net/url"
	"slices"
	"strings"
)

//go:embed openapi.json
var openAPI []byte

// route is a request about one workspace.
type route struct {
	// The path follows the workspace's name. Its query may have the parameters, which spaces set apart.
	method, path, parameters string
	effect                   effect
	handle                   func(*Server, *call) error
}

// effect is the most that a route does to its workspace.
type effect int

const (
	reads effect = iota
	changes
	creates
)

const workspacePath = "/v1/workspaces/{name}"

var routes = []route{
	{"POST", "/exec", "", creates, (*Server).exec},
	{"POST", "/exec/stream", "", creates, (*Server).execStream},
	{"POST", "/mcp", "session", creates, (*Server).mcp},
	{"POST", "/jobs", "", creates, (*Server).startJob},
	{"GET", "/jobs", "", reads, (*Server).listJobs},
	{"GET", "/jobs/{id}", "", reads, (*Server).showJob},
	{"GET", "/jobs/{id}/output", "from follow", reads, (*Server).readJobOutput},
	{"POST", "/jobs/{id}/input", "close", changes, (*Server).feedJob},
	{"DELETE", "/jobs/{id}", "", changes, (*Server).killJob},
	{"POST", "/previews/{port}", "", reads, (*Server).grantPreview},
	{"GET", "/files/{path...}", "", reads, (*Server).readFile},
	{"PUT", "/files/{path...}", "", creates, (*Server).writeFile},
	{"DELETE", "/files/{path...}", "recursive", changes, (*Server).remove},
	{"GET", "/stat/{path...}", "nofollow", reads, (*Server).stat},
	{"GET", "/dirs/{path...}", "", reads, (*Server).list},
	{"PUT", "/dirs/{path...}", "recursive", creates, (*Server).mkdir},
	{"GET", "/log", "limit", reads, (*Server).log},
	{"GET", "/diff", "id path stat root", reads, (*Server).diff},
	{"GET", "/blame/{path...}", "", reads, (*Server).blame},
	{"POST", "/undo", "", changes, (*Server).undo},
	{"GET", "/snapshots", "", reads, (*Server).listSnapshots},
	{"PUT", "/snapshots/{snapshot}", "", changes, (*Server).createSnapshot},
	{"DELETE", "/snapshots/{snapshot}", "", changes, (*Server).deleteSnapshot},
	{"POST", "/snapshots/{snapshot}/restore", "", changes, (*Server).restoreSnapshot},
	{"GET", "/snapshots/{snapshot}/diff", "to path stat root", reads, (*Server).diffSnapshot},
}

func (s *Server) newMux() *http.ServeMux {
	mux, methods := http.NewServeMux(), map[string][]string{}
	add := func(method, path string, handle http.HandlerFunc) {
		mux.HandleFunc(method+" "+path, handle)
		methods[path] = append(methods[path], method)
	}
	add("GET", "/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	add("GET", "/v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(openAPI)
	})
	for _, route := range routes {
		add(route.method, workspacePath+route.path, func(w http.ResponseWriter, r *http.Request) {
			if err := route.checkQuery(r.URL.Query()); err != nil {
				w.(*response).fail(err)
				return
			}
			s.serve(route, w, r)
		})
	}
	// The mux's own refusals are not JSON.
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			w.(*response).fail(refusal(http.StatusMethodNotAllowed,
				"this route takes %s, not %s", strings.Join(allowed, " or "), r.Method))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.(*response).fail(refusal(http.StatusNotFound, "there is no such route: GET /v1/openapi.json lists them"))
	})
	return mux
}

// checkQuery refuses a parameter that would otherwise be ignored.
func (r route) checkQuery(query url.Values) error {
	known := strings.Fields(r.parameters)
	for name := range query {
		if !slices.Contains(known, name) {
			return refusal(http.StatusBadRequest, "this route has no parameter %q: it takes %s",
				name, cmp.Or(strings.Join(known, " and "), "none"))
		}
	}
	return nil
}
