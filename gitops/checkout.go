package gitops

import (
	"context"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/repo"
)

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
		return &Error{Status: repo.StatusFatal, Message: "fatal: invalid reference: " + name}
	}
	_, err := c.runAs(ctx, "Checkout", slices.Concat([]string{"checkout", "--quiet"}, flagIf(options.Force, "--force"),
		flagIf(options.NewBranch != "", "-b", options.NewBranch), flagIf(name != "", name, "--")))
	return err
}
