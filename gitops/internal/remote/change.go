package remote

import (
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Change is what a fetch or a push did to a reference, or was refused.
type Change struct {
	Name     string
	Old, New object.ID
	Forced   bool
	// Refusal says why the change was not made.
	Refusal string
}

// The marks that open a line of a report.
const (
	markForward  = ' '
	markForced   = '+'
	markDeleted  = '-'
	markNew      = '*'
	markRefused  = '!'
	markUpToDate = '='
	markTag      = 't'
)

// outcome is a line of a report.
type outcome struct {
	mark            byte
	summary, reason string
}

// summaryWidth leaves room for two short names and three dots.
func summaryWidth(r *repo.Repo) int { return 2*r.AbbrevLength() + 3 }

// kindOf names a reference's kind as a report of something new does, or returns other.
func kindOf(name, other string) string {
	switch {
	case strings.HasPrefix(name, refs.Tags):
		return "tag"
	case strings.HasPrefix(name, refs.Heads):
		return "branch"
	}
	return other
}

// moved describes a move from one commit to another.
func moved(r *repo.Repo, old, to object.ID, forced bool) outcome {
	if forced {
		return outcome{markForced, r.Abbrev(old) + "..." + r.Abbrev(to), "forced update"}
	}
	return outcome{mark: markForward, summary: r.Abbrev(old) + ".." + r.Abbrev(to)}
}

// isForward reports whether a move loses no commit, and whether both ends are commits at all.
func isForward(r *repo.Repo, old, to object.ID) (forward, commits bool) {
	if !r.Objects.Has(old) || !r.Objects.Has(to) {
		return false, false
	}
	old, oldIsCommit := r.Objects.Peel(old, object.TypeCommit)
	to, toIsCommit := r.Objects.Peel(to, object.TypeCommit)
	commits = oldIsCommit && toIsCommit
	return commits && revision.IsAncestor(r, old, to), commits
}

// commitsOf returns the commit that an object leads to, if it does.
func commitsOf(r *repo.Repo, id object.ID) []object.ID { return packing.Commits(r, []object.ID{id}) }
