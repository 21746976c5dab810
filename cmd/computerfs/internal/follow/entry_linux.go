package follow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/host/tag"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	ownLabel  = "[own writes] "
	keptLabel = "[kept shell] "
	// maxNamed is how many of a group's programs are in its name.
	maxNamed = 20
)

// entry is a command of the log that has not ended.
type entry struct {
	recording interface {
		Rename(script string) error
		Conclude(status int, listed bool) (sqlfs.Command, error)
	}
	view   *sqlfs.FS
	name   string
	status int
	// unlisted and isHelper decide whether it is in the log if it changes nothing. See [readers].
	unlisted, isHelper bool

	// It lasts while it has a process that it waits for, or a request, or is some origin's group.
	processes, requests int
	group               *origin
	// members are the origins that have written through it, or still may. named has a group's programs.
	members []*origin
	named   []string
	// active is when the group's own origin last did something, and written when anyone last wrote.
	active, written time.Time
	hasWritten      bool
	// thread is the last of the group's own origin to write.
	thread int
}

func (f *Follower) newEntry(name, dir string) *entry {
	invocation := sqlfs.Invocation{Script: name, Dir: dir, Backend: Backend}
	recording := lowlevel.FS.Record(f.config.NewView(), invocation, nil)
	// The view is never used outside the mount, so it needs no release.
	view, _ := lowlevel.FS.ActFor(f.watched, recording.FS())
	begun := &entry{recording: recording, view: view, name: name, active: time.Now()}
	f.open = append(f.open, begun)
	return begun
}

func (f *Follower) rename(renamed *entry, name string) {
	renamed.unlisted = false
	if name != renamed.name {
		renamed.name = name
		_ = renamed.recording.Rename(name) // its end tells of a failure
	}
}

func (e *entry) hasPaused() bool { return time.Since(e.active) >= Pause }

// groupOf returns the group that the next deed of the program, or of a kept shell, belongs to.
func (f *Follower) groupOf(from *origin) *entry {
	if group := from.entry; group != nil && group.requests == 0 && group.hasPaused() {
		f.dissolve(group)
	}
	if from.entry == nil {
		label := map[role]string{program: ownLabel, keptShell: keptLabel}[from.role]
		from.entry = f.newEntry(label+from.name, from.dir)
		from.entry.group, from.entry.unlisted = from, true
	}
	return from.entry
}

// joinGroup makes a program that a kept shell has started a part of its group, which it names.
func (f *Follower) joinGroup(shell, started *origin) {
	shell.dir = started.dir
	group := f.groupOf(shell)
	group.active = time.Now()
	started.entry = group
	if len(group.named) < maxNamed {
		group.named = append(group.named, started.name)
		f.rename(group, keptLabel+strings.Join(group.named, "; "))
	}
}

// endGroups dissolves the chosen groups, of those in which nothing is under way.
func (f *Follower) endGroups(chosen func(*entry) bool) {
	for _, group := range slices.Clone(f.open) {
		if group.group != nil && group.processes == 0 && group.requests == 0 && chosen(group) {
			f.dissolve(group)
		}
	}
}

// dissolve lets nothing more join a group. The programs that it has go on writing in it.
func (f *Follower) dissolve(group *entry) {
	group.group.entry, group.group = nil, nil
	f.endIfOver(group)
}

// stay keeps an entry from ending before a process of one of its origins has.
func (f *Follower) stay(kept *entry, member *origin, id int) {
	kept.processes++
	kept.members = append(kept.members, member)
	if !f.exits.watch(id, func(status int) { f.leave(kept, member, status) }) {
		f.leave(kept, member, UnknownStatus)
	}
}

// stayWhileAnyRuns keeps an entry from ending while any process has its origin's tag. id is one of them.
func (f *Follower) stayWhileAnyRuns(kept *entry, member *origin, id int) {
	var ended func(status int)
	ended = func(status int) {
		for _, next := range tag.Processes()[member.tag] {
			if f.exits.watch(next, ended) {
				return
			}
		}
		f.leave(kept, member, status)
	}
	kept.processes++
	kept.members = append(kept.members, member)
	kept.status = UnknownStatus
	f.exits.watch(id, ended) // if it cannot be watched, the entry ends with the run
}

// leave undoes a stay, once.
func (f *Follower) leave(kept *entry, member *origin, status int) {
	if member.hasLeft == kept {
		return
	}
	member.hasLeft = kept
	kept.processes--
	kept.status = status
	if kept.written.After(kept.active) {
		kept.active = kept.written // so that `make && echo done > log` is one group
	}
	f.endIfOver(kept)
}

func (f *Follower) endIfOver(e *entry) {
	if e.processes == 0 && e.requests == 0 && e.group == nil {
		f.end(e)
	}
}

func (f *Follower) end(ended *entry) {
	at := slices.Index(f.open, ended)
	if at < 0 {
		return
	}
	f.open = slices.Delete(f.open, at, at+1)
	logged, err := ended.recording.Conclude(ended.status, f.readers.admits(ended))
	f.failure = cmp.Or(f.failure, err)
	for _, member := range ended.members {
		if member.entry == ended {
			member.entry, member.endedAs = nil, cmp.Or(member.endedAs, logged.ID)
		}
	}
	ended.members = nil
	f.readers.note(ended, logged)
	if logged.ChangeCount == 0 {
		return
	}
	f.tally.Changers++
	if logged.CannotUndo() {
		f.tally.NotKept = append(f.tally.NotKept, logged.ID)
	}
	select {
	case f.unsynced <- struct{}{}:
	default:
	}
}
