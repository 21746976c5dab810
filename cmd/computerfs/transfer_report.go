package main

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/computerfs/computerfs/transfer"
)

// shownTransfers is how many lines of each list a report has, unless it is of a dry run.
const shownTransfers = 50

// pastTense holds a verb's forms for a report.
type pastTense struct{ present, past string }

// reportPrinter writes what an import, an export or a merge did.
type reportPrinter struct {
	to             io.Writer
	verb           pastTense
	dryRun, failed bool
	// command is the id to undo it by, or 0.
	command int64
}

func (p reportPrinter) print(report transfer.Report) {
	changed := len(report.Changes)+len(report.References) > 0 || report.Files > 0
	if p.failed && !changed {
		return
	}
	fmt.Fprintln(p.to, p.headline(report, changed))
	p.list(p.changeLines(report.Changes))
	var references []string
	for _, note := range report.References {
		references = append(references, printable(note.Path)+": "+printable(note.Text))
	}
	p.list(references)
	p.printLeftOut(report)
}

func (p reportPrinter) headline(report transfer.Report, changed bool) string {
	target := printable(report.Target)
	switch {
	case !changed:
		return fmt.Sprintf("nothing to %s: %s is up to date", p.verb.present, target)
	case p.dryRun:
		return fmt.Sprintf("would %s into %s", p.verb.present, target)
	}
	line := fmt.Sprintf("%s into %s", p.verb.past, target)
	if p.failed {
		line = "partly " + line
	}
	if report.Files > 0 {
		line += fmt.Sprintf(": %s, %s", plural(report.Files, "file"), formatBytes(report.Bytes))
	}
	if p.command != 0 {
		line += fmt.Sprintf(" (undo %d takes it back)", p.command)
	}
	return line
}

// changeLines gives a line to each change. In a long list, a directory that came or went whole takes one.
func (p reportPrinter) changeLines(changes []transfer.Change) (lines []string) {
	whole := map[string]transfer.Kind{}
	for _, change := range changes {
		if !p.dryRun && len(changes) > shownTransfers && (change.Kind == transfer.Added || change.Kind == transfer.Deleted) {
			whole[change.Path] = change.Kind
		}
	}
	inside := map[string]int{}
	var shown []transfer.Change
	for _, change := range changes {
		top := change.Path
		for top != "." && whole[path.Dir(top)] == change.Kind {
			top = path.Dir(top)
		}
		if top == change.Path {
			shown = append(shown, change)
		} else {
			inside[top]++
		}
	}
	// What was deleted is the last thing to drop from a list that is cut short.
	for _, deletions := range []bool{true, false} {
		for _, change := range shown {
			if (change.Kind == transfer.Deleted) == deletions {
				lines = append(lines, changeLine(change, inside[change.Path]))
			}
		}
	}
	return lines
}

func changeLine(change transfer.Change, inside int) string {
	name := printable(change.Path)
	if change.From != "" {
		name = printable(change.From) + " -> " + name
	}
	if inside > 0 {
		name += fmt.Sprintf(" (and %d inside)", inside)
	}
	return fmt.Sprintf("%-8s  %s", change.Kind, name)
}

func (p reportPrinter) printLeftOut(report transfer.Report) {
	var ignored, others []string
	for _, note := range report.LeftOut {
		if note.Text == transfer.Ignored {
			ignored = append(ignored, printable(note.Path))
		} else {
			others = append(others, printable(note.Path)+": "+printable(note.Text))
		}
	}
	p.section("left out because git ignores them (copy them with --include or --all)", ignored)
	p.section("left out", others)
	hooks := make([]string, len(report.Hooks))
	for i, name := range report.Hooks {
		hooks[i] = printable(name)
	}
	p.section("git runs these as hooks, so read them before you run git", hooks)
}

func (p reportPrinter) section(title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintln(p.to, title+":")
		p.list(lines)
	}
}

func (p reportPrinter) list(lines []string) {
	if more := len(lines) - shownTransfers; more > 0 && !p.dryRun {
		lines = append(lines[:shownTransfers], fmt.Sprintf("and %d more", more))
	}
	if len(lines) > 0 {
		fmt.Fprintln(p.to, "    "+strings.Join(lines, "\n    "))
	}
}
