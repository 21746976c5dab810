package gitops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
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

// Add stages what matches the pathspecs, or with none everything that is not ignored.
func (c *Client) Add(ctx context.Context, pathspecs ...string) error {
	_, err := c.runAs(ctx, "Add", append([]string{"add", "--all", "--"}, pathspecs...))
	return err
}

// Signature says who did something, and when.
type Signature struct {
	Name, Email string
	When        time.Time
}

// Commit is a commit. Its objects are named in full.
type Commit struct {
	ID, Tree          string
	Parents           []string
	Author, Committer Signature
	Message           string
}

func describeCommit(from *object.Commit) Commit {
	described := Commit{
		ID: from.ID.String(), Tree: from.Tree.String(), Message: from.Message,
		Author: Signature(from.Author), Committer: Signature(from.Committer),
	}
	for _, parent := range from.Parents {
		described.Parents = append(described.Parents, parent.String())
	}
	return described
}

// CommitOptions say what to commit.
type CommitOptions struct {
	Message string
	// Author's fields, where they are set, override the usual ones.
	Author Signature
	// All stages the changed and removed files first.
	All, Amend, AllowEmpty bool
}

// Commit records what is staged, running the hooks, and returns the new commit.
func (c *Client) Commit(ctx context.Context, options CommitOptions) (made Commit, err error) {
	args := slices.Concat([]string{"commit", "--quiet", "--no-edit"},
		flagIf(options.Message != "", "--message="+options.Message),
		flagIf(options.All, "--all"), flagIf(options.Amend, "--amend"), flagIf(options.AllowEmpty, "--allow-empty"),
		flagIf(!options.Author.When.IsZero(), "--date=@"+object.Signature(options.Author).Stamp()))
	_, err = c.do(ctx, "Commit", []string{"commit"}, func(git *repo.Session) error {
		r := git.WorkRepo()
		if author := options.Author; author.Name != "" || author.Email != "" {
			usual := r.Anyone("Author")
			args = append(args, "--author="+cmp.Or(author.Name, usual.Name)+" <"+cmp.Or(author.Email, usual.Email)+">")
		}
		if err := runStep(git, args...); err != nil {
			return err
		}
		made = describeCommit(r.Objects.Commit(r.HeadID()))
		return nil
	})
	return made, err
}

func flagIf(set bool, words ...string) []string {
	if set {
		return words
	}
	return nil
}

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

// DiffOptions say what to compare. With none set, it is the index and the working files.
type DiffOptions struct {
	// From is a revision. With no To, it is compared with the working files, or the index if Staged is set.
	From, To string
	// Staged compares From, or HEAD, with the index.
	Staged bool
	Paths  []string
}

// FileDiff is the change to one file.
type FileDiff struct {
	// From is the old path of a renamed file.
	Path, From string
	// Status is git's letter: 'A', 'D', 'M', 'R', 'T' or 'U'.
	Status                byte
	Insertions, Deletions int
	Binary                bool
	// Patch is the file's part of what git diff prints.
	Patch string
}

// Diff returns the files that differ, in order.
func (c *Client) Diff(ctx context.Context, options DiffOptions) (files []FileDiff, err error) {
	_, err = c.do(ctx, "Diff", []string{"diff"}, func(git *repo.Session) error {
		r := git.Repo()
		differ := changes.New(git)
		differ.Paths = r.Pathspec(options.Paths)
		for _, counted := range differ.Count(differ.Refine(listChanges(r, differ, options))) {
			file := FileDiff{
				Path: counted.New.Path, Status: byte(counted.Status), Binary: counted.IsBinary,
				Patch: string(differ.AppendPatch(nil, counted.Change)),
			}
			if counted.Moved() {
				file.From = counted.Old.Path
			}
			if !counted.IsBinary {
				file.Insertions, file.Deletions = counted.Insertions, counted.Deletions
			}
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

func listChanges(r *repo.Repo, differ *changes.Differ, options DiffOptions) []changes.Change {
	tree := func(name string) object.ID {
		id, ok := revision.Tree(r, cmp.Or(name, refs.Head))
		if !ok && name != "" {
			fatal.Stopf("bad revision '%s'", name)
		}
		return id
	}
	switch {
	case options.To != "":
		return differ.Trees(tree(options.From), tree(options.To))
	case options.Staged:
		return differ.TreeToIndex(tree(options.From))
	case options.From != "":
		return differ.TreeToFiles(tree(options.From))
	}
	return differ.IndexToFiles(index.Ours)
}

// CheckoutOptions say how to switch.
type CheckoutOptions struct {
	// NewBranch, if set, is made at the revision and switched to.
	NewBranch string
	// Force discards local changes to tracked files.
	Force bool
}

// Checkout switches to a branch, or detaches HEAD at any other revision. "" is HEAD.
// If that would lose work, it changes nothing.
func (c *Client) Checkout(ctx context.Context, name string, options CheckoutOptions) error {
	if strings.HasPrefix(name, "-") {
		return &Error{Status: statusFatal, Message: "fatal: invalid reference: " + name}
	}
	_, err := c.runAs(ctx, "Checkout", slices.Concat([]string{"checkout", "--quiet"}, flagIf(options.Force, "--force"),
		flagIf(options.NewBranch != "", "-b", options.NewBranch), flagIf(name != "", name, "--")))
	return err
}
