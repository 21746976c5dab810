package gitops

import (
	"context"

	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/status"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// Status is the state of a working tree.
type Status struct {
	// Branch is "" when HEAD is detached, and Head is "" before the first commit.
	Branch, Head string
	// Upstream is "" if the branch has none.
	Upstream      string
	Ahead, Behind int
	// Files holds the tracked files that differ, then the untracked ones.
	Files []FileStatus
}

// FileStatus is a line of git status --short.
type FileStatus struct {
	// Path is from the top of the tree. From is the old path of a renamed file.
	Path, From string
	// Staged and Unstaged are git's letters: ' ' for no change, 'M', 'A', 'D', 'R', 'T', 'U' or '?'.
	Staged, Unstaged byte
	Conflicted       bool
}

// Status compares HEAD, the index and the files. It names each untracked file.
func (c *Client) Status(ctx context.Context) (state Status, err error) {
	_, err = c.do(ctx, "Status", []string{"status"}, func(git *repo.Session) error {
		tree := worktree.Open(git.WorkRepo())
		branch, head := tree.Head()
		tracking, _ := status.Track(tree.Repo, branch)
		state = Status{Branch: refs.Short(branch), Upstream: tracking.Upstream, Ahead: tracking.Ahead,
			Behind: tracking.Behind}
		if !head.IsZero() {
			state.Head = head.String()
		}
		report := status.Collect(tree, status.Query{Untracked: "all"})
		for _, file := range report.Files {
			line := FileStatus{Path: file.Path, Staged: file.Code()[0], Unstaged: file.Code()[1], Conflicted: file.Conflict != 0}
			if move, moved := file.Move(); moved {
				line.From = move.Old.Path
			}
			state.Files = append(state.Files, line)
		}
		for _, name := range report.Others.Untracked {
			state.Files = append(state.Files, FileStatus{Path: name, Staged: '?', Unstaged: '?'})
		}
		tree.SaveRefreshed()
		return nil
	})
	return state, err
}
