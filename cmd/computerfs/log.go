package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
)

// shownChanges is how many of a command's changes a person is shown.
const shownChanges = 10

func logCommand(workspace *workspaceFlag) *cobra.Command {
	var asJSON bool
	var limit int
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the commands that were run, the latest first, with what each changed",
		Example: `  computerfs log -n 5
  computerfs log --json | jq '.[0].changes'`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				if asJSON {
					commands, err := w.Log(cmd.Context(), limit, sqlfs.MaxListedChanges)
					if err != nil {
						return err
					}
					return printJSON(commands)
				}
				commands, err := w.Log(cmd.Context(), limit, shownChanges)
				for i := 0; err == nil && i < len(commands); i++ {
					_, err = fmt.Print(headline(commands[i]), "\n", listChanges(commands[i]))
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a list of objects")
	cmd.Flags().IntVarP(&limit, "limit", "n", 0, "list only the latest `N`")
	return cmd
}

func headline(logged sqlfs.Command) string {
	const scriptWidth = 80
	outcome := string(logged.State)
	if logged.State == sqlfs.Finished {
		outcome = fmt.Sprintf("exit %d, %v", logged.Status, logged.Duration.Round(time.Millisecond))
	}
	if logged.UndoneBy != 0 {
		outcome += fmt.Sprint(", undone by ", logged.UndoneBy)
	} else if logged.ChangeCount != 0 && !logged.Kept {
		outcome += ", no longer kept"
	}
	script := []rune(strings.Join(strings.Fields(logged.Script), " "))
	if len(script) > scriptWidth {
		script = append(script[:scriptWidth-1], '…')
	}
	return fmt.Sprintf("%d  %s  %s  (%s)",
		logged.ID, logged.Started.Local().Format(time.DateTime), printable(string(script)), outcome)
}

func listChanges(logged sqlfs.Command) string {
	var list strings.Builder
	shown := logged.Changes[:min(len(logged.Changes), shownChanges)]
	for _, changed := range shown {
		fmt.Fprintf(&list, "    %-8s  %s\n", changed.Kind, printable(changed.Path))
	}
	if logged.ChangeCount > len(shown) {
		fmt.Fprintf(&list, "    %s in all\n", plural(int64(logged.ChangeCount), "change"))
	}
	return list.String()
}
