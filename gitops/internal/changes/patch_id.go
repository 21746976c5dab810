package changes

import (
	"bytes"
	"fmt"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// PatchID names what a commit changes, whatever its place, line numbers and white space. It is
// not the name that git patch-id prints.
func (d *Differ) PatchID(commit *object.Commit) object.ID {
	var text []byte
	for _, change := range d.Trees(d.repo.Objects.TreeOf(commit.FirstParent()), commit.Tree) {
		old, new := d.load(change.Old), d.load(change.New)
		text = fmt.Appendf(text, "%c%s\x00", change.Status, new.Path)
		if old.Mode != new.Mode {
			text = fmt.Appendf(text, "%s%s", old.Mode, new.Mode)
		}
		if d.isBinary(old, new) {
			text = append(append(text, old.ID[:]...), new.ID[:]...)
			continue
		}
		script := d.compare(old.data, new.data, diff.Options{Context: 3, NoIndentHeuristic: true})
		for _, hunk := range script.Hunks(diff.Layout{}) {
			for sign, line := range script.Lines(hunk) {
				text = append(append(text, sign), bytes.Join(bytes.Fields(line), nil)...)
			}
		}
	}
	return object.Hash(object.TypeBlob, text)
}
