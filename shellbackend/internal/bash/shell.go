// Package bash runs the language of bash 5.2 on a workspace.
//
// A subshell is a copy of a [shell], whose variables and tables are copied only when changed. It
// runs on its parent's goroutine, unless it is a job or a stage of a pipeline. What bash does with
// longjmp is done with panics: see [unwinding].
package bash

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
	"github.com/computerfs/computerfs/sqlfs"
)

// shell is the state of one shell or subshell. It belongs to one goroutine.
type shell struct {
	inherited
	process *process
	vars    vars.Store
	files   stream.Table
	jobs    []*job
	// parentJobs lets the jobs builtin work in a pipeline or a substitution.
	parentJobs []*job
	// detached says that a job which shares these variables may still be running.
	detached bool

	flow flow
	// loops counts the loops around the command, and levels those that flow is still to leave.
	loops, levels int
	// substituted says that a command substitution has run for the current simple command.
	substituted bool
	// temporaries are the descriptors of process substitutions, which close with their command.
	temporaries []int
	// keepRedirects is how exec asks for its redirections to stay.
	keepRedirects bool
	// skipErrorTrap spares the command that has just set the ERR trap.
	skipErrorTrap bool
	// replaceable is the one command of a job, whose program takes over the job's process.
	replaceable *script.Statement
	// calculator names the command whose expression is being evaluated, evaluations deep.
	calculator  string
	evaluations int

	// builtin names the running builtin, and out holds what it has printed.
	builtin string
	out     []byte
	// input is the buffer of read.
	input []byte
	// literals holds the array literals among a declaration's arguments, by distance from the end.
	literals map[int][]element
}

// inherited is what a subshell starts with a plain copy of.
type inherited struct {
	world     *world
	fs        *sqlfs.FS
	directory string
	options   options
	functions shared[*function]
	aliases   shared[string]
	hashed    shared[hashedPath]
	disabled  shared[bool]
	// These three are replaced, never changed.
	traps, parentTraps map[signal]string
	directories        []string
	limits             map[byte]resourceLimit

	name      string
	arguments []string
	// mode is the letter that $- shows for where commands come from: "c", "s" or none.
	mode                    string
	interactive, standalone bool
	pid, lastJob            int
	status                  int
	// pipeStatus is nil after a lone command, whose status is then loneStatus.
	pipeStatus   []int
	loneStatus   int
	lastArgument string

	frame *frame
	// source names the file that the running code came from.
	source  string
	line    int
	current *script.Statement
	// depth counts calls of every kind, and nesting the statements and expressions around this one.
	depth, nesting, subshells, traceLevel int
	// tested is positive where a failure is looked at, and so does not count for set -e.
	tested int
	// redirectedInput is positive where a job keeps the standard input, and does not get an empty one.
	redirectedInput int
	// handling has a bit for each kind of trap that is running.
	handling trapKinds
	// trapStatus is $? from before the running trap, which a bare exit gives.
	trapStatus int

	started      time.Time
	seed         uint32
	optionOffset int
	// patterns are those compiled last.
	patterns [8]*compiledPattern
}

// shared is a map that a subshell copies when it first changes it.
type shared[V any] struct {
	items    map[string]V
	borrowed bool
}

func (s *shared[V]) edit() map[string]V {
	if s.borrowed || s.items == nil {
		items := make(map[string]V, len(s.items))
		maps.Copy(items, s.items)
		s.items, s.borrowed = items, false
	}
	return s.items
}

// flow says what the last command asked of those around it.
type flow uint8

const (
	onward flow = iota
	breaking
	continuing
	returning
)

// unwinding is the panic that leaves many commands at once.
type unwinding struct {
	reach  reach
	status int
}

type reach uint8

const (
	// toLine gives up the line that is being run, as most errors of expansion do.
	toLine reach = iota
	// toPrompt gives up every line of a script, but an interactive shell goes on.
	toPrompt
	toExit
)

func (sh *shell) exit(status int) { panic(unwinding{toExit, status}) }

// abandon reports an error, and gives up the current line.
func (sh *shell) abandon(format string, args ...any) {
	sh.warnf(format, args...)
	sh.abandonLine()
}

func (sh *shell) abandonLine() {
	if sh.options.has(errexit) || sh.options.has(posix) {
		panic(unwinding{toPrompt, 1})
	}
	panic(unwinding{toLine, 1})
}

