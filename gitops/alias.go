package gitops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// unsupported names the commands of real git that are left out, so that they are not taken for typos.
const unsupported = "lfs sparse-checkout bundle filter-branch mergetool difftool " +
	"send-email fast-export fast-import range-diff maintenance credential verify-commit verify-tag " +
	"checkout-index patch-id show-branch"

// runOther runs a word that is not a subcommand: an alias, or a program named git-WORD.
func runOther(git *repo.Session, words, aliases []string) error {
	// A script may have written the alias, so what it stands for is not the operator's.
	git.Defaults.Operator = nil
	name, dir := words[0], ""
	if r, err := git.FindRepo(); err == nil {
		dir = r.WorkTree
		git.Setenv("GIT_PREFIX", r.Prefix)
	}
	alias, isAlias := git.Config().Lookup("alias." + name)
	switch script, isScript := strings.CutPrefix(alias.Value, "!"); {
	case isScript:
		return command.Exit(git.RunScript(dir, script, words[1:]...))
	case slices.Contains(aliases, name):
		return fmt.Errorf("alias loop detected: expansion of '%s' does not terminate", aliases[0])
	case isAlias:
		expansion, err := repo.SplitWords(alias.Value)
		if err != nil {
			return fmt.Errorf("bad alias.%s string: %w", name, err)
		}
		git.Args = append(expansion, words[1:]...)
		return runLine(git, append(aliases, name))
	case len(git.Shell.LookPath("git-"+name)) > 0:
		status, err := git.Run(command.Call{Args: append([]string{"git-" + name}, words[1:]...)})
		git.Status = status
		return err
	case slices.Contains(strings.Fields(unsupported), name):
		git.Notef("git: '%s' is not supported by this git. See 'git --help'.", name)
	default:
		git.Notef("git: '%s' is not a git command. See 'git --help'.", name)
		suggest(git, name)
	}
	return command.Exit(1)
}
