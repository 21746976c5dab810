// Package calculate holds the programs that do arithmetic.
package calculate

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{
	{Name: "bc", Usage: "[OPTION]... [FILE]...", Summary: "Calculate, to any precision.", Run: runBC},
	{Name: "expr", Usage: "EXPRESSION", Summary: exprSummary, FailureStatus: 2, Run: expr},
}
