package bash

import (
	"maps"
	"time"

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
	// replaceable is the one command of a job, a stage or a substitution, whose program takes over its process.
	replaceable *script.Statement
	// calculator names the command whose expression is being evaluated, evaluations deep.
	calculator  string
	evaluations int

	// builtin names the running builtin, and out holds what it has printed.
	builtin string
	out     []byte
	// indexes are those of the long texts that were last measured or cut, the latest first.
	indexes [4]characterIndex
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

func statusOf(success bool) int {
	if success {
		return 0
	}
	return 1
}
