package housekeeping

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// anyType is that of a link which may lead to any object, as a reference may.
const anyType object.Type = 0

// roots returns the objects that the references and the index of each working tree name.
// It also tells of each reference that is damaged, or whose object is missing.
func roots(r *repo.Repo, withReflogs bool) (links []packing.Link, broken []error) {
	add := func(id object.ID, kind object.Type) {
		if !id.IsZero() {
			links = append(links, packing.Link{ID: id, Type: kind})
		}
	}
	for _, checkout := range r.Checkouts() {
		store := r.RefsAt(checkout.GitDir)
		broken = append(broken, unreadableRefs(r, store, checkout.GitDir, "refs")...)
		for _, ref := range append(store.List("refs/"), refs.Ref{Name: refs.Head, ID: store.ID(refs.Head)}) {
			if !ref.ID.IsZero() && !r.Objects.Has(ref.ID) && ref.ID != object.EmptyTree {
				name := ref.Name
				if name == refs.Head {
					name = headName(r, checkout)
				}
				broken = append(broken, fmt.Errorf("%s: invalid sha1 pointer %s", name, ref.ID))
			} else {
				add(ref.ID, anyType)
			}
			if !withReflogs {
				continue
			}
			for _, entry := range store.Log(ref.Name) {
				add(entry.Old, anyType)
				add(entry.New, anyType)
			}
		}
		if data, ok := lockfile.Read(r.FS, checkout.GitDir+"/index"); ok {
			staged := fatal.Must(index.Decode(data))
			for _, entry := range staged.Entries {
				if entry.Mode != object.ModeSubmodule {
					add(entry.ID, object.TypeBlob)
				}
			}
			for _, conflict := range staged.Resolved {
				for _, entry := range conflict.Entries() {
					if entry.Mode != object.ModeSubmodule {
						add(entry.ID, object.TypeBlob)
					}
				}
			}
			// Real git notes in the index the trees that it has written for it.
			hasCache := bytes.Contains(data, []byte("TREE"))
			for _, id := range staged.TreeIDs() {
				if hasCache && r.Objects.Has(id) {
					add(id, object.TypeTree)
				}
			}
		}
	}
	return links, broken
}

// headName returns how the current working tree names the HEAD of one of the repository's.
func headName(r *repo.Repo, checkout repo.Checkout) string {
	switch checkout.GitDir {
	case r.GitDir:
		return refs.Head
	case r.CommonDir:
		return "main-worktree/HEAD"
	}
	return "worktrees/" + path.Base(checkout.GitDir) + "/HEAD"
}

// unreadableRefs tells of the files below a directory of references that are named as one, but hold none.
func unreadableRefs(r *repo.Repo, store *refs.Store, gitDir, dir string) (broken []error) {
	for _, entry := range lockfile.List(r.FS, gitDir+"/"+dir) {
		name := dir + "/" + entry.Name
		if entry.Mode.IsDir() {
			broken = append(broken, unreadableRefs(r, store, gitDir, name)...)
		} else if _, ok := store.Read(name); !ok && refs.ValidName(name) && r.Exists(gitDir+"/"+name) {
			broken = append(broken, fmt.Errorf("%s: invalid sha1 pointer %s", name, object.ID{}))
		}
	}
	return broken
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
