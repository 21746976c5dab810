// Package sqlite is the sqlite3 program, which follows Debian 12's, version 3.40.
//
// options.go reads the command line and input.go the input, which is SQL (query.go) and dot commands
// (dot.go). Rows are printed by modes.go and columns.go. Package engine runs the SQL, and keeps it in.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// Commands returns sqlite3 for one script, whose runs of it share the limit on memory.
func Commands() []command.Command {
	held := new(atomic.Int64)
	return []command.Command{{
		Name: "sqlite3", Usage: "[OPTION]... [FILE [SQL]...]", Summary: "Run SQL on an SQLite database.",
		Run: func(env *command.Env) error { return supervise(env, held) },
	}}
}

// limitedShell is a [command.Shell] that tells its limit on memory, as ours does.
type limitedShell interface {
	MemoryLimit() (bytes int64, exceed func())
}

// rollbackTime is how long an interrupted run has to end by itself.
const rollbackTime = 500 * time.Millisecond

// supervise runs the shell on a goroutine of its own. One call of an SQL function, such as LIKE on a long
// string, cannot be interrupted, and must not hold up the script's end.
func supervise(env *command.Env, held *atomic.Int64) error {
	limited, ok := env.Shell.(limitedShell)
	if !ok {
		return errors.New("this shell has no limit on memory")
	}
	memory := engine.Memory{Held: held}
	memory.Limit, memory.Exceed = limited.MemoryLimit()
	process, err := engine.Start(engine.Config{
		Context: env.Context, FS: env.FS, Zone: datetime.Zone(env.Getenv("TZ")), Memory: memory,
	})
	if err != nil {
		return err
	}
	inner := command.Command{Name: env.Name, Run: func(env *command.Env) error { return run(env, process) }}
	surroundings := command.Process{
		Context: env.Context, Args: env.Args, FS: env.FS, Shell: env.Shell,
		Stdin:  env.Stdin.Direct(),
		Stdout: untilEnd{env.Context, env.Stdout.Direct()}, Stderr: untilEnd{env.Context, env.Stderr()},
	}
	ended := make(chan int, 1)
	go func() { ended <- inner.Execute(surroundings) }()
	select {
	case status := <-ended:
		return command.Exit(status)
	case <-env.Context.Done():
	}
	select {
	case <-ended:
	case <-time.After(rollbackTime):
		process.Abandon()
	}
	return env.Context.Err()
}

// untilEnd is a stream that a run which has outlived its script can no longer write to.
type untilEnd struct {
	ctx    context.Context
	writer io.Writer
}

func (u untilEnd) Write(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.writer.Write(p)
}

// shell is one run of the command.
type shell struct {
	env     *command.Env
	process *engine.Process
	// stderr does not flush the output first, as the real one's does not.
	stderr io.Writer

	initFile    string
	filename    string
	openOptions engine.OpenOptions
	// connection is nil until it is needed: see database.
	connection *engine.Connection

	format
	output
	bail, echo, changes, timer, plans bool
	// line is the number of the line of input, and depth counts the .read commands that led to it.
	line, depth int
}

func run(env *command.Env, process *engine.Process) error {
	defer process.Close()
	s := &shell{env: env, process: process, stderr: env.Stderr(), filename: ":memory:", format: defaultFormat()}
	s.out = env.Stdout
	defer s.dropOutput()
	err := s.runArguments(env.Args)
	s.resetOutput()
	return err
}

// complain prints a line to the error stream.
func (s *shell) complain(format string, args ...any) {
	s.env.CheckInterrupt()
	fmt.Fprintf(s.stderr, format+"\n", args...)
}

// database returns the connection, and ends the command if it cannot be opened.
func (s *shell) database() *engine.Connection {
	if s.connection == nil && !s.open() {
		s.exit(1)
	}
	return s.connection
}

func (s *shell) open() bool {
	var err error
	s.connection, err = s.process.Open(s.filename, s.openOptions)
	if err != nil {
		s.complain(`Error: unable to open database "%s": %v`, s.filename, err)
	}
	return err == nil
}

func (s *shell) exit(status int) {
	s.resetOutput()
	s.env.Stdout.Flush()
	s.env.Stop(command.Exit(status))
}

// reserve counts memory that the shell keeps, and ends the command if that passes the limit.
func (s *shell) reserve(size int) {
	if !s.process.Reserve(size) {
		s.env.Stop(engine.ErrMemory)
	}
}
