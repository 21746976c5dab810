package transfer

import (
	"slices"

	"github.com/computerfs/computerfs/transfer/internal/base"
)

// findRenames turns an addition and a deletion of the same content into a rename, which takes any
// change that the target has made along to the new name.
func (j *job) findRenames() {
	if len(j.writes) == 0 {
		return
	}
	gone := map[base.Version][]*spot{}
	sizes := map[int64]bool{}
	candidates := slices.Clone(j.contested)
	for _, removal := range j.removals {
		if removal.action == remove && !removal.cancelled {
			candidates = append(candidates, removal.at)
		}
	}
	for _, s := range candidates {
		if s.was.Mode.IsRegular() && s.was.Size > 0 && s.target.IsRegular() && !j.adopted[s.target.ID] {
			version := base.Version{Mode: s.was.Mode, Size: s.was.Size, Sum: j.baseSum(s.was)}
			gone[version] = append(gone[version], s)
			sizes[version.Size] = true
		}
	}
	arrived := map[base.Version][]*spot{}
	for _, write := range j.writes {
		s := write.at
		if write.action != put || s == nil || s.was != nil || s.target != nil || !sizes[s.source.Size] ||
			s.source.Links > 1 || s.checked != nil {
			continue
		}
		sum, err := digest(j.source, s.source, &s.sourceDigest)
		if err != nil {
			continue // the copy will meet it again
		}
		version := base.Version{Mode: versionMode(s.source.Mode), Size: s.source.Size, Sum: sum}
		arrived[version] = append(arrived[version], s)
	}
	for version, added := range arrived {
		pairRenames(gone[version], added)
	}
}

// pairRenames matches files of one content. Among several, only the same last name tells which went where.
func pairRenames(gone, added []*spot) {
	if len(gone) == 1 && len(added) == 1 {
		planRename(gone[0], added[0])
		return
	}
	type pair struct{ gone, added []*spot }
	byName := map[string]pair{}
	for _, s := range gone {
		byName[s.name] = pair{gone: append(byName[s.name].gone, s)}
	}
	for _, s := range added {
		byName[s.name] = pair{byName[s.name].gone, append(byName[s.name].added, s)}
	}
	for _, named := range byName {
		if len(named.gone) == 1 && len(named.added) == 1 {
			planRename(named.gone[0], named.added[0])
		}
	}
}

func planRename(old, added *spot) {
	move := added.step
	move.action, move.kind, move.renames = rename, Renamed, old
	move.file.Size, move.file.Mtime = old.target.Size, old.target.Mtime
	move.diverges = old.step == nil
	added.renamedFrom = old.was
	if old.step != nil {
		old.step.cancelled = true
	}
	old.step = move
}
