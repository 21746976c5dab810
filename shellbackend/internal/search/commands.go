// Package search holds grep and rg.
//
// Both fill in a [query], and hand files to a [pool]. Its searchers read each file a buffer at a
// time, and give the lines to the command's own [printer].
package search

import "github.com/computerfs/computerfs/command"

const (
	statusNoMatch = 1
	statusTrouble = 2
)

// Commands lists the package's commands.
var Commands = []command.Command{
	grepCommand("grep", "Print the lines that match a pattern.", grepSettings{}),
	grepCommand("egrep", "Run grep -E.", grepSettings{matcher: 'E'}),
	grepCommand("fgrep", "Run grep -F.", grepSettings{matcher: 'F'}),
	grepCommand("zgrep", "Run grep on files that may be compressed.", grepSettings{expand: true}),
	{
		Name: "rg", Usage: "[OPTIONS] PATTERN [PATH]...", FailureStatus: statusTrouble, Run: rg,
		Summary: "Search a tree, but for its ignored, hidden and binary files.",
	},
}
