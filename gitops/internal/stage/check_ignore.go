package stage

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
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
	case fromInput && len(names) > 0:
		return errors.New("cannot specify pathnames with --stdin")
	case nul && !fromInput:
		return errors.New("-z only makes sense with --stdin")
	case len(names) == 0 && !fromInput:
		return errors.New("no path specified")
	case quiet && len(names) > 1:
		return errors.New("--quiet is only valid with a single pathname")
	case quiet && verbose:
		return errors.New("cannot have both --quiet and --verbose")
	case nonMatching && !verbose:
		return errors.New("--non-matching is only valid with --verbose")
	}
	layout := "%s:%s:%s\t"
	if nul {
		layout = "%s\x00%s\x00%s\x00"
	}
	git.Status = 1
	for name := range askedPaths(git, names, fromInput, nul) {
		var rule *ignore.Rule
		inside := tree.TreePath(name)
		if err := checkWay(tree, inside, name); err != nil {
			return err
		}
		if noIndex || !tree.Staged.Has(inside) && len(tree.Staged.Below(inside)) == 0 {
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

// askedPaths yields the operands, or else the paths of the input. Each answer is sent before the
// input is waited for, since the writer may be waiting for that answer.
func askedPaths(git *repo.Session, operands []string, fromInput, nul bool) iter.Seq[string] {
	if !fromInput {
		return slices.Values(operands)
	}
	return func(yield func(string) bool) {
		lines := command.NewLines(git.Stdin, '\n')
		if nul {
			lines = command.NewLines(git.Stdin, 0)
		}
		for lines.Next() && yield(repo.Unquote(string(lines.Bytes()), nul)) {
			if lines.Buffered() == 0 {
				git.Stdout.Flush()
			}
		}
		fatal.Check(lines.Err())
	}
}
