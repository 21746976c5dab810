package find

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// The statuses of xargs for a command that failed, that asked it to stop, and that was killed.
const (
	statusSomeFailed = 123
	statusAborted    = 124
	statusKilled     = 125
)

// maxParallel bounds -P.
const maxParallel = 256

// runner runs the commands of xargs, some at a time.
type runner struct {
	env     *command.Env
	verbose bool
	// keepInput gives commands the standard input, which xargs itself does not read.
	keepInput      bool
	limit, running int
	results        chan result
}

type result struct {
	program string
	status  int
	err     error
}

func newRunner(env *command.Env, o *xargsOptions) *runner {
	limit := min(cmp.Or(o.parallel, maxParallel), maxParallel)
	return &runner{env: env, verbose: o.verbose, keepInput: o.file != "-", limit: limit, results: make(chan result, limit)}
}

// start runs a command, and returns when there is room for another.
func (r *runner) start(args []string) error {
	if r.verbose {
		quoted := make([]string, len(args))
		for i, arg := range args {
			quoted[i] = wording.QuoteWord(arg)
		}
		fmt.Fprintln(r.env.Stderr(), strings.Join(quoted, " "))
	}
	call := command.Call{Args: args}
	if !r.keepInput {
		call.Stdin = strings.NewReader("")
	}
	run := func() {
		status, err := r.env.Shell.Run(call)
		r.results <- result{args[0], status, err}
	}
	if r.limit == 1 {
		run()
	} else {
		go run()
	}
	if r.running++; r.running < r.limit {
		return nil
	}
	return r.collect()
}

// collect waits for one command. An error means that no more may start.
func (r *runner) collect() error {
	done := <-r.results
	r.running--
	r.env.CheckInterrupt()
	switch {
	case done.err != nil:
		r.env.Warnf("%s: %s", done.program, wording.Reason(done.err))
		return command.Exit(done.status)
	case done.status == 255:
		r.env.Warnf("%s: exited with status 255; aborting", done.program)
		return command.Exit(statusAborted)
	case done.status == command.StatusBrokenPipe:
		r.env.Warnf("%s: terminated by signal 13", done.program)
		return command.Exit(statusKilled)
	case done.status != 0:
		r.env.Status = statusSomeFailed
	}
	return nil
}

// finish collects the commands that still run, up to the first that ends xargs.
func (r *runner) finish() error {
	for r.running > 0 {
		if err := r.collect(); err != nil {
			return err
		}
	}
	return nil
}

// wait makes sure that no command outlives xargs.
func (r *runner) wait() {
	for ; r.running > 0; r.running-- {
		<-r.results
	}
}
