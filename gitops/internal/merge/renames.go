package merge

import (
	"maps"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// renames maps old paths to new ones.
type renames map[string]string

// followRenames brings the versions of each renamed file together in one slot.
func (m *merger) followRenames() {
	found := [3]renames{ours: m.findRenames(ours), theirs: m.findRenames(theirs)}
	if policy := m.directoryPolicy(); policy != "false" {
		m.followDirs(found, policy == "conflict")
	}
	for _, old := range slices.Sorted(maps.Keys(m.slots)) {
		switch ourName, theirName := found[ours][old], found[theirs][old]; {
		case ourName != "" && ourName == theirName:
			m.slots[ourName].versions[base] = m.slots[old].versions[base]
			m.slots[old].versions[base] = object.Entry{}
		case ourName != "" && theirName != "":
			m.renamedTwice(old, ourName, theirName)
		case ourName != "":
			m.renamedOnce(old, ourName, ours)
		case theirName != "":
			m.renamedOnce(old, theirName, theirs)
		}
	}
}

// findRenames looks for a side's renames, unless none could matter to the other side. As in git, the
// content of a file whose fate does not matter is only compared whole.
func (m *merger) findRenames(side int) renames {
	arrived := map[object.ID]bool{}
	for _, s := range m.slots {
		if s.versions[base].Mode == 0 {
			arrived[s.versions[side].ID] = true
		}
	}
	var list []changes.Change
	anyMatters, other, watched := false, ours+theirs-side, m.watchedDirs(side)
	for _, path := range slices.Sorted(maps.Keys(m.slots)) {
		v := m.slots[path].versions
		left, came := v[base].Mode != 0 && v[side].Mode == 0, v[base].Mode == 0 && v[side].Mode != 0
		matters := left && (!same(v[base], v[other]) || watched.covers(index.Parent(path)))
		anyMatters = anyMatters || matters
		if came || matters || left && arrived[v[base].ID] {
			list = append(list, changes.Between(changes.Version{Path: path, Mode: v[base].Mode, ID: v[base].ID},
				changes.Version{Path: path, Mode: v[side].Mode, ID: v[side].ID}))
		}
	}
	found := renames{}
	if !anyMatters {
		return found
	}
	differ := changes.NewPlain(m.Session)
	differ.Detect, differ.NoEmptyRenames = changes.DetectRenames, true
	differ.RenameLimit = m.Config().Int("merge.renameLimit", m.Config().Int("diff.renameLimit", 7000))
	fatal.Check(differ.SetScore(m.score))
	for _, change := range differ.FindRenames(list) {
		if change.Moved() {
			found[change.Old.Path] = change.New.Path
		}
	}
	return found
}

func (m *merger) renamedOnce(old, name string, side int) {
	source, target, other := m.slots[old], m.slots[name], ours+theirs-side
	kept, collides := source.versions[other], target.versions[other].Mode != 0
	switch {
	case kept.Mode == 0:
		m.say(name, "CONFLICT (rename/delete): %s renamed to %s in %s, but deleted in %s.",
			old, name, m.Labels.of(side), m.Labels.of(other))
		target.disputed = true
		if !collides {
			target.versions[base] = source.versions[base]
		}
	case kept.Mode.IsFile() != target.versions[side].Mode.IsFile():
		// What is at the old path is another file altogether, so the other side deleted this one.
		target.versions[base], source.versions[base] = source.versions[base], object.Entry{}
		return
	case collides:
		versions := source.versions
		var clean bool
		versions[side] = target.versions[side]
		if target.versions[side], clean = m.mergeVersions(old, versions, 1); !clean {
			m.say(name, "CONFLICT (rename involved in collision): rename of %s -> %s has content conflicts AND "+
				"collides with another path; this may result in nested conflict markers.", old, name)
		}
		target.versions[side].Name = versions[side].Name
	default:
		target.versions[base], target.versions[other] = source.versions[base], kept
	}
	// A renamed directory may have brought another file of this side's to the old path.
	source.versions[base], source.versions[other] = object.Entry{}, object.Entry{}
}

func (m *merger) renamedTwice(old, ourName, theirName string) {
	source, our, their := m.slots[old], m.slots[ourName], m.slots[theirName]
	merged, clean := m.mergeVersions(old, [3]object.Entry{source.versions[base], our.versions[ours],
		their.versions[theirs]}, 1)
	// A binary file cannot hold both sides, so each keeps its own.
	if clean || !same(merged, our.versions[ours]) {
		our.versions[ours].ID, our.versions[ours].Mode = merged.ID, merged.Mode
		their.versions[theirs].ID, their.versions[theirs].Mode = merged.ID, merged.Mode
	}
	source.disputed, our.disputed, their.disputed = true, true, true
	m.say(old, "CONFLICT (rename/rename): %s renamed to %s in %s and to %s in %s.",
		old, ourName, m.Labels.Ours, theirName, m.Labels.Theirs)
}
