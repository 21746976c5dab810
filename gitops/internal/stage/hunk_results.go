package stage

import (
	"bytes"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// splices returns what a chosen piece does to the destination's text.
func (c *hunkChooser) splices(script *diff.Script, p *piece) (list []splice) {
	if p.edit != nil {
		return []splice{*p.edit}
	}
	for _, change := range p.hunk.Changes {
		if c.undoes {
			list = append(list, splice{change.NewStart, change.NewEnd, script.Old[change.OldStart:change.OldEnd]})
		} else {
			list = append(list, splice{change.OldStart, change.OldEnd, script.New[change.NewStart:change.NewEnd]})
		}
	}
	return list
}

// spliced returns lines with some splices, which are in order.
func spliced(lines [][]byte, splices []splice) []byte {
	var result [][]byte
	at := 0
	for _, s := range splices {
		if s.start < at {
			fatal.Stopf("the edited hunks overlap")
		}
		result = append(append(result, lines[at:s.start]...), s.lines...)
		at = s.end
	}
	return slices.Concat(append(result, lines[at:]...)...)
}

// apply carries out what has been chosen in a file.
func (c *hunkChooser) apply(file *hunkFile) {
	from, to, lines := file.Old, file.New, file.script.Old
	if c.undoes {
		from, to, lines = file.New, file.Old, file.script.New
	}
	result, isAny := &index.Entry{Path: file.New.Path, Mode: from.Mode}, false
	var splices []splice
	for _, p := range file.pieces {
		if !p.chosen {
			continue
		}
		isAny, splices = true, append(splices, c.splices(file.script, p)...)
		if p.what != pieceHunk || file.isIndivisible() {
			result.Mode = to.Mode
		}
	}
	if !isAny {
		return
	}
	text := spliced(lines, splices)
	if result.Mode == 0 && len(text) > 0 {
		result.Mode = from.Mode // an edit has kept some of it
	}
	result.ID = to.ID
	if result.Mode != 0 && result.Mode != object.ModeSubmodule {
		result.ID = c.Objects.Write(object.TypeBlob, text)
	}
	if c.toIndex && c.toFiles {
		c.applyToBoth(from, result, text)
	} else if c.toIndex {
		c.stageResult(result)
	} else {
		c.writeResult(result)
	}
}

func (c *hunkChooser) stageResult(result *index.Entry) {
	if result.Mode == 0 {
		c.Staged.Remove(result.Path)
	} else {
		c.Staged.Add(result)
	}
}

func (c *hunkChooser) writeResult(result *index.Entry) {
	if result.Mode == 0 {
		c.Remove(result.Path)
	} else {
		c.Checkout(index.NewEntry(result.Version()))
	}
}

// applyToBoth makes to the index the change that turns the working file into result, which holds text.
func (c *hunkChooser) applyToBoth(working changes.Version, result *index.Entry, text []byte) {
	if staged, ok := c.carryToIndex(working, result, text); ok {
		c.stageResult(staged)
		c.writeResult(result)
		return
	}
	c.Notef("The selected hunks do not apply to the index!")
	if c.confirm("Apply them to the worktree anyway? ") {
		c.writeResult(result)
	} else {
		c.Notef("Nothing was applied.\n")
	}
}

// carryToIndex returns false unless the staged text has each hunk's old lines, with their context.
func (c *hunkChooser) carryToIndex(working changes.Version, result *index.Entry, text []byte) (*index.Entry, bool) {
	entry := c.Staged.Find(result.Path)
	if entry == nil || !working.Exists() {
		return result, entry == nil && !working.Exists()
	}
	before := c.differ.Content(working)
	staged := c.differ.Content(changes.Version{Path: entry.Path, Mode: entry.Mode, ID: entry.ID})
	if isSame := bytes.Equal(before, staged); isSame || !result.Mode.IsFile() || !entry.Mode.IsFile() {
		return result, isSame
	}
	script, lines, at := c.compare(before, text), diff.Lines(staged), 0
	var splices []splice
	for _, hunk := range script.Hunks(diff.Layout{}) {
		old := script.Old[hunk.OldStart:hunk.OldEnd]
		start, found := locate(lines[at:], old, hunk.OldStart-at)
		if !found {
			return nil, false
		}
		start, at = at+start, at+start+len(old)
		splices = append(splices, splice{start, at, script.New[hunk.NewStart:hunk.NewEnd]})
	}
	carried := &index.Entry{Path: entry.Path, Mode: entry.Mode}
	carried.ID = c.Objects.Write(object.TypeBlob, spliced(lines, splices))
	if result.Mode != working.Mode {
		carried.Mode = result.Mode
	}
	return carried, true
}

// locate returns the place nearest to guess at which lines has wanted.
func locate(lines, wanted [][]byte, guess int) (int, bool) {
	guess = min(max(guess, 0), len(lines))
	for distance := range len(lines) + 1 {
		for _, at := range [...]int{guess + distance, guess - distance} {
			if at >= 0 && at+len(wanted) <= len(lines) && slices.EqualFunc(lines[at:at+len(wanted)], wanted, bytes.Equal) {
				return at, true
			}
		}
	}
	return 0, false
}
