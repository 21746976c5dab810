package stage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func checkAttributes(git *repo.Session) error {
	var all, fromInput, cached, nul bool
	wanted, names, dashes := git.ParseDashes(
		command.Flag("-a --all", &all, "print every attribute that is specified"),
		command.Flag("--stdin", &fromInput, "read the paths from the input"),
		command.Flag("--cached", &cached, "read .gitattributes from the index alone"),
		command.Flag("-z", &nul, "NUL ends each path and field"),
	)
	tree := worktree.Open(git.Repo())
	if cached {
		tree = tree.WithRulesOf(tree.Staged)
	}
	switch {
	case all && dashes && len(wanted) > 0:
		return command.Usagef("Attributes and --all both specified")
	case all:
		names = append(wanted, names...)
	case len(wanted) == 0:
		return command.Usagef("No attribute specified")
	case !dashes && !fromInput:
		wanted, names = wanted[:1], wanted[1:]
	}
	if len(names) == 0 && !fromInput {
		return command.Usagef("No file specified")
	}
	if len(names) > 0 && fromInput {
		return command.Usagef("Can't specify files with --stdin")
	}
	if !all && slices.ContainsFunc(wanted, isBadAttribute) {
		git.Notef("error: not a valid attribute name, among: %s", strings.Join(wanted, " "))
		return command.Exit(255) // git's -1
	}
	for name := range askedPaths(git, names, fromInput, nul) {
		values := tree.Attributes(tree.TreePath(name) + trailingSlash(name))
		if all {
			wanted = tree.AttributeNames(values)
		}
		for _, attribute := range wanted {
			value := cmp.Or(values[attribute], "unspecified")
			if nul {
				git.Stdout.Text(name + "\x00" + attribute + "\x00" + value + "\x00")
			} else {
				git.Stdout.Printf("%s: %s: %s\n", git.Quote(name), attribute, value)
			}
		}
	}
	return nil
}

func isBadAttribute(name string) bool {
	const allowed = "-._0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name == "" || name[0] == '-' || strings.Trim(name, allowed) != ""
}
