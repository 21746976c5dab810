package follow

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/cmdline"
	"github.com/computerfs/computerfs/internal/host/tag"
)

// serverTime is how long a helper must have run without writing to be taken for a server.
const serverTime = 3 * time.Second

type role int

const (
	program role = iota
	keptShell
	command
)

// origin is what a process and its descendants were started as.
type origin struct {
	role role
	tag  uint64
	// leader is the process that got the tag. line is what it runs now, and name what it was started as.
	leader    int
	line      cmdline.Line
	name, dir string
	streams   streams
	// mayBeAgent marks a command that has the program's own input and output, and is no shell call.
	// A program that hasCalled a shell is the agent itself, and starts no such command.
	mayBeAgent, hasCalled bool
	// mayServe is when a command that is no shell call, and whose input is a pipe, was started.
	mayServe time.Time
	// entry takes its writes. It is nil until one is needed, and when that has ended.
	entry *entry
	// hasLeft is the latest entry that has stopped waiting for it.
	hasLeft *entry
	// endedAs is the id of a command whose leader has ended, if the log has it.
	endedAs int64
}

// exec notes that a thread is about to run another program. It comes once for each place in PATH that is tried.
func (f *Follower) exec(thread int, line cmdline.Line) {
	carried, err := tag.Of(thread)
	if err != nil || len(line) == 0 {
		return
	}
	caller := processOf(thread)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	from := f.originOf(carried)
	f.recogniseServer(from)
	switch {
	case f.closed:
	case f.program.leader == 0:
		f.program.leader, f.program.streams = caller.id, caller.streams()
		f.outputs = caller.outputs()
		f.program.dir, _ = f.inCheckout(caller.link("cwd"))
	case caller.id == from.leader:
		f.replace(from, caller, line)
	case from.role == command && !f.isAgentAtWork(from, caller, line):
		// A terminal multiplexer keeps shells for whoever started it.
		if line.IsShell() && line.KeepsShell() && strings.HasPrefix(caller.streams().input, "/dev/pts/") {
			f.begin(from, caller, line)
		}
	default:
		f.begin(from, caller, line)
	}
}

// replace follows a leader that becomes another program. It keeps its name.
func (f *Follower) replace(from *origin, caller process, line cmdline.Line) {
	from.line = line
	if from.role == command && line.KeepsShell() && caller.streams().input == from.streams.input {
		from.name = line.String()
		f.changeRole(from, keptShell)
	}
}

// isAgentAtWork reports whether a command has turned out to be the agent, which a launcher that is not
// known has started. It has if it makes a shell call, either before anything else has happened, or
// to capture the output. It is then the program from here on.
func (f *Follower) isAgentAtWork(from *origin, caller process, line cmdline.Line) bool {
	if !from.mayBeAgent || caller.image().IsBuilder() {
		return false
	}
	if _, isCall := line.Name(); !isCall && !line.KeepsShell() {
		return false
	}
	parent := process{id: caller.parent}
	if parent.streams() != from.streams {
		return false
	}
	captures := caller.streams().output != from.streams.output
	if !captures && (f.tally.Changers > 0 || from.line.IsLauncher()) {
		return false
	}
	f.changeRole(from, program)
	return true
}

// recogniseServer takes a helper for a part of the program, if it is at work after long with no write. An
// MCP server or a notebook's kernel would otherwise be one command, with no undo until the run ends.
func (f *Follower) recogniseServer(from *origin) {
	if from.role != command || from.mayServe.IsZero() || from.entry == nil || from.entry.hasWritten {
		return
	}
	if time.Since(from.mayServe) >= serverTime {
		f.changeRole(from, program)
	}
}

// changeRole ends the command that an origin was taken for.
func (f *Follower) changeRole(from *origin, next role) {
	mistaken := from.entry
	from.role, from.entry = next, nil
	if mistaken != nil {
		mistaken.unlisted = true
		f.leave(mistaken, from, UnknownStatus)
	}
}

// begin gives an origin of its own to a process that was started from another.
func (f *Follower) begin(from *origin, caller process, line cmdline.Line) {
	f.exits.collect()
	f.prune()
	f.nextTag--
	if tag.Set(caller.id, f.nextTag) != nil {
		return // its writes are grouped with its parent's
	}
	name, isCall := line.Name()
	started := &origin{tag: f.nextTag, leader: caller.id, line: line, name: name, streams: caller.streams()}
	started.dir, _ = f.inCheckout(caller.link("cwd"))
	f.origins[started.tag] = started
	inPlace := from.role == program && started.streams == from.streams
	switch {
	case inPlace && from.line.Launches(line):
		started.role, started.name = program, from.name
		return
	case line.KeepsShell() && (from.role != keptShell || started.streams.input == from.streams.input):
		started.role = keptShell
		return
	case from.role == keptShell:
		f.joinGroup(from, started)
	default:
		started.mayBeAgent = inPlace && !isCall && !line.IsBuilder() && !from.hasCalled
		from.hasCalled = from.hasCalled || isCall && !from.line.KeepsShell()
		if !isCall && !inPlace && !line.IsBuilder() && started.streams.hasPipedInput() {
			started.mayServe = time.Now()
		}
		started.entry = f.takeRedirections(from, caller)
		if isCall && from.entry != nil {
			f.dissolve(from.entry)
		}
		if started.entry == nil {
			started.entry = f.newEntry(name, started.dir)
		}
		f.rename(started.entry, name)
		started.entry.isHelper, started.entry.unlisted = !isCall, line.IsHousekeeping()
	}
	started.role = command
	f.stay(started.entry, started, caller.id)
}

// takeRedirections returns the group in which a shell has just opened a command's output, or nil. As
// `sort a > b` empties b before sort starts, that group must become the command.
func (f *Follower) takeRedirections(from *origin, caller process) *entry {
	group := from.entry
	if group == nil || !caller.image().IsShell() {
		return nil
	}
	isRedirection := func(target string) bool {
		_, inside := f.inCheckout(target)
		return inside && !slices.Contains(f.outputs, target)
	}
	if !slices.ContainsFunc(caller.outputs(), isRedirection) {
		return nil
	}
	from.entry, group.group = nil, nil
	return group
}

// entryFor returns the entry that a write belongs to.
func (f *Follower) entryFor(from *origin, thread int) *entry {
	if group := from.entry; from.role == program && group != nil && group.thread != thread {
		// A shell's child opens its redirections before it starts its command, which will take them.
		if (process{id: thread}).image().IsShell() {
			f.dissolve(group)
		}
	}
	if from.role != command {
		group := f.groupOf(from)
		group.thread = thread
		return group
	}
	if from.entry == nil {
		label := "[left running] "
		if from.endedAs != 0 {
			label = fmt.Sprintf("[left running by %d] ", from.endedAs)
		}
		from.entry = f.newEntry(label+from.name, from.dir)
		from.entry.unlisted = true
		f.stayWhileAnyRuns(from.entry, from, processOf(thread).id)
	}
	return from.entry
}

// prune forgets the origins that have no process left, each time that their number has doubled.
func (f *Follower) prune() {
	const slack = 1000
	if len(f.origins) < max(f.pruneAt, slack) {
		return
	}
	running := tag.Processes()
	maps.DeleteFunc(f.origins, func(carried uint64, _ *origin) bool { return running[carried] == nil })
	f.pruneAt = 2 * len(f.origins)
}
