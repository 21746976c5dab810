package tools

import (
	"cmp"
	"context"
	"path"
	"strings"
)

const maxPaths = 1000

type globArguments struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
}

func (s toolSet) glob() Tool {
	return define(Tool{
		Name: "glob", ReadOnly: true,
		Description: "Find files by name, and get up to 1,000 paths in order. It passes over .git.",
	}, []parameter{
		required("pattern", "string", "A glob, such as src/**/*.{ts,tsx}. One with no slash matches at any depth."),
		optional("path", "string", "The directory to search. The default is /workspace."),
	}, s.runGlob)
}

func (s toolSet) runGlob(ctx context.Context, arguments globArguments) (Output, error) {
	dir, pattern := cmp.Or(arguments.Path, "."), arguments.Pattern
	if path.IsAbs(pattern) { // start at the last directory that it names outright
		end := strings.LastIndexByte(pattern[:strings.IndexAny(pattern+"*", "*?[{")], '/')
		dir, pattern = pattern[:end+1], pattern[end:]
	} else if strings.HasPrefix(pattern, "./") {
		pattern = pattern[1:]
	}
	found, err := search(ctx, s.workspace.FS(), dir, maxPaths, []string{"--files", "--no-ignore", "--glob=" + pattern})
	return found.output("No files match."), err
}
