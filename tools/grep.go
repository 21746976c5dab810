package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

const maxMatches = 200

type grepArguments struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
	Include string `json:"include"`
	Literal bool   `json:"literal"`
}

func (s toolSet) grep() Tool {
	return define(Tool{
		Name: "grep", ReadOnly: true,
		Description: "Search the content of files, and get up to 200 lines as path:number:text. " +
			"It passes over binary files, .git and what git ignores.",
	}, []parameter{
		required("pattern", "string", "A regular expression, as ripgrep takes it. Start with (?i) to ignore case."),
		optional("path", "string", "The file or directory to search. The default is /workspace."),
		optional("include", "string", "Search only the files that match this glob, such as *.go or src/**/*.{ts,tsx}."),
		optional("literal", "boolean", "Take the pattern as plain text."),
	}, s.runGrep)
}

func (s toolSet) runGrep(ctx context.Context, arguments grepArguments) (Output, error) {
	args := []string{"--line-number", "--with-filename", "--max-columns=500", "--max-columns-preview"}
	if arguments.Literal {
		args = append(args, "--fixed-strings")
	}
	if arguments.Include != "" {
		args = append(args, "--glob="+arguments.Include)
	}
	found, err := search(ctx, s.workspace.FS(), cmp.Or(arguments.Path, "."), maxMatches,
		append(args, "--regexp="+arguments.Pattern))
	if _, refused := errors.AsType[searchError](err); refused && !arguments.Literal {
		err = fmt.Errorf("%w\nTo search for plain text, set literal.", err)
	}
	return found.output("No matches."), err
}
