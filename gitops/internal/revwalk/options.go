package revwalk

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// inPlace is an option that acts at its place among the revisions.
func (w *Walk) inPlace(spelling string, act func(value string), help string) command.Option {
	namesNothing := spelling == "--not" || strings.HasPrefix(spelling, "--exclude")
	return command.Func(spelling, func(value string) error {
		w.words.items = append(w.words.items, argument{act: func() { act(value) }, namesNothing: namesNothing})
		return nil
	}, help)
}

func number(spelling string, store func(int), help string) command.Option {
	return command.Func(spelling, func(value string) error {
		count, err := strconv.Atoi(value)
		store(count)
		if err != nil {
			return command.Errorf("'%s': not an integer", value)
		}
		return nil
	}, help)
}

func (w *Walk) date(spelling string, target *time.Time, help string) command.Option {
	return command.Func(spelling, func(value string) error {
		*target, _ = w.repo.ParseDate(value)
		return nil
	}, help)
}

func (w *Walk) table() []command.Option {
	return slices.Concat(w.tipTable(), w.filterTable(), w.shapeTable())
}

func (w *Walk) tipTable() []command.Option {
	below := func(prefix string) func(string) { return func(pattern string) { w.addRefs(prefix, pattern) } }
	return []command.Option{
		w.inPlace("--all", func(string) { w.addAll() }, "start at every reference"),
		w.inPlace("--branches[=GLOB]", below(refs.Heads), "at each branch"),
		w.inPlace("--tags[=GLOB]", below(refs.Tags), "at each tag"),
		w.inPlace("--remotes[=GLOB]", below(refs.Remotes), "at each remote branch"),
		w.inPlace("--glob=GLOB", below(""), "at each matching reference"),
		w.inPlace("--exclude=GLOB", func(pattern string) {
			w.words.hidden = append(w.words.hidden, glob.Compile(pattern, glob.Options{}))
		}, "hide references from the next of those"),
		w.inPlace("--reflog", func(string) { w.addLogged() }, "at all that the reflogs name"),
		w.inPlace("--merge", func(string) { w.addConflict() }, "at both sides of the conflict"),
		w.inPlace("--not", func(string) { w.words.negated = !w.words.negated }, "exclude the revisions that follow"),
		command.Func("--stdin", func(string) error { return w.readInput() }, "read more revisions"),
		command.Flag("--single-worktree", &w.singleWorktree, "leave other working trees out of --all and --reflog"),
		command.Flag("--ignore-missing", &w.ignoresMissing, "pass over revisions that name nothing"),
		command.Text("--default=REVISION", &w.fallback, "start here if no revision is given"),
		command.Flag("-g --walk-reflogs", &w.Reflogs, "list reflog entries, not ancestors"),
		command.Func("--no-walk[=ORDER]", func(order string) error {
			w.NoWalk, w.Unsorted = true, order == "unsorted"
			if order != "" && order != "sorted" && order != "unsorted" {
				return command.Errorf("invalid argument to --no-walk")
			}
			return nil
		}, "list only the revisions, sorted or unsorted"),
		command.Set("--do-walk", &w.NoWalk, false, "list their ancestors too"),
	}
}

