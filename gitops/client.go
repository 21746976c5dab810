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
)

// Runner runs a command in a new shell that also has git, for the sake of hooks, and returns once the
// changes are saved. The method is the client's, and the description is for the workspace's log.
type Runner func(ctx context.Context, method, description string, call command.Command) error

// Client is git for a Go program. It is safe for concurrent use, as several gits are.
type Client struct {
	run     Runner
	options Options
	dir     string
}

// NewClient returns a client for the directory in which run starts its shell.
func NewClient(run Runner, options Options) *Client { return &Client{run: run, options: options} }

// In returns a client for another directory, as git -C does.
func (c *Client) In(dir string) *Client {
	if !path.IsAbs(dir) {
		dir = path.Join(c.dir, dir)
	}
	return &Client{run: c.run, options: c.options, dir: dir}
}

// Error is a git command that failed.
type Error struct {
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
	return c.do(ctx, method, args, func(git *repo.Session) error { return runStep(git, args...) })
}

func runStep(git *repo.Session, args ...string) error {
	if status := git.Git(args...); status != 0 {
		return command.Exit(status)
	}
	return nil
}

// do runs work as a subcommand would be run, and captures what it prints.
func (c *Client) do(ctx context.Context, method string, args []string, work func(git *repo.Session) error,
) (Output, error) {
	var stdout, stderr strings.Builder
	status := 0
	inner := command.Command{Name: "git", FailureStatus: statusFatal, Run: func(env *command.Env) error {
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
	err := c.run(ctx, method, Describe(args), call)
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
