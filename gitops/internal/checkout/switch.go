package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/status"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// switcher moves HEAD to another branch or commit.
type switcher struct {
	*repo.Repo
	create, style                                 string
	recreate, orphan, detach, force, merge, quiet bool
	noGuess, ignoreOthers                         bool
	track                                         branch.Tracking
	// strict is git switch: it detaches only when told to, and an orphan starts empty.
	strict bool
	// alwaysCompare checks and lists local changes even when no commit was named.
	alwaysCompare bool

	from, to place
	// name is the destination as the user gave it.
	name     string
	creation *branch.Creation
}

// place is where HEAD is. A detached one has no branch, and an unborn one no commit.
type place struct {
	branch string
	commit object.ID
}

func (s *switcher) options(create, recreate string) []command.Option {
	naming := func(spelling string, flag *bool, help string) command.Option {
		return command.Func(spelling, func(name string) error {
			s.create, *flag = name, true
			if name == "" {
				return errors.New("'' is not a valid branch name")
			}
			return nil
		}, help)
	}
	return append(s.track.Options(),
		naming(create+" BRANCH", new(bool), "make a branch, and switch to it"),
		naming(recreate+" BRANCH", &s.recreate, "make or reset one"),
		naming("--orphan=BRANCH", &s.orphan, "start a branch with no history"),
		command.Flag("-d --detach", &s.detach, "leave HEAD on no branch"),
		command.Flag("-f --force", &s.force, "discard local changes"),
		command.Flag("-m --merge", &s.merge, "merge local changes into the new files"),
		command.Func("--conflict=STYLE", func(style string) error {
			s.style, s.merge = style, true
			return nil
		}, "as --merge, with merge, diff3 or zdiff3 markers"),
		command.Flag("-q --quiet", &s.quiet, "print only errors"),
		command.Flag("--no-guess", &s.noGuess, "do not make a branch from a remote's of the same name"),
		command.Set("--guess", &s.noGuess, false, "do"),
		command.Flag("--ignore-other-worktrees", &s.ignoreOthers, "allow a branch that is checked out elsewhere"),
		command.Implied("--no-progress --progress", "there is no progress to show"),
		command.Implied("--no-recurse-submodules", "a submodule's files are left alone"),
	)
}

func (s *switcher) run(name string) error {
	s.from.branch, s.from.commit = s.Head()
	if err := s.resolve(name); err != nil {
		return err
	}
	if s.create == "" && s.to.branch != "" && s.to.branch != s.from.branch && !s.ignoreOthers {
		if other, busy := s.CheckedOut(s.to.branch); busy && other.GitDir != s.GitDir {
			return fmt.Errorf("'%s' is already checked out at '%s'", refs.Short(s.to.branch), other.Dir)
		}
	}
	existed := s.Refs.Exists(s.to.branch)
	move := s.moveHead
	if (name != "" || s.alwaysCompare || s.force || s.orphan) && !(s.from.commit.IsZero() && name == "") {
		move = s.moveFilesAndHead
	}
	if err := move(); err != nil {
		return err
	}
	commit.SaveAutostash(s.Repo, "MERGE_AUTOSTASH", "")
	commit.ClearOperation(s.Repo)
	if !s.quiet && (name != refs.Head && name != "" || s.create != "" || s.detach) {
		s.announce(existed)
	}
	if tracking, ok := status.Track(s.Repo, s.to.branch); ok && !s.quiet && (existed || s.create == "") {
		s.Stdout.Text(tracking.Describe(true))
	}
	if !s.Hook("post-checkout", "", s.from.commit.String(), s.to.commit.String(), "1") {
		return command.Exit(1)
	}
	return nil
}

func (s *switcher) moveFilesAndHead() error {
	return worktree.Edit(s.Repo, func(tx *worktree.Transaction) error {
		tx.Finally(s.moveHead)
		err := s.changeFiles(tx)
		if err == nil && !s.quiet && !s.force && !(s.orphan && s.strict) {
			s.listChanges(tx.Tree)
		}
		return err
	})
}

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
		id, ok = revision.Commit(s.Repo, name)
	}
	if !ok && s.create == "" && !s.noGuess && !s.detach {
		if remote, found := branch.GuessRemote(s.Repo, name); found {
			s.create, name, id, ok = name, remote, s.Refs.ID(remote), true
		}
	}
	s.name, s.to = name, place{commit: id}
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

func (s *switcher) changeFiles(tx *worktree.Transaction) error {
	from, to := s.Objects.TreeOf(s.from.commit), s.Objects.TreeOf(s.to.commit)
	if s.orphan && s.strict {
		to = object.EmptyTree
	}
	if s.force {
		tx.Reset(to)
		return nil
	}
	if tx.ListUnmerged() {
		return s.Failf("you need to resolve your current index first")
	}
	err := tx.Switch(from, to)
	if err != nil && s.merge {
		err = s.mergeLocalChanges(tx, from, to)
	}
	return worktree.Refuse(s.Session, err, "checkout")
}

// mergeLocalChanges is --merge: the files get the merge, and the index the new commit and any conflicts.
func (s *switcher) mergeLocalChanges(tx *worktree.Transaction, from, to object.ID) error {
	if staged := merge.StagedPaths(tx.Tree, from); len(staged) > 0 {
		return fmt.Errorf("cannot continue with staged changes in the following files:\n%s", strings.Join(staged, " "))
	}
	tx.Stage(tx.Outdated(nil))
	local := s.WriteTree(tx.Staged)
	options := merge.Options{Style: s.style, Labels: merge.Labels{
		Base: cmp.Or(refs.Short(s.from.branch), s.Abbrev(s.from.commit)), Ours: s.name, Theirs: "local",
	}}
	result := merge.Trees(tx.Tree, from, to, local, options)
	if err := tx.SwitchFiles(tx.StagedFiles(), result.Files); err != nil {
		return err
	}
	result.Unstage(tx, tx.Files(to))
	return nil
}

// listChanges prints a letter and a path for each tracked file that differs from the new commit.
func (s *switcher) listChanges(files *worktree.Tree) {
	differ := changes.NewPlain(files.Session)
	differ.Files, differ.Format = files, changes.NameStatus
	differ.Print(differ.TreeToFiles(s.Objects.TreeOf(s.to.commit)))
}

func (s *switcher) moveHead() error {
	left := cmp.Or(strings.TrimPrefix(s.from.branch, refs.Heads), s.from.commit.String())
	message := s.ReflogAction("checkout: moving from " + left + " to " + cmp.Or(s.create, s.name))
	if s.create == "" && s.name == refs.Head && !s.detach {
		return nil
	}
	if s.to.branch == "" {
		return s.Refs.Update(refs.Update{Name: refs.Head, New: s.to.commit, NoDeref: true, Message: message})
	}
	if s.creation != nil {
		if err := s.creation.Do(s.Repo); err != nil {
			return err
		}
	}
	return s.Refs.SetSymbolic(refs.Head, s.to.branch, message)
}
