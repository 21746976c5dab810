package changes

import (
	"cmp"
	"path"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// Detection says which moves are looked for.
type Detection int

// A copy is of a file that changed too, or with DetectCopiesHarder of any file.
const (
	DetectNothing Detection = iota
	DetectRenames
	DetectCopies
	DetectCopiesHarder
)

// fullScore is the similarity of equal files.
const fullScore = 60000

// candidate is a file that may be one end of a move.
type candidate struct {
	Version
	// at is the place of its change in the list.
	at int
	// uses counts the moves that it is part of. A source that still exists starts with one.
	uses int
	// unchanged marks a source that only --find-copies-harder looks at.
	unchanged bool
	// A target that has been matched has a source and a score.
	source *candidate
	score  int

	size   int
	pieces []piece
}

// piece counts the bytes in all the short runs of a file that share a hash.
type piece struct {
	hash  uint32
	bytes int
}

type renamer struct {
	*Differ
	sources, targets []*candidate
}

// FindRenames joins deleted and added files into renames, and finds copies if Detect says so.
func (d *Differ) FindRenames(list []Change) []Change {
	r := renamer{Differ: d}
	for i, change := range list {
		switch {
		case change.Status == Added && (d.OnlyRenamedTo == "" || change.New.Path == d.OnlyRenamedTo):
			r.targets = append(r.targets, &candidate{Version: change.New, at: i})
		case change.Status == Deleted:
			r.sources = append(r.sources, &candidate{Version: change.Old, at: i})
		case change.Old.Exists() && d.Detect >= DetectCopies:
			r.sources = append(r.sources, &candidate{Version: change.Old, at: i, uses: 1, unchanged: change.Status == unchanged})
		}
	}
	allSources, allTargets := slices.Clone(r.sources), slices.Clone(r.targets)
	for _, step := range []func(){r.matchEqual, r.matchByName, r.matchSimilar} {
		if len(r.sources) > 0 && len(r.targets) > 0 {
			step()
			r.dropMatched()
		}
	}
	for _, source := range allSources {
		if source.uses > 0 && list[source.at].Status == Deleted {
			list[source.at].Status = unchanged
		}
	}
	for _, target := range allTargets {
		if source := target.source; source != nil {
			change := &list[target.at]
			change.Status, change.Old, change.Score = Copied, list[source.at].Old, target.score*100/fullScore
			if source.uses--; source.uses == 0 {
				change.Status = Renamed
			}
		}
	}
	return slices.DeleteFunc(list, func(c Change) bool { return c.Status == unchanged })
}

func (r *renamer) dropMatched() {
	r.targets = slices.DeleteFunc(r.targets, func(c *candidate) bool { return c.source != nil })
	r.sources = slices.DeleteFunc(r.sources, func(c *candidate) bool { return c.uses > 0 && r.Detect < DetectCopies })
}

func (c *candidate) match(source *candidate, score int) {
	c.source, c.score = source, score
	source.uses++
}

func sameName(a, b *candidate) int {
	if path.Base(a.Path) == path.Base(b.Path) {
		return 1
	}
	return 0
}

func (r *renamer) identify(c *candidate) object.ID {
	if c.ID.IsZero() {
		c.ID = r.load(c.Version).ID
	}
	return c.ID
}

// matchEqual prefers a source that is still free, and then one with the same name.
func (r *renamer) matchEqual() {
	const mostTried = 100
	byID := map[object.ID][]*candidate{}
	for _, source := range r.sources {
		if id := r.identify(source); id != object.EmptyBlob || !r.NoEmptyRenames {
			byID[id] = append(byID[id], source)
		}
	}
	for _, target := range r.targets {
		var best *candidate
		bestRank, tried := -1, 0
		for _, source := range byID[r.identify(target)] {
			if !source.Mode.SameKind(target.Mode) || source.uses > 0 && r.Detect < DetectCopies {
				continue
			}
			if rank := sameName(source, target) + 1 - min(source.uses, 1); rank > bestRank {
				best, bestRank = source, rank
			}
			if tried++; tried == mostTried || bestRank == 2 {
				break
			}
		}
		if best != nil {
			target.match(best, fullScore)
		}
	}
}

// matchByName joins the only source and the only target of a name, if they are much alike.
func (r *renamer) matchByName() {
	if r.Detect >= DetectCopies || r.MinimumScore == fullScore {
		return
	}
	unique := func(all []*candidate) map[string]*candidate {
		byName := map[string]*candidate{}
		for _, c := range all {
			name := path.Base(c.Path)
			if _, seen := byName[name]; seen {
				c = nil
			}
			byName[name] = c
		}
		return byName
	}
	targets, least := unique(r.targets), (r.MinimumScore+fullScore)/2
	for name, source := range unique(r.sources) {
		if target := targets[name]; source != nil && target != nil {
			if score := r.similarity(source, target, least); score >= least {
				target.match(source, score)
			}
		}
	}
}

func (r *renamer) tooMany() bool {
	return r.RenameLimit > 0 && len(r.sources)*len(r.targets)/r.RenameLimit > r.RenameLimit
}

// matchSimilar scores every pair, keeps the best few of each target, and takes the best first.
func (r *renamer) matchSimilar() {
	const kept = 4
	if r.tooMany() && r.Detect == DetectCopiesHarder {
		r.sources = slices.DeleteFunc(r.sources, func(c *candidate) bool { return c.unchanged })
		if !r.tooMany() {
			r.git.Notef("warning: only found copies from modified paths due to too many files.")
		}
	}
	if r.tooMany() {
		r.git.Notef("warning: exhaustive rename detection was skipped due to too many files.")
		return
	}
	if r.MinimumScore == fullScore {
		return
	}
	type pairing struct {
		source, target *candidate
		score, name    int
	}
	better := func(a, b pairing) int { return cmp.Or(b.score-a.score, b.name-a.name) }
	var pairings []pairing
	for _, target := range r.targets {
		r.git.CheckInterrupt()
		var own []pairing
		for _, source := range r.sources {
			if score := r.similarity(source, target, r.MinimumScore); score >= r.MinimumScore {
				own = append(own, pairing{source, target, score, sameName(source, target)})
			}
		}
		slices.SortStableFunc(own, better)
		pairings, target.pieces = append(pairings, own[:min(len(own), kept)]...), nil
	}
	slices.SortStableFunc(pairings, better)
	for _, reuse := range []bool{false, r.Detect >= DetectCopies} {
		for _, p := range pairings {
			if p.target.source == nil && (reuse || p.source.uses == 0) {
				p.target.match(p.source, p.score)
			}
		}
	}
}

// similarity is the share of the larger file that is in both, or 0 if it cannot reach least.
func (r *renamer) similarity(source, target *candidate, least int) int {
	if !source.Mode.IsFile() || !target.Mode.IsFile() {
		return 0
	}
	for _, c := range [2]*candidate{source, target} {
		if c.pieces == nil {
			data := r.load(c.Version).data
			c.size, c.pieces = len(data), cutPieces(data)
		}
	}
	larger, smaller := max(source.size, target.size), min(source.size, target.size)
	if smaller == 0 || larger*(fullScore-least) < (larger-smaller)*fullScore {
		return 0
	}
	return sharedBytes(source.pieces, target.pieces) * fullScore / larger
}

func sharedBytes(a, b []piece) (shared int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].hash < b[0].hash:
			a = a[1:]
		case a[0].hash > b[0].hash:
			b = b[1:]
		default:
			shared, a, b = shared+min(a[0].bytes, b[0].bytes), a[1:], b[1:]
		}
	}
	return shared
}

// cutPieces cuts data after each newline or 64 bytes, and leaves out what remains at the end. The
// hash is git's, since its collisions show in the score.
func cutPieces(data []byte) []piece {
	const longest, modulus = 64, 107927
	isText := !diff.IsBinary(data)
	all := make([]piece, 0, len(data)/32+1)
	var low, high uint32
	length := 0
	for i, c := range data {
		if isText && c == '\r' && i+1 < len(data) && data[i+1] == '\n' {
			continue
		}
		low, high = (low<<7^high>>25)+uint32(c), high<<7^low>>25
		if length++; length == longest || c == '\n' {
			all = append(all, piece{(low + high*0x61) % modulus, length})
			low, high, length = 0, 0, 0
		}
	}
	slices.SortFunc(all, func(a, b piece) int { return cmp.Compare(a.hash, b.hash) })
	merged := all[:0]
	for _, next := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].hash == next.hash {
			merged[last].bytes += next.bytes
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}
