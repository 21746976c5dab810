// Package stash is git stash.
//
// A stash is a commit of the working files. Its parents are the commit that it was made on, a commit
// of the index, and perhaps one of untracked files. The list of stashes is the reflog of refs/stash.
package stash

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{{
	Name: "stash", Usage: "[push|pop|apply|list|show|drop|clear|branch|save|create|store] [ARGUMENT]...",
	Summary: "Put local changes away, and bring them back.", Run: run,
}}

func run(git *repo.Session) error {
	action := ""
	if len(git.Args) > 0 && !strings.HasPrefix(git.Args[0], "-") {
		action, git.Args = git.Args[0], git.Args[1:]
	}
	git.Subcommand.Usage = usage(action)
	if action == "" && slices.Equal(git.Args, []string{"--help"}) {
		git.Stdout.Line("usage: git stash " + git.Subcommand.Usage + "\n\ngit stash ACTION --help lists the options of one.")
		return nil
	}
	if slices.Equal(git.Args, []string{"-h"}) {
		git.Stdout.Line("usage: git stash " + git.Subcommand.Usage)
		return command.Exit(repo.StatusUsage)
	}
	switch action {
	case "", "push", "save":
		return push(git, action)
	case "apply", "pop":
		return applyCommand(git, action == "pop")
	case "list":
		return list(git.WorkRepo())
	case "show":
		return show(git.WorkRepo())
	case "drop":
		var quiet bool
		names := git.Parse(quietOption(&quiet))
		return find(git.WorkRepo(), names).drop(quiet)
	case "clear":
		if len(git.Parse()) > 0 {
			return git.Failf("git stash clear with arguments is unimplemented")
		}
		return git.WorkRepo().Refs.Delete(refs.Stash)
	case "branch":
		return makeBranch(git)
	case "create":
		return create(git.WorkRepo())
	case "store":
		return store(git)
	}
	return unexpected(action)
}

// usage returns the line of one action, or those of all.
func usage(action string) string {
	lines := []string{
		"list [LOG-OPTION]...", "show [OPTION]... [STASH]", "drop [-q] [STASH]", "pop [--index] [-q] [STASH]",
		"apply [--index] [-q] [STASH]", "branch NAME [STASH]", "[push] [OPTION]... [--] [PATHSPEC]...",
		"save [OPTION]... [MESSAGE]", "clear", "create [MESSAGE]", "store [OPTION]... COMMIT",
	}
	for _, line := range lines {
		if strings.Trim(strings.Fields(line)[0], "[]") == action {
			return line
		}
	}
	return strings.Join(lines, "\n   or: git stash ")
}

func unexpected(word string) error {
	return fmt.Errorf("subcommand wasn't specified; 'push' can't be assumed due to unexpected token '%s'", word)
}

func quietOption(quiet *bool) command.Option {
	return command.Flag("-q --quiet", quiet, "print only errors")
}

// stash is an existing one.
type stash struct {
	*repo.Repo
	name   string
	commit *object.Commit
}

// find returns the stash that the operands name, or the newest.
func find(r *repo.Repo, names []string) stash {
	fail := func(format string, args ...any) {
		r.Notef(format, args...)
		fatal.Check(command.Exit(1))
	}
	if len(names) > 1 {
		fail("Too many revisions specified: '%s'", strings.Join(names, "' '"))
	} else if len(names) == 0 && !r.Refs.Exists(refs.Stash) {
		fail("No stash entries found.")
	}
	name := cmp.Or(strings.Join(names, ""), "0")
	if strings.Trim(name, "0123456789") == "" {
		name = refs.Stash + "@{" + name + "}"
	}
	id, err := revision.As(r, name, object.TypeCommit)
	if errors.Is(err, revision.ErrUnknown) {
		fail("error: %s is not a valid reference", name)
	}
	found := stash{r, name, r.Objects.Commit(fatal.Must(id, err))}
	if len(found.commit.Parents) < 2 {
		fatal.Stopf("'%s' is not a stash-like commit", name)
	}
	return found
}

func (s stash) baseTree() object.ID  { return s.Objects.TreeOf(s.commit.Parents[0]) }
func (s stash) indexTree() object.ID { return s.Objects.TreeOf(s.commit.Parents[1]) }