// fatal reports an error that ends a script.
func (sh *shell) fatal(format string, args ...any) {
	sh.warnf(format, args...)
	if sh.mode == "c" && sh.subshells == 0 && !sh.options.has(errexit) {
		panic(unwinding{toPrompt, command.StatusNotFound})
	}
	panic(unwinding{toPrompt, 1})
}

// attempt runs work, and stops an unwinding that reaches no further than limit.
func (sh *shell) attempt(limit reach, work func()) (completed bool) {
	tested, nesting, loops := sh.tested, sh.nesting, sh.loops
	defer func() {
		if completed {
			return
		}
		cause := recover()
		stopped, ok := cause.(unwinding)
		if !ok || stopped.reach > limit {
			panic(cause)
		}
		sh.tested, sh.nesting, sh.loops, sh.status, sh.flow = tested, nesting, loops, stopped.status, onward
	}()
	work()
	return true
}

// fork returns a subshell that ends with ctx. Until it has ended, sh must not change a variable.
func (sh *shell) fork(ctx context.Context) *shell {
	sh.functions.borrowed, sh.aliases.borrowed, sh.hashed.borrowed, sh.disabled.borrowed = true, true, true, true
	child := &shell{inherited: sh.inherited, vars: sh.vars.Fork(), files: sh.files.Clone()}
	child.subshells++
	child.interactive, child.seed = false, 0
	child.become(sh.world.newProcess(ctx))
	child.resetTraps()
	return child
}

func (sh *shell) become(p *process) {
	sh.process = p
	sh.fs = sh.fs.WithContext(p.ctx).WithSpecial(devices{sh.world, p.ctx, &sh.files})
}

// join takes note of a subshell that has ended.
func (sh *shell) join(child *shell) {
	if child.detached {
		sh.detach()
	}
}

func (sh *shell) detach() {
	sh.vars.Disown()
	sh.detached = true
}

// subshell runs work in a copy of the shell, and waits for it.
func (sh *shell) subshell(work func(child *shell)) int {
	child := sh.fork(sh.process.ctx)
	status := child.live(func() { work(child) })
	sh.join(child)
	return status
}

// live runs work as the whole life of a process, and returns its exit status.
func (sh *shell) live(work func()) int {
	status := sh.contain(func() int {
		sh.attempt(toExit, work)
		return sh.finish()
	})
	sh.files.Close()
	sh.world.endProcess(sh.process)
	return status
}

// contain keeps a fault of the shell's own from ending the program that it runs in.
func (sh *shell) contain(work func() int) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			sh.out, status = nil, 2
			sh.complain(fmt.Sprint("bash: internal error: ", cause))
		}
	}()
	return work()
}

// complain prints a line to the error stream.
func (sh *shell) complain(text string) {
	sh.flush()
	// There is nowhere to report a failure to report.
	_, _ = sh.files.Get(2).Write(sh.process.ctx, []byte(text+"\n"))
}

// location opens a message: "bash: line 3: ".
func (sh *shell) location() string {
	switch {
	case sh.standalone:
		return ""
	case sh.interactive:
		return sh.name + ": "
	}
	return sh.sourceName() + ": line " + strconv.Itoa(sh.line) + ": "
}

func (sh *shell) sourceName() string {
	if sh.source != "" {
		return sh.source
	}
	return sh.name
}

func (sh *shell) warnf(format string, args ...any) {
	sh.checkAlive()
	sh.complain(sh.location() + fmt.Sprintf(format, args...))
}

// failf reports an error of the running builtin, and returns 1.
func (sh *shell) failf(format string, args ...any) int {
	sh.warnf("%s: %s", sh.builtin, fmt.Sprintf(format, args...))
	return 1
}

func (sh *shell) print(texts ...string) {
	for _, text := range texts {
		sh.out = append(sh.out, text...)
	}
}

func (sh *shell) printf(format string, args ...any) { sh.out = fmt.Appendf(sh.out, format, args...) }

// flush writes what a builtin has printed, and reports whether that worked.
func (sh *shell) flush() bool {
	if len(sh.out) == 0 {
		return true
	}
	_, err := sh.files.Get(1).Write(sh.process.ctx, sh.out)
	if sh.out = sh.out[:0]; err == nil {
		return true
	} else if errors.Is(err, syscall.EPIPE) {
		sh.process.deliver(signalPipe)
	}
	sh.failf("write error: %s", wording.Reason(err))
	return false
}

func statusOf(success bool) int {
	if success {
		return 0
	}
	return 1
}
