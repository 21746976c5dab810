package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/enclosure"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/transfer"
)

// summarise says what a run did, what is not yet exported, and what to do about it.
func (r *plannedRun) summarise(ctx context.Context, w *computerfs.Workspace, pair checkout.Pair,
	outcome enclosure.Outcome,
) {
	if count := len(outcome.Stopped); count > 0 {
		names := slices.Compact(slices.Sorted(slices.Values(outcome.Stopped)))
		warn(fmt.Sprintf("stopped %s left running: %s", wording.Count(count, "process", "processes"),
			printable(strings.Join(names[:min(len(names), shownChanges)], ", "))))
	}
	for _, id := range outcome.NotKept {
		warnCannotUndo(id)
	}
	report, err := transfer.Export(ctx, w.FS(), pair.Root, pair.HostDir, transfer.Options{DryRun: true})
	waiting := reportPrinter{}.changeLines(report.Changes)
	did := plural(outcome.Changers, "command") + " changed files"
	if outcome.Changers == 0 {
		did = "this run changed nothing"
	}
	refused, hasConflicts := errors.AsType[*transfer.ConflictError](err)
	hasChanges := len(waiting)+len(report.References) > 0
	switch {
	case hasConflicts:
		warn(did + ". These also changed in the checkout, and export fails until you resolve each conflict:")
		printShortList(noteLines(refused.Conflicts))
		fmt.Fprintln(os.Stderr, "  resolve: import --force --only FILE keeps your version")
		fmt.Fprintln(os.Stderr, "           export --force --only FILE keeps the program's version")
	case err != nil:
		warn(did + ". Cannot list the unexported changes: " + describe(err))
	case hasChanges:
		warn(did + ". Your checkout is unchanged. Not yet exported:")
		printShortList(waiting)
		printShortList(noteLines(report.References)) // apart, so that many files do not hide the commits
	case outcome.Changers == 0:
		warn("nothing changed, and there is nothing to export")
		return
	default:
		warn(did + ", and there is nothing to export")
	}
	printLeftBehind(report.LeftOut)
	r.printNextSteps(w, hasChanges || err != nil)
}

func printLeftBehind(leftOut []transfer.Note) {
	if len(leftOut) > 0 {
		fmt.Fprintln(os.Stderr, "  export leaves these out (--include exports files that git ignores):")
		printShortList(noteLines(leftOut))
	}
}

func (r *plannedRun) printNextSteps(w *computerfs.Workspace, suggestExport bool) {
	program := "computerfs"
	if found, _ := checkout.Real(r.asked.locate()); found != w.Path() || r.asked.path != "" {
		program += " -w " + wording.QuoteWord(r.workspace.path)
	}
	fmt.Fprintf(os.Stderr, "  review:  %s log      (or diff ID, undo ID, or ui for a browser)\n", program)
	if suggestExport {
		fmt.Fprintf(os.Stderr, "  keep:    %s export\n", program)
	}
	switch {
	case !r.isOwn:
		fmt.Fprintf(os.Stderr, "  drop:    %s undo for each command, or delete that workspace\n", program)
	case r.moved:
		fmt.Fprintf(os.Stderr, "  drop:    computerfs run --drop --dir %s\n", wording.QuoteWord(r.Dir))
	default:
		fmt.Fprintln(os.Stderr, "  drop:    computerfs run --drop")
	}
}

func noteLines(notes []transfer.Note) (lines []string) {
	for _, note := range notes {
		lines = append(lines, printable(note.Path)+": "+printable(note.Text))
	}
	return lines
}

func printShortList(lines []string) {
	if len(lines) == 0 {
		return
	}
	if more := len(lines) - shownChanges; more > 1 {
		lines = append(lines[:shownChanges], fmt.Sprintf("and %d more", more))
	}
	fmt.Fprintln(os.Stderr, "    "+strings.Join(lines, "\n    "))
}
