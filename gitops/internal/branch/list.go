package branch

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/status"
)

func (c *branchCommand) list(patterns []string) {
	var list []refs.Ref
	current, head := c.Head()
	if c.all || !c.remotes {
		list = c.Refs.List(refs.Heads)
	}
	if c.all || c.remotes {
		list = append(list, c.Refs.List(refs.Remotes)...)
	}
	list = c.arrange(c.Repo, c.Keep(c.Repo, list, patterns), "branch.sort")
	if current == "" && (c.all || !c.remotes) && c.Format == "" {
		current = refs.Head
		list = append(c.Keep(c.Repo, []refs.Ref{{Name: refs.Head, ID: head}}, patterns), list...)
	}
	width := 0
	for _, ref := range list {
		width = max(width, utf8.RuneCountInString(c.label(ref)))
	}
	elsewhere := map[string]string{}
	for _, checkout := range c.Checkouts() {
		if checkout.Branch != current {
			elsewhere[checkout.Branch] = checkout.Dir
		}
	}
	for _, ref := range list {
		mark, label := "  ", c.label(ref)
		if ref.Name == current {
			mark = "* "
		} else if elsewhere[ref.Name] != "" {
			mark = "+ "
		}
		if c.verbose > 0 {
			label = fmt.Sprintf("%-*s", width, label)
		}
		if ref.Target != "" {
			label += " -> " + c.Refs.Shorten(ref.Target)
		} else if c.verbose > 0 {
			label += " " + c.details(ref, elsewhere[ref.Name])
		}
		c.Stdout.Line(mark + label)
	}
}

func (c *branchCommand) label(ref refs.Ref) string {
	switch {
	case ref.Name == refs.Head:
		return status.DescribeDetached(c.Repo)
	case c.all && strings.HasPrefix(ref.Name, refs.Remotes):
		return strings.TrimPrefix(ref.Name, "refs/")
	}
	return refs.Short(ref.Name)
}

// details returns what -v and -vv add. dir is the other working tree that is on the branch, if any.
func (c *branchCommand) details(ref refs.Ref, dir string) string {
	text := c.AbbrevTo(ref.ID, c.abbrev) + " "
	if dir != "" && c.verbose > 1 {
		text += "(" + dir + ") "
	}
	if tracking, ok := status.Track(c.Repo, ref.Name); ok && strings.HasPrefix(ref.Name, refs.Heads) {
		note := tracking.Brief()
		if c.verbose > 1 {
			note = strings.TrimSuffix(tracking.Upstream+": "+note, ": ")
		}
		if note != "" {
			text += "[" + note + "] "
		}
	}
	return text + c.Objects.Commit(ref.ID).Subject()
}
