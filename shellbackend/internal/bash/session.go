package bash

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
	"github.com/computerfs/computerfs/shellbackend/internal/processes"
	"github.com/computerfs/computerfs/sqlfs"
)

// Config is a session's surroundings. Package shellbackend describes the fields.
type Config struct {
	FS             *sqlfs.FS
	Environ        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Programs are those of /usr/bin.
	Programs               *Programs
	Network                command.Network
	Limits                 Limits
	WatchHeap, Interactive bool
	FirstPID               int
	SignalOther            func(pid, signal int) bool
	ListOthers             func() []processes.Process
}

// Session is a shell that keeps its state from one input to the next.
type Session struct {
	shell  *shell
	stderr callerOutput
	exited bool
	// world is the shell's, for other goroutines.
	world *world
	// idle, unless it is nil, is closed when every subshell has ended, after the shell itself.
	idle chan struct{}
	// lastDirectory is where the shell was when it was left.
	lastDirectory string
}

// firstPID is the process id before a session's first.
const firstPID = 1000

func defaultEnviron() []string {
	return []string{
		"HOME=" + home, "PATH=" + standardPath, "USER=root", "LOGNAME=root", "SHELL=/bin/bash", "LANG=C.UTF-8",
	}
}

// NewSession starts a shell. The caller closes it.
func NewSession(config Config) *Session {
	parent := cmp.Or(config.FirstPID, firstPID)
	w := &world{
		limits: config.Limits, network: config.Network, processes: map[int]*process{},
		firstPID: parent, lastPID: parent, signalOther: config.SignalOther, listOthers: config.ListOthers,
		programs: config.Programs,
	}
	w.ctx, w.end = context.WithCancel(context.Background())
	w.jobContext, w.endJobs = context.WithCancel(w.ctx)
	if config.WatchHeap {
		go w.watchHeap(config.FS)
	}
	s := &Session{world: w}
	output := &sync.Mutex{}
	s.stderr = callerOutput{output, config.Stderr, config.FS, w}
	first := launch{
		world: w, ctx: w.ctx, files: &stream.Table{}, pid: parent,
		environ: append(defaultEnviron(), config.Environ...),
		fs:      lowlevel.FS.WithSystem(config.FS.WithContext(w.ctx), deviceTree{}, programTree{w}, etcTree{}),
	}
	if config.Stdin != nil {
		first.files.Set(0, stream.Input(config.Stdin))
	} else {
		first.files.Set(0, nullDevice())
	}
	first.files.Set(1, stream.Device(nil, callerOutput{output, config.Stdout, config.FS, w}))
	first.files.Set(2, stream.Device(nil, s.stderr))
	s.shell = first.newShell(&title{"bash", []string{"bash"}})
	first.files.Close()
	s.shell.mode = "c"
	if config.Interactive {
		s.shell.mode, s.shell.interactive = "s", true
		s.shell.options.set(expandAliases, true)
	}
	return s
}

// callerOutput is a stream of the caller, who sees no output before the changes that preceded it.
type callerOutput struct {
	// mutex guards both of the caller's writers, which may be one.
	mutex  *sync.Mutex
	writer io.Writer
	fs     *sqlfs.FS
	world  *world
}

func (c callerOutput) Write(data []byte) (int, error) {
	if c.writer == nil {
		return len(data), nil
	}
	if err := c.fs.Flush(); err != nil {
		c.world.stop("cannot save the workspace: " + wording.Reason(err))
		return 0, err
	}
	return c.writeNow(data)
}

func (c callerOutput) writeNow(data []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.writer.Write(data)
}

// Run runs one input, and returns its status. The error is the cause of ctx, if that ended it.
func (s *Session) Run(ctx context.Context, input string) (int, error) {
	sh := s.shell
	return s.during(ctx, func() {
		sh.checkScript(len(input))
		s.exited = true
		if !sh.interactive {
			sh.vars.Edit("BASH_EXECUTION_STRING").SetText(input)
		}
		sh.attempt(toPrompt, func() {
			sh.readStartupFile()
			sh.interpret(input, 1, "-c")
		})
		s.exited = !sh.interactive
	})
}

// during runs work in the session's shell, so that the end of ctx stops the work and not the shell.
func (s *Session) during(ctx context.Context, work func()) (int, error) {
	sh, w := s.shell, s.shell.world
	input, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w.mutex.Lock()
	w.stopInput = cancel
	w.mutex.Unlock()
	sh.become(w.renew(sh.process, input))
	sh.status = sh.contain(func() int {
		sh.attempt(toExit, work)
		return sh.status
	})
	if reason, ok := stopReason(input); ok {
		s.say(reason)
		sh.status, s.exited = statusStopped, !sh.interactive
	} else if ctx.Err() != nil {
		sh.status, s.exited = command.StatusInterrupted, !sh.interactive
		return sh.status, context.Cause(ctx)
	} else if killer, ok := sh.process.killer(); ok {
		sh.status, s.exited = killer.status(), true
	}
	return sh.status, nil
}

func (s *Session) say(message string) {
	if s.stderr.writer != nil {
		_, _ = s.stderr.writeNow([]byte("bash: " + message + "\n")) // there is nowhere to report a failure
	}
}

// exit runs the EXIT trap, closes the shell's files, and returns its exit status.
func (s *Session) exit(ctx context.Context) (status int, err error) {
	sh := s.shell
	killer, killed := sh.process.killer()
	_, halted := stopReason(sh.process.ctx)
	status = sh.status
	if _, trapped := sh.traps[trapExit]; trapped && ctx.Err() == nil && (!halted || sh.interactive) {
		status, err = s.during(ctx, func() { sh.status = sh.finish() })
		if killed {
			status = killer.status()
		}
	}
	sh.files.Close()
	return status, err
}

// Exited reports whether the shell has ended, as by exit.
func (s *Session) Exited() bool { return s.exited }

// Directory returns the working directory.
func (s *Session) Directory() string { return s.shell.directory }

// CommandNames returns the aliases, keywords, functions, builtins and programs that start with prefix.
func (s *Session) CommandNames(prefix string) []string {
	s.shell.become(s.shell.world.renew(s.shell.process, s.shell.world.ctx))
	return slices.DeleteFunc(s.shell.commandNames(), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

func sortedKeys[V any](items map[string]V) []string { return slices.Sorted(maps.Keys(items)) }
