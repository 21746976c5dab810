package submodule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func runSummary(call *invocation) error {
	var files, forStatus bool
	limit := -1
	p, words := call.parse(
		command.Flag("--cached", &call.cached, "compare the commit with the index"),
		command.Flag("--files", &files, "compare the index with the submodules"),
		command.Flag("--for-status", &forStatus, "leave out those that status ignores"),
		command.Func("-n --summary-limit=N", func(value string) (err error) {
			limit, err = strconv.Atoi(value)
			return err
		}, "list at most N commits of each"),
	)
	if files && call.cached {
		return errors.New("options '--cached' and '--files' cannot be used together")
	}
	base := p.HeadTree()
	if len(words) > 0 {
		if tree, ok := revision.Tree(p.Repo, words[0]); ok {
			base, words = tree, words[1:]
		} else if words[0] == refs.Head {
			words = words[1:]
		}
	}
	differ := changes.NewPlain(p.Session)
	differ.Files, differ.Paths, differ.IgnoreSubmodules = p.Tree, p.Pathspec(words), "dirty"
	var list []changes.Change
	switch {
	case limit == 0:
	case files:
		list = differ.IndexToFiles(index.Ours)
	case call.cached:
		list = differ.TreeToIndex(base)
	default:
		list = differ.TreeToFiles(base)
	}
	for _, change := range list {
		ignored := forStatus && change.Status != changes.Added && p.IgnoreLevel(change.New.Path) == "all"
		if (isLink(change.Old) || isLink(change.New)) && change.Status != changes.Unmerged && !ignored {
			p.summarize(change, limit)
		}
	}
	return nil
}

func isLink(version changes.Version) bool { return version.Mode == object.ModeSubmodule }

// summarize prints the commits that a submodule has gained and lost.
func (p *project) summarize(change changes.Change, limit int) {
	old, new := change.Old, change.New
	if new.Load != nil {
		new.ID = p.Hash(new.Path)
	}
	l := p.link(&index.Entry{Path: new.Path})
	count, body := "", ""
	if tree, populated := p.OpenNested(l.Path); populated {
		defer tree.Close()
		count, body = (&project{Tree: tree, shownAs: l.shown}).listCommits(old, new, limit)
	} else if isLink(new) && change.Status != changes.TypeChanged {
		return
	}
	const digits = 7
	format := "* %s %s...%s%s:\n%s\n"
	if change.Status == changes.TypeChanged && isLink(new) {
		format = "* %s %s(blob)->%s(submodule)%s:\n%s\n"
	} else if change.Status == changes.TypeChanged {
		format = "* %s %s(submodule)->%s(blob)%s:\n%s\n"
	}
	p.Stdout.Printf(format, l.shown, old.ID.String()[:digits], new.ID.String()[:digits], count, body)
}

// listCommits returns how many commits part two versions of this submodule, and a line for each.
func (p *project) listCommits(old, new changes.Version, limit int) (count, lines string) {
	var missing []string
	for _, version := range [...]changes.Version{old, new} {
		if isLink(version) && !p.Objects.Has(version.ID) {
			missing = append(missing, version.ID.String())
		}
	}
	switch {
	case len(missing) > 0 && !isLink(new):
		return "", ""
	case len(missing) == 1:
		return "", fmt.Sprintf("  Warn: %s doesn't contain commit %s\n", p.shownAs, missing[0])
	case len(missing) == 2:
		return "", fmt.Sprintf("  Warn: %s doesn't contain commits %s and %s\n", p.shownAs, missing[0], missing[1])
	}
	span, format := old.ID.String()+"..."+new.ID.String(), "  %m %s"
	if !isLink(old) {
		span, format, limit = new.ID.String(), "  > %s", 1
	} else if !isLink(new) {
		span = old.ID.String()
	}
	count = " (" + strings.TrimSpace(p.Capture("rev-list", "--first-parent", "--count", span, "--")) + ")"
	if !isLink(new) {
		return count, ""
	}
	args := []string{"log", "--first-parent", "--pretty=tformat:" + format}
	if limit > 0 {
		args = append(args, "-"+strconv.Itoa(limit))
	}
	return count, p.Capture(append(args, span, "--")...)
}
