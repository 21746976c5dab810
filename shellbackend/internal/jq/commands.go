// Package jq is the jq language.
//
// gojq parses a program, and the compiler here turns its tree into filters: closures that hand each
// of their results to a continuation. Values are immutable, but for those that an [editor] owns.
// Objects keep the order of their keys.
package jq

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{{
	Name: "jq", Usage: "[OPTION]... FILTER [FILE]...", Summary: "Run a jq filter on each JSON value of the files.",
	FailureStatus: statusSystem, Run: jq,
}}

// The exit statuses.
const (
	statusFalse    = 1
	statusSystem   = 2
	statusCompile  = 3
	statusNoResult = 4
	statusError    = 5
)
