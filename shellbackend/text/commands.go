// Package text holds the commands that filter lines.
package text

import "github.com/computerfs/computerfs/command"

const (
	anyFiles = "[OPTION]... [FILE]..."
	twoFiles = "[OPTION]... FILE1 FILE2"
)

// Commands lists the package's commands.
var Commands = []command.Command{
	{Name: "cat", Usage: anyFiles, Summary: "Print files, one after another.", Run: cat},
	{Name: "cut", Usage: anyFiles, Summary: "Print some bytes or fields of each line.", Run: cut},
	{Name: "head", Usage: anyFiles, Summary: "Print the start of each file.", Run: head},
	{Name: "seq", Usage: "[OPTION]... [FIRST [STEP]] LAST", Summary: "Count from FIRST to LAST.", Run: seq},
	{Name: "sort", Usage: anyFiles, Summary: "Print lines in order.", FailureStatus: 2, Run: sortLines},
	{Name: "tac", Usage: anyFiles, Summary: "Print each file's lines, the last first.", Run: tac},
	{Name: "tail", Usage: anyFiles, Summary: "Print the end of each file.", Run: tail},
	{Name: "tee", Usage: anyFiles, Summary: "Copy the input to files and to the output.", Run: tee},
	{Name: "tr", Usage: "[OPTION]... SET1 [SET2]", Summary: "Replace, delete or squeeze bytes.", Run: tr},
	{Name: "uniq", Usage: "[OPTION]... [INPUT [OUTPUT]]", Summary: "Fold equal lines that are adjacent.", Run: uniq},
	{Name: "wc", Usage: anyFiles, Summary: "Count lines, words and bytes.", Run: wc},
	{Name: "yes", Usage: "[WORD]...", Summary: "Print the words, or y, without end.", Run: yes},
}
