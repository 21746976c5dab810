package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// addition is a command line of git worktree add.
type addition struct {
	*repo.Repo
	guesses                                     bool
	force                                       int
	create, reason                              string
	recreate, detach, quiet, noCheckout, locked bool
	track                                       branch.Tracking
	to                                          place
	creation                                    *branch.Creation
}

func addWorktree(r *repo.Repo) error {
	a := addition{Repo: r, guesses: r.Config().Bool("worktree.guessRemote", false)}
	var fresh, reset string
	operands := r.Parse(append(a.track.Options(),
		command.Text("-b BRANCH", &fresh, "make a branch for it"),
		command.Text("-B BRANCH", &reset, "or reset one"),
		command.Flag("-d --detach", &a.detach, "leave its HEAD on no branch"),
		command.Do("-f --force", func() { a.force++ }, "allow a branch that is checked out elsewhere"),
		command.Flag("--no-checkout", &a.noCheckout, "write no files"),
		command.Flag("--lock", &a.locked, "keep it from being pruned"),
		command.Text("--reason=TEXT", &a.reason, "say why it is locked"),
		command.Flag("--guess-remote", &a.guesses, "start a new branch from a remote's of the same name"),
		command.Flag("-q --quiet", &a.quiet, "print only errors"),
	)...)
	a.create, a.recreate = cmp.Or(fresh, reset), reset != ""
	if fresh != "" && reset != "" || a.create != "" && a.detach {
		return errors.New("options '-b', '-B', and '--detach' cannot be used together")
	}
	if !a.noCheckout {
		r.Refuse("core.sparseCheckout", "false")
	}
	if a.reason != "" && !a.locked {
		return errors.New("the option '--reason' requires '--lock'")
	}
	if len(operands) == 0 || len(operands) > 2 {
		return command.Usagef("a path is needed")
	}
	dir := r.RealPath(operands[0])
	if err := a.resolve(path.Base(dir), revision.ExpandDash(strings.Join(operands[1:], ""))); err != nil {
		return err
	}
	if r.Exists(dir) && (!r.Exists(dir+"/") || len(lockfile.List(r.FS, dir)) > 0) {
		return fmt.Errorf("'%s' already exists", operands[0])
	}
	if err := reclaim(r, dir, operands[0], "add", a.force); err != nil {
		return err
	}
	if other, busy := r.CheckedOut(a.to.branch); a.to.branch != "" && busy && a.force == 0 {
		return fmt.Errorf("'%s' is already checked out at '%s'", refs.Short(a.to.branch), other.Dir)
	}
	return a.build(dir)
}

func (a *addition) resolve(dirName, name string) error {
	if name == "" && a.create == "" && !a.detach && a.Refs.Exists(refs.Heads+dirName) {
		name = dirName
	} else if name == "" && a.create == "" && !a.detach {
		a.create = dirName
		if remote, found := branch.GuessRemote(a.Repo, dirName); found && a.guesses {
			name = remote
		}
	}
	name = cmp.Or(name, refs.Head)
	if expanded, err := revision.ExpandBranch(a.Repo, name); err == nil && a.Refs.Exists(refs.Heads+expanded) {
		name = expanded
	}
	id, ok := revision.Commit(a.Repo, name)
	if !ok && a.create == "" {
		if remote, found := branch.GuessRemote(a.Repo, name); found {
			a.create, name, id, ok = name, remote, a.Refs.ID(remote), true
		}
	}
	var note string
	a.to.commit = id
	switch {
	case a.create != "":
		a.to.branch, note = refs.Heads+a.create, "new branch '"+a.create+"'"
		if old := a.Refs.ID(a.to.branch); a.recreate && !old.IsZero() {
			note = "resetting branch '" + a.create + "'; was at " + a.Abbrev(old)
		}
	case !ok:
		return fmt.Errorf("invalid reference: %s", name)
	case a.Refs.Exists(refs.Heads+name) && !a.detach:
		a.to, note = place{refs.Heads + name, a.Refs.ID(refs.Heads + name)}, "checking out '"+name+"'"
	default:
		note = "detached HEAD " + a.Abbrev(id)
	}
	if !a.quiet {
		a.Notef("Preparing worktree (%s)", note)
	}
	if a.create != "" {
		a.creation = branch.Plan(a.Repo, branch.Creation{
			Name: a.create, Start: name, Force: a.recreate, Track: a.track, Quiet: a.quiet,
		})
	}
	return nil
}

