package repo

import (
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// Checkout is one of a repository's working trees.
type Checkout struct {
	Dir, GitDir string
	// Branch is a full name, and "" if HEAD is detached or the repository is bare.
	Branch string
	Head   object.ID
	Bare   bool
}

// Checkouts returns the main working tree, then the linked ones.
func (r *Repo) Checkouts() []Checkout {
	all := []Checkout{{
		Dir: strings.TrimSuffix(r.CommonDir, "/.git"), GitDir: r.CommonDir, Bare: r.Config().Bool("core.bare", false),
	}}
	for _, entry := range lockfile.List(r.FS, r.CommonDir+"/worktrees") {
		gitDir := r.CommonDir + "/worktrees/" + entry.Name
		if link, ok := r.findDotGit(gitDir); ok {
			all = append(all, Checkout{Dir: path.Dir(link), GitDir: gitDir})
		}
	}
	for i := range all {
		head, _ := r.RefsAt(all[i].GitDir).Resolve(refs.Head)
		if !all[i].Bare {
			all[i].Head = head.ID
			if head.Name != refs.Head {
				all[i].Branch = head.Name
			}
		}
	}
	return all
}

// CheckedOut returns the working tree that is on a branch (given by its full name) or that has
// left it for a rebase or a bisection.
func (r *Repo) CheckedOut(branch string) (Checkout, bool) {
	for _, checkout := range r.Checkouts() {
		if checkout.Branch == branch || checkout.Branch == "" && r.willReturnTo(checkout, branch) {
			return checkout, true
		}
	}
	return Checkout{}, false
}

func (r *Repo) willReturnTo(checkout Checkout, branch string) bool {
	lists := func(file, name string) bool {
		text, _ := lockfile.Read(r.FS, checkout.GitDir+"/"+file)
		return strings.Contains("\n"+string(text), "\n"+name+"\n")
	}
	return lists("rebase-merge/head-name", branch) || lists("rebase-merge/update-refs", branch) ||
		lists("rebase-apply/head-name", branch) || lists("BISECT_START", strings.TrimPrefix(branch, refs.Heads))
}
