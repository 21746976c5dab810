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
)

func diffCommand(workspace *workspaceFlag) *cobra.Command {
	var shown diffFlags
	cmd := &cobra.Command{
		Use:   "diff [flags] [ID] [-- PATH...]",
		Short: "Show a command's changes as a patch",
		Long: `Show a command's changes as a patch in git's format. ID is the command's number in the log.
Without an ID, show the latest command that changed something. PATHs limit the patch to those
files and directories.`,
		Example: `  computerfs diff
  computerfs diff --stat 12
  computerfs diff 12 -- app/src | git -C ~/app apply`,
		Args: operandsThenPaths(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, paths := splitAtDash(cmd, args)
			id, err := commandID(args)
			if err != nil {
				return err
			}
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				return ifMissing(w.WriteDiffWith(cmd.Context(), shown.output(), id, shown.options(w, paths)), seeLog)
			})
		},
	}
	shown.addTo(cmd)
	return cmd
}

// commandID returns the optional id among the arguments, or 0.
func commandID(args []string) (int64, error) {
	if len(args) == 0 {
		return 0, nil
	}
	id, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil || id <= 0 {
		return 0, fmt.Errorf(`%q is not the id of a command: %s, or put "--" before a path`, args[0], seeLog)
	}
	return id, nil
}

// diffFlags are those of diff and of snapshot diff.
type diffFlags struct {
	stat bool
	root string
}

func (f *diffFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.stat, "stat", false, "count the changed lines of each file")
	cmd.Flags().StringVar(&f.root, "root", "",
		"show file names relative to `DIR` (default the git checkout with the changes, or /workspace)")
}

func (f *diffFlags) options(w *computerfs.Workspace, paths []string) computerfs.DiffOptions {
	options := computerfs.DiffOptions{
		Paths: workspacePaths(w, paths), Stat: f.stat, NameBinaries: isTerminal(os.Stdout), Note: warn,
	}
	if f.root != "" {
		options.Root = workspacePath(w, f.root)
	}
	return options
}

func (f *diffFlags) output() io.Writer {
	if isTerminal(os.Stdout) {
		return terminalDiff{stat: f.stat, coloured: takesEscapes(os.Stdout) && os.Getenv("NO_COLOR") == ""}
	}
	return os.Stdout
}

// The parameters of a terminal's colours.
const (
	bold  = "1"
	red   = "31"
	green = "32"
	cyan  = "36"
)

// terminalDiff prints to the terminal. Each write is the whole diff of one file, or all the counts.
type terminalDiff struct{ stat, coloured bool }

func (t terminalDiff) Write(p []byte) (int, error) {
	colours := map[byte]string{'+': green, '-': red, '@': cyan}
	var text []byte
	inHunks := false
	for line := range bytes.Lines(p) {
		shown := forTerminal(string(line))
		inHunks = inHunks || line[0] == '@'
		switch {
		case t.stat:
			label := strings.TrimRight(shown, "+-")
			added := strings.TrimRight(shown[len(label):], "-")
			shown = label + t.paint(green, added) + t.paint(red, shown[len(label)+len(added):])
		case inHunks:
			shown = t.paint(colours[line[0]], shown)
		default:
			shown = t.paint(bold, shown)
		}
		text = append(text, shown+"\n"...)
	}
	_, err := os.Stdout.Write(text)
	return len(p), err
}

func (t terminalDiff) paint(colour, text string) string {
	if !t.coloured || colour == "" || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[m"
}

// forTerminal returns a file's line without its end, and with no escape that could drive the terminal.
func forTerminal(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimRight(line, "\r\n"))
}
