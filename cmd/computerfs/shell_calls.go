package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/computerfs/computerfs"
)

// conversation is the shell behind a prompt. [computerfs.Session] is one, and describes the methods.
type conversation interface {
	Run(ctx context.Context, input string) (int, error)
	Exited() bool
	Directory() string
	CommandNames(prefix string) []string
	Close(ctx context.Context) (int, error)
}

// callSeries is a conversation with another backend than the embedded shell. Each input is a call of
// one session.
type callSeries struct {
	workspace *computerfs.Workspace
	backend   string
	status    int
	exited    bool
	// showing counts the goroutines that print the output of jobs.
	showing sync.WaitGroup
}

const promptSession = "prompt"

// exitInput matches the inputs that end the conversation. Any other exit ends only its own call.
var exitInput = regexp.MustCompile(`^\s*exit([ \t]+[^\s;&|]+)?\s*$`)

func (c *callSeries) Run(ctx context.Context, input string) (int, error) {
	c.exited = exitInput.MatchString(input)
	if strings.TrimSpace(input) == "exit" {
		return c.status, nil
	}
	request := computerfs.Request{
		Script: input, Backend: c.backend, Session: promptSession,
		Stdin: borrowedKeys{ctx}, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	if isTerminal(os.Stdout) && isTerminal(os.Stderr) {
		request.Stderr = os.Stdout // one writer keeps the two in order
	}
	result, err := c.workspace.Exec(ctx, request)
	c.status = result.ExitCode
	if job, err := c.workspace.FindJob(result.Job); err == nil {
		fmt.Fprintf(os.Stderr, "[job %d]\n", job.ID())
		c.showing.Go(func() { show(job) })
	}
	return c.status, err
}

// show prints a job's output until it ends.
func show(job *computerfs.BackgroundJob) {
	var output computerfs.JobOutput
	for !output.Ended {
		output, _ = job.Read(context.Background(), output.Next, time.Hour) // only its context or offset can fail it
		for _, chunk := range output.Chunks {
			stream := os.Stdout
			if chunk.Stderr {
				stream = os.Stderr
			}
			_, _ = stream.Write(chunk.Data) // there is nowhere to report a failure
		}
	}
}

func (c *callSeries) Exited() bool { return c.exited }

func (c *callSeries) Directory() string {
	dir, _ := c.workspace.SessionDir(promptSession, c.backend)
	return dir
}

func (c *callSeries) CommandNames(prefix string) []string {
	// A failure leaves nothing to offer.
	result, _ := c.workspace.Exec(context.Background(), computerfs.Request{
		Script: `compgen -c -- "$(cat)"`, Stdin: strings.NewReader(prefix),
		Backend: c.backend, Session: promptSession, Timeout: 5 * time.Second,
	})
	return slices.Compact(slices.Sorted(strings.FieldsSeq(result.Stdout)))
}

func (c *callSeries) Close(context.Context) (int, error) {
	if c.workspace.HasRunningJobs() {
		warn("background jobs end with the shell")
	}
	for _, job := range c.workspace.Jobs() {
		job.Kill()
	}
	c.showing.Wait()
	return c.status, nil
}
