package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/capture"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	maxMatches = 200
	maxPaths   = 1000
)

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

// searchError is what rg says of a pattern that it refuses.
type searchError string

func (e searchError) Error() string { return string(e) }

// search runs rg on a file, or in a directory, where globs then start. It is not in the log.
func search(ctx context.Context, files *sqlfs.FS, name string, limit int, args []string) (*matches, error) {
	found := &matches{limit: limit}
	args = append(args, "--hidden", "--glob=!.git", "--sort=path", "--")
	if dir, err := files.Chdir(name); err == nil {
		files, args, found.prefix = dir, append(args, "."), strings.TrimPrefix(strings.TrimSuffix(name, "/")+"/", "./")
		found.inDir = true
	} else if _, err := files.Stat(name); err != nil {
		return found, err
	} else {
		args = append(args, name)
	}
	script := "rg"
	for _, arg := range args {
		script += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	ctx, cancel := context.WithTimeoutCause(ctx, defaultTimeout,
		errors.New("the search passed its time limit of 2 minutes; narrow it with path"))
	defer cancel()
	stderr := capture.New(2000)
	status, err := shellbackend.Run(ctx, script, shellbackend.Config{FS: files, Stdout: found, Stderr: stderr})
	if err == nil && status > 1 && status != command.StatusBrokenPipe && found.count == 0 &&
		!strings.Contains(stderr.String(), "No files were searched") {
		err = searchError(strings.TrimSpace(stderr.String()))
	}
	return found, err
}

// matches keeps the first lines of a search, and then stops it.
type matches struct {
	// prefix takes the place of the "./" that starts each line of a search in a directory.
	prefix string
	inDir  bool
	limit  int

	text, partial []byte
	count         int
	cut           bool
}

func (m *matches) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if m.partial = append(m.partial, line...); line[len(line)-1] != '\n' {
			break
		}
		if m.cut = m.count == m.limit || len(m.text)+len(m.prefix)+len(m.partial) > maxText-200; m.cut {
			return 0, syscall.EPIPE
		}
		if m.inDir {
			m.text, m.partial = append(m.text, m.prefix...), bytes.TrimPrefix(m.partial, []byte("./"))
		}
		m.text, m.partial = append(m.text, m.partial...), nil
		m.count++
	}
	return len(p), nil
}

func (m *matches) output(none string) Output {
	if m.cut {
		return Output{Text: fmt.Sprintf("%s[Truncated at the limit: these are the first %d, and there are more. "+
			"Narrow the pattern or the path.]", m.text, m.count)}
	}
	return Output{Text: cmp.Or(string(m.text), none)}
}
