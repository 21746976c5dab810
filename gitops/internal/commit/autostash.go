package commit

import (
	"cmp"
	"io"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// Autostash puts local changes away, and notes where in a file of GitDir.
func Autostash(r *repo.Repo, file string) {
	id, ok := object.ParseID(strings.TrimSpace(r.Capture("stash", "create", "autostash")))
	if !ok {
		return
	}
	r.SetState(file, id.String()+"\n")
	r.Stdout.Line("Created autostash: " + r.Abbrev(id))
	r.Stdout.Flush()
	fatal.Check(worktree.Edit(r, func(tx *worktree.Transaction) error {
		tx.Reset(r.HeadTree())
		return nil
	}))
}

// ApplyAutostash brings back what Autostash put away. What does not apply becomes an ordinary stash.
func ApplyAutostash(r *repo.Repo, file string) {
	if !r.HasState(file) {
		return
	}
	r.Stdout.Flush()
	silent := r.Child("stash", "apply", strings.TrimSpace(r.State(file)))
	silent.Stdout = r.NewOutput(io.Discard)
	if silent.Dispatch() == nil {
		r.Notef("Applied autostash.")
		r.RemoveState(file)
		return
	}
	SaveAutostash(r, file, "Applying autostash resulted in conflicts.")
}

// SaveAutostash turns what Autostash put away into an ordinary stash, and says why.
func SaveAutostash(r *repo.Repo, file, reason string) {
	id, ok := object.ParseID(strings.TrimSpace(r.State(file)))
	if !ok {
		return
	}
	fatal.Check(r.Refs.Update(refs.Update{Name: refs.Stash, New: id, Message: "autostash", StartLog: true}))
	r.RemoveState(file)
	r.Notef("%s\nYour changes are safe in the stash.\nYou can run \"git stash pop\" or \"git stash drop\" at any time.",
		cmp.Or(reason, "Autostash exists; creating a new stash entry."))
}
