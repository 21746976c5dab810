package blame

import (
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// passMoved hands on the blocks that came from elsewhere in the file, or from another file.
func (t *tracer) passMoved(o *origin, parents []*origin) {
	for _, parent := range parents {
		t.passBlocks(o, []*origin{parent}, t.moveScore)
	}
	for _, id := range o.commit.Parents {
		if t.copyEffort == 0 || len(o.suspects) == 0 {
			return
		}
		parent, finder := t.Objects.Commit(id), changes.NewPlain(t.Session)
		hadFile := slices.ContainsFunc(parents, func(p *origin) bool { return p.commit.ID == id && p.path == o.path })
		if t.copyEffort > 2 || t.copyEffort == 2 && !hadFile {
			finder.Detect = changes.DetectCopiesHarder
		}
		var sources []*origin
		for _, change := range changesSince(finder, parent, o.commit) {
			if old := change.Old; old.Mode.IsFile() && old.Path != o.path {
				sources = append(sources, &origin{commit: parent, path: old.Path, blob: old.ID})
			}
		}
		t.passBlocks(o, sources, t.copyScore)
	}
}

func changesSince(finder *changes.Differ, parent, commit *object.Commit) []changes.Change {
	if commit.ID.IsZero() {
		return finder.TreeToIndex(parent.Tree)
	}
	return finder.Trees(parent.Tree, commit.Tree)
}

// block is the part of a run of suspects that another file has, from its line there on.
type block struct {
	source                   *origin
	start, end, there, score int
}

func (t *tracer) passBlocks(o *origin, sources []*origin, threshold int) {
	lines := diff.Lines(t.read(o))
	var kept []suspect
	for rest := o.suspects; len(rest) > 0; {
		length := 1
		for length < len(rest) && rest[length].here == rest[0].here+length {
			length++
		}
		var best block
		for _, source := range sources {
			best = t.betterBlock(best, source, lines[rest[0].here:][:length])
		}
		if best.score < threshold {
			kept, rest = append(kept, rest[:length]...), rest[length:]
			continue
		}
		var passed []suspect
		for i, line := range rest[best.start:best.end] {
			passed = append(passed, suspect{line.final, best.there + i})
		}
		t.accuse(best.source, passed)
		rest = slices.Delete(rest, best.start, best.end)
	}
	o.suspects = kept
}

func (t *tracer) betterBlock(best block, source *origin, run [][]byte) block {
	script := fatal.Must(diff.CompareLines(t.Context, diff.Lines(t.read(source)), run, t.options))
	next := block{source: source}
	for _, change := range append(script.Changes, diff.Change{NewStart: len(run)}) {
		next.end = change.NewStart
		for _, c := range slices.Concat(run[next.start:next.end]...) {
			if '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
				next.score++
			}
		}
		if next.score >= best.score {
			best = next
		}
		next = block{source: source, start: change.NewEnd, there: change.OldEnd}
	}
	return best
}
