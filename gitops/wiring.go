package gitops

import (
	"context"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/handover"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/transport"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

// internals has the calls by which a workspace connects git to its shell and its history.
type internals struct{}

// Internal is for this module's own packages. No other can call it.
func Internal(wiring.Key) internals { return internals{} }

// runner runs a command in a new shell that also has git, for the sake of hooks, and returns once the
// changes are saved. method names the call of the [Client], and description is for the workspace's log.
type runner func(ctx context.Context, method, description string, call command.Command) error

// NewClient returns a client for the directory in which run starts its shell.
func (internals) NewClient(run runner, options Options) *Client {
	return &Client{run: run, options: options}
}

// Describe returns a git command line as it may be logged: quoted, and with no password in a URL.
func (internals) Describe(args []string) string { return describe(args) }

// CheckSSHKey returns why a private key cannot be used, if it cannot.
func (internals) CheckSSHKey(key []byte) error {
	_, err := transport.ParseKey(key)
	return err
}

// Inspect calls use with the repository whose git directory is at that path, for import, export and merge.
func (internals) Inspect(ctx context.Context, files *sqlfs.FS, gitDir string, use func(wiring.Repository) error) error {
	return handover.Inspect(ctx, files, gitDir, use)
}

// TrackedPaths returns the paths of an index file, in order.
func (internals) TrackedPaths(data []byte) ([]string, error) { return index.PathsIn(data) }

// JoinIndex returns a split index as one file, and any other as it is. read gives a file of the git directory.
func (internals) JoinIndex(data []byte, read func(name string) ([]byte, error)) ([]byte, error) {
	return index.Join(data, read)
}

// IsSparseIndex reports whether an index file has entries for directories.
func (internals) IsSparseIndex(data []byte) bool { return index.IsSparse(data) }

// IsValidReference reports whether git allows a reference that full name.
func (internals) IsValidReference(name string) bool { return refs.ValidName(name) }

// IsSafePath reports whether a path stays in a working tree and out of its .git, on any filesystem.
func (internals) IsSafePath(path string) bool { return object.SafePath(path) }

// IndexEquivalence takes two versions of an index for the same if they stage the same files.
// git status rewrites the index only to note new file times.
func (internals) IndexEquivalence() wiring.Equivalence { return indexEquivalence{} }

type indexEquivalence struct{}

func (indexEquivalence) Covers(path string) bool {
	return strings.HasSuffix(path, "/index") && strings.Contains(path, "/.git/")
}

func (indexEquivalence) Same(before, after []byte) bool { return index.SameEntries(before, after) }
