package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	maxMatches = 200
	maxContext = 50
)

type grepArguments struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
	Include string `json:"include"`
	Literal bool   `json:"literal"`
	Context int    `json:"context"`
}

func (s toolSet) grep() Tool {
	return define(s, Tool{
		Name: "grep", ReadOnly: true,
		Description: "Search the content of files, and get up to 200 lines as path:number:text. " +
			"It skips binary files, .git and what git ignores.",
		OutputSchema: answering(listOf("matches", "",
			optional("path", "string", ""), optional("line", "integer", ""), optional("text", "string", ""),
			optional("context", "boolean", "The line is only near a match."),
		), optional("truncated", "boolean", "")),
	}, []parameter{
		required("pattern", "string", "A regular expression, as ripgrep takes it. Start with (?i) to ignore case."),
		optional("path", "string", "The file or directory to search. The default is /workspace."),
		optional("include", "string", "Search only the files that match this glob, such as *.go or src/**/*.{ts,tsx}."),
		optional("literal", "boolean", "Take the pattern as plain text."),
		optional("context", "integer", "How many lines to show before and after each match, as path-number-text."),
	}, s.runGrep)
}

func withSearchTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, defaultTimeout,
		errors.New("the search exceeded its time limit of 2 minutes; narrow it with path"))
}

func (a grepArguments) rgOptions() []string {
	options := []string{
		"--line-number", "--column", "--with-filename", "--crlf", "--hidden", "--sort=path",
		`--field-match-separator=\x00:`, `--field-context-separator=\x00-`, fmt.Sprint("--context=", a.Context),
	}
	if a.Literal {
		options = append(options, "--fixed-strings")
	}
	if a.Include != "" {
		include := a.Include
		if strings.HasPrefix(include, "./") {
			include = include[1:]
		}
		options = append(options, "--glob="+include, "--glob="+plainBrackets.Replace(include))
	}
	return append(options, "--glob=!.git", "--regexp="+a.Pattern, "--")
}

func (s toolSet) runGrep(ctx context.Context, arguments grepArguments) (answer, error) {
	if arguments.Context < 0 || arguments.Context > maxContext {
		return answer{}, fmt.Errorf("context must be from 0 to %d lines; for more, use read", maxContext)
	}
	at, err := s.locate(ctx, cmp.Or(arguments.Path, "."))
	if err != nil {
		return answer{}, err
	}
	found := &matches{}
	files, operand := s.workspace.FS(), at.path
	if dir, err := files.Chdir(at.path); err == nil { // so that globs start there
		files, operand, found.dir = dir, ".", at.path
	} else if _, err := files.Stat(at.path); err != nil {
		return answer{}, s.withNearPaths(ctx, at.path, err)
	} else if operand == "-" {
		operand = "./-"
	}
	trouble, err := runRg(ctx, files, append(arguments.rgOptions(), operand), found)
	if err != nil {
		return answer{}, err
	}
	if trouble != "" && found.count == 0 {
		if !arguments.Literal && strings.Contains(trouble, "regex") {
			trouble += "\nTo search for plain text, set literal."
		}
		return answer{}, errors.New(trouble)
	}
	result := found.answer()
	if found.count == 0 && strings.ContainsRune(arguments.Pattern, shownInvalid) {
		result.note("Where read shows " + string(shownInvalid) + ", " + notUTF8 + ". Search for the text beside it.")
	}
	result.note(trouble)
	result.note(at.note)
	return result, nil
}

// runRg runs the embedded rg, as no command of the log, and returns what it says of any failure.
func runRg(ctx context.Context, files *sqlfs.FS, args []string, found *matches) (trouble string, err error) {
	script := "rg"
	for _, arg := range args {
		script += " " + wording.Quote(arg)
	}
	ctx, cancel := withSearchTimeout(ctx)
	defer cancel()
	stderr := capture.New(500)
	status, err := shellbackend.Run(ctx, script, shellbackend.Config{FS: files, Stdout: found, Stderr: stderr})
	if status <= 1 || status == command.StatusBrokenPipe || found.cut {
		return "", err
	}
	return strings.TrimSpace(stderr.String()), err
}