func (w *Walk) filterTable() []command.Option {
	limit := func(count int) { w.MaxCount, w.NoWalk = count, false }
	return []command.Option{
		number("-n --max-count=COUNT", limit, "stop after COUNT commits"),
		number("-NUM", limit, "the same"),
		number("--skip=COUNT", func(count int) { w.Skip = count }, "pass over the first COUNT"),
		w.date("--since --after=DATE", &w.Since, "only newer commits"),
		w.date("--until --before=DATE", &w.Until, "only older commits"),
		w.date("--since-as-filter=DATE", &w.notBefore, "only newer commits, looking past older ones"),
		number("--max-age=SECONDS", func(seconds int) { w.Since = time.Unix(int64(seconds), 0) }, "--since, as a timestamp"),
		number("--min-age=SECONDS", func(seconds int) { w.Until = time.Unix(int64(seconds), 0) }, "--until, as one"),
		command.List("--author=REGEX", &w.Authors, "only by a matching author"),
		command.List("--committer=REGEX", &w.Committers, "only by a matching committer"),
		command.List("--grep=REGEX", &w.Messages, "only with a matching message"),
		command.List("--grep-reflog=REGEX", &w.reflogMessages, "only with a matching reflog entry"),
		command.Flag("--all-match", &w.matchAll, "every --grep must match"),
		command.Flag("--invert-grep", &w.invertSearch, "--grep must not match"),
		command.Flag("-i --regexp-ignore-case", &w.FoldCase, "ignore case in patterns"),
		command.Set("--basic-regexp", &w.syntax, new(regex.Basic), "patterns are basic"),
		command.Set("-E --extended-regexp", &w.syntax, new(regex.Extended), "patterns are extended"),
		command.Set("-F --fixed-strings", &w.syntax, new(regex.Fixed), "patterns are plain text"),
		command.Set("-P --perl-regexp", &w.syntax, new(regex.Perl), "patterns are Perl's"),
		command.Set("--merges", &w.MinParents, 2, "only merges"),
		command.Set("--no-merges", &w.MaxParents, 1, "no merges"),
		number("--min-parents=COUNT", func(count int) { w.MinParents = count }, "at least COUNT parents").
			Negated(func() { w.MinParents = 0 }),
		number("--max-parents=COUNT", func(count int) { w.MaxParents = count }, "at most COUNT parents").
			Negated(func() { w.MaxParents = -1 }),
		command.Flag("--left-only", &w.LeftOnly, "only the left of A...B"),
		command.Flag("--right-only", &w.RightOnly, "only its right"),
		command.Flag("--cherry-pick", &w.CherryPick, "leave out patches that both sides have"),
		command.Flag("--cherry-mark", &w.CherryMark, "mark them with ="),
		command.Do("--cherry", func() { w.CherryMark, w.RightOnly, w.MaxParents = true, true, 1 },
			"mark them, on the right and without merges"),
		command.Flag("--left-right", &w.LeftRight, "mark each side with < or >"),
	}
}

func (w *Walk) shapeTable() []command.Option {
	simplifyMerges := func() { w.simplifyMerges, w.fullHistory, w.KeepsAncestry, w.Order = true, true, true, Topological }
	return []command.Option{
		command.Flag("--first-parent", &w.FirstParent, "follow only the first parent"),
		command.Do("--reverse", func() { w.Reverse = !w.Reverse }, "oldest first"),
		command.Set("--topo-order", &w.Order, Topological, "keep each line of history together"),
		command.Set("--date-order", &w.Order, ByCommitDate, "by commit date, children first"),
		command.Set("--author-date-order", &w.Order, ByAuthorDate, "by author date, children first"),
		command.Flag("--boundary", &w.Boundary, "add the excluded parents, marked with -"),
		command.Flag("--full-history", &w.fullHistory, "follow every parent of a merge"),
		command.Flag("--sparse", &w.sparse, "keep commits that change none of the paths"),
		command.Set("--dense", &w.sparse, false, "drop them"),
		command.Do("--simplify-merges", simplifyMerges, "--full-history without needless merges"),
		command.Do("--simplify-by-decoration", func() { simplifyMerges(); w.byDecoration = true }, "only named commits"),
		command.Flag("--show-pulls", &w.showsPulls, "keep the merges that brought a change in"),
		command.Flag("--exclude-first-parent-only", &w.excludesFirstParents, "exclude only along first parents"),
		command.Func("--ancestry-path[=COMMIT]", func(name string) error {
			w.ancestryPath, w.fullHistory, w.waypoints = true, true, append(w.waypoints, name)
			return nil
		}, "only descendants of A in A..B, or those of COMMIT and its ancestors"),
	}
}
