package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

func checkCommand(workspace *workspaceFlag) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Check the workspace for damage",
		Long: `Check the workspace for damage, by verifying its structure, counts and checksums.
If it is damaged, list the lost files and explain how to recover the rest.`,
		Example: `  computerfs -w backup.db check`,
		Args:    flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				diagnosis, err := w.Diagnose(cmd.Context())
				for _, fault := range diagnosis.Faults {
					fmt.Println(printable(fault))
				}
				if err != nil {
					return err
				}
				if len(diagnosis.Faults) == 0 {
					fmt.Println("ok")
					return nil
				}
				printCost(diagnosis)
				return errors.New("the workspace is damaged. " + advice(diagnosis, workspace.locate()))
			})
		},
	}
}

// printCost says which files, snapshots and history the damage affects.
func printCost(diagnosis sqlfs.Diagnosis) {
	fmt.Println()
	if diagnosis.LossCount == 0 {
		fmt.Println("All current files are readable.")
	} else {
		fmt.Printf("%s cannot be read:\n", plural(int64(diagnosis.LossCount), "path"))
	}
	for _, loss := range diagnosis.Losses {
		fmt.Printf("  %s: %s\n", wording.QuoteIfNeeded(loss.Path), loss.Reason)
	}
	if more := diagnosis.LossCount - len(diagnosis.Losses); more > 0 {
		fmt.Printf("  and %d more, which export lists\n", more)
	}
	for _, name := range diagnosis.Snapshots {
		fmt.Printf("The snapshot %s is damaged.\n", wording.Quote(name))
	}
	if diagnosis.History {
		fmt.Println("History is damaged, so log, diff or undo may fail.")
	}
}

// advice says what to do, with commands that can be pasted into a shell.
func advice(diagnosis sqlfs.Diagnosis, file string) string {
	run := "  computerfs -w " + shellWord(file) + " "
	if diagnosis.OnlyContent && diagnosis.LossCount == 0 && (diagnosis.History || len(diagnosis.Snapshots) > 0) {
		lines := []string{"Only old versions of files are affected. To drop them:"}
		for _, name := range diagnosis.Snapshots {
			lines = append(lines, run+"snapshot delete -- "+shellWord(name))
		}
		if diagnosis.History {
			lines = append(lines, run+"gc --history")
		}
		return strings.Join(lines, "\n")
	}
	name := unusedName("rescued")
	lines := []string{
		"Restore a backup, or copy the readable files to a new workspace, without history and snapshots:",
		run + "export --all / " + name,
		"  computerfs -w " + name + ".db import --all " + name + " /",
	}
	if diagnosis.OnlyContent && diagnosis.LossCount > 0 {
		lines = append(lines, "Or keep this workspace: remove those files, and run check again.")
	}
	return strings.Join(lines, "\n")
}

// unusedName returns a name for a directory and a workspace, such that the advice overwrites nothing.
func unusedName(stem string) string {
	name := stem
	for number := 2; hostfile.Exists(name) || hostfile.Exists(name+".db"); number++ {
		name = fmt.Sprint(stem, "-", number)
	}
	return name
}

// shellWord quotes a word for a command line. Braces would expand there, as they do not in a message.
func shellWord(word string) string {
	if strings.Contains(word, "{") {
		return wording.Quote(word)
	}
	return wording.QuoteWord(word)
}
