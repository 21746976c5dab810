package server

import (
	"net/http"
	"strings"
)

// access is who may use a route. Each level includes those above it in this list.
type access int

const (
	// The zero value lets in the fewest.
	operators access = iota
	writers
	readers
	anyone
)

// caller is who sent a request. The zero value is nobody known.
type caller struct{ claims }

var operator = caller{claims{isOperator: true}}

func (c caller) isOperator() bool { return c.claims.isOperator }

func (c caller) may(wanted access) bool {
	switch {
	case c.isOperator():
		return true
	case c.Access == writeAccess:
		return wanted >= writers
	case c.Access == readAccess:
		return wanted >= readers
	default:
		return wanted == anyone
	}
}

// problemFor returns what the caller may be told of an error.
func (c caller) problemFor(err error) *problem {
	if c.isOperator() {
		return problemOf(err)
	}
	return problemOf(err).withoutDetails()
}

// admit sets the response's caller, and refuses one that may not use the route. Whether a workspace's
// token is still good is known only to the workspace, so [call.open] checks that.
func (s *Server) admit(route route, response *response, r *http.Request) error {
	response.label = strings.ReplaceAll(route.path, "...}", "}")
	if route.access == anyone {
		return nil
	}
	found, err := s.tokens.identify(r.Header.Get("Authorization"))
	if err != nil {
		return err
	}
	response.caller = found
	switch {
	case found.isOperator():
		return nil
	case route.access == operators:
		return refusal(http.StatusForbidden, "this route needs the operator's token, not a workspace's")
	case strings.HasPrefix(route.path, named) && r.PathValue("name") != found.Subject:
		return refusal(http.StatusForbidden, "this token is valid only for the workspace %s", found.Subject)
	case !found.may(route.access):
		return refusal(http.StatusForbidden, "this token is read-only")
	default:
		return nil
	}
}
