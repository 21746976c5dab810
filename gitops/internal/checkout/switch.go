package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/status"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// switcher moves HEAD to another branch or commit.
type switcher struct {
	*repo.Repo
	create, style                                 string
	recreate, orphan, detach, force, merge, quiet bool
	ignoreOthers, keepsIgnored, startLog          bool
	guess                                         *bool
	submodules                                    submodule.Follower
	// creations has the options that name a new branch.
	creations map[string]bool
	track     branch.Tracking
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
	s.creations = map[string]bool{}
	naming := func(spelling string, flag *bool, help string) command.Option {
		return command.Func(spelling, func(name string) error {
			s.create, *flag, s.creations[spelling] = name, true, true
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
		command.Set("--guess", &s.guess, new(true), "make a branch from a remote's of the same name"),
		command.Flag("--no-overwrite-ignore", &s.keepsIgnored, "refuse to overwrite an ignored file"),
		command.Flag("--ignore-other-worktrees", &s.ignoreOthers, "allow a branch that is checked out elsewhere"),
		command.Implied("--no-progress --progress", "there is no progress to show"),
		s.submodules.Option(),
	)
}

// guesses reports whether a name that is only a remote's branch makes a local one.
func (s *switcher) guesses() bool {
	if s.guess != nil {
		return *s.guess
	}
	return s.Config().Bool("checkout.guess", true)
}

// checkOptions refuses those that contradict each other.
func (s *switcher) checkOptions() error {
	tracks := s.track != branch.TrackDefault
	switch {
	case len(s.creations) > 1 && s.strict:
		return errors.New("options '-c', '-C', and '--orphan' cannot be used together")
	case len(s.creations) > 1:
		return errors.New("options '-b', '-B', and '--orphan' cannot be used together")
	case s.force && s.merge:
		return errors.New("'-f' cannot be used with '-m'")
	case s.orphan && tracks:
		return errors.New("'--orphan' cannot be used with '-t'")
	case s.orphan && s.startLog && !s.Refs.StartsLogs:
		return errors.New("'-l' is not supported with '--orphan' while core.logAllRefUpdates is off")
	case s.detach && tracks:
		return errors.New("'--detach' cannot be used with '-t'")
	}
	return checkStyle(s.style)
}

func checkStyle(style string) error {
	if !slices.Contains([]string{"", "merge", "diff3", "zdiff3"}, style) {
		return fmt.Errorf("unknown style '%s' given for 'merge.conflictstyle'", style)
	}
	return nil
}

func (s *switcher) run(name string) error {
	if err := s.checkOptions(); err != nil {
		return err
	}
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
		s.Stdout.Text(tracking.Describe(s.Config().Bool("advice.statusHints", true)))
	}
	if !s.Hook("post-checkout", "", s.from.commit.String(), s.to.commit.String(), "1") {
		return command.Exit(1)
	}
	return nil
}

func (s *switcher) moveFilesAndHead() error {
	return worktree.Edit(s.Repo, func(tx *worktree.Transaction) error {
		tx.KeepsIgnored = s.keepsIgnored
		err := s.submodules.Around(tx, nil, s.force, func() error { return s.changeFiles(tx) })
		if err == nil && !s.quiet && !s.force && !(s.orphan && s.strict) {
			s.listChanges(tx.Tree)
		}
		tx.Finally(s.moveHead)
		return err
	})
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
	differ.UsuallyIgnored = s.Config().Get("diff.ignoreSubmodules")
	if s.submodules.IsOn(s.Config()) {
		differ.IgnoreSubmodules = "all" // they have yet to follow
	}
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
