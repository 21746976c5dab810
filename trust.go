package computerfs

import (
	"context"

	"github.com/computerfs/computerfs/internal/gittrust"
)

// Trusted is a hook, a setting or a redirection that could make the host's git run a program. Both
// fields are safe to print.
type Trusted struct {
	// Path is the file that has it.
	Path string
	// What describes it, as in "the setting core.pager = less".
	What string
}

// Trust lets the host's git use what scripts have put in the repositories at and below a path, or in one
// of their files, as it is now. Until then a mount and an export withhold it. It returns what is newly trusted.
func (w *Workspace) Trust(ctx context.Context, path string) ([]Trusted, error) {
	return w.trust(ctx, path, false)
}

// Untrusted returns what [Workspace.Trust] would, and trusts nothing.
func (w *Workspace) Untrusted(ctx context.Context, path string) ([]Trusted, error) {
	return w.trust(ctx, path, true)
}

func (w *Workspace) trust(ctx context.Context, path string, dryRun bool) ([]Trusted, error) {
	found, err := gittrust.Trust(w.store.FS().WithContext(ctx), path, dryRun)
	if err != nil {
		return nil, err
	}
	var list []Trusted
	for _, next := range found {
		list = append(list, Trusted(next))
	}
	return list, nil
}
