package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func blameCommand(workspace *workspaceFlag) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "blame [flags] PATH",
		Short:   "Show which command wrote each line of a file",
		Example: `  computerfs blame src/main.go`,
		Args:    flags.Operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				blame, err := w.Blame(cmd.Context(), workspacePath(w, args[0]))
				if err != nil {
					return err
				}
				if asJSON {
					return printJSON(blame)
				}
				return printBlame(blame)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the lines and their commands as JSON")
	return cmd
}

func printBlame(blame computerfs.Blame) error {
	const scriptWidth = 30
	idWidth := 1
	if len(blame.Commands) > 0 {
		idWidth = len(strconv.FormatInt(blame.Commands[0].ID, 10))
	}
	labels := map[int64]string{0: fmt.Sprintf("%-*s  (no command in history)", idWidth, "-")}
	for _, logged := range blame.Commands {
		labels[logged.ID] = fmt.Sprintf("%-*d  %s  %s",
			idWidth, logged.ID, logged.Started.Local().Format(time.DateTime), scriptLine(logged, scriptWidth))
	}
	width := 0
	for _, label := range labels {
		width = max(width, utf8.RuneCountInString(label))
	}
	numberWidth, onTerminal := len(strconv.Itoa(len(blame.Lines))), isTerminal(os.Stdout)
	output := bufio.NewWriter(os.Stdout)
	for i, line := range blame.Lines {
		if onTerminal {
			line.Text = forTerminal(line.Text)
		}
		fmt.Fprintf(output, "%-*s  %*d) %s\n", width, labels[line.ID], numberWidth, i+1, line.Text)
	}
	return output.Flush()
}
