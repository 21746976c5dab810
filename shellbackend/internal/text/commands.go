// Package text holds the programs that filter lines.
package text

import "github.com/computerfs/computerfs/command"

const (
	anyFiles = "[OPTION]... [FILE]..."
	twoFiles = "[OPTION]... FILE1 FILE2"
)

// Commands lists the package's commands.
var Commands = []command.Command{
	{Name: "cat", Usage: anyFiles, Summary: "Print files, one after another.", Run: cat},
	{Name: "column", Usage: anyFiles, Summary: "Arrange lines, or their fields, in columns.", Run: column},
	{Name: "comm", Usage: twoFiles, Summary: "Compare two sorted files, line by line.", Run: comm},
	{Name: "cut", Usage: anyFiles, Summary: "Print some bytes or fields of each line.", Run: cut},
	{Name: "expand", Usage: anyFiles, Summary: "Turn tabs into spaces.", Run: expand},
	{Name: "fmt", Usage: anyFiles, Summary: "Fill paragraphs.", Run: fill},
	{Name: "fold", Usage: anyFiles, Summary: "Break long lines.", Run: fold},
	{Name: "head", Usage: anyFiles, Summary: "Print the start of each file.", Run: head},
	{Name: "iconv", Usage: anyFiles, Summary: "Convert text between encodings.", Run: iconv},
	{Name: "join", Usage: twoFiles, Summary: "Pair the lines of two sorted files by a field.", Run: join},
	{Name: "nl", Usage: anyFiles, Summary: "Number lines.", Run: nl},
	{Name: "numfmt", Usage: "[OPTION]... [NUMBER]...", Summary: "Add or read suffixes such as K and Mi.", Run: numfmt},
	{Name: "paste", Usage: anyFiles, Summary: "Put files side by side.", Run: paste},
	{Name: "rev", Usage: "[FILE]...", Summary: "Reverse the characters of each line.", Run: rev},
	{Name: "seq", Usage: "[OPTION]... [FIRST [STEP]] LAST", Summary: "Count from FIRST to LAST.", Run: seq},
	{Name: "shuf", Usage: "[OPTION]... [FILE]", Summary: "Print lines in a random order.", Run: shuf},
	{Name: "sort", Usage: anyFiles, Summary: "Print lines in order.", FailureStatus: 2, Run: sortLines},
	{Name: "strings", Usage: anyFiles, Summary: "Print the runs of text in binary files.", Run: findStrings},
	{Name: "tac", Usage: anyFiles, Summary: "Print each file's lines, the last first.", Run: tac},
	{Name: "tail", Usage: anyFiles, Summary: "Print the end of each file.", Run: tail},
	{Name: "tee", Usage: anyFiles, Summary: "Copy the input to files and to the output.", Run: tee},
	{Name: "tr", Usage: "[OPTION]... SET1 [SET2]", Summary: "Replace, delete or squeeze bytes.", Run: tr},
	{Name: "tsort", Usage: "[FILE]", Summary: "Order names so that the first of each pair comes first.", Run: tsort},
	{Name: "unexpand", Usage: anyFiles, Summary: "Turn spaces into tabs.", Run: unexpand},
	{Name: "uniq", Usage: "[OPTION]... [INPUT [OUTPUT]]", Summary: "Fold equal lines that are adjacent.", Run: uniq},
	{Name: "wc", Usage: anyFiles, Summary: "Count lines, words and bytes.", Run: wc},
	{Name: "yes", Usage: "[WORD]...", Summary: "Print the words, or y, without end.", Run: yes},
}
