package server

import (
	"cmp"
	_ "embed" // for the description of the routes
	"net/http"
	"slices"
	"strings"
)

//go:embed openapi.json
var openAPI []byte

// route is a kind of request.
type route struct {
	// The query may have the parameters, which spaces set apart.
	method, path, parameters string
	access                   access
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

// named starts the path of each route that is about one workspace.
const named = "/v1/workspaces/{name}"

var routes = []route{
	{"GET", healthPath, "", anyone, reads, (*Server).showHealth},
	{"GET", "/v1/openapi.json", "", readers, reads, (*Server).showRoutes},
	{"GET", "/metrics", "", operators, reads, (*Server).showMetrics},
	{"GET", "/v1/workspaces", "prefix after limit", operators, reads, (*Server).listWorkspaces},
	{"PUT", named, "", operators, creates, (*Server).createWorkspace},
	{"GET", named, "", readers, reads, (*Server).describeWorkspace},
	{"DELETE", named, "", operators, changes, (*Server).deleteWorkspace},
	{"PUT", named + "/grants", "", operators, changes, (*Server).setGrants},
	{"POST", named + "/tokens", "", operators, changes, (*Server).mintToken},
	{"DELETE", named + "/tokens", "", operators, changes, (*Server).revokeTokens},
	{"POST", named + "/exec", "", writers, creates, (*Server).exec},
	{"POST", named + "/exec/stream", "", writers, creates, (*Server).execStream},
	{"POST", named + "/mcp", "session", readers, creates, (*Server).mcp},
	{"POST", named + "/jobs", "", writers, creates, (*Server).startJob},
	{"GET", named + "/jobs", "", readers, reads, (*Server).listJobs},
	{"GET", named + "/jobs/{id}", "", readers, reads, (*Server).showJob},
	{"GET", named + "/jobs/{id}/output", "from follow", readers, reads, (*Server).readJobOutput},
	{"POST", named + "/jobs/{id}/input", "close", writers, changes, (*Server).feedJob},
	{"DELETE", named + "/jobs/{id}", "", writers, changes, (*Server).killJob},
	{"POST", named + "/previews/{port}", "", writers, changes, (*Server).grantPreview},
	{"GET", named + "/files/{path...}", "", readers, reads, (*Server).readFile},
	{"PUT", named + "/files/{path...}", "", writers, creates, (*Server).writeFile},
	{"DELETE", named + "/files/{path...}", "recursive", writers, changes, (*Server).remove},
	{"GET", named + "/stat/{path...}", "nofollow", readers, reads, (*Server).stat},
	{"GET", named + "/dirs/{path...}", "", readers, reads, (*Server).list},
	{"PUT", named + "/dirs/{path...}", "recursive", writers, creates, (*Server).mkdir},
	{"GET", named + "/archive/{path...}", "", readers, reads, (*Server).readArchive},
	{"PUT", named + "/archive/{path...}", "", writers, creates, (*Server).unpackArchive},
	{"GET", named + "/log", "limit", readers, reads, (*Server).log},
	{"GET", named + "/diff", "id path stat root", readers, reads, (*Server).diff},
	{"GET", named + "/blame/{path...}", "", readers, reads, (*Server).blame},
	{"POST", named + "/undo", "", writers, changes, (*Server).undo},
	{"GET", named + "/snapshots", "", readers, reads, (*Server).listSnapshots},
	{"PUT", named + "/snapshots/{snapshot}", "", writers, changes, (*Server).createSnapshot},
	{"DELETE", named + "/snapshots/{snapshot}", "", writers, changes, (*Server).deleteSnapshot},
	{"POST", named + "/snapshots/{snapshot}/restore", "", writers, changes, (*Server).restoreSnapshot},
	{"GET", named + "/snapshots/{snapshot}/diff", "to path stat root", readers, reads, (*Server).diffSnapshot},
	{"GET", named + "/ui/{$}", "token", anyone, reads, (*Server).showPage},
	{"GET", named + "/ui/{file}", "", anyone, reads, (*Server).showPage},
	{"GET", named + "/ui/api/{call}", checkedByHandler, readers, reads, (*Server).answerPage},
	{"POST", named + "/ui/api/{call}", checkedByHandler, writers, changes, (*Server).answerPage},
}

// checkedByHandler stands for the parameters of a route whose handler refuses those that it does not know.
const checkedByHandler = "*"

const healthPath = "/healthz"

func (s *Server) showHealth(c *call) error {
	_, err := c.Write([]byte("ok\n"))
	return err
}

func (s *Server) showRoutes(c *call) error {
	c.Header().Set("Content-Type", "application/json")
	_, err := c.Write(openAPI)
	return err
}

func (s *Server) newMux() *http.ServeMux {
	mux, methods := http.NewServeMux(), map[string][]string{}
	for _, route := range routes {
		methods[route.path] = append(methods[route.path], route.method)
		mux.HandleFunc(route.method+" "+route.path, func(w http.ResponseWriter, r *http.Request) {
			response := w.(*response)
			if err := cmp.Or(s.admit(route, response, r), route.checkQuery(r)); err != nil {
				response.fail(err)
				return
			}
			s.serve(route, response, r)
		})
	}
	// The mux's own refusals are not JSON.
	for path, allowed := range methods {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			s.refuse(w.(*response), r, refusal(http.StatusMethodNotAllowed,
				"this route takes %s, not %s", strings.Join(allowed, " or "), r.Method))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.refuse(w.(*response), r, refusal(http.StatusNotFound, "there is no such route: GET /v1/openapi.json lists them"))
	})
	return mux
}

// refuse tells a caller with no token only that.
func (s *Server) refuse(response *response, r *http.Request, reason error) {
	_, err := s.tokens.identify(r.Header.Get("Authorization"))
	response.fail(cmp.Or(err, reason))
}

// checkQuery refuses a parameter that would otherwise be ignored.
func (r route) checkQuery(request *http.Request) error {
	if r.path == healthPath { // a load balancer's check may add anything
		return nil
	}
	if r.parameters == checkedByHandler {
		return nil
	}
	known := strings.Fields(r.parameters)
	for name := range request.URL.Query() {
		if !slices.Contains(known, name) {
			return refusal(http.StatusBadRequest, "this route has no parameter %q: it takes %s",
				name, cmp.Or(strings.Join(known, " and "), "none"))
		}
	}
	return nil
}
