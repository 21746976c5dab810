package gitops

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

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
		if err := git.Git(args...); err != nil {
			return err
		}
		made = describeCommit(r.Objects.Commit(r.HeadID()))
		return nil
	})
	return made, err
}
