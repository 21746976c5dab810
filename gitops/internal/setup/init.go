// Package setup holds the subcommands that make a repository and change its settings.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "init", Usage: "[OPTION]... [DIRECTORY]", Summary: "Make an empty repository.", Run: initialize},
	{Name: "config", Usage: "[OPTION]... [KEY [VALUE [PATTERN]]]", Summary: "Get and set options.", Run: configure},
}

func initialize(git *repo.Session) error {
	var bare, quiet bool
	var branch, separate string
	format := cmp.Or(git.Getenv("GIT_DEFAULT_HASH"), "sha1")
	operands := git.Parse(
		command.Text("-b --initial-branch=NAME", &branch, "start on this branch"),
		command.Flag("--bare", &bare, "make a repository with no working tree"),
		command.Flag("-q --quiet", &quiet, "print only errors"),
		command.Text("--object-format=sha1", &format, "the only format"),
		command.Text("--separate-git-dir=DIR", &separate, "keep the repository in DIR, and point to it"),
		git.TemplateOption(),
	)
	switch {
	case len(operands) > 1:
		return command.Usagef("too many arguments")
	case format != "sha1":
		return fmt.Errorf("the object format '%s' is not supported", format)
	case bare && separate != "":
		return errors.New("options '--separate-git-dir' and '--bare' cannot be used together")
	}
	git.Refuse("core.sharedRepository", "false", "umask")
	if separate != "" {
		separate = git.RealPath(separate)
	}
	where, err := locate(git, append(operands, "")[0], bare)
	if err != nil {
		return err
	}
	verb, gitDir := "Initialized empty", where.gitDir
	if existing, ok := git.FollowGitDir(gitDir); ok {
		verb, gitDir = "Reinitialized existing", existing
		if branch != "" {
			git.Notef("warning: re-init: ignored --initial-branch=%s", branch)
		}
	}
	if separate != "" {
		if err := where.separate(git, gitDir, separate); err != nil {
			return err
		}
		gitDir = separate
	}
	if !git.Exists(gitDir + "/commondir") { // a linked working tree keeps nothing of its own to repair
		if err := where.create(git, gitDir, cmp.Or(branch, git.DefaultBranch())); err != nil {
			return err
		}
	}
	if !quiet {
		git.Stdout.Printf("%s Git repository in %s/\n", verb, gitDir)
	}
	return nil
}

// site is where a repository is made. A bare one has no workTree.
type site struct{ gitDir, workTree string }

// locate reads the directory on the command line, if any, with GIT_DIR and GIT_WORK_TREE.
func locate(git *repo.Session, dir string, bare bool) (site, error) {
	named, workTree := git.Getenv("GIT_DIR"), git.Getenv("GIT_WORK_TREE")
	if workTree != "" && (named == "" || bare) {
		return site{}, errors.New("GIT_WORK_TREE (or --work-tree=<directory>) not allowed " +
			"without specifying GIT_DIR (or --git-dir=<directory>)")
	}
	within := func(name string) string {
		if path.IsAbs(name) {
			return git.RealPath(name)
		}
		return git.RealPath(cmp.Or(dir, ".") + "/" + name)
	}
	switch {
	case bare && (named == "" || dir != ""):
		return site{gitDir: within(".")}, nil
	case workTree != "":
		return site{within(named), within(workTree)}, nil
	case bare || named != "" && path.Base(named) != ".git":
		return site{gitDir: within(named)}, nil
	}
	named = cmp.Or(named, ".git")
	return site{within(named), within(path.Dir(named))}, nil
}

// separate moves the repository, if there is one yet, and leaves a .git file that points to it.
func (s site) separate(git *repo.Session, from, to string) error {
	if s.workTree == "" {
		return errors.New("--separate-git-dir incompatible with bare repository")
	}
	if git.Exists(from+"/commondir") || git.Exists(from+"/worktrees") || git.Exists(from+"/modules") {
		return errors.New("--separate-git-dir is not supported with linked working trees or submodules")
	}
	if err := git.FS.MkdirAll(s.workTree, 0o777); err != nil {
		return err
	}
	if git.Exists(from) && from != to {
		if err := git.FS.Rename(from, to); err != nil {
			return command.Errorf("unable to move %s to %s: %w", from, to, err)
		}
	}
	return git.FS.WriteFile(s.gitDir, []byte("gitdir: "+to+"\n"), 0o666)
}

func (s site) create(git *repo.Session, gitDir, branch string) error {
	if err := git.Create(gitDir, branch, s.workTree == ""); err != nil {
		return err
	}
	if s.workTree == "" || s.gitDir == git.RealPath(s.workTree+"/.git") {
		return nil
	}
	return config.Edit(git.FS, gitDir+"/config", func(file *config.File) error {
		file.Set("core.worktree", s.workTree)
		return nil
	})
}
