package repo

import (
	"cmp"
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// ReplaceRefs holds a reference for each object that another one stands in for.
const ReplaceRefs = "refs/replace/"

// followsOverlay lists the commands that see history through replacements and grafts. Those that
// check, pack or send objects must see them as they are stored, and so does any that is not listed.
const followsOverlay = " am annotate archive bisect blame branch cat-file checkout cherry cherry-pick commit " +
	"describe diff diff-files diff-index diff-tree for-each-ref format-patch grep log ls-tree merge merge-base " +
	"merge-tree name-rev read-tree rebase reset restore rev-list rev-parse revert shortlog show status switch " +
	"tag whatchanged "

// UsesReplacements reports whether replace references count.
func (r *Repo) UsesReplacements() bool {
	_, off := r.Shell.LookupEnv("GIT_NO_REPLACE_OBJECTS")
	return !off && r.Config().Bool("core.useReplaceRefs", true)
}

func (r *Repo) setOverlay() {
	if !strings.Contains(followsOverlay, " "+r.Subcommand.Name+" ") {
		return
	}
	// The overlay is loaded by whichever goroutine first reads an object, so it shares nothing.
	replaces, prefix := r.UsesReplacements(), cmp.Or(r.Getenv("GIT_REPLACE_REF_BASE"), ReplaceRefs)
	graftFile := cmp.Or(r.Getenv("GIT_GRAFT_FILE"), r.CommonDir+"/info/grafts")
	files, references := r.FS, &refs.Store{FS: r.FS, GitDir: r.GitDir, CommonDir: r.CommonDir}
	r.Objects.SetOverlay(func() objectstore.Overlay {
		text, _ := lockfile.Read(files, graftFile)
		overlay := objectstore.Overlay{Grafts: parseGrafts(string(text)), Replacements: map[object.ID]object.ID{}}
		if !replaces {
			return overlay
		}
		for _, ref := range references.List(prefix) {
			if id, ok := object.ParseID(path.Base(ref.Name)); ok {
				overlay.Replacements[id] = ref.ID
			}
		}
		return overlay
	})
}

// parseGrafts reads lines of a commit and its parents.
func parseGrafts(text string) map[object.ID][]object.ID {
	grafts := map[object.ID][]object.ID{}
	for line := range strings.Lines(text) {
		var ids []object.ID
		for word := range strings.FieldsSeq(line) {
			id, ok := object.ParseID(word)
			if !ok {
				ids = nil
				break
			}
			ids = append(ids, id)
		}
		if len(ids) > 0 {
			grafts[ids[0]] = ids[1:]
		}
	}
	return grafts
}
