// Package bash runs the language of bash 5.2 on a workspace. It starts no host process: a subshell
// is a Go value, and a program is a Go function.
//
// # From source to a command
//
// [Session.Run] hands its input to interpret (execute.go), which parses and runs one line at a time,
// since a line can change how the next is parsed, as an alias does. Package script builds the tree,
// and the executor walks it:
//
//	list       runs each statement, or starts it as a job (jobs.go)
//	statement  applies !, set -e and the ERR trap, and then handles pending signals
//	perform    chooses between compound, for if, loops, pipelines and the rest, and simple
//	simple     expands words (expand.go), assigns (assign.go), redirects (redirect.go), and runs
//	           a function (functions.go), else a builtin (builtins.go), else a program (launch.go)
//
// A statement leaves its status in shell.status. A builtin is a method of the shell, and may change
// it. A program is a [command.Command], which sees only a launch: what a child process would inherit.
//
// # Who owns what
//
//	world    One for a session: the limits, the programs and the table of processes. Every
//	         goroutine shares it, and its mutex guards the tables that change.
//	shell    One for each shell or subshell. It belongs to one goroutine, and has no lock.
//	process  The part of a shell that others may touch: its id, its context and its signals.
//
// A subshell is a copy of a shell, made by fork (subshell.go). A field that it should inherit goes in
// the struct named inherited, which is copied plainly: so a map or slice there must be replaced and
// never changed, or be wrapped in the type named shared, and marked as borrowed in fork.
//
// A subshell runs on its parent's goroutine, unless it runs in the background or is a stage of a
// pipeline before the last: those go through spawn. Variables are copied only when changed, and the
// parent must change none while a child can read them. A parent that does not wait calls detach.
//
// # Leaving early
//
// break, continue and return set shell.flow, and return normally. Code that runs one statement after
// another must stop when flow is not onward.
//
// What bash does with longjmp is a panic with an unwinding (exit.go), whose reach says how far it goes:
//
//	toLine    abandons the current line, as most errors of expansion do
//	toPrompt  ends a script, but an interactive shell goes on
//	toExit    ends the shell or subshell
//
// attempt stops an unwinding, and restores the counts of loops, nesting and tested commands. Any other
// state that a command changes for a while, such as a redirection or a scope, must be restored by
// defer, since any expansion or message may unwind. Arithmetic in ((, let and [[ has a panic of its
// own, which fails only that command (arithmetic.go). Any other panic is a bug: contain reports it as
// an internal error, with status 2, so that the host program lives on.
//
// # Signals, timeouts and limits
//
// Nothing stops a goroutine from outside. A fatal signal, the caller's timeout and a passed limit
// (limits.go) each cancel a process's context, and checkAlive then unwinds its shell. Every statement
// calls it; a long loop that runs no statement must call it too, and a call that blocks must take
// the context. A trapped signal only sets a bit, and its trap runs at the next checkpoint (process.go).
package bash
