package remote

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/reflist"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/transport"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

func list(git *repo.Session) error {
	var prefixes []string
	var plain, quiet, exitCode, getURL, symbolic bool
	var order string
	operands := git.Parse(
		command.Do("-h --heads", func() { prefixes = append(prefixes, refs.Heads) }, "list branches"),
		command.Do("-t --tags", func() { prefixes = append(prefixes, refs.Tags) }, "list tags"),
		command.Flag("--refs", &plain, "leave out HEAD and what tags lead to"),
		command.Flag("--symref", &symbolic, "show what HEAD stands for"),
		command.Text("--sort=KEY", &order, "refname or version:refname; a minus reverses"),
		command.Flag("--exit-code", &exitCode, "give status 2 if nothing matches"),
		command.Flag("--get-url", &getURL, "only print the remote's URL"),
		command.Flag("-q --quiet", &quiet, "do not name the default remote"),
	)
	from, err := remoteToList(git, operands)
	if err != nil {
		return err
	}
	if getURL {
		git.Stdout.Line(from.url())
		return nil
	}
	rows := rowsOf(from.list(prefixes...), prefixes, operands[min(1, len(operands)):], plain)
	if err := sortRows(git, rows, order); err != nil {
		return err
	}
	if len(operands) == 0 && !quiet {
		git.Notef("From %s", transport.Anonymous(from.url()))
	}
	for _, row := range rows {
		if symbolic && row.Target != "" {
			git.Stdout.Printf("ref: %s\t%s\n", row.Target, row.Name)
		}
		git.Stdout.Printf("%s\t%s\n", row.ID, row.Name)
	}
	if exitCode && len(rows) == 0 {
		return command.Exit(2)
	}
	return nil
}

func remoteToList(git *repo.Session, operands []string) (remote, error) {
	from := remote{git: git}
	if r, err := git.FindRepo(); err == nil {
		from = remoteOf(r, defaultRemote(r))
	}
	if len(operands) > 0 {
		from.name, from.isOperand = operands[0], true
	} else if !from.isConfigured() {
		return from, errors.New("No remote configured to list refs from.")
	}
	return from, nil
}

// rowsOf returns the references that are asked for, with a row of its own for what a tag leads to.
func rowsOf(list []transport.Ref, prefixes, words []string, plain bool) (rows []transport.Ref) {
	var patterns []*glob.Pattern
	for _, word := range words {
		patterns = append(patterns, glob.Compile("*/"+word, glob.Options{}))
	}
	for _, ref := range list {
		starts := func(prefix string) bool { return strings.HasPrefix(ref.Name, prefix) }
		if len(prefixes) > 0 && !slices.ContainsFunc(prefixes, starts) {
			continue
		}
		for i, row := range [...]transport.Ref{ref, {Name: ref.Name + "^{}", ID: ref.Peeled}} {
			matches := func(pattern *glob.Pattern) bool { return pattern.Match("/" + row.Name) }
			hidden := row.ID.IsZero() || plain && (i > 0 || row.Name == refs.Head)
			if !hidden && (len(patterns) == 0 || slices.ContainsFunc(patterns, matches)) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func sortRows(git *repo.Session, rows []transport.Ref, order string) error {
	key, reversed := strings.CutPrefix(order, "-")
	compare := strings.Compare
	switch key {
	case "":
		return nil
	case "refname":
	case "v:refname", "version:refname":
		compare = reflist.VersionOrder(git.Config())
	default:
		return fmt.Errorf("sorting a remote's references by '%s' is not supported", key)
	}
	slices.SortFunc(rows, func(a, b transport.Ref) int { return compare(a.Name, b.Name) })
	if reversed {
		slices.Reverse(rows)
	}
	return nil
}
