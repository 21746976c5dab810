// Package transport talks to another repository: over smart HTTP, to a git daemon, or at a path in
// the workspace.
package transport

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// errUnreadable follows the account of why a repository could not be opened.
var errUnreadable = errors.New("Could not read from remote repository.\n\n" +
	"Please make sure you have the correct access rights\nand the repository exists.")

// Connection is an open repository at the other end. It serves either fetches or one push.
type Connection interface {
	// List returns the references, with HEAD first. It may leave out those with none of the prefixes.
	List(prefixes ...string) ([]Ref, error)
	// Fetch gives a repository the wanted objects, and all that they lead to.
	Fetch(into *repo.Repo, request FetchRequest) error
	// Push asks for updates, and sets the Refusal of each that is not made.
	Push(from *repo.Repo, request PushRequest) error
	Close()
}

// Ref is a reference at the other end. A HEAD on a branch with no commit has only a Target.
type Ref struct {
	Name string
	// Peeled is what an annotated tag leads to.
	ID, Peeled object.ID
	Target     string
}

// FetchRequest says what to fetch.
type FetchRequest struct {
	Wants []object.ID
	Depth Depth
	// Tags asks for the annotated tags of what is sent. They need not come.
	Tags bool
	// Everything says that the repository is new, and may be given more than it wants.
	Everything bool
}

// Depth limits the history that is fetched. The zero Depth leaves it as deep as it is.
type Depth struct {
	Commits int
	// Relative counts Commits from the present boundary, and not from the tips.
	Relative bool
	Since    time.Time
}

// IsSet reports whether the boundary is to move.
func (d Depth) IsSet() bool { return d.Commits > 0 || !d.Since.IsZero() }

// PushRequest says what to push.
type PushRequest struct {
	Updates []*Update
	Atomic  bool
	// Options are for the hooks at the other end.
	Options []string
}

// Update is a change to a reference at the other end. The zero ID stands for its absence.
type Update struct {
	Name     string
	Old, New object.ID
	Refusal  string
}

// Endpoint says what to connect to, and how.
type Endpoint struct {
	// URL is what url.*.insteadOf has made of Given.
	URL, Given string
	// Dir is where a relative path starts.
	Dir               string
	Pushing, Progress bool
}

// Open connects to a repository.
func Open(git *repo.Session, endpoint Endpoint) (Connection, error) {
	if err := checkAllowed(git, endpoint.URL); err != nil {
		return nil, err
	}
	scheme, _, hasScheme := strings.Cut(endpoint.URL, "://")
	switch {
	case IsPath(endpoint.URL), scheme == "file" && hasScheme:
		return openLocal(git, endpoint)
	case strings.Contains(scheme, "::"):
		helper, _, _ := strings.Cut(scheme, "::")
		return nil, fmt.Errorf("the remote helper '%s' is not supported", helper)
	case !hasScheme, slices.Contains([]string{"ssh", "git+ssh", "ssh+git"}, scheme):
		return nil, fmt.Errorf("ssh is not supported: use an https:// URL in place of '%s'", Anonymous(endpoint.URL))
	case scheme != "http" && scheme != "https" && scheme != "git":
		return nil, fmt.Errorf("the protocol '%s' is not supported: use https, http, git or a path", scheme)
	}
	location, err := url.Parse(endpoint.URL)
	if err != nil || location.Hostname() == "" || strings.ContainsAny(endpoint.URL, "?#") {
		return nil, fmt.Errorf("'%s' is not a valid URL of a repository", Anonymous(endpoint.URL))
	}
	dialer := newDialer(git, location, endpoint.Given)
	if scheme == "git" {
		return openServer(git, &daemon{dialer: dialer, location: location}, endpoint)
	}
	web, err := newWeb(git, dialer, location)
	if err != nil {
		return nil, err
	}
	return openServer(git, web, endpoint)
}

// IsPath reports whether a URL is a plain path: one with a colon before any slash is ssh's.
func IsPath(location string) bool {
	before, _, hasColon := strings.Cut(location, ":")
	return !hasColon || strings.Contains(before, "/")
}

// Anonymous returns a URL without its user and password.
func Anonymous(location string) string {
	scheme, rest, ok := strings.Cut(location, "://")
	if !ok || IsPath(location) {
		return location
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}

// relay shows what the other end says, with each line marked as git marks it.
type relay struct {
	git  *repo.Session
	line []byte
}

func (r *relay) Write(text []byte) (int, error) {
	for _, c := range text {
		if c == '\n' || c == '\r' {
			r.print(c)
		} else if r.line = append(r.line, c); len(r.line) > maxPacket {
			r.print('\n')
		}
	}
	return len(text), nil
}

func (r *relay) print(end byte) {
	if len(r.line) > 0 {
		r.line = append(r.line, "        "...) // it covers what a line of progress left
	}
	fmt.Fprintf(r.git.Stderr(), "remote: %s%c", strings.ReplaceAll(string(r.line), "\x1b", "^["), end)
	r.line = r.line[:0]
}

func (r *relay) finish() {
	if len(r.line) > 0 {
		r.print('\n')
	}
}

func progressOf(git *repo.Session, wanted bool) io.Writer {
	if wanted {
		return git.Stderr()
	}
	return nil
}
