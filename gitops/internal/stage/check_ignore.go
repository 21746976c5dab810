package stage

import (
	"errors"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/ignore"
)

func checkIgnore(git *repo.Session) error {
	var verbose, quiet, nonMatching, fromInput, nul, noIndex bool
	names := git.Parse(
		command.Flag("-v --verbose", &verbose, "show the rule that decides"),
		command.Flag("-q --quiet", &quiet, "only set the status"),
		command.Flag("-n --non-matching", &nonMatching, "with -v, also show paths that no rule matches"),
		command.Flag("--stdin", &fromInput, "read the paths from the input"),
		command.Flag("-z", &nul, "NUL ends each path and field"),
		command.Flag("--no-index", &noIndex, "judge tracked files too"),
	)
	tree := worktree.Open(git.WorkRepo())
	switch {
	case fromInput:
		names = git.Records("-", nul)
	case len(names) == 0:
		return errors.New("no path specified")
	case nonMatching && !verbose:
		return errors.New("--non-matching is only valid with --verbose")
	}
	layout := "%s:%s:%s\t"
	if nul {
		layout = "%s\x00%s\x00%s\x00"
	}
	git.Status = 1
	for _, name := range names {
		var rule *ignore.Rule
		if inside := tree.TreePath(name); noIndex || !tree.Staged.Has(inside) && len(tree.Staged.Below(inside)) == 0 {
			rule = tree.IgnoreRule(inside, tree.IsDir(inside) || strings.HasSuffix(name, "/"))
		}
		matched := rule.Ignores() || verbose && rule != nil
		if matched {
			git.Status = 0
		}
		switch {
		case quiet || !matched && !nonMatching:
			continue
		case !matched:
			git.Stdout.Printf(layout, "", "", "")
		case verbose:
			git.Stdout.Printf(layout, rule.Source, strconv.Itoa(rule.Line), rule.Text)
		}
		git.PrintPath(name, nul)
	}
	return nil
}
