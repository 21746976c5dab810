package submodule

import (
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// Follower is --recurse-submodules, for the commands that change the working files.
type Follower struct{ asked *bool }

// Option returns that option.
func (f *Follower) Option() command.Option {
	return command.Func("--recurse-submodules[=BOOLEAN]", func(value string) error {
		asked, ok := config.ParseBool(value)
		if !ok {
			return fmt.Errorf("bad recurse-submodules argument: %s", value)
		}
		f.asked = new(asked || value == "")
		return nil
	}, "update the active submodules too").Negated(func() { f.asked = new(false) })
}

// IsOn reports whether the option, or else submodule.recurse, asks for submodules to follow.
func (f *Follower) IsOn(settings config.Config) bool {
	if f.asked != nil {
		return *f.asked
	}
	return settings.Bool("submodule.recurse", false)
}

// Around runs change. If the Follower is on, the active submodules that match spec
// are then brought to the commits in the index. force discards their local changes.
func (f *Follower) Around(tx *worktree.Transaction, spec pathspec.Set, force bool, change func() error) error {
	if !f.IsOn(tx.Config()) {
		return change()
	}
	p, before := &project{Tree: tx.Tree, quiet: true}, map[string]object.ID{}
	for _, entry := range tx.Submodules() {
		before[entry.Path] = entry.ID
	}
	tx.Leaving = func(entry *index.Entry) { fatal.Check(p.leave(tx, p.link(entry), force)) }
	if err := change(); err != nil {
		return err
	}
	for _, entry := range tx.Submodules() {
		l := p.link(entry)
		if l.inConflict() || !spec.Match(l.Path) || !force && before[l.Path] == entry.ID || !p.isActive(l) {
			continue
		}
		if err := p.checkReachable(l, force); err != nil {
			return err
		}
		tx.Finally(func() error { return p.follow(l, force) })
	}
	return nil
}

// leave removes the files of a submodule that the new commit lacks.
func (p *project) leave(tx *worktree.Transaction, l link, force bool) error {
	if _, populated := p.NestedHead(l.Path); !populated || !p.isActive(l) {
		return nil
	}
	if !force && HoldsWork(p.Tree, l.Path) {
		return p.Failf("Submodule '%s' has local changes, and cannot be removed.", l.shown)
	}
	if err := p.absorb(l); err != nil {
		return err
	}
	p.Forget()
	var within Move
	within.Plan(p.Tree, l.Path, l.Path)
	tx.RemoveAll(l.Path)
	tx.Finally(func() error {
		for _, gitDir := range within.gitDirs {
			disconnect(p.Session, gitDir)
		}
		return nil
	})
	return nil
}

// checkReachable finds out whether a submodule can be moved, while the command can still be taken back.
func (p *project) checkReachable(l link, force bool) error {
	return p.inside(l, func(inner *project) error {
		args := []string{"read-tree", "-n", "-m", "-u", inner.HeadTree().String(), l.entry.ID.String()}
		if !inner.Objects.Has(l.entry.ID) || !force && inner.Git(args...) != nil {
			return p.Failf("Submodule '%s' could not be updated.", l.shown)
		}
		return nil
	})
}

func (p *project) follow(l link, force bool) error {
	if _, populated := p.NestedHead(l.Path); !populated {
		if _, kept := p.FollowGitDir(p.storage(l)); !kept {
			return nil // it was never cloned
		}
		if err := p.populate(l, "", nil); err != nil {
			return err
		}
		force = true
	}
	return p.inside(l, func(inner *project) error {
		args := []string{"checkout", "-q", "--recurse-submodules", "--detach"}
		if force {
			args = append(args, "-f")
		}
		return inner.Git(append(args, l.entry.ID.String())...)
	})
}
