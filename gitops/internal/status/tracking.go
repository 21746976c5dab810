package status

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Tracking compares a branch with its upstream.
type Tracking struct {
	// Upstream is a short name.
	Upstream      string
	Gone          bool
	Ahead, Behind int
	// differs stands for the counts where they were not wanted.
	differs bool
}

// Track returns how a branch, given by its full name, stands. It returns false if it has no upstream.
func Track(r *repo.Repo, branch string) (Tracking, bool) { return track(r, branch, true) }

func track(r *repo.Repo, branch string, counts bool) (Tracking, bool) {
	upstream := r.Upstream(refs.Short(branch))
	if upstream == "" {
		return Tracking{}, false
	}
	ours, theirs := r.Refs.ID(branch), r.Refs.ID(upstream)
	tracking := Tracking{Upstream: r.Refs.Shorten(upstream), Gone: ours.IsZero() || theirs.IsZero()}
	tracking.differs = !counts && !tracking.Gone && ours != theirs
	if counts && !tracking.Gone {
		tracking.Ahead, tracking.Behind = revision.Divergence(r, ours, theirs)
	}
	return tracking, true
}

// Brief returns "ahead 1, behind 2" or the like, and "" if the two are level.
func (t Tracking) Brief() string { return t.paint(palette{}) }

func (t Tracking) paint(p palette) string {
	var parts []string
	if t.Gone {
		parts = append(parts, colors.Paint(p.header, "gone"))
	}
	if t.differs {
		parts = append(parts, colors.Paint(p.header, "different"))
	}
	if t.Ahead > 0 {
		parts = append(parts, colors.Paint(p.header, "ahead ")+colors.Paint(p.localBranch, strconv.Itoa(t.Ahead)))
	}
	if t.Behind > 0 {
		parts = append(parts, colors.Paint(p.header, "behind ")+colors.Paint(p.remoteBranch, strconv.Itoa(t.Behind)))
	}
	return strings.Join(parts, colors.Paint(p.header, ", "))
}

// Describe returns the lines that status and checkout print.
func (t Tracking) Describe(hints bool) string {
	var text, hint string
	switch {
	case t.Gone:
		text = fmt.Sprintf("Your branch is based on '%s', but the upstream is gone.\n", t.Upstream)
		hint = `"git branch --unset-upstream" to fixup`
	case t.differs:
		text = fmt.Sprintf("Your branch and '%s' refer to different commits.\n", t.Upstream)
		hint = `"git status --ahead-behind" for details`
	case t.Ahead == 0 && t.Behind == 0:
		return fmt.Sprintf("Your branch is up to date with '%s'.\n", t.Upstream)
	case t.Behind == 0:
		text = fmt.Sprintf("Your branch is ahead of '%s' by %s.\n", t.Upstream, repo.Plural(t.Ahead, "commit"))
		hint = `"git push" to publish your local commits`
	case t.Ahead == 0:
		text = fmt.Sprintf("Your branch is behind '%s' by %s, and can be fast-forwarded.\n",
			t.Upstream, repo.Plural(t.Behind, "commit"))
		hint = `"git pull" to update your local branch`
	default:
		text = fmt.Sprintf("Your branch and '%s' have diverged,\nand have %d and %d different commits each, respectively.\n",
			t.Upstream, t.Ahead, t.Behind)
		hint = `"git pull" to merge the remote branch into yours`
	}
	if hints {
		text += "  (use " + hint + ")\n"
	}
	return text
}
