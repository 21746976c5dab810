package page

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// API answers the page's calls about one workspace.
type API struct {
	Workspace *computerfs.Workspace
	// Name is what the page calls the workspace.
	Name     string
	ReadOnly bool
	// Exports is nil if the page may not see or change the host's files.
	Exports *Exports
}

// endpoint is one of the page's calls. Spaces set its parameters apart.
type endpoint struct {
	method, name, parameters string
	answer                   func(*call) (any, error)
}

func endpoints() []endpoint {
	return []endpoint{
		{"GET", "state", "", (*call).state},
		{"GET", "log", "text changed", (*call).search},
		{"GET", "commands", "ids", (*call).summaries},
		{"GET", "command", "id", (*call).command},
		{"GET", "command-diff", "id before after", (*call).commandDiff},
		{"GET", "output", "id", (*call).output},
		{"GET", "snapshots", "", (*call).snapshots},
		{"GET", "snapshot-changes", "from to text", (*call).snapshotChanges},
		{"GET", "snapshot-diff", "from to before after", (*call).snapshotDiff},
		{"GET", "directory", "path", (*call).directory},
		{"GET", "file", "path blame", (*call).file},
		{"GET", "pending", "", (*call).pending},
		{"GET", "pending-diff", "key", (*call).pendingDiff},
		{"POST", "undo", "id path force", (*call).undo},
		{"POST", "stop", "id", (*call).stop},
		{"POST", "snapshot", "name", (*call).takeSnapshot},
		{"POST", "restore", "name", (*call).restore},
		{"POST", "export", "force", (*call).export},
	}
}

// call is one request.
type call struct {
	API
	request *http.Request
	ctx     context.Context
	query   url.Values
	files   *sqlfs.FS
}

// Serve answers the call of that name. It answers nothing if the fault is not the caller's, and returns
// the error, whose words may not be for everyone.
func (a API) Serve(w http.ResponseWriter, r *http.Request, name string) error {
	answer, err := a.answer(r, name)
	if err == nil {
		send(w, http.StatusOK, answer)
		return nil
	}
	refusal := problemOf(err)
	if refusal.status == http.StatusInternalServerError {
		return err
	}
	send(w, refusal.status, refusal)
	return nil
}

func (a API) answer(r *http.Request, name string) (any, error) {
	all := endpoints()
	at := slices.IndexFunc(all, func(known endpoint) bool { return known.name == name })
	if at < 0 {
		return nil, refuse(http.StatusNotFound, "the page has no call %q", name)
	}
	chosen := all[at]
	if r.Method != chosen.method {
		return nil, refuse(http.StatusMethodNotAllowed, "%s takes %s, not %s", name, chosen.method, r.Method)
	}
	if a.ReadOnly && r.Method != http.MethodGet {
		return nil, refuse(http.StatusForbidden, "this token is read-only")
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	for parameter := range query {
		if !slices.Contains(strings.Fields(chosen.parameters), parameter) {
			return nil, refuse(http.StatusBadRequest, "%s has no parameter %q", name, parameter)
		}
	}
	ctx := r.Context()
	return chosen.answer(&call{API: a, request: r, ctx: ctx, query: query, files: a.Workspace.FS().WithContext(ctx)})
}

func send(w http.ResponseWriter, status int, value any) {
	protect(w.Header(), "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the browser may have left
}

// parseID refuses 0, which the workspace would take for the latest command.
func parseID(given string) (int64, error) {
	id, err := strconv.ParseInt(given, 10, 53)
	if err != nil || id <= 0 {
		return 0, refuse(http.StatusBadRequest, "%q is not the number of a command", given)
	}
	return id, nil
}

func (c *call) id() (int64, error) { return parseID(c.query.Get("id")) }

func (c *call) flag(name string) (bool, error) {
	value, err := strconv.ParseBool(c.query.Get(name))
	if err != nil && c.query.Has(name) {
		return false, refuse(http.StatusBadRequest, "%s must be true or false", name)
	}
	return value, nil
}

// state is what the page polls. It asks for the rest again when the revision has changed.
func (c *call) state() (any, error) {
	revision, err := lowlevel.FS.Revision(c.ctx, c.files)
	return struct {
		Name      text   `json:"name"`
		Revision  string `json:"revision"`
		ReadOnly  bool   `json:"readOnly"`
		CanExport bool   `json:"canExport"`
	}{text(c.Name), revision, c.ReadOnly, c.Exports != nil}, err
}
