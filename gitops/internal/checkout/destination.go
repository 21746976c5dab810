package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// resolve decides where HEAD goes, and which branch is made on the way.
func (s *switcher) resolve(given string) error {
	name, err := revision.ExpandBranch(s.Repo, revision.ExpandDash(cmp.Or(given, refs.Head)))
	if err != nil && !errors.Is(err, revision.ErrUnknown) {
		return err
	}
	if s.track == branch.TrackAlways && s.create == "" {
		_, s.create, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/"), "/")
		if s.create == "" {
			return errors.New("missing branch name; try -b")
		}
	}
	id, ok := s.Refs.ID(refs.Heads+name), true
	isBranch := !id.IsZero()
	if !isBranch {
		id, ok = commitNamed(s.Repo, name)
	}
	if expanded, err := revision.ExpandBranch(s.Repo, s.create); err == nil {
		s.create = expanded
	}
	if !ok && s.create == "" && s.guesses() && !s.detach {
		if remote, found := branch.GuessRemote(s.Repo, name); found {
			s.create, name, id, ok = name, remote, s.Refs.ID(remote), true
		}
	}
	s.name, s.to = name, place{commit: id}
	if !isBranch && strings.Contains(given, "@{") && !strings.HasPrefix(given, "@{-") {
		s.name = given
	}
	if strings.Contains(name, "...") {
		name = id.String()
	}
	switch {
	case !ok && (given != "" || s.create == ""):
		return s.unknown(given)
	case s.create != "" && s.detach:
		return errors.New("'--detach' cannot be used with '-b/-B/--orphan'")
	case s.create != "" && (s.orphan || !ok):
		branch.CheckNew(s.Repo, s.create, false, false)
		s.to.branch = refs.Heads + s.create
	case s.create != "":
		s.to.branch = refs.Heads + s.create
		s.creation = branch.Plan(s.Repo, branch.Creation{
			Name: s.create, Start: name, Force: s.recreate, MayBeCurrent: true, Track: s.track, Quiet: s.quiet,
			StartLog: s.startLog,
		})
	case s.detach:
	case isBranch:
		s.to.branch = refs.Heads + name
	case s.strict:
		return s.refuseDetaching()
	case name == refs.Head:
		s.to = s.from
	}
	return nil
}

// commitNamed is revision.Commit, and also takes A...B for the merge base of two commits.
func commitNamed(r *repo.Repo, name string) (object.ID, bool) {
	left, right, isPair := strings.Cut(name, "...")
	if !isPair {
		return revision.Commit(r, name)
	}
	one, oneKnown := revision.Commit(r, cmp.Or(left, refs.Head))
	other, otherKnown := revision.Commit(r, cmp.Or(right, refs.Head))
	if !oneKnown || !otherKnown {
		return revision.Commit(r, name)
	}
	if bases := revision.MergeBases(r, one, other); len(bases) == 1 {
		return bases[0], true
	}
	return object.ID{}, false
}

func (s *switcher) unknown(name string) error {
	if _, isTree := revision.Tree(s.Repo, name); isTree {
		return fmt.Errorf("Cannot switch branch to a non-commit '%s'", name)
	}
	if name == "" {
		return errors.New("You are on a branch yet to be born")
	}
	return fmt.Errorf("invalid reference: %s", revision.ExpandDash(name))
}

func (s *switcher) refuseDetaching() error {
	kind := "commit "
	switch full := revision.FullName(s.Repo, s.name); {
	case strings.HasPrefix(full, refs.Tags):
		kind = "tag "
	case strings.HasPrefix(full, refs.Remotes):
		kind = "remote branch "
	case full != "":
		kind = ""
	}
	s.Notef("fatal: a branch is expected, got %s'%s'", kind, s.name)
	s.Advise("suggestDetachingHead", "If you want to detach HEAD at the commit, try again with the --detach option.")
	return command.Exit(repo.StatusFatal)
}
