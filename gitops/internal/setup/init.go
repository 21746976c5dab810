// Package setup holds the subcommands that make a repository and change its settings.
package setup

import (
	"cmp"
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "init", Usage: "[OPTION]... [DIRECTORY]", Summary: "Make an empty repository.", Run: initialize},
	{Name: "config", Usage: "[OPTION]... [KEY [VALUE [PATTERN]]]", Summary: "Get and set options.", Run: configure},
}

func initialize(git *repo.Session) error {
	var bare, quiet bool
	var branch string
	format := "sha1"
	operands := git.Parse(
		command.Text("-b --initial-branch=NAME", &branch, "start on this branch"),
		command.Flag("--bare", &bare, "make a repository with no working tree"),
		command.Flag("-q --quiet", &quiet, "print only errors"),
		command.Text("--object-format=sha1", &format, "the only format"),
	)
	if len(operands) > 1 {
		return command.Usagef("too many arguments")
	}
	if format != "sha1" {
		return fmt.Errorf("the object format '%s' is not supported", format)
	}
	dir := "."
	if len(operands) > 0 {
		dir = operands[0]
	}
	if !bare {
		dir += "/.git"
	}
	dir = git.RealPath(cmp.Or(git.Getenv("GIT_DIR"), dir))
	verb := "Initialized empty"
	if existing, ok := git.FollowGitDir(dir); ok {
		verb, dir = "Reinitialized existing", existing
		if branch != "" {
			git.Notef("warning: re-init: ignored --initial-branch=%s", branch)
		}
	}
	if !git.Exists(dir + "/commondir") { // a linked working tree keeps nothing of its own to repair
		if err := git.Create(dir, cmp.Or(branch, git.DefaultBranch()), bare); err != nil {
			return err
		}
	}
	if !quiet {
		git.Stdout.Printf("%s Git repository in %s/\n", verb, dir)
	}
	return nil
}
