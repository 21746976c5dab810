package submodule

import (
	"cmp"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Recursion is the options of git clone that are about submodules.
type Recursion struct {
	patterns        []string
	shallow, remote bool
}

// Options returns those options.
func (c *Recursion) Options() []command.Option {
	return []command.Option{
		command.Func("--recurse-submodules[=PATHSPEC] --recursive[=PATHSPEC]", func(pattern string) error {
			c.patterns = append(c.patterns, cmp.Or(pattern, "."))
			return nil
		}, "clone the submodules too"),
		command.Set("--no-recurse-submodules", &c.patterns, nil, "do not"),
		command.Flag("--shallow-submodules", &c.shallow, "fetch one commit of each"),
		command.Flag("--remote-submodules", &c.remote, "take the tip of each one's branch"),
		command.Implied("-j --jobs=N", "submodules are fetched in turn"),
	}
}

// Record notes in the new repository's configuration which submodules are wanted.
func (c *Recursion) Record(file *config.File, settings config.Config) {
	for _, pattern := range c.patterns {
		file.Add("submodule.active", pattern)
	}
	if len(c.patterns) > 0 && settings.Bool("submodule.stickyRecursiveClone", false) {
		file.Set("submodule.recurse", "true")
	}
}

// Clone clones the wanted submodules of a repository that has just been checked out.
func (c *Recursion) Clone(r *repo.Repo, quiet bool) error {
	if len(c.patterns) == 0 {
		return nil
	}
	args := []string{"submodule", "update", "--init", "--recursive"}
	if c.shallow {
		args = append(args, "--depth=1")
	}
	if c.remote {
		args = append(args, "--remote", "--no-fetch")
	}
	if quiet {
		args = append(args, "--quiet")
	}
	return r.Git(args...)
}