// nameFor makes of a directory's name one that can be part of a reference, as in worktrees/NAME/HEAD.
func nameFor(dir string) string {
	name := strings.Map(func(r rune) rune {
		if !refs.ValidName("a" + string(r) + "a") {
			return '-'
		}
		return r
	}, strings.ReplaceAll(path.Base(dir), "@{", "@-"))
	for strings.Contains(name, "..") {
		name = strings.ReplaceAll(name, "..", ".")
	}
	if name[0] == '.' {
		name = "-" + name[1:]
	}
	for strings.HasSuffix(name, ".lock") {
		name = strings.TrimSuffix(name, ".lock")
	}
	return name
}

func (a *addition) build(dir string) error {
	name := nameFor(dir)
	gitDir := a.CommonDir + "/worktrees/" + name
	for n := 1; a.Exists(gitDir); n++ {
		gitDir = a.CommonDir + "/worktrees/" + name + strconv.Itoa(n)
	}
	existed, built := a.Exists(dir), false
	defer func() {
		steady := a.Steady()
		if !built {
			// The command is failing already, and the checkout has taken its files back.
			_ = steady.Unlink(dir + "/.git")
			_ = steady.RemoveAll(gitDir)
			if !existed {
				_ = steady.Rmdir(dir)
			}
		}
	}()
	a.register(dir, gitDir)
	other, err := a.OpenRepo(dir)
	if err == nil {
		err = worktree.Edit(other, func(tx *worktree.Transaction) error { return a.populate(tx) })
	}
	if built = err == nil; !built || a.noCheckout {
		return err
	}
	if !a.quiet {
		a.Stdout.Line("HEAD is now at " + a.Oneline(a.to.commit))
	}
	if !other.Hook("post-checkout", "", object.ID{}.String(), a.to.commit.String(), "1") {
		return command.Exit(1)
	}
	return nil
}

// register writes the files that link a working tree and the repository to each other.
func (a *addition) register(dir, gitDir string) {
	head := a.to.commit.String()
	if a.to.branch != "" {
		head = "ref: " + a.to.branch
	}
	files := map[string]string{"commondir": "../..", "HEAD": head}
	if a.locked {
		files["locked"] = cmp.Or(a.reason, "added with --lock")
	}
	fatal.Check(a.FS.MkdirAll(gitDir, 0o777))
	fatal.Check(a.FS.MkdirAll(dir, 0o777))
	for name, content := range files {
		fatal.Check(a.FS.WriteFile(gitDir+"/"+name, []byte(content+"\n"), 0o666))
	}
	link(a.Repo, dir, gitDir)
	a.copySettings(gitDir)
}

// copySettings gives the new working tree the current one's own settings, but for those that locate it.
func (a *addition) copySettings(gitDir string) {
	text, ok := lockfile.Read(a.FS, a.GitDir+"/config.worktree")
	if !ok || !a.Config().Bool("extensions.worktreeConfig", false) {
		return
	}
	fatal.Check(a.FS.WriteFile(gitDir+"/config.worktree", text, 0o666))
	fatal.Check(config.Edit(a.FS, gitDir+"/config.worktree", func(file *config.File) error {
		file.Unset("core.bare", nil)
		file.Unset("core.worktree", nil)
		return nil
	}))
}

func (a *addition) populate(tx *worktree.Transaction) error {
	if !a.noCheckout {
		tx.Reset(a.Objects.TreeOf(a.to.commit))
	}
	if a.creation != nil {
		tx.Finally(func() error { return a.creation.Do(a.Repo) })
	}
	return nil
}
