// Package awk is the awk language, as gawk speaks it.
//
// Package syntax parses a program. The compiler turns its tree into closures over a machine,
// which holds the variables, the current record and the open streams. A fatal error is a panic
// that [machine.guard] turns back into an error.
package awk

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{named("awk"), named("gawk")}

func named(name string) command.Command {
	return command.Command{
		Name: name, Usage: "[OPTION]... 'PROGRAM' [FILE | NAME=VALUE]...",
		Summary:       "Run an awk program on each record of the files.",
		FailureStatus: 2, UsageStatus: 1, Run: awk,
	}
}
