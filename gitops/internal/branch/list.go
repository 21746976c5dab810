package branch

import (
	"cmp"
	"errors"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/columns"
	"github.com/computerfs/computerfs/gitops/internal/reflist"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/status"
	"github.com/computerfs/computerfs/internal/pure/cells"
)

func (c *branchCommand) list(patterns []string) error {
	if c.verbose > 0 && c.layout.Asked {
		return errors.New("options '--column' and '--verbose' cannot be used together")
	}
	if c.verbose > 0 {
		c.layout = columns.Layout{}
	}
	var list []refs.Ref
	current, head := c.Head()
	if current == "" && !c.remotes {
		list = append(list, refs.Ref{Name: refs.Head, ID: head})
	}
	if !c.remotes {
		list = append(list, c.Refs.List(refs.Heads)...)
	}
	if c.all || c.remotes {
		list = append(list, c.Refs.List(refs.Remotes)...)
	}
	lister := reflist.NewLister(c.Repo, &c.filter, "branch")
	list = lister.Choose(list, patterns)
	rows := listing{branchCommand: c, current: cmp.Or(current, refs.Head), colored: lister.Color}
	rows.dirs = map[string]string{}
	for _, checkout := range c.Checkouts() {
		if checkout.Branch != current {
			rows.dirs[checkout.Branch] = checkout.Dir
		}
	}
	for _, ref := range list {
		rows.width = max(rows.width, cells.Width(c.label(ref)))
	}
	describe := rows.describe
	if c.filter.Format != "" {
		describe = lister.Describe
	}
	var lines []string
	for _, ref := range list {
		lines = append(lines, describe(ref))
	}
	c.layout.Print(c.Session, c.Stdout, lines)
	return nil
}

// listing is the usual format.
type listing struct {
	*branchCommand
	current string
	// dirs holds the other working tree that is on a branch.
	dirs    map[string]string
	width   int
	colored bool
}

func (l listing) paint(slot, usual, text string) string {
	if !l.colored {
		return text
	}
	reset := colors.Slot(l.Config(), "reset", "color.branch.reset")
	return colors.Slot(l.Config(), usual, "color.branch."+slot) + text + reset
}

func (l listing) describe(ref refs.Ref) string {
	mark, slot, color := "  ", "local", "normal"
	switch {
	case ref.Name == l.current:
		mark, slot, color = "* ", "current", "green"
	case l.dirs[ref.Name] != "":
		mark, slot, color = "+ ", "worktree", "cyan"
	case strings.HasPrefix(ref.Name, refs.Remotes):
		slot, color = "remote", "red"
	}
	label := l.label(ref)
	if l.verbose > 0 {
		label += strings.Repeat(" ", l.width-cells.Width(label))
	}
	line := mark + l.paint(slot, color, label)
	switch {
	case ref.Target != "" && (l.verbose == 0 || slot == "remote"):
		return line + " -> " + l.Refs.Shorten(ref.Target)
	case l.verbose > 0:
		return line + " " + l.details(ref)
	}
	return line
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

// details returns what -v and -vv add.
func (l listing) details(ref refs.Ref) string {
	text := l.AbbrevTo(ref.ID, l.abbrev) + " "
	if dir := l.dirs[ref.Name]; dir != "" && l.verbose > 1 {
		text += "(" + l.paint("worktree", "cyan", dir) + ") "
	}
	if tracking, ok := status.Track(l.Repo, ref.Name); ok && strings.HasPrefix(ref.Name, refs.Heads) {
		note := tracking.Brief()
		if l.verbose > 1 {
			note = strings.TrimSuffix(l.paint("upstream", "blue", tracking.Upstream)+": "+note, ": ")
		}
		if note != "" {
			text += "[" + note + "] "
		}
	}
	return text + l.Objects.Commit(ref.ID).Subject()
}
