package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// StrategyWords returns the values of -X with which one engine stands in for a strategy.
func StrategyWords(strategy string, given []string) []string {
	switch strategy {
	case "resolve", "octopus":
		return append(slices.Clip(given), "no-renames")
	case "subtree":
		return append([]string{"subtree"}, given...)
	}
	return given
}

func (c *request) checkStrategies() error {
	for _, name := range c.strategies {
		if !slices.Contains([]string{"ort", "recursive", "resolve", "octopus", "ours", "subtree"}, name) {
			c.Notef("Could not find merge strategy '%s'.", name)
			c.Notef("Available strategies are: octopus ours recursive resolve subtree.")
			return command.Exit(1)
		}
	}
	return nil
}

// chooseStrategies takes the usual ones for the number of commits, unless some were named.
func (c *request) chooseStrategies() error {
	key, usual := "pull.twohead", "ort"
	if len(c.others) > 1 {
		key, usual = "pull.octopus", "octopus"
	}
	if c.strategies == nil {
		c.strategies = strings.Fields(cmp.Or(strings.TrimSpace(c.Config().Get(key)), usual))
	}
	return c.checkStrategies()
}

// mayFastForward is false if a strategy could give another tree than that of the other commit.
func (c *request) mayFastForward() bool {
	return c.forward != "false" && !slices.Contains(c.strategies, "ours") && !slices.Contains(c.strategies, "subtree")
}

// combine puts the merge in the index and the files: that of the first strategy to have no conflict, or
// else of the one with the fewest. It has printed any error that it returns.
func (c *request) combine(tx *worktree.Transaction) (best *Result, err error) {
	c.strategy = c.strategies[0]
	if staged := StagedPaths(tx.Tree, c.HeadTree()); len(staged) > 0 {
		return nil, c.Failf("Your local changes to the following files would be overwritten by merge:\n  %s",
			strings.Join(staged, " "))
	}
	for i, strategy := range c.strategies {
		if i > 0 {
			c.Stdout.Line("Rewinding the tree to pristine...")
		}
		if len(c.strategies) > 1 {
			c.Stdout.Line("Trying merge strategy " + strategy + "...")
		}
		if strategy == "ours" {
			c.strategy = strategy
			return &Result{}, nil
		}
		result := c.try(tx.Tree, strategy)
		if result != nil && (best == nil || result.Clean() || len(result.Conflicts) <= len(best.Conflicts)) {
			best, c.strategy = result, strategy
		}
		if best != nil && best.Clean() {
			break
		}
	}
	if best == nil {
		return nil, statusFailed
	}
	if !best.Clean() && c.strategy != c.strategies[len(c.strategies)-1] {
		c.Stdout.Line("Using the " + c.strategy + " strategy to prepare resolving by hand.")
	}
	if slices.Equal(c.strategies, []string{"resolve"}) && !c.stopsShort() {
		c.trivial = len(best.Messages) == 0
		c.Stdout.Line("Trying really trivial in-index merge...")
		c.Stdout.Line(map[bool]string{true: "Wonderful.", false: "Nope."}[c.trivial])
	}
	return best, worktree.Refuse(c.Session, best.Apply(tx, false), "merge")
}

// try merges with one strategy, and changes nothing. If that cannot be done, it says why and returns nil.
func (c *request) try(files *worktree.Tree, strategy string) (result *Result) {
	if (strategy == "octopus") != (len(c.others) > 1) {
		c.Notef("error: The strategy %s cannot merge %s.", strategy, repo.Plural(len(c.others), "commit"))
		return nil
	}
	tree, merged := c.HeadTree(), []object.ID{c.head}
	for i, other := range c.others {
		if i > 0 && !result.Clean() {
			c.Stdout.Line("Automated merge did not work.\nShould not be doing an octopus.")
			return nil
		}
		if i > 0 {
			tree = result.Tree(c.Repo)
		}
		if strategy == "octopus" && i == 0 && revision.IsAncestor(c.Repo, c.head, other.commit) {
			c.Stdout.Line("Fast-forwarding to: " + other.name)
		} else if strategy == "octopus" {
			c.Stdout.Line("Trying simple merge with " + other.name)
		}
		options := Options{Labels: Labels{Ours: refs.Head, Theirs: other.name}, Strategy: StrategyWords(strategy, c.words)}
		result, merged = mergeCommits(files, merged, tree, other.commit, options), append(merged, other.commit)
	}
	return result
}
