package gitops

import (
	"cmp"
	"context"
	"fmt"

	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

// LogOptions choose commits.
type LogOptions struct {
	// Revisions are names and ranges, such as "main..feature". The default is HEAD.
	Revisions []string
	// Paths, if set, keeps the commits that changed them.
	Paths []string
	// Limit, unless it is 0, is the most commits to return.
	Limit int
}

// Log returns commits, newest first.
func (c *Client) Log(ctx context.Context, options LogOptions) (commits []Commit, err error) {
	_, err = c.do(ctx, "Log", []string{"log"}, func(git *repo.Session) error {
		walk := revwalk.New(git.Repo())
		for _, name := range options.Revisions {
			if !walk.AddRevision(name) {
				return fmt.Errorf("bad revision '%s'", name)
			}
		}
		if len(options.Revisions) == 0 {
			walk.AddHead()
		}
		walk.Paths, walk.MaxCount = git.Repo().Pathspec(options.Paths), cmp.Or(options.Limit, -1)
		for node := range walk.All {
			commits = append(commits, describeCommit(node.Commit))
		}
		return nil
	})
	return commits, err
}
