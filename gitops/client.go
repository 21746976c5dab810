package gitops

import (
	"cmp"
	"context"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/transport"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// Client is git for a Go program, which gets it from Workspace.Git. It is safe for concurrent use,
// as several gits are.
type Client struct {
	run     runner
	options Options
	dir     string
}

// In returns a client for another directory, as git -C does.
func (c *Client) In(dir string) *Client {
	if !path.IsAbs(dir) {
		dir = path.Join(c.dir, dir)
	}
	return &Client{run: c.run, options: c.options, dir: dir}
}

// Error is a git command that failed.
type Error struct {
	// Status is the exit status: 1 for a refusal or a conflict, 128 for a fatal error, 129 for bad usage.
	Status int
	// Message is what it printed about that.
	Message string
}

func (e *Error) Error() string {
	return cmp.Or(e.Message, "git exited with status "+strconv.Itoa(e.Status))
}

// Output is what a command printed.
type Output struct{ Stdout, Stderr string }

// Run runs any git command line. A status other than 0 is an [*Error], which comes with the output.
func (c *Client) Run(ctx context.Context, args ...string) (Output, error) {
	return c.runAs(ctx, "Run", args)
}

func (c *Client) runAs(ctx context.Context, method string, args []string) (Output, error) {
	return c.do(ctx, method, args, func(git *repo.Session) error { return git.Git(args...) })
}

// do runs work as a subcommand would be run, and captures what it prints.
func (c *Client) do(ctx context.Context, method string, args []string, work func(git *repo.Session) error,
) (Output, error) {
	var stdout, stderr strings.Builder
	status := 0
	inner := command.Command{Name: "git", FailureStatus: repo.StatusFatal, Run: func(env *command.Env) error {
		git := newSession(env, c.options)
		return command.Exit(conclude(git, func() error {
			if err := git.Chdir(cmp.Or(c.dir, ".")); err != nil {
				return command.Errorf("cannot change to '%s': %w", c.dir, err)
			}
			return work(git)
		}))
	}}
	call := command.Command{Name: "git-call", Run: func(env *command.Env) error {
		status = inner.Execute(command.Process{
			Context: env.Context, Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
			FS: env.FS, Shell: capturing{env.Shell, &stdout, &stderr}, Network: env.Network,
		})
		return command.Exit(status)
	}}
	err := c.run(ctx, method, describe(args), call)
	output := Output{Stdout: stdout.String(), Stderr: stderr.String()}
	if err == nil && status != 0 {
		err = &Error{Status: status, Message: strings.TrimSpace(cmp.Or(output.Stderr, output.Stdout))}
	}
	return output, err
}

// capturing is a shell whose programs print to a call's own streams.
type capturing struct {
	command.Shell
	stdout, stderr io.Writer
}

func (c capturing) Run(call command.Call) (int, error) {
	call.Stdout, call.Stderr = cmp.Or(call.Stdout, c.stdout), cmp.Or(call.Stderr, c.stderr)
	return c.Shell.Run(call)
}

func flagIf(set bool, words ...string) []string {
	if set {
		return words
	}
	return nil
}

func describe(args []string) string {
	words := []string{"git"}
	for _, arg := range args {
		words = append(words, wording.QuoteIfNeeded(transport.Anonymous(arg)))
	}
	return strings.Join(words, " ")
}
