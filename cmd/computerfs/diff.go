package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

func diffCommand(workspace *workspaceFlag) *cobra.Command {
	return &cobra.Command{
		Use:   "diff [ID]",
		Short: "Show what a command changed: by default the latest that changed something",
		Example: `  computerfs diff
  computerfs diff 12`,
		Args: flags.Operands(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := commandID(args)
			if err != nil {
				return err
			}
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				return ifMissing(w.WriteDiff(cmd.Context(), diffOutput(), id), seeLog)
			})
		},
	}
}

// commandID returns the optional id among the arguments, or 0.
func commandID(args []string) (int64, error) {
	if len(args) == 0 {
		return 0, nil
	}
	id, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil || id <= 0 {
		return 0, fmt.Errorf("%q is not the id of a command: %s", args[0], seeLog)
	}
	return id, nil
}

func diffOutput() io.Writer {
	if isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" {
		return colouredDiff{}
	}
	return os.Stdout
}

// colouredDiff prints to the terminal. Each write is the whole diff of one file.
type colouredDiff struct{}

func (colouredDiff) Write(p []byte) (int, error) {
	const bold = "1"
	colours := map[byte]string{'+': "32", '-': "31", '@': "36"}
	var text []byte
	inHunks := false
	for line := range bytes.Lines(p) {
		colour := bold
		if inHunks = inHunks || line[0] == '@'; inHunks {
			colour = colours[line[0]]
		}
		shown := strings.Map(func(r rune) rune { // a file's own escapes must not drive the terminal
			if unicode.IsControl(r) && r != '\t' {
				return unicode.ReplacementChar
			}
			return r
		}, string(bytes.TrimRight(line, "\r\n")))
		text = fmt.Appendf(text, "\x1b[%sm%s\x1b[m\n", colour, shown)
	}
	_, err := os.Stdout.Write(text)
	return len(p), err
}
