package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/internal/pure/changelist"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// shownChanges is how many lines a person is shown of a command's changes.
	shownChanges = 10
	seeLog       = "see computerfs log"
)

func logCommand(workspace *workspaceFlag) *cobra.Command {
	var asJSON bool
	var limit flags.Count
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the commands that were run, and what each changed",
		Long: `List the workspace's commands, latest first, with the files that each changed.
A command is one step that can be undone, such as a script, an edit by a tool, or an import.`,
		Example: `  computerfs log -n 5
  computerfs log --json | jq '.[0].changes'`,
		Args: flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				commands, err := w.Log(cmd.Context(), int(limit), sqlfs.MaxListedChanges)
				if err == nil && asJSON {
					return printJSON(commands)
				}
				for i := 0; err == nil && i < len(commands); i++ {
					_, err = fmt.Print(headline(commands[i]), "\n", listChanges(w, commands[i]))
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	cmd.Flags().VarP(&limit, "limit", "n", "list only the latest `N` commands")
	return cmd
}

func headline(logged sqlfs.Command) string {
	const scriptWidth = 80
	outcome := string(logged.State)
	if logged.State == sqlfs.Finished {
		outcome = fmt.Sprintf("exit %d, %v", logged.Status, logged.Duration.Round(time.Millisecond))
	}
	if logged.State == sqlfs.Finished && logged.Status < 0 { // a run could not learn it
		outcome = fmt.Sprint("ended, ", logged.Duration.Round(time.Millisecond))
	}
	if logged.UndoneBy != 0 {
		outcome += fmt.Sprint(", undone by ", logged.UndoneBy)
	} else if logged.CannotUndo() {
		outcome += ", no longer kept"
	}
	return fmt.Sprintf("%d  %s  %s  (%s)",
		logged.ID, logged.Started.Local().Format(time.DateTime), scriptLine(logged, scriptWidth), outcome)
}

// scriptLine returns the start of a command's script, on one line.
func scriptLine(logged sqlfs.Command, width int) string {
	script := []rune(strings.Join(strings.Fields(logged.Script), " "))
	if len(script) > width {
		script = append(script[:width-1], '…')
	}
	return printable(string(script))
}

func listChanges(w *computerfs.Workspace, logged sqlfs.Command) string {
	if logged.ChangeCount > 0 && len(logged.Changes) == 0 {
		return fmt.Sprintf("    %s added, modified or deleted\n", plural(int64(logged.ChangeCount), "path"))
	}
	var list strings.Builder
	lines, rest := changelist.Shorten(w.FS(), logged.Changes, logged.ChangeCount, shownChanges)
	for _, line := range lines {
		fmt.Fprintf(&list, "    %-8s  %s%s\n", line.Kind, printable(line.Path), line.Note())
	}
	if rest != "" {
		fmt.Fprintf(&list, "    %s\n", rest)
	}
	return list.String()
}

// printOutcome prints what an undo or a restore did, and warns if that cannot be undone in turn.
func printOutcome(w *computerfs.Workspace, summary string, logged sqlfs.Command) error {
	_, err := fmt.Print(summary, "\n", listChanges(w, logged))
	if logged.CannotUndo() {
		warnCannotUndo(logged.ID)
	}
	return err
}

func warnCannotUndo(id int64) {
	warn(fmt.Sprintf("command %d cannot be undone: the workspace has no room for its history", id))
}
