package gitops

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/remote"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// RefUpdate is a change to a reference: one of ours in a fetch, and the remote's in a push.
type RefUpdate struct {
	// Name is in full, such as refs/heads/main. Old is "" for a new one, and New for a deleted one.
	Name, Old, New string
	// Forced says that the old value is not in the history of the new.
	Forced bool
	// Refusal, such as "non-fast-forward", says why the change was not made.
	Refusal string
}

// CloneOptions say what to clone, and where.
type CloneOptions struct {
	// Dir is by default named after the URL. It must be missing or empty.
	Dir string
	// Branch is the branch or tag to check out, if not the remote's usual one.
	Branch string
	// Depth, unless it is 0, is how many commits to keep, of a single branch.
	Depth              int
	SingleBranch, Bare bool
}

// Clone copies a repository, and returns a client for the copy. One that fails leaves nothing.
func (c *Client) Clone(ctx context.Context, url string, options CloneOptions) (*Client, error) {
	args := slices.Concat([]string{"clone", "--quiet"}, depthFlag(options.Depth), flagIf(options.Bare, "--bare"),
		flagIf(options.Branch != "", "--branch="+options.Branch), flagIf(options.SingleBranch, "--single-branch"),
		[]string{"--", url}, flagIf(options.Dir != "", options.Dir))
	var dir string
	_, err := c.doRemote(ctx, "Clone", args, func(git *repo.Session) (_ []remote.Change, err error) {
		dir, err = remote.Clone(git)
		return nil, err
	})
	if err != nil {
		return nil, err
	}
	return c.In(dir), nil
}

// FetchOptions say what to fetch.
type FetchOptions struct {
	// Remote is a name or a URL. The default is the current branch's, or with Refspecs "origin".
	Remote   string
	Refspecs []string
	// Depth, unless it is 0, is how many commits to keep. Unshallow fetches them all.
	Depth                  int
	Unshallow, Tags, Prune bool
}

// Fetch gets a remote's commits. It returns the updates even with an error, since some may be made.
func (c *Client) Fetch(ctx context.Context, options FetchOptions) ([]RefUpdate, error) {
	return c.doRemote(ctx, "Fetch", slices.Concat([]string{"fetch"}, depthFlag(options.Depth),
		flagIf(options.Unshallow, "--unshallow"), flagIf(options.Tags, "--tags"), flagIf(options.Prune, "--prune"),
		remoteOperands(options.Remote, options.Refspecs)), remote.Fetch)
}

// PullMode says what a pull does when both sides have commits of their own.
type PullMode int

// The modes. With the zero mode the configuration decides, and if it does not, such a pull fails.
const (
	PullMerge PullMode = iota + 1
	PullRebase
	PullFastForwardOnly
)

// PullOptions say what to pull. The default is the current branch's upstream.
type PullOptions struct {
	Remote, Branch string
	Mode           PullMode
}

// Pull fetches, and joins the current branch with what it got. It returns the fetch's updates.
// A conflict is an error, and is left for [Client.Status] to list.
func (c *Client) Pull(ctx context.Context, options PullOptions) ([]RefUpdate, error) {
	return c.doRemote(ctx, "Pull", slices.Concat([]string{"pull", "--no-edit"},
		flagIf(options.Mode == PullMerge, "--no-rebase"), flagIf(options.Mode == PullRebase, "--rebase"),
		flagIf(options.Mode == PullFastForwardOnly, "--ff-only"),
		remoteOperands(options.Remote, flagIf(options.Branch != "", options.Branch))), remote.Pull)
}

// PushOptions say what to push. The default is the current branch, to its upstream.
type PushOptions struct {
	// Remote is a name or a URL. A refspec such as ":old" deletes.
	Remote   string
	Refspecs []string
	// ForceWithLease forces only if the remote's branch is where the last fetch saw it.
	Force, ForceWithLease bool
	SetUpstream, Tags     bool
}

// Push sends commits. It returns the updates even with an error, so that a refusal can be read.
func (c *Client) Push(ctx context.Context, options PushOptions) ([]RefUpdate, error) {
	return c.doRemote(ctx, "Push", slices.Concat([]string{"push"}, flagIf(options.Force, "--force"),
		flagIf(options.ForceWithLease, "--force-with-lease"), flagIf(options.SetUpstream, "--set-upstream"),
		flagIf(options.Tags, "--tags"), remoteOperands(options.Remote, options.Refspecs)), remote.Push)
}

func depthFlag(depth int) []string { return flagIf(depth != 0, "--depth="+strconv.Itoa(depth)) }

func remoteOperands(name string, refspecs []string) []string {
	if name == "" && len(refspecs) == 0 {
		return nil
	}
	return append([]string{"--", cmp.Or(name, "origin")}, refspecs...)
}

func (c *Client) doRemote(ctx context.Context, method string, args []string,
	run func(git *repo.Session) ([]remote.Change, error),
) (updates []RefUpdate, err error) {
	_, err = c.do(ctx, method, args, func(git *repo.Session) error {
		git.Subcommand, _ = findSubcommand(args[0])
		git.Args = args[1:]
		changes, err := run(git)
		for _, change := range changes {
			updates = append(updates, RefUpdate{
				Name: change.Name, Old: hexOf(change.Old), New: hexOf(change.New),
				Forced: change.Forced, Refusal: change.Refusal,
			})
		}
		return err
	})
	return updates, err
}

func hexOf(id object.ID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}
