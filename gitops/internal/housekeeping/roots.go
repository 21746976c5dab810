package housekeeping

import (
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// roots returns the objects that the references and the index of each working tree name.
func roots(r *repo.Repo, withReflogs bool) (links []packing.Link) {
	add := func(id object.ID, kind object.Type) {
		if !id.IsZero() {
			links = append(links, packing.Link{ID: id, Type: kind})
		}
	}
	for _, checkout := range r.Checkouts() {
		store := r.RefsAt(checkout.GitDir)
		for _, ref := range append(store.List("refs/"), refs.Ref{Name: refs.Head, ID: store.ID(refs.Head)}) {
			add(ref.ID, object.TypeCommit)
			if !withReflogs {
				continue
			}
			for _, entry := range store.Log(ref.Name) {
				add(entry.Old, object.TypeCommit)
				add(entry.New, object.TypeCommit)
			}
		}
		if data, ok := lockfile.Read(r.FS, checkout.GitDir+"/index"); ok {
			for _, entry := range fatal.Must(index.Decode(data)).Entries {
				if entry.Mode != object.ModeSubmodule {
					add(entry.ID, object.TypeBlob)
				}
			}
		}
	}
	return links
}

// inProgress returns the commits that an unfinished merge, pick or rebase needs. An autostash is
// named nowhere else.
func inProgress(r *repo.Repo) (ids []object.ID) {
	for _, checkout := range r.Checkouts() {
		for _, name := range [...]string{
			"MERGE_HEAD", "MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge/autostash",
			"rebase-merge/orig-head", "rebase-merge/onto", "rebase-apply/autostash",
		} {
			text, _ := lockfile.Read(r.FS, checkout.GitDir+"/"+name)
			for word := range strings.FieldsSeq(string(text)) {
				if id, ok := object.ParseID(word); ok {
					ids = append(ids, id)
				}
			}
		}
	}
	return ids
}
