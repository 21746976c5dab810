package merge

import (
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// mergeSubmodule takes the later of two commits of a submodule, if one contains the other and neither
// side went back.
func (m *merger) mergeSubmodule(path string, v [3]object.Entry) (id object.ID, clean bool) {
	fail := func(reason string) (object.ID, bool) {
		m.say(path, "Failed to merge submodule %s%s", path, reason)
		return v[ours].ID, false
	}
	if m.WorkTree == "" {
		return fail(" (not checked out)")
	}
	nested, ok := m.OpenNested(path)
	if !ok {
		return fail(" (not checked out)")
	}
	defer nested.Close()
	precedes := func(earlier, later int) bool { return revision.IsAncestor(nested.Repo, v[earlier].ID, v[later].ID) }
	switch {
	case v[base].Mode != object.ModeSubmodule:
		return fail(" (no merge base)")
	case !nested.Objects.Has(v[base].ID) || !nested.Objects.Has(v[ours].ID) || !nested.Objects.Has(v[theirs].ID):
		return fail(" (commits not present)")
	case !precedes(base, ours) || !precedes(base, theirs):
		return fail(" (commits don't follow merge-base)")
	case precedes(ours, theirs):
		id = v[theirs].ID
	case precedes(theirs, ours):
		id = v[ours].ID
	default:
		return fail("")
	}
	m.say(path, "Note: Fast-forwarding submodule %s to %s", path, id)
	return id, true
}