func (s stash) untrackedTree() object.ID {
	if len(s.commit.Parents) < 3 {
		return object.EmptyTree
	}
	return s.Objects.TreeOf(s.commit.Parents[2])
}

// position returns how far down the list the stash is, or false if it was not named through the list.
func (s stash) position() (int, bool) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(s.name, "refs/"), "stash")
	position, err := strconv.Atoi(cmp.Or(strings.Trim(rest, "@{}"), "0"))
	return position, ok && err == nil
}

func (s stash) requireListed() error {
	if _, ok := s.position(); !ok {
		return s.Failf("'%s' is not a stash reference", s.name)
	}
	return nil
}

func (s stash) drop(quiet bool) error {
	if err := s.requireListed(); err != nil {
		return err
	}
	position, _ := s.position()
	err := s.Refs.EditLog(refs.Stash, true, func(log []refs.LogEntry) []refs.LogEntry {
		at := len(log) - 1 - position
		if at < 0 || log[at].New != s.commit.ID {
			fatal.Stopf("%s: Could not drop stash entry: the list has changed", s.name)
		} else if at+1 < len(log) {
			log[at+1].Old = log[at].Old
		}
		return slices.Delete(log, at, at+1)
	})
	if err == nil && !quiet {
		s.Stdout.Printf("Dropped %s (%s)\n", s.name, s.commit.ID)
	}
	return err
}

func list(r *repo.Repo) error {
	if len(r.Args) > 0 && r.Refs.Exists(refs.Stash) {
		args := slices.Concat([]string{"log", "--format=%gd: %gs", "-g", "--first-parent"}, r.Args,
			[]string{refs.Stash, "--"})
		return r.Git(args...)
	}
	log := r.Refs.Log(refs.Stash)
	for i, entry := range slices.Backward(log) {
		r.Stdout.Printf("stash@{%d}: %s\n", len(log)-1-i, entry.Message)
	}
	return nil
}

func show(r *repo.Repo) error {
	withUntracked, onlyUntracked := r.Config().Bool("stash.showIncludeUntracked", false), false
	differ := changes.New(r.Session)
	tunesDiff := slices.ContainsFunc(r.Args, func(word string) bool {
		return strings.HasPrefix(word, "-") && word != "-u" && !strings.HasSuffix(word, "-untracked")
	})
	s := find(r, r.Parse(append([]command.Option{
		command.Do("-u --include-untracked", func() { withUntracked, onlyUntracked = true, false },
			"show its untracked files too").Negated(func() { withUntracked, onlyUntracked = false, false }),
		command.Flag("--only-untracked", &onlyUntracked, "show only those"),
	}, differ.Table()...)...))
	if tunesDiff {
		differ.Format = cmp.Or(differ.Format, changes.Patch)
	} else if differ.Format = configuredFormat(r); differ.Format == 0 {
		return nil
	}
	var found []changes.Change
	if !onlyUntracked {
		found = differ.Trees(s.baseTree(), s.commit.Tree)
	}
	if withUntracked || onlyUntracked {
		found = append(found, differ.Trees(object.EmptyTree, s.untrackedTree())...)
		slices.SortStableFunc(found, func(a, b changes.Change) int { return strings.Compare(a.New.Path, b.New.Path) })
	}
	for i := 1; i < len(found); i++ {
		if path := found[i].New.Path; path == found[i-1].New.Path && found[i-1].New.Exists() {
			return fmt.Errorf("worktree and untracked commit have duplicate entries: %s", path)
		}
	}
	differ.Print(differ.Refine(found))
	return differ.Outcome()
}

func configuredFormat(r *repo.Repo) (format changes.Format) {
	if r.Config().Bool("stash.showStat", true) {
		format |= changes.Stat
	}
	if r.Config().Bool("stash.showPatch", false) {
		format |= changes.Patch
	}
	return format
}

func store(git *repo.Session) error {
	message := `Created via "git stash store".`
	names := git.Parse(command.Text("-m --message=MESSAGE", &message, "describe it"), quietOption(new(bool)))
	if len(names) != 1 {
		return git.Failf(`"git stash store" requires one <commit> argument`)
	}
	s := find(git.WorkRepo(), names)
	return s.Refs.Update(refs.Update{Name: refs.Stash, New: s.commit.ID, Message: message, StartLog: true})
}
