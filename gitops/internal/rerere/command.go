package rerere

import (
	"errors"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{{
	Name: "rerere", Usage: "[clear|forget PATHSPEC...|status|remaining]",
	Summary: "Reuse recorded resolutions of conflicts.", Run: run,
}}

func run(git *repo.Session) error {
	var stages *bool
	words := git.Parse(Option(&stages))
	r := git.WorkRepo()
	if len(words) == 0 {
		Run(r, stages)
		return nil
	}
	if !slices.Contains([]string{"clear", "forget", "status", "remaining"}, words[0]) {
		return command.Usagef("'%s' is not supported", words[0])
	}
	c := open(r)
	if c == nil {
		return nil
	}
	switch words[0] {
	case "clear":
		Clear(r)
	case "forget":
		return c.forget(r.Pathspec(words[1:]))
	case "status":
		for _, path := range c.paths() {
			git.Stdout.Line(path)
		}
	case "remaining":
		for _, path := range c.Staged.Unmerged() {
			if _, isAwaited := c.awaited[path]; isAwaited || !c.isTextual(path) {
				git.Stdout.Line(path)
			}
		}
	}
	return nil
}

// forget removes the resolutions of the conflicts that the index has, and waits for new ones.
func (c *cache) forget(spec pathspec.Set) (failure error) {
	matched := false
	for _, path := range c.Staged.Unmerged() {
		if !spec.Match(path) || !c.isTextual(path) {
			continue
		}
		matched = true
		var texts [3][]byte
		for _, entry := range c.Staged.Stages(path) {
			texts[entry.Stage-index.Base] = c.Objects.Blob(entry.ID)
		}
		options := diff.MergeOptions{OursLabel: "ours", TheirsLabel: "theirs", MarkerSize: c.markerSize(path)}
		text, _, err := diff.Merge(c.Context, texts[0], texts[1], texts[2], options)
		fatal.Check(err)
		normal, id, _ := normalize(string(text), options.MarkerSize)
		used, _, ok := c.replay(id, normal)
		if !ok {
			c.Notef("error: no remembered resolution for '%s'", path)
			continue
		}
		c.remove(c.file(used, "postimage"))
		c.store(used, "preimage", normal)
		c.awaited[path] = used
		c.Notef("Updated preimage for '%s'\nForgot resolution for '%[1]s'", path)
	}
	if !matched {
		return errors.New("forgetting a conflict that is not in the index is not supported")
	}
	c.save()
	return nil
}
