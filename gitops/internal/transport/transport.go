// Package transport talks to another repository: over smart HTTP or ssh, to a git daemon, or at a
// path in the workspace.
package transport

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// errUnreadable follows the account of why a repository could not be opened.
var errUnreadable = errors.New("Could not read from remote repository.\n\n" +
	"Please make sure you have the correct access rights\nand the repository exists.")

var errShallowSource = errors.New("source repository is shallow, reject to clone.")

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
	// Complete refuses a source that is shallow.
	Complete bool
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
	// SelfContained allows no delta on an object that only the other end has.
	SelfContained bool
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
	// URL is that of the remote with the name Remote, once url.*.insteadOf has been applied.
	URL, Remote string
	// Dir is where a relative path starts.
	Dir               string
	Pushing, Progress bool
	// Intended holds the URLs that the operator typed for this remote, if this call is the operator's.
	// Hint is then added to a refusal.
	Intended []string
	Hint     string
}

// Open connects to a repository.
func Open(git *repo.Session, endpoint Endpoint) (Connection, error) {
	protocol := protocolOf(endpoint.URL)
	newChannel, isNetwork := map[string]func(dialer, *url.URL) (channel, error){
		"http": newWeb, "https": newWeb, "git": newDaemon, "ssh": newSecureShell,
	}[protocol]
	if strings.HasPrefix(endpoint.URL, protocol+"::") {
		return nil, fmt.Errorf("the remote helper '%s' is not supported", protocol)
	}
	if !isNetwork && protocol != "file" {
		return nil, fmt.Errorf("the protocol '%s' is not supported: use https, http, ssh, git or a path", protocol)
	}
	if err := checkProtocol(git, protocol); err != nil {
		return nil, err
	}
	refusePrograms(git, endpoint)
	if !isNetwork {
		return openLocal(git, endpoint)
	}
	location, err := parseLocation(endpoint.URL)
	if err != nil {
		return nil, err
	}
	if err := checkPassword(git, location); err != nil {
		return nil, err
	}
	opened, err := newChannel(newDialer(git, location, endpoint), location)
	if err != nil {
		return nil, err
	}
	return openServer(git, opened, endpoint)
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
